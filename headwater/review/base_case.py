"""The part of a case that every feature needs: its ledger, the analyses of its runs, and its case file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event, Place
from headwater.graph.run import Run
from headwater.loaders.ledger import Ledger
from headwater.models.options import DEFAULT_ENTAILMENT_MODEL, ModelOptions
from headwater.review.batch.analyses import Analyses
from headwater.review.batch.summary import RunSummary
from headwater.review.bundle import borrowed_runs
from headwater.review.casefile.conclusions import Conclusions
from headwater.review.casefile.store import CaseFile
from headwater.review.results import CheckResult
from headwater.review.safe_write import refuse_evidence

if TYPE_CHECKING:
    from headwater.graph.analysis import Analysis
    from headwater.graph.expectations.expectation import Expectation
    from headwater.graph.filters import FindingsByEvent

PathLike = str | os.PathLike[str]


class BaseCase:
    """The open evidence. The feature modules take this class, and `Case` offers them as methods."""

    def __init__(
        self, ledger: Ledger, paths: Sequence[str], case_file: PathLike | None, models: ModelOptions | None = None
    ) -> None:
        self.ledger, self.paths = ledger, tuple(paths)
        self.models = models or ModelOptions()
        self._borrowed_runs = borrowed_runs(paths)
        self.analyses = _analyses(ledger, self.models)
        self.use_case_file(case_file)

    def close(self) -> None:
        """Remove the temporary copies of the evidence."""
        self.ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def run_ids(self) -> list[str]:
        """Return the ids of the runs, without those of which a bundle holds only a few events."""
        return [run for run in self.ledger.parts if run not in self._borrowed_runs] or list(self.ledger.parts)

    def runs(self, *, jobs: int = 1) -> list[RunSummary]:
        """Return a summary of every run, worst first. No run is sent to a judge for this."""
        return sorted(BaseCase.check(self, jobs=jobs).runs, key=lambda summary: summary.severity_key, reverse=True)

    def events(self, run: str | None = None, *, filter: str | None = None) -> Iterator[Event]:
        """Yield the events run by run, each run in causal order. `filter` is as in `tool:Edit status:error`."""
        from headwater.graph.filters import EventFields
        from headwater.review.search import parse_filter

        wanted = parse_filter(filter or "")
        for id in self.select_runs(run):
            loaded = self.ledger.run(id)
            yield from wanted.select(EventFields(loaded, partial(self._findings_by_event, loaded)))

    def _findings_by_event(self, run: Run) -> FindingsByEvent:
        from headwater.graph.filters import findings_by_event

        findings = self.analyses.assessment(run.id).summary.findings
        return findings_by_event(self.conclusions.split_dismissed(findings)[0])

    def locate(self, event: Event) -> Place:
        """Return the place of an event's record, with the commit that added the record if the file is in git."""
        return self.ledger.locate(event)

    def check(
        self, *, run: str | None = None, jobs: int = 1, scheduler: str | None = None, expect: PathLike | None = None
    ) -> CheckResult:
        """Return the findings that are not dismissed, what could not be assessed, and the input's diagnostics.

        `expect` is an expectations file. Each expectation that a run breaks is one more finding.
        """
        expectations: Sequence[Expectation] = ()
        if expect is not None:
            from headwater.review.expectations.reading import read_expectations

            expectations = read_expectations(Path(expect))
        return self._check_result(self.analyses.summaries(self.select_runs(run), jobs, scheduler, expectations))

    def _check_result(self, summaries: Iterable[RunSummary]) -> CheckResult:
        split = [(summary, *self.conclusions.split_dismissed(summary.findings)) for summary in summaries]
        load_report = self.ledger.load_report
        return CheckResult(
            runs=tuple(replace(summary, findings=kept) for summary, kept, _ in split),
            dismissed=tuple(finding for *_, dismissed in split for finding in dismissed),
            diagnostics=tuple(load_report.diagnostics),
            records=load_report.tally,
            skipped_files=dict(load_report.skipped_files),
            unreadable_share=load_report.unreadable_share,
        )

    def refuse_overwrite(self, target: PathLike, *others: PathLike) -> None:
        """Raise HeadwaterError if writing to `target` would touch the evidence, or one of `others`."""
        refuse_evidence(Path(target), [*self.paths, *(os.fspath(path) for path in others)], self.ledger)

    def use_case_file(self, path: PathLike | None) -> None:
        """Use the case file at `path`, or with None the default one in the user's data folder."""
        self.file = CaseFile(self.ledger, self.analyses.of, self.paths, None if path is None else Path(path))

    @property
    def conclusions(self) -> Conclusions:
        """Return the content of the case file. `file.warning` says whether it still fits the evidence."""
        return self.file.conclusions

    def analysis(self, run: str | None = None, event: str | None = None) -> Analysis:
        """Return the analysis of the named run, else of the run that holds `event`, else of the worst run."""
        return self.analyses.of(self.choose_run(run, event))

    def choose_run(self, run: str | None = None, event: str | None = None) -> str:
        """Return `run`, else the id of the only run, else of the run that holds `event`, else of the worst run."""
        if run is not None:
            return run
        if len(self.run_ids) == 1:
            return self.run_ids[0]
        return self._run_with_event(event) if event else self.runs()[0].run

    def select_runs(self, run: str | None) -> list[str]:
        """Return `[run]`, or all run ids if `run` is None."""
        return self.run_ids if run is None else [run]

    def _run_with_event(self, event: str) -> str:
        runs = [run for run in self.run_ids if any(found.id == event for found in self.ledger.events(run))]
        if not runs:
            raise HeadwaterError(f"No run has an event {event}; `headwater events` lists them.")
        if len(runs) > 1:
            raise HeadwaterError(f"{len(runs)} runs have an event {event}; pick one with --run, such as {runs[0]}.")
        return runs[0]


def _analyses(ledger: Ledger, models: ModelOptions) -> Analyses:
    if not models.entail and models.entail_model is None:
        return Analyses(ledger)
    from headwater.models.entailment import entailment_model, model_identity

    identity = model_identity(models.entail_model or DEFAULT_ENTAILMENT_MODEL)
    return Analyses(ledger, entailment_model(models, ledger.report_progress), identity)
