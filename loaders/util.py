"""Small helpers that dialects share: names, times and the status of records."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import lru_cache
from typing import Any

from headwater.graph.events import Event
from headwater.loaders.fields import first
from headwater.loaders.records import LoadReport, Record, RecordStatus
from headwater.loaders.sources.json_values import as_data
from headwater.loaders.values import as_text, as_time

KEYWORD_CHARACTERS = 40  # A role, a status or a time is shorter. The cut keeps long text out of caches and messages.
NAME_CHARACTERS = 60  # Of a type's or a span's name in a warning.
_RUN_HASH_DIGITS = 6  # Enough to tell apart the files of one name.
TIME_FIELDS = ("timestamp", "time", "ts", "created_at")


def strings(value: object) -> Iterator[str]:
    """Yield the strings inside a value, in order."""
    stack = [as_data(value)]
    while stack:
        item = stack.pop()
        if isinstance(item, str) and item.strip():
            yield item
        elif isinstance(item, dict | list):
            stack += reversed(item.values() if isinstance(item, dict) else item)


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """Return a name without letter case or punctuation, so that `Risk Analyst` and `risk_analyst` are equal."""
    return re.sub(r"[\W_]+", "", name).lower() or name


def collapse_spaces(text: str) -> str:
    """Return the text with each run of white space as one space."""
    return " ".join(text.split())


def time_of(value: object, record: Record, load_report: LoadReport) -> datetime | None:
    """Return a value as a time. One that cannot be read gives None and a warning."""
    if value in (None, "", 0, "0"):
        return None
    try:
        return as_time(value)
    except (ValueError, OverflowError, OSError) as error:
        load_report.note(record.place, f"the time {as_text(value)[:KEYWORD_CHARACTERS]} cannot be read: {error}")
        return None


def time_in(fields: Mapping[str, Any]) -> datetime | None:
    """Return the time in an object's usual time field, or None without a warning."""
    with suppress(ValueError, OverflowError, OSError):
        return None if (value := first(fields, *TIME_FIELDS)) is None else as_time(value)
    return None


def run_name(name: str, *identity: object) -> str:
    """Return `name` with a short hash of `identity`. Runs of one name are merged, and many files share a name."""
    return f"{name}-{hashlib.sha256(ascii(identity).encode()).hexdigest()[:_RUN_HASH_DIGITS]}"


def mark_merged(records: Iterable[Record], load_report: LoadReport, events: Iterable[Event] = ()) -> None:
    """Mark as merged each of the records that has no event of its own and no other status."""
    used = {event.place for event in events}
    for record in records:
        if record.place not in used and record.place not in load_report.statuses:
            load_report.mark(record.place, RecordStatus.MERGED)


@contextmanager
def reject_on_error(record: Record, load_report: LoadReport) -> Iterator[None]:
    """Reject a record whose shape makes the enclosed code fail, so that the other records load."""
    try:
        yield
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        cause = error if isinstance(error, ValueError) else "a field is missing or has the wrong type"
        load_report.mark(record.place, RecordStatus.REJECTED, f"this record cannot be read: {cause}")


def uncapitalised(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:] if sentence[1:2].islower() else sentence
