"""Analyses the runs of a ledger, one at a time or in parallel, unless their results are cached."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, TypeVar

from headwater.graph.errors import HeadwaterError
from headwater.loaders.ledger import Ledger
from headwater.loaders.records import LoadReport
from headwater.review.batch.cache import ResultCache
from headwater.review.batch.summary import Assessment, Participant, RunSummary, RunTraits

if TYPE_CHECKING:  # Cached results need none of the analysis, which is slow to import.
    from headwater.graph.analysis import Analysis
    from headwater.graph.entailment.model import EntailmentModel
    from headwater.graph.expectations.expectation import Expectation
    from headwater.review.batch.assess import Assessor

T = TypeVar("T")

_KEPT_RUNS = 4  # A comparison needs two at once, and each analysis can be large.
_Loaded = tuple["Analysis", LoadReport]  # A run's analysis, and what reading that run showed.


class Analyses:
    """The analyses of a ledger's runs, and their results. `model` identifies the `entailment` model.

    The last few analyses that were requested stay in memory, as does that of the worst run summarised, which is usually
    requested next.
    """

    def __init__(self, ledger: Ledger, entailment: EntailmentModel | None = None, model: object = None) -> None:
        self._ledger, self._entailment, self._cache = ledger, entailment, ResultCache(ledger, model)
        self._worst: tuple[RunSummary, _Loaded] | None = None
        self._assessed: dict[str, Assessment] = {}  # The last few that `assessment` returned.
        self._has_read_all_runs = len(ledger.parts) == 1
        self._loaded = lru_cache(_KEPT_RUNS)(self._load_unless_worst)

    def of(self, run: str) -> Analysis:
        """Return a run's analysis. Its detectors do not run if `assessment` has just returned their findings."""
        analysis = self._loaded(run)[0]
        if known := self._assessed.get(run):
            analysis.reuse(known.all_findings, known.summary.not_assessed)
        return analysis

    def assessment(self, run: str) -> Assessment:
        """Return a run's assessment, from the cache if it is there."""
        if not (found := self._assessed.get(run) or self._cached([run]).get(run)):
            from headwater.review.batch.assess import Assessor

            found = Assessor().assess(*self._loaded(run))
            self._cache.add(found)
            self._cache.flush()
        self._assessed = dict([*self._assessed.items(), (run, found)][-_KEPT_RUNS:])
        return found

    def answer(self, run: str, question: tuple[object, ...], type: type[T], compute: Callable[[Analysis], T]) -> T:
        """Return `compute(analysis)`, or its cached result. `question` must hold all else on which that depends."""
        return self._cache.answer(self.assessment(run), question, type, lambda: compute(self.of(run)))

    def summaries(
        self,
        runs: Sequence[str],
        jobs: int = 1,
        scheduler: str | None = None,
        expectations: Sequence[Expectation] = (),
        *,
        with_traits: bool = False,
    ) -> Iterator[RunSummary]:
        """Yield the runs' summaries in the order given. They are the same however the work is divided.

        `with_traits` keeps the traits that are cached, and adds them to the runs that have to be analysed anyway.
        """
        if self._entailment and scheduler is not None:
            raise HeadwaterError("--entail runs its model on this machine, so it cannot be used with --scheduler.")
        cached = self._cached(runs)
        ready = {
            run: found.summary if with_traits or not found.summary.traits else replace(found.summary, traits=None)
            for run, found in cached.items()
            if not expectations
        }
        missing, known = [run for run in runs if run not in ready], cached if expectations else {}
        del cached
        with closing(self._assess(missing, known, jobs, scheduler, expectations, with_traits)) as assessed:
            for run in runs:
                while run not in ready:
                    summary = next(assessed)
                    ready[summary.run] = summary
                yield ready.pop(run)

    def traits(
        self, runs: Sequence[RunSummary], handoffs: frozenset[Participant], jobs: int, scheduler: str | None
    ) -> dict[str, RunTraits | None]:
        """Return, by run, traits that settle `handoffs`. A run whose summary has no such traits is read again."""
        found = {run.run: run.traits for run in runs if run.traits and run.traits.settles(handoffs)}
        if not (missing := [run.run for run in runs if run.run not in found]):
            return {**found}
        assessed = self._assess(missing, self._cached(missing), jobs, scheduler, with_traits=True, sought=handoffs)
        return found | {summary.run: summary.traits for summary in assessed}

    def _cached(self, runs: Sequence[str]) -> dict[str, Assessment]:
        """Return the runs' cached assessments, and add to the load report all that loading those runs would add."""
        ledger, found = self._ledger, self._cache.assessments(runs)
        self._has_read_all_runs |= len(runs) == len(ledger.parts)
        for run, assessment in found.items():
            self._report(assessment)
            # Loading such a run also reads other runs, whose warnings its assessment does not hold.
            reads_other_runs = assessment.refers_outside or ledger.runs_with_memory
            if len(runs) == 1 and reads_other_runs and not self._has_read_all_runs:
                self._loaded(run)
        return found

    def _report(self, assessment: Assessment) -> None:
        if assessment.load_report:
            self._ledger.load_report.update(LoadReport.from_data(assessment.load_report))

    def _assess(
        self,
        runs: Sequence[str],
        known: dict[str, Assessment],
        jobs: int,
        scheduler: str | None,
        expectations: Sequence[Expectation] = (),
        with_traits: bool = False,
        sought: frozenset[Participant] | None = None,
    ) -> Generator[RunSummary]:
        """Yield new summaries in any order, and cache them. `known` holds the findings that are already cached."""
        from headwater.review.batch.assess import Assessor

        assessor, progress = Assessor(expectations, with_traits, sought, known), _Progress(self._ledger, runs)
        # One copy of an entailment model already uses every core.
        if scheduler is None and (jobs <= 1 or len(runs) == 1 or self._entailment):
            assessments = (self._assess_here(run, assessor, progress) for run in runs)
        else:
            from headwater.review.batch.parallel import assess_in_parallel

            assessments = assess_in_parallel(self._ledger, runs, jobs, scheduler, assessor)
        try:
            for assessment in assessments:
                self._report(assessment)
                if not expectations:
                    self._cache.add(assessment)
                progress.finish(assessment.summary.run)
                yield assessment.summary
        finally:
            assessments.close()
            self._cache.flush()

    def _assess_here(self, run: str, assessor: Assessor, progress: _Progress) -> Assessment:
        """Return a run's assessment from a new analysis, which is kept only if the run is the worst so far."""
        analysis, load_report = self._load(run, partial(progress.advance, run))
        assessment = assessor.assess(analysis, load_report)
        if not self._worst or assessment.summary.severity_key > self._worst[0].severity_key:
            self._worst = assessment.summary, (analysis, load_report)
        return assessment

    def _load_unless_worst(self, run: str) -> _Loaded:
        if self._worst and self._worst[0].run == run:
            return self._worst[1]
        analysis, load_report = self._load(run, partial(self._ledger.report_progress, "Analysing"))
        self._ledger.load_report.update(load_report)
        return analysis, load_report

    def _load(self, run: str, progress: Callable[[int, int], None]) -> _Loaded:
        from headwater.graph.analysis import Analysis

        load_report = LoadReport()
        return Analysis(self._ledger.run(run, load_report), self._entailment, progress), load_report


class _Progress:
    """Reports how far the analysis of some runs is, in bytes, since records differ too much in size."""

    def __init__(self, ledger: Ledger, runs: Sequence[str]) -> None:
        self._sizes = {run: max(ledger.byte_count(run), 1) for run in runs}
        self._ledger, self._done, self._total = ledger, 0, sum(self._sizes.values())
        self._activity = "Checking runs" if runs[1:] else "Analysing"

    def advance(self, run: str, steps_done: int, steps: int) -> None:
        self._ledger.report_progress(self._activity, self._done + self._sizes[run] * steps_done // steps, self._total)

    def finish(self, run: str) -> None:
        self._done += self._sizes[run]
        self._ledger.report_progress(self._activity, self._done, self._total)
