"""One entry of a workspace's file, and the time that the file states for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from headwater.graph.events import Kind
from headwater.loaders.times import parse_time

_DATE = re.compile(r"(?<!\d)((?:19|2\d)\d\d)[-/年](\d\d?)[-/月](\d\d?)(?!\d)日?")
_TIME_OF_DAY = re.compile(
    r"(?:T|[\s(（\[]*)(?P<hour>\d\d?)[:：](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?:\s?(?P<half>[AP]M)\b)?"
    r"(?:(?P<iso_zone>Z|[+-]\d\d:?\d\d)|\s*\(?(?P<utc>UTC|GMT)(?P<utc_offset>[+-]\d\d?(?::\d\d)?)?"
    r"|\s(?P<spaced_zone>[+-]\d{4}))?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class StatedTime:
    """A time as written. If `local`, it had no zone and is held as UTC. If `day_only`, it is a date's midnight."""

    time: datetime
    local: bool = False
    day_only: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class WorkspaceEntry:
    """`name` identifies the entry within its file, across versions. A file's only entry has none."""

    name: str = ""
    line: int = 1
    text: str
    kind: Kind = Kind.MEMORY_WRITE
    stated: StatedTime | None = None
    authors: tuple[str, ...] = ()
    key: str | None = None
    subject: str | None = None
    value: object = None
    sources: tuple[str, ...] | None = None
    extra: Mapping[str, object] = field(default_factory=dict)

    retired: bool = False  # Still in the file, but marked as no longer true.
    retired_at: StatedTime | None = None
    store_name: str | None = None  # The name by which other entries refer to this one, if not its file's.
    successor: str | None = None


def find_time(text: str, day: StatedTime | None = None) -> StatedTime | None:
    """Return the first date in a text with the time after it, else a time at the start of the text, on `day`."""
    date = _DATE.search(text)
    clock = _TIME_OF_DAY.match(text, date.end() if date else 0)
    if not (date or (day and clock)):
        return None
    start = "{}-{:0>2}-{:0>2}".format(*date.groups()) if date else day and day.time.date()
    time_of_day, zone = (_time_of_day(clock), _zone(clock, dated=bool(date))) if clock else ("00:00", None)
    try:
        return StatedTime(parse_time(f"{start} {time_of_day}{zone or 'Z'}"), local=zone is None, day_only=not clock)
    except ValueError:
        return None


def _time_of_day(clock: re.Match[str]) -> str:
    is_twelve_hour = clock["half"] and int(clock["hour"]) <= 12  # "14:00 PM" is 14:00.
    return f"{clock['hour']}:{clock['minute']}:{clock['second'] or '00'}{clock['half'] + ' ' if is_twelve_hour else ''}"


def _zone(clock: re.Match[str], *, dated: bool) -> str | None:
    if clock["utc"]:
        return clock["utc_offset"] or "Z"
    zone = (clock["iso_zone"] or "").upper()
    is_range = zone.startswith("-") and not (dated and clock[0].startswith("T"))  # As in 09:00-10:30.
    return None if is_range else zone or clock["spaced_zone"]
