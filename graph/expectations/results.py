"""What checking one rule against one run gives."""

from dataclasses import dataclass
from enum import StrEnum

from headwater.graph.findings import Cause, Finding, NotAssessed, Ref


class Status(StrEnum):
    HELD = "held"
    BROKEN = "broken"
    NOT_APPLICABLE = "not_applicable"  # `when` matched no event, or the rule had no event to judge.
    NOT_ASSESSED = "not_assessed"


@dataclass(frozen=True, slots=True)
class Breach:
    """An event that breaks a rule. `evidence` quotes the earlier events that show why."""

    at: Ref
    reason: str
    evidence: tuple[Ref, ...] = ()
    cause: Cause = Cause.REASONING


@dataclass(frozen=True, slots=True)
class Undecided:
    """A rule that the record cannot show to be kept or broken."""

    reason: str
    events: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ExpectationOutcome:
    """How one run met the expectation with this `name`. A broken one has a `finding`, and an undecided one a `gap`."""

    name: str
    status: Status
    finding: Finding | None = None
    gap: NotAssessed | None = None
