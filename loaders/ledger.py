"""Everything that the user named, as runs that are built one at a time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event, Place
from headwater.graph.run import Run
from headwater.loaders.borrowing import Lender
from headwater.loaders.dialects import dialects
from headwater.loaders.index import Part, by_run, index_lines
from headwater.loaders.options import Options, Progress
from headwater.loaders.records import Account, Fate
from headwater.loaders.sources.finder import Finder
from headwater.loaders.sources.source import Source


class Ledger:
    def __init__(self, paths: Sequence[str], options: Options, progress: Progress | None = None) -> None:
        self.account = Account()
        self.sources: dict[str, Source] = {}
        self.formats: dict[str, str] = {}
        self.parts: dict[str, list[Part]] = {}
        self._finder = Finder(self.account, options)
        for path in paths:
            for source in self._finder.find(path):
                self._admit(source, options.format)
        for format in dict.fromkeys(self.formats.values()):
            for part in self._read(format, [s for name, s in self.sources.items() if self.formats[name] == format]):
                self.parts.setdefault(part.run, []).append(part)
        if not self.parts:
            raise HeadwaterError(f"No events were found in {', '.join(paths)}.")
        self._lender = Lender(self.parts, self.events)

    def close(self) -> None:
        self._finder.close()

    def _admit(self, source: Source, format: str | None) -> None:
        format = format or next((name for name, dialect in dialects().items() if dialect.detect(source)), None)
        if format:
            self.sources[source.name], self.formats[source.name] = source, format
        else:
            self.account.skipped_files[source.name] = "no known format"

    def _read(self, format: str, sources: list[Source]) -> list[Part]:
        if format == "native" and not any(source.database for source in sources):
            return [part for source in sources for part in index_lines(source)]
        events = list(dialects()[format].events(sources))
        used = {event.place for event in events}
        for source in sources:
            self.account.totals[source.name] = len(source.handed_out)
            for place in source.handed_out - used - self.account.fates.keys():
                self.account.mark(place, Fate.SKIPPED)
        return by_run(events)

    def events(self, run: str) -> list[Event]:
        if run not in self.parts:
            raise HeadwaterError(f"There is no run {run}; `headwater runs` lists them.")
        return merged(self.parts[run], self.account)

    def run(self, id: str) -> Run:
        run = Run(id, self._lender.completed(self.events(id)))
        self.account.notes |= dict.fromkeys(run.diagnostics)
        return run

    def locate(self, event: Event) -> Place:
        """An event's place, with the commit that added it if it is in git."""
        source = self.sources.get(event.place.path)
        commit = event.place.commit or (source.commit_of(event.place) if source else None)
        return replace(event.place, commit=commit)


def merged(parts: Iterable[Part], account: Account) -> list[Event]:
    """A run's events from all its files, leaving out those that an earlier file already holds."""
    events: list[Event] = []
    for part in parts:
        known: defaultdict[str, list[Event]] = defaultdict(list)
        for event in events:
            known[event.id].append(event)
        for event in part.events(account):
            if any((e.agent, e.kind, e.text) == (event.agent, event.kind, event.text) for e in known.get(event.id, ())):
                account.mark(event.place, Fate.MERGED)
            else:
                events.append(event)
    return events
