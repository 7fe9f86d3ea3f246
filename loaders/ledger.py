"""The ledger: all the input that the user named, as runs that are built one at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from headwater.graph.edges import cited_sources
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event, Place
from headwater.graph.run import Run
from headwater.loaders.cross_run import ID, MAX_RUNS_FOR_INJECTION
from headwater.loaders.options import Options, Progress
from headwater.loaders.parts import FileState, Lasting, Part, digest, runs_with
from headwater.loaders.reading import Reader
from headwater.loaders.records import LoadReport, RecordStatus
from headwater.loaders.sources.blame import Blame

if TYPE_CHECKING:
    from headwater.loaders.cross_run.resolver import CrossRunResolver


class Runs:
    """Builds runs from their parts. This is all of a ledger that a worker process needs."""

    def __init__(self, parts: Mapping[str, Sequence[Part]], load_report: LoadReport) -> None:
        self.parts, self.load_report = parts, load_report

    @cached_property
    def resolver(self) -> "CrossRunResolver":
        from headwater.loaders.cross_run.resolver import CrossRunResolver  # Slow to import, and only loading needs it.

        return CrossRunResolver(self.parts, self.events)

    @cached_property
    def runs_with_memory(self) -> list[str]:
        return runs_with(Lasting.MEMORY, self.parts)

    def __reduce__(self) -> tuple[object, ...]:
        return Runs, (self.parts, LoadReport())

    def size(self, run: str) -> int:
        """Return a run's number of records, without reading them."""
        return sum(map(len, self._parts_of(run)))

    def byte_count(self, run: str) -> int:
        """Return about how many bytes a run's records take, without reading them."""
        return sum(part.byte_count() for part in self._parts_of(run))

    def events(self, run: str, load_report: LoadReport | None = None) -> list[Event]:
        """Return a run's own events, in the order of its files."""
        return _events_without_copies(self._parts_of(run), load_report or self.load_report)

    def fingerprint(self, run: str, *, whole_ledger: bool = False) -> str:
        """Return a hash that changes whenever the run, as `run` builds it, may have changed. No run is built for it.

        It covers the run's own records and the memory of all runs, so other new runs and files leave it alone. A run
        that `refers_outside` depends on any of them, and needs the fingerprint with `whole_ledger`.
        """
        shared = self._ledger_fingerprint if whole_ledger else self._memory_fingerprint
        return digest(run, whole_ledger, shared, self._fingerprint_of([run]))

    def changed_runs(self) -> set[str]:
        """Return the runs whose files have changed since the opening, so that their fingerprints may not hold."""
        return {run for file, runs in self._runs_by_file.items() if file.has_changed() for run in runs}

    @cached_property
    def _runs_by_file(self) -> dict[FileState, list[str]]:
        found = defaultdict(list)
        for run, parts in self.parts.items():
            for file in (file for part in parts for file in part.files):
                found[file].append(run)
        return found

    @cached_property
    def _ledger_fingerprint(self) -> str:
        return self._fingerprint_of(self.parts)

    @cached_property
    def _memory_fingerprint(self) -> str:
        return self._fingerprint_of(self.runs_with_memory)

    def _fingerprint_of(self, runs: Iterable[str]) -> str:
        return digest(*((run, part.fingerprint()) for run in runs for part in self._parts_of(run)))

    def _parts_of(self, run: str) -> Sequence[Part]:
        if run not in self.parts:
            raise HeadwaterError(f"There is no run {run}; `headwater runs` lists them.")
        return self.parts[run]

    def run(self, id: str, load_report: LoadReport | None = None) -> Run:
        """Return a run. What reading its own records shows goes to `load_report`, by default the ledger's."""
        run = Run(id, self.resolver.with_dependencies(self.events(id, load_report)))
        (load_report or self.load_report).notes |= dict.fromkeys(run.diagnostics)
        return run


