"""What is kept of one run's analysis. It is plain data, which is sent between processes and cached."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from headwater.graph.expectations.results import ExpectationOutcome
from headwater.graph.findings import Finding, NotAssessed, Ref, Severity

Participant = tuple[str | None, str]  # The sender, if it is a handoff, and the agent.


class TraitKind(StrEnum):
    ERROR = "error"
    EMPTY_RESULT = "empty-result"
    ACTION = "action"  # A successful call that changed something. It is no fault in itself.


@dataclass(frozen=True, slots=True)
class Occurrence:
    """The first event of a run with some signature. `unresolved` means that such an error was never resolved."""

    run: str
    ref: Ref
    time: datetime | None = None
    count: int = 1
    unresolved: bool = False


@dataclass(frozen=True, slots=True)
class RunTraits:
    """What `patterns` needs of a run. `sought` holds the handoffs for which claims were traced, or None for all."""

    participants: frozenset[Participant]
    occurrences: tuple[tuple[TraitKind, str, Occurrence], ...]  # Each with its kind and signature.
    finding_times: dict[str, datetime | None]  # By the finding's id.
    sought: frozenset[Participant] | None = None

    def settles(self, handoffs: frozenset[Participant]) -> bool:
        """Return whether `participants` has each of the handoffs that occurs in the run."""
        if self.sought is None:
            return True
        return not any((None, agent) in self.participants for _, agent in handoffs - self.sought - self.participants)


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSummary:
    """A run's size, and its findings with the worst first."""

    run: str
    events: int
    agents: tuple[str, ...]  # Everyone with an event, the user too.
    agent_count: int  # As the overview counts them: the user is no agent.
    started: datetime | None
    findings: tuple[Finding, ...]
    not_assessed: tuple[NotAssessed, ...]
    has_content: bool = True
    outcomes: tuple[ExpectationOutcome, ...] = ()  # One for each expectation.
    traits: RunTraits | None = None  # Only `patterns` asks for these.

    @property
    def worst(self) -> Severity | None:
        """Return the highest severity among the findings."""
        return self.findings[0].severity if self.findings else None

    @property
    def severity_key(self) -> tuple[int, int]:
        """A sort key that is higher for a worse run."""
        return (self.worst.weight if self.worst else 0, len(self.findings))

    def as_json(self) -> dict[str, object]:
        return {
            "run": self.run,
            "events": self.events,
            "agents": list(self.agents),
            "started": self.started and self.started.isoformat(),
            "findings": len(self.findings),
            "worst": self.worst,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Assessment:
    """A run's summary, with what is needed to use it in place of loading and analysing the run.

    `all_findings` is as in `Analysis`. `load_report` is what reading the run's records showed, if anything, in the form
    of `LoadReport.as_data`. `refers_outside` says whether any other run of the ledger could change the findings,
    and `cites_unknown_id` whether one could in a ledger that holds memory.
    """

    summary: RunSummary
    all_findings: tuple[Finding, ...]
    load_report: dict[str, Any] | None
    refers_outside: bool
    cites_unknown_id: bool
