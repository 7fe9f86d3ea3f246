"""The results of `why` and `check`, with dismissed findings set apart."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Self

from headwater.graph.events import Diagnostic
from headwater.graph.expectations.results import Status
from headwater.graph.explanation import Why
from headwater.graph.findings import Finding, NotAssessed, Severity
from headwater.loaders.records import RecordStatus
from headwater.review.batch.summary import RunSummary
from headwater.review.text import pluralize

if TYPE_CHECKING:
    from headwater.graph.diff import Diff
    from headwater.graph.judge.judgment import Judgment
    from headwater.review.root_cause import RootCauseTrace


@dataclass(frozen=True, slots=True, kw_only=True)
class WhyResult(Why):
    """The walk upstream. `baseline` is the comparison with a good run, which gives leads and never a `divergence`.

    `root_cause` is the investigator's, if one is named. Every other field is Headwater's own view.
    """

    dismissed: tuple[Finding, ...] = ()
    baseline: Diff | None = None
    judgment: Judgment | None = None
    root_cause: RootCauseTrace | None = None

    @property
    def headline(self) -> str:
        """Return the sentence to lead with: the investigator's root cause, or else Headwater's verdict."""
        return self.root_cause.summary if self.root_cause else self.verdict

    @classmethod
    def of(cls, why: Why, dismissed: tuple[Finding, ...]) -> Self:
        return cls(**{field.name: getattr(why, field.name) for field in fields(why)}, dismissed=dismissed)

    def as_json(self) -> dict[str, object]:
        baseline = {"baseline": self.baseline.as_json(pairs=False)} if self.baseline else {}
        return {
            "headline": self.headline,
            "root_cause": self.root_cause and self.root_cause.as_json(),
            **Why.as_json(self),
            "dismissed": [finding.as_json() for finding in self.dismissed],
            **baseline,
            **({"judgment": self.judgment.as_json()} if self.judgment else {}),
        }


_TOLERATED_LOSS = 0.1  # A stray damaged line should not stop a CI gate, and a damaged file should.


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckResult:
    """The findings of some runs. The summaries in `runs` leave out the dismissed findings."""

    runs: tuple[RunSummary, ...]
    dismissed: tuple[Finding, ...]
    diagnostics: tuple[Diagnostic, ...]
    records: dict[RecordStatus, int]
    skipped_files: dict[str, str]
    unreadable_share: float = 0.0  # The fraction of the input that could not be read.
    judgments: tuple[Judgment, ...] = ()  # One for each run, if a judge was asked for.

    @property
    def inconclusive(self) -> str | None:
        """Return why the absence of findings would show nothing, if it would not."""
        if self.unreadable_share > _TOLERATED_LOSS:
            return f"about {self.unreadable_share:.0%} of the input could not be read, which is over a tenth"
        if not any(run.has_content for run in self.runs):
            return "no event has any text or value that could be assessed"
        if unjudged := sum(judgment.failure is not None for judgment in self.judgments):
            return f"the judge gave no answer on {unjudged:,} of {pluralize(len(self.runs), 'run')}"
        return None

    @property
    def findings(self) -> list[Finding]:
        return [finding for run in self.runs for finding in run.findings]

    @property
    def not_assessed(self) -> list[NotAssessed]:
        return [gap for run in self.runs for gap in run.not_assessed]

    @property
    def expectations(self) -> dict[str, dict[Status, int]]:
        """Return, for each expectation's name, the number of runs with each status."""
        counts: dict[str, dict[Status, int]] = {}
        for outcome in (outcome for run in self.runs for outcome in run.outcomes):
            counts.setdefault(outcome.name, dict.fromkeys(Status, 0))[outcome.status] += 1
        return counts

    def fails(self, at: Severity = Severity.MEDIUM) -> bool:
        """Return whether any finding is at least as severe as `at`."""
        return any(finding.severity.weight >= at.weight for finding in self.findings)

    def as_json(self) -> dict[str, object]:
        expectations = [{"name": name, **counts} for name, counts in self.expectations.items()]
        return {
            "runs": len(self.runs),
            "events": sum(run.events for run in self.runs),
            "findings": [finding.as_json() for finding in self.findings],
            "not_assessed": [gap.as_json() for gap in self.not_assessed],
            "diagnostics": [diagnostic.as_json() for diagnostic in self.diagnostics],
            "records": self.records,
            **({"inconclusive": self.inconclusive} if self.inconclusive else {}),
            **({"expectations": expectations} if expectations else {}),
            **({"judgments": [judgment.as_json() for judgment in self.judgments]} if self.judgments else {}),
            "skipped_files": [{"path": path, "reason": reason} for path, reason in self.skipped_files.items()],
            "dismissed": [finding.as_json() for finding in self.dismissed],
        }
