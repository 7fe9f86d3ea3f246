"""The summary of one run's analysis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from headwater.graph.analysis import Analysis
from headwater.graph.events import Event, Kind
from headwater.graph.expectations.expectation import Expectation
from headwater.graph.expectations.results import ExpectationOutcome
from headwater.graph.expectations.rules import CheckedRun
from headwater.graph.findings import Finding, NotAssessed, Severity
from headwater.loaders.records import LoadReport
from headwater.review.batch.traits import RunTraits


def _has_content(event: Event) -> bool:
    """Return whether an event holds anything that a detector could judge."""
    has_text = bool(event.text.strip()) and not event.withheld and event.kind is not Kind.SEAL
    has_outcome = event.value is not None or event.exit_code is not None or event.failed
    return has_text or has_outcome or bool(event.claims or event.brief or event.unmet or event.artifacts)


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSummary:
    """What is kept of a run's analysis."""

    run: str
    events: int
    agents: tuple[str, ...]
    started: datetime | None
    findings: tuple[Finding, ...]
    not_assessed: tuple[NotAssessed, ...]
    has_content: bool = True
    outcomes: tuple[ExpectationOutcome, ...] = ()  # One for each expectation.
    traits: RunTraits | None = None  # Only `patterns` asks for these.

    @classmethod
    def of(cls, analysis: Analysis, expectations: Sequence[Expectation] = ()) -> Self:
        run, subject = analysis.run, CheckedRun(analysis)
        outcomes = tuple(expectation.check(subject) for expectation in expectations)
        findings = [*analysis.findings, *(outcome.finding for outcome in outcomes if outcome.finding)]
        return cls(
            run=run.id,
            events=len(run.events),
            agents=tuple(run.agents),
            started=next((event.time for event in run.events if event.time), None),
            findings=tuple(sorted(findings, key=lambda finding: -finding.severity.weight)),
            not_assessed=(*analysis.not_assessed, *(outcome.gap for outcome in outcomes if outcome.gap)),
            outcomes=outcomes,
            has_content=any(map(_has_content, run.events)),
        )

    @property
    def worst(self) -> Severity | None:
        """The highest severity among the findings."""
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


Summariser = Callable[[Analysis], RunSummary]  # It is sent to other processes, so it must pickle.
Batch = list[str]
BatchResult = tuple[list[RunSummary], LoadReport]
