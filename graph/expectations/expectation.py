"""A named rule, and the finding that reports a run which breaks it."""

from dataclasses import dataclass

from headwater.graph.errors import HeadwaterError
from headwater.graph.expectations.results import Breach, ExpectationOutcome, Status, Undecided
from headwater.graph.expectations.rules import CheckedRun, ExpectationRule
from headwater.graph.filters import Filter
from headwater.graph.findings import Fault, Finding, NotAssessed, Severity


@dataclass(frozen=True, slots=True)
class Expectation:
    name: str
    rule: ExpectationRule
    when: Filter | None = None
    severity: Severity = Severity.HIGH

    def check(self, checked: CheckedRun) -> ExpectationOutcome:
        """Return the outcome for a run. The first breach makes the finding, and later ones are its repeats."""
        run = checked.run
        try:
            problems = self.rule.check(checked) if not self.when or checked.select(self.when) else None
        except HeadwaterError as error:
            raise HeadwaterError(f"The expectation “{self.name}” stopped in run {run.id}. {error}") from error
        if problems is None:
            return ExpectationOutcome(self.name, Status.NOT_APPLICABLE)
        breaches = sorted((p for p in problems if isinstance(p, Breach)), key=lambda found: run.rank[found.at.event])
        if breaches:
            return ExpectationOutcome(self.name, Status.BROKEN, self._finding(run.id, breaches))
        if undecided := next((problem for problem in problems if isinstance(problem, Undecided)), None):
            reason = f"the expectation “{self.name}”, since {undecided.reason}"
            gap = NotAssessed(run.id, reason, Fault.UNMET_EXPECTATION, undecided.events)
            return ExpectationOutcome(self.name, Status.NOT_ASSESSED, gap=gap)
        return ExpectationOutcome(self.name, Status.HELD)

    def _finding(self, run: str, breaches: list[Breach]) -> Finding:
        first, *later = breaches
        return Finding(
            run=run,
            kind=Fault.UNMET_EXPECTATION,
            severity=self.severity,
            summary=f"“{self.name}” is not met: {first.reason}.",
            cause=first.cause,
            origin=None,
            hops=first.evidence,
            at=first.at,
            repeats=tuple(breach.at for breach in later),
            expectation=self.name,
        )
