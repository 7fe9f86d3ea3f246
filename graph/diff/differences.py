"""The ways in which a step of one run can differ from the same step of another. A difference is not a fault."""

from dataclasses import dataclass
from enum import StrEnum

from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.graph.json_fields import json_fields


class DifferenceKind(StrEnum):
    """The kinds of difference, the most important first."""

    SETTING = "setting"
    OUTCOME = "outcome"
    CERTAINTY = "certainty"
    REVERSED = "reversed"
    VALUE = "value"
    ADDED = "added"
    DROPPED = "dropped"
    EXTRA_STEP = "extra-step"
    MISSING_STEP = "missing-step"
    WORDING = "wording"


@dataclass(frozen=True, slots=True)
class Difference:
    """`summary` says what the bad run did. A `minor` difference is shown, but never counts as the divergence."""

    change: DifferenceKind
    summary: str
    good: Ref | None
    bad: Ref | None
    minor: bool = False

    def as_json(self) -> dict[str, object]:
        return json_fields(self, "change", "summary", "minor", "good", "bad")


@dataclass(frozen=True, slots=True)
class StepPair:
    """One step in both runs, or in only one. The most important difference comes first."""

    good: Event | None
    bad: Event | None
    differences: tuple[Difference, ...] = ()

    @property
    def event(self) -> Event:
        """Return the bad run's step, or else the good run's."""
        event = self.bad or self.good
        assert event
        return event

    @property
    def differs(self) -> bool:
        return any(not difference.minor for difference in self.differences)

    def as_json(self) -> dict[str, object]:
        good, bad = (event and Ref.to(event).as_json() for event in (self.good, self.bad))
        return {"kind": self.event.kind, "good": good, "bad": bad} | json_fields(self, "differences")
