"""Reading fields from data of unknown shape. A field that is absent or of another type comes back empty."""

from collections.abc import Mapping
from typing import Any

from headwater.loaders.sources.json_values import as_data
from headwater.loaders.values import as_text


def mapping(value: object) -> dict[str, Any]:
    """Return an object, also one that a string holds as JSON; empty for anything else."""
    data = value if value is None or type(value) is dict else as_data(value)
    return data if isinstance(data, dict) else {}


def first(fields: Mapping[str, Any], *names: str) -> Any:
    for name in names:
        if name in fields and (value := fields[name]) is not None and value != "":
            return value
    return None


def name_in(fields: Mapping[str, Any], *names: str) -> str | None:
    return text_of(fields, *names) or None


def listed(value: object) -> list[Any]:
    value = as_data(value)
    return value if isinstance(value, list) else []


def objects(value: object) -> list[dict[str, Any]]:
    return [item for item in listed(value) if isinstance(item, dict)]


def text_of(fields: Mapping[str, Any], *names: str) -> str:
    for name in names:
        if name in fields and (value := fields[name]) is not None and value != "":
            return value if type(value) is str else as_text(value)
    return ""
