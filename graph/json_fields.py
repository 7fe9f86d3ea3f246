"""Turns results into plain data for JSON. The keys are public, so a field that is written here keeps its name."""

from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any


def json_fields(result: Any, *names: str) -> dict[str, object]:
    """Return the named attributes of a dataclass as plain data, by default all its fields."""
    return {name: _plain(getattr(result, name)) for name in names or (field.name for field in fields(result))}


def _plain(value: Any) -> object:
    if hasattr(value, "as_json"):
        return value.as_json()
    if isinstance(value, tuple | list):
        return [*map(_plain, value)]
    if isinstance(value, datetime):
        return value.isoformat()
    return json_fields(value) if is_dataclass(value) else value
