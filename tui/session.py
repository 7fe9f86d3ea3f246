"""The open case and the workers that serve the screens. The case is opened while the first screen is up."""

import threading
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from headwater.evidence.anchor import Anchor
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event
from headwater.review.batch.summary import RunSummary
from headwater.review.case import Case
from headwater.review.integrity import Integrity
from headwater.review.preview import preview_events
from headwater.tui import queries
from headwater.tui.model.results import RunResults
from headwater.tui.options import LaunchOptions
from headwater.tui.watcher import FileWatcher
from headwater.tui.workers.process import WorkerProcess
from headwater.tui.workers.thread import WorkerThread

_EMPTY_FILE_POLL_SECONDS = 0.2
_FIRST_PAINT_SECONDS = 2  # How long indexing waits for the preview to be drawn.
_RUNS_PER_FOLLOWED_CHECK = 50  # With --follow, a check of all runs looks for a newer load after this many.


class ReviewSession:
    """The open case, with a worker for each kind of slow job, so that one kind does not hold up another.

    `analyser` loads runs and answers queries about them, `checker` goes through all the runs, `searcher` searches,
    filters and saves, `verifier` reads hashes and git history, and `judge` waits for a model.
    In `summaries`, a run's latest summary counts.
    """

    case: Case

    def __init__(self, options: LaunchOptions) -> None:
        self.options = options
        self.baseline: Case | None = None
        self.progress = ("Opening", 0, 0)
        self.first_events: list[Event] = []
        self.first_paint = threading.Event()
        self.summaries: list[RunSummary] = []
        self.integrity: Integrity | None = None
        self.warning: str | None = None
        self.evidence_changed = False
        self.is_reloading = False  # From when `reopen` sees a change until the open runs are analysed again.
        self.is_updating = False  # Whether the title says that the screen is behind the evidence.
        self._size_when_checked: dict[str, int] = {}
        self._watcher = FileWatcher(options.paths)
        self._closed = False
        processes = (WorkerProcess(options, lambda: (self.case, self.baseline)) for _ in range(3))
        self.analyser, self.checker, self.judge = processes
        self.searcher, self.verifier = WorkerThread(), WorkerThread()
        self.analyser.start()
        self.opening = self.analyser.submit(self._open)

    def _open(self) -> list[str]:
        """Open the case and return its run ids. A bad option is refused here, before the review starts."""
        options = self.options
        if options.anchor is not None:
            Anchor.read(Path(options.anchor))
        while options.follow and self._watcher.empty and not self._closed:
            self.progress = ("Waiting for the first event", 0, 0)
            time.sleep(_EMPTY_FILE_POLL_SECONDS)
        self.first_events = preview_events(options.paths[0])
        if self.first_events:
            self.first_paint.wait(_FIRST_PAINT_SECONDS)
        if options.follow:
            self._watcher.changed()
        with ExitStack() as opened:
            case = opened.enter_context(self._read())
            if options.run is not None and options.run not in case.run_ids:
                raise HeadwaterError(f"There is no run {options.run}; `headwater runs` lists them.")
            case.conclusions  # noqa: B018 - Reads the case file.
            if options.baseline is not None:
                self.baseline = opened.enter_context(Case.open(options.baseline, **options.baseline_reading))
            if options.baseline_run is not None and options.baseline_run not in (self.baseline or case).run_ids:
                raise HeadwaterError(f"There is no run {options.baseline_run} to compare with.")
            opened.pop_all()
        self.case = case
        return case.run_ids

    def _read(self) -> Case:
        options = self.options
        keywords = {**options.reading, **options.models}
        return Case.open(*options.paths, case_file=options.case_file, progress=self._set_progress, **keywords)

    def _set_progress(self, label: str, done: int, total: int) -> None:
        self.progress = (label, done, total)

    def reopen(self) -> list[str] | None:
        """Reload the evidence and return its run ids, or None if it has not changed.

        The old case is closed once every worker has finished the jobs that may use it.
        """
        if not self._watcher.changed():
            return None
        self.is_reloading = True
        old, self.case = self.case, self._read()
        self.checker.submit(lambda: self.verifier.submit(lambda: self.searcher.submit(old.close)))
        for gone in self._size_when_checked.keys() - self.case.run_ids:
            del self._size_when_checked[gone]
        return self.case.run_ids

    def refreshed_results(self, run: str) -> RunResults:
        """Return a run's results, and update its summary in the list of runs. Call this in a job on `analyser`."""
        results = self.analyser.call(queries.run_results, run)
        self._add_summary(results.summary)
        return results

    def verify(self) -> None:
        self.integrity = self.case.verify(self.options.anchor)
        self.read_warning()

    def read_warning(self) -> None:
        """Update `warning` and `evidence_changed` from the case file. Call this in a background job."""
        self.evidence_changed, self.warning = bool(self.case.file.evidence_changes), self.case.file.warning

    def check_runs(self) -> None:
        """Add a summary of each run that is new or has grown. Call this in a job on `checker`."""
        case = self.case
        sizes = {run: case.ledger.size(run) for run in case.run_ids}
        pending = [run for run, size in sizes.items() if size != self._size_when_checked.get(run)]

        def add(summaries: list[RunSummary]) -> None:
            for summary in summaries:
                self._size_when_checked[summary.run] = sizes[summary.run]
                self._add_summary(summary)

        count = _RUNS_PER_FOLLOWED_CHECK if self.options.follow else len(pending)
        while pending and self.case is case:
            self.checker.call(queries.check_runs, pending[:count], on_item=add)
            del pending[:count]
        if not self.options.follow:
            self.checker.stop()  # Frees its memory.

    def _add_summary(self, summary: RunSummary) -> None:
        self.summaries.append(replace(summary, findings=self.case.conclusions.split_dismissed(summary.findings)[0]))

    def close(self) -> None:
        self._closed = True
        for worker in (self.analyser, self.checker, self.judge, self.searcher, self.verifier):
            worker.close()
        if self.opening.done() and not self.opening.exception():
            for case in filter(None, (self.case, self.baseline)):
                case.close()
