"""The analysis results of one run, gathered in a worker so that drawing never waits for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from headwater.graph.explanation import Why
from headwater.graph.filters import findings_by_event
from headwater.graph.findings import Fault, Finding, NotAssessed, Ref, Severity
from headwater.review.batch.summary import Assessment, RunSummary
from headwater.review.casefile.conclusions import Conclusion, Conclusions
from headwater.review.results import WhyResult


@dataclass(frozen=True, slots=True, kw_only=True)
class RunResults:
    """One run's results. By event id, `involved` holds the findings not dismissed and `entries` the user's entries."""

    why: WhyResult
    summary: RunSummary
    findings: Sequence[Finding]
    dismissed: Sequence[Finding]
    not_assessed: Sequence[NotAssessed]
    errors: frozenset[str]  # The ids of the failed events, including those that only their text shows to have failed.
    conclusions: Conclusions
    involved: dict[str, list[Finding]]
    entries: dict[str | None, list[Conclusion]]

    @classmethod
    def of(cls, assessment: Assessment, errors: frozenset[str], conclusions: Conclusions, why: WhyResult) -> Self:
        summary, concluded = assessment.summary, conclusions.for_run(why.run)
        with_judges = why.judgment.merge if why.judgment else list
        findings = with_judges(summary.findings)
        involved = findings_by_event(conclusions.split_dismissed(with_judges(assessment.all_findings))[0])
        entries: dict[str | None, list[Conclusion]] = {}
        for entry in concluded:
            entries.setdefault(entry.event, []).append(entry)
        standing, dismissed = concluded.split_dismissed(findings)
        return cls(
            why=why,
            summary=replace(summary, findings=tuple(findings)),
            findings=standing,
            dismissed=dismissed,
            not_assessed=with_gaps_of(why, summary.not_assessed),
            errors=errors,
            conclusions=concluded,
            involved=involved,
            entries=entries,
        )

    @property
    def initial_selection(self) -> tuple[Finding | None, Ref]:
        """Return the finding and quote to select: the root cause, else the divergence, lead, finding or output."""
        why = self.why
        if why.root_cause:
            is_divergence = why.divergence and why.divergence.at.event == why.root_cause.at.event
            return why.divergence if is_divergence else None, why.root_cause.at
        if why.divergence:
            return why.divergence, why.divergence.at
        if why.leads:
            return None, why.leads[0].ref
        return (self.findings[0], self.findings[0].at) if self.findings else (None, why.target)

    @property
    def opens_on_overview(self) -> bool:
        """Return whether there is neither a proven fault nor a root cause of the user's to open the run on."""
        has_alarm = any(finding.severity is not Severity.LOW for finding in self.findings)
        return not (self.why.proven or has_alarm or self.conclusions.root_cause(self.why.run))

    def explains(self, event: str, selected: Finding | None) -> bool:
        """Return whether the run's own divergence path answers `why` for an event and the selected finding."""
        why = self.why
        if why.root_cause:
            return event in (why.root_cause.at.event, why.root_cause.target)
        on_path = why.divergence and any(step.carries and step.ref.event == event for step in why.path)
        return (on_path or event == self.initial_selection[1].event) and selected in (None, why.divergence)


def with_gaps_of(why: Why, gaps: Sequence[NotAssessed]) -> tuple[NotAssessed, ...]:
    """Return `gaps`, and then what else an answer did not assess. A comparison's events may be the good run's."""
    compared = why.baseline.not_assessed if isinstance(why, WhyResult) and why.baseline else ()
    own = (replace(gap, events=()) if gap in compared else gap for gap in why.not_assessed)
    return tuple(dict.fromkeys([*gaps, *own]))


def finding_quotes(finding: Finding) -> list[Ref]:
    """Return a finding's quotes in order. For authority confusion only the hedges stay marked, to stand out."""
    later = [finding.at, *finding.repeats]
    if finding.kind is Fault.AUTHORITY_CONFUSION:
        later = [replace(ref, marks=()) for ref in later]
    return [*filter(None, [finding.origin]), *finding.hops, *later]
