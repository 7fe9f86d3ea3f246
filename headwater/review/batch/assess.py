"""Reduces a run's analysis to an `Assessment`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from headwater.graph.agents import agent_names
from headwater.graph.analysis import Analysis
from headwater.graph.events import Event, Kind
from headwater.graph.expectations.results import ExpectationOutcome
from headwater.loaders.ledger import Runs, cites_unknown_id, refers_outside
from headwater.loaders.records import LoadReport
from headwater.review.batch.summary import Assessment, Participant, RunSummary, RunTraits

if TYPE_CHECKING:
    from headwater.graph.expectations.expectation import Expectation

Batch = list[str]


@dataclass(frozen=True, slots=True)
class Assessor:
    """Assesses runs, with the outcome of each expectation and, if asked, the traits. It is sent to other processes.

    The detectors do not run again on the runs in `known`. `sought` is as in `RunTraits`.
    """

    expectations: Sequence["Expectation"] = ()
    with_traits: bool = False
    sought: frozenset[Participant] | None = None
    known: Mapping[str, Assessment] = field(default_factory=dict)

    def for_batch(self, batch: Batch) -> "Assessor":
        """Return a copy that holds no more than these runs need."""
        return replace(self, known={run: self.known[run] for run in batch if run in self.known})

    def assess(self, analysis: Analysis, load_report: LoadReport) -> Assessment:
        """Return the assessment of a run. `load_report` is what reading that run alone showed."""
        if known := self.known.get(analysis.run.id):
            analysis.reuse(known.all_findings, known.summary.not_assessed)
        run, outcomes = analysis.run, self._outcomes(analysis)
        findings = [*analysis.findings, *(outcome.finding for outcome in outcomes if outcome.finding)]
        summary = RunSummary(
            run=run.id,
            events=len(run.events),
            agents=tuple(run.agents),
            agent_count=len(agent_names(run)),
            started=next((event.time for event in run.events if event.time), None),
            findings=tuple(sorted(findings, key=lambda finding: -finding.severity.weight)),
            not_assessed=(*analysis.not_assessed, *(outcome.gap for outcome in outcomes if outcome.gap)),
            outcomes=outcomes,
            has_content=any(map(_has_content, run.events)),
            traits=self._traits(analysis),
        )
        return Assessment(
            summary=summary,
            all_findings=tuple(analysis.all_findings),
            load_report=None if load_report == LoadReport() else load_report.as_data(),
            refers_outside=refers_outside(run),
            cites_unknown_id=cites_unknown_id(run),
        )

    def assess_run(self, ledger: Runs, run: str) -> Assessment:
        load_report = LoadReport()
        return self.assess(Analysis(ledger.run(run, load_report)), load_report)

    def assess_batch(self, ledger: Runs, batch: Batch) -> list[Assessment]:
        return [self.assess_run(ledger, run) for run in batch]

    def _outcomes(self, analysis: Analysis) -> tuple[ExpectationOutcome, ...]:
        if not self.expectations:
            return ()
        from headwater.graph.expectations.rules import CheckedRun

        checked = CheckedRun(analysis)
        return tuple(expectation.check(checked) for expectation in self.expectations)

    def _traits(self, analysis: Analysis) -> RunTraits | None:
        if not self.with_traits:
            return None
        from headwater.review.batch.traits import traits_of

        return traits_of(analysis, self.sought)


def _has_content(event: Event) -> bool:
    """Return whether an event holds anything that a detector could judge."""
    has_text = bool(event.text.strip()) and not event.withheld and event.kind is not Kind.SEAL
    has_outcome = event.value is not None or event.exit_code is not None or event.failed
    return has_text or has_outcome or bool(event.claims or event.brief or event.unmet or event.artifacts)