class Ledger(Runs):
    def __init__(self, paths: Sequence[str], options: Options, progress: Progress | None = None) -> None:
        load_report = LoadReport()
        reader = Reader(load_report, options, progress)
        self.close, self.sources, self.formats = reader.finder.close, reader.sources, reader.formats
        parts: dict[str, list[Part]] = {}
        try:
            for part in reader.parts(paths):
                parts.setdefault(part.run, []).append(part)
        except BaseException:
            self.close()
            raise
        super().__init__(parts, load_report)
        if (count := len(self.runs_with_memory)) > MAX_RUNS_FOR_INJECTION:
            limit = f"{count:,} runs hold memory, and the limit is {MAX_RUNS_FOR_INJECTION}"
            note = f"memory that a run repeats with no recorded read was not sought in other runs: {limit}"
            load_report.note(Place(paths[0]), note)
        self.progress = progress
        self._blame = {name: Blame(source, source.tracked) for name, source in self.sources.items() if source.tracked}

    def __reduce__(self) -> tuple[object, ...]:
        """Return how to pickle a copy, which reads the original's temporary files and cannot be closed."""
        load_report = LoadReport()
        load_report.update(self.load_report)
        state = {"sources": self.sources, "formats": self.formats, "_blame": self._blame, "progress": None}
        return _ledger_from_parts, (self.parts, load_report), state

    def with_progress(self, runs: Sequence[str], activity: str) -> Iterator[str]:
        """Yield the runs, reporting progress after each."""
        for done, run in enumerate(runs, 1):
            yield run
            self.report_progress(activity, done, len(runs))

    def report_progress(self, activity: str, done: int, total: int) -> None:
        if self.progress:
            self.progress(activity, done, total)

    def locate(self, event: Event) -> Place:
        """Return an event's place, with its commit if it is in git. The first call reads the file's history."""
        if event.place.commit or not (blame := self._blame.get(event.place.path)):
            return event.place
        try:
            return replace(event.place, commit=blame.commit_of(event))
        except HeadwaterError as error:
            del self._blame[event.place.path]
            self.load_report.note(Place(event.place.path), f"its records' commits are not known: {error}")
            return event.place


def refers_outside(run: Run) -> bool:
    """Return whether a run holds events of other runs, or names an event that another run could turn out to hold."""
    return len(run.ordered) > len(run.events) or any(
        any(link.event not in run for link in event.inputs or ())
        or any("/" in source and "://" not in source for source in cited_sources(event))
        for event in run.events
    )


def cites_unknown_id(run: Run) -> bool:
    """Return whether a run cites what may be the id of a memory write, which any other run could make ambiguous."""
    sources = (source for event in run.events for source in cited_sources(event))
    return any(ID.fullmatch(source) and source not in run for source in sources)


def _events_without_copies(parts: Iterable[Part], load_report: LoadReport) -> list[Event]:
    """Return a run's events from all its files, leaving out those that another file already holds.

    Within one file nothing is left out, since an agent may well say the same thing twice.
    """
    events = [event for part in parts for event in part.events(load_report)]
    if len({event.place.path for event in events}) < 2:
        return events
    kept: list[Event] = []
    kept_count: Counter[tuple[object, ...]] = Counter()
    count_in_file: Counter[tuple[object, ...]] = Counter()
    for event in events:
        has_default_id = event.id == f"p{event.place.position}"
        key = (
            event.time if event.time and has_default_id else event.id,
            event.agent,
            event.kind,
            event.text,
            event.tool,
            event.key,
        )
        count_in_file[key, event.place.path] += 1
        if count_in_file[key, event.place.path] > kept_count[key]:
            kept_count[key] += 1
            kept.append(event)
        elif event.place.position is not None:
            load_report.mark(event.place, RecordStatus.MERGED)
    return kept


def _ledger_from_parts(parts: Mapping[str, Sequence[Part]], load_report: LoadReport) -> Ledger:
    ledger = Ledger.__new__(Ledger)
    Runs.__init__(ledger, parts, load_report)
    return ledger
