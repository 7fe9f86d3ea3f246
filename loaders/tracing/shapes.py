"""Reading data whose shape nobody has promised."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from headwater.loaders.records import Account, Fate, Record
from headwater.loaders.sources.source import Source
from headwater.loaders.values import as_data, as_text, as_time


def mapping(value: object) -> dict[str, Any]:
    """An object, or JSON that holds one; anything else counts as empty."""
    value = as_data(value)
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    value = as_data(value)
    return value if isinstance(value, list) else []


def objects(value: object) -> list[dict[str, Any]]:
    return [item for item in listed(value) if isinstance(item, dict)]


def first(fields: dict[str, Any], *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)


def text_of(fields: dict[str, Any], *names: str) -> str:
    return as_text(first(fields, *names))


def strings(value: object) -> Iterator[str]:
    """The strings inside a value, in order."""
    stack = [as_data(value)]
    while stack:
        item = stack.pop()
        if isinstance(item, str) and item.strip():
            yield item
        elif isinstance(item, dict | list):
            stack += reversed(item.values() if isinstance(item, dict) else item)


def slug(name: str) -> str:
    """Frameworks respell names: `Risk Analyst`, `risk-analyst` and `risk_analyst` are one."""
    return re.sub(r"[\W_]+", "", name).lower() or name


def squeezed(text: str) -> str:
    return " ".join(text.split())


def time_of(value: object, record: Record, account: Account) -> datetime | None:
    if value in (None, "", 0, "0"):
        return None
    try:
        return as_time(value)
    except (ValueError, OverflowError, OSError):
        account.note(record.place, f"the time {as_text(value)[:40]} cannot be read")
        return None


def run_name(source: Source, *identity: object) -> str:
    """A file's name is not enough: every crew's database has the same one, and runs of one name are merged."""
    return f"{source.run}-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:6]}"


def mark_merged(records: Iterable[Record], account: Account) -> None:
    for record in records:
        if record.place not in account.fates:
            account.mark(record.place, Fate.MERGED)
