"""Where a run's time went: to each agent's model, to each tool, or to waiting for the user."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from headwater.graph.events import Aside, Event, Kind
from headwater.graph.grouping import group_by
from headwater.graph.json_fields import json_fields
from headwater.graph.run import Run

_DIGITS = 3  # Logs record milliseconds at best.


class TimeCategory(StrEnum):
    AGENT = "agent"
    TOOL = "tool"
    COMPACTION = "compaction"
    WAITING = "waiting"  # For the user.
    UNKNOWN = "unknown"  # Before a framework's notice, or across steps that have no timestamp.


@dataclass(frozen=True, slots=True)
class TimeShare:
    """The time of one agent or tool. `longest` is the id of its longest step."""

    activity: TimeCategory
    name: str
    seconds: float
    longest: str

    as_json = json_fields


@dataclass(frozen=True, slots=True)
class Timing:
    """`seconds` runs from the first timestamp to the last, and `shares` are largest first.

    With `from_timestamps`, each gap between two events counts towards the later event, so the shares add up to
    `seconds`. Otherwise the shares are recorded durations, which may overlap.
    """

    start: datetime | None
    seconds: float | None
    shares: tuple[TimeShare, ...]
    from_timestamps: bool

    def as_json(self) -> dict[str, object]:
        basis = ("timestamps" if self.from_timestamps else "recorded") if self.shares else None
        return json_fields(self, "start", "seconds") | {"basis": basis} | json_fields(self, "shares")


class _Interval(NamedTuple):
    spent_on: tuple[TimeCategory, str]
    seconds: float
    event: str


_UNKNOWN = (TimeCategory.UNKNOWN, "")


def timing(run: Run) -> Timing:
    steps = [event for event in run.events if event.kind not in (Kind.CONFIG, Kind.SEAL)]
    timed = sorted(((e.time, e) for e in steps if e.time and not e.time_is_day_only), key=lambda pair: pair[0])
    after_untimed = {event.id for previous, event in pairwise(steps) if previous.time is None}
    gaps = [
        _Interval(
            _UNKNOWN if event.id in after_untimed else _activity(event), (time - earlier).total_seconds(), event.id
        )
        for (earlier, _), (time, event) in pairwise(timed)
    ]
    elapsed = round(sum(gap.seconds for gap in gaps), _DIGITS)
    recorded = [_Interval(_activity(event), event.seconds, event.id) for event in steps if event.seconds]
    # If no gap ends at an agent's event, the timestamps mark the starts of model calls, and the gaps cannot be split.
    from_timestamps = _has_model_time(gaps) and not _has_model_time(recorded)
    shares = _shares(gaps if from_timestamps else recorded)
    return Timing(timed[0][0] if timed else None, elapsed or None, shares, from_timestamps)


def _has_model_time(steps: list[_Interval]) -> bool:
    return any(step.seconds and step.spent_on[0] is TimeCategory.AGENT for step in steps)


def _shares(steps: list[_Interval]) -> tuple[TimeShare, ...]:
    groups = group_by((step for step in steps if step.seconds > 0), lambda step: step.spent_on)
    shares = (
        TimeShare(*key, round(sum(step.seconds for step in group), _DIGITS), max(group).event)
        for key, group in groups.items()
    )
    return tuple(sorted(shares, key=lambda share: -share.seconds))


def _activity(event: Event) -> tuple[TimeCategory, str]:
    if event.aside == Aside.NOTICE:
        return _UNKNOWN
    if event.aside == Aside.COMPACTION:
        return TimeCategory.COMPACTION, event.agent
    if event.kind is Kind.TOOL_RESULT:
        return TimeCategory.TOOL, event.tool or event.agent
    return TimeCategory.WAITING if event.by_human else TimeCategory.AGENT, event.agent
