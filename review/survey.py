"""The same analysis over many runs, one at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from headwater.graph.analysis import Analysis
from headwater.graph.events import Diagnostic
from headwater.graph.findings import Finding, NotAssessed, Severity
from headwater.loaders.ledger import Ledger
from headwater.loaders.records import Fate


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSummary:
    run: str
    events: int
    agents: tuple[str, ...]
    started: datetime | None
    findings: tuple[Finding, ...]
    not_assessed: tuple[NotAssessed, ...]

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        run = analysis.run
        return cls(
            run=run.id,
            events=len(run.events),
            agents=tuple(run.agents),
            started=next((event.time for event in run.events if event.time), None),
            findings=tuple(analysis.findings),
            not_assessed=tuple(analysis.not_assessed),
        )

    @property
    def worst(self) -> Severity | None:
        return self.findings[0].severity if self.findings else None

    @property
    def badness(self) -> tuple[int, int]:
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
class Check:
    runs: tuple[RunSummary, ...]
    diagnostics: tuple[Diagnostic, ...]
    records: dict[Fate, int]
    skipped_files: dict[str, str]

    @property
    def findings(self) -> list[Finding]:
        return [finding for run in self.runs for finding in run.findings]

    @property
    def not_assessed(self) -> list[NotAssessed]:
        return [gap for run in self.runs for gap in run.not_assessed]

    def fails(self, at: Severity = Severity.MEDIUM) -> bool:
        return any(finding.severity.weight >= at.weight for finding in self.findings)

    def as_json(self) -> dict[str, object]:
        return {
            "runs": len(self.runs),
            "events": sum(run.events for run in self.runs),
            "findings": [finding.as_json() for finding in self.findings],
            "not_assessed": [gap.as_json() for gap in self.not_assessed],
            "diagnostics": [diagnostic.as_json() for diagnostic in self.diagnostics],
            "records": self.records,
            "skipped_files": [{"path": path, "reason": reason} for path, reason in self.skipped_files.items()],
        }


def survey(ledger: Ledger, runs: Sequence[str], jobs: int = 1, scheduler: str | None = None) -> Iterator[RunSummary]:
    """In the order given."""
    for run in runs:
        yield RunSummary.of(Analysis(ledger.run(run)))
