"""A group of records, and the part that builds one of its runs on demand."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event, Place
from headwater.loaders.failures import describe_failure
from headwater.loaders.parts import EventsPart, FileState, Lasting, Part, by_run
from headwater.loaders.records import LoadReport, Loss, RecordStatus
from headwater.loaders.sources.files import changed_error
from headwater.loaders.sources.selection import Selection
from headwater.loaders.sources.source import Source

ReadEvents = Callable[[Sequence[Source]], Iterable[Event]]
# A group's runs, each with its size and its `Lasting`, and the load report if it has no run to give that later.
Contents = tuple[list[tuple[str, int, int]], dict[str, Any] | None]


class NotIndexable(Exception):
    """The input has to be read whole."""


def read_events(read: ReadEvents, sources: Sequence[Source], load_report: LoadReport) -> list[Event]:
    """Return a dialect's events, and mark each record that gave none as skipped."""
    events = list(read(sources))
    for event in events:
        if not isinstance(event, Event):
            raise TypeError(f"it gave a {type(event).__name__}, not an Event")
        if event.unread:
            load_report.note_unread(event.place.path, event.unread)
    used = {event.place for event in events}
    for source in sources:
        if source.selection is None:
            load_report.totals[source.name] = len(source.record_places)
        for place in source.record_places - used:
            if load_report.statuses.get(place, RecordStatus.RECOVERED) is RecordStatus.RECOVERED:
                load_report.mark(place, RecordStatus.SKIPPED)
    return events


@dataclass(frozen=True, slots=True)
class Group:
    """Whole files, or a selection of each one's records."""

    format: str
    read: ReadEvents
    members: tuple[tuple[Source, Selection | None], ...]
    fingerprint: str
    files: Sequence[FileState]

    def events(self, load_report: LoadReport) -> list[Event]:
        """Return the events of all the group's runs. If the dialect fails, the group is reported as lost."""
        own = LoadReport()
        try:
            events = read_events(self.read, [source.view(own, selection) for source, selection in self.members], own)
        except (HeadwaterError, OSError):
            raise
        except Exception as error:
            self._reject(describe_failure(self.format, error), load_report)
            return []
        recovered = {
            Place(source.name, position, line)
            for source, selection in self.members
            for position, line in (selection.recovered if selection else ())
        }
        own.fold_statuses(self.fingerprint, kept={event.place for event in events} | recovered)
        load_report.update(own)
        return events

    def _reject(self, reason: str, load_report: LoadReport) -> None:
        for source, selection in self.members:
            loss = Loss(records=len(selection)) if selection else Loss(bytes=source.size)
            load_report.reject(self.place_in(source, selection), f"a run cannot be read: {reason}", loss)

    @staticmethod
    def place_in(source: Source, selection: Selection | None) -> Place:
        return Place(source.name, selection.entries[0], selection.entries[1]) if selection else Place(source.name)

    def contents(self) -> Contents:
        """Return what the group holds, which takes building it."""
        parts = by_run(self.events(load_report := LoadReport()))
        return [(part.run, len(part), int(part.lasting)) for part in parts], None if parts else load_report.as_data()

    def parts(self, contents: Contents, load_report: LoadReport) -> Iterator[Part]:
        runs, report = contents
        if report:
            load_report.update(LoadReport.from_data(report))
        return (GroupPart(run, size, Lasting(lasting), self, len(runs) == 1) for run, size, lasting in runs)


def one_run(run: str, records: int) -> Contents:
    """Return the contents of a group that is known to be one run. No dialect that has groups logs memory writes."""
    return [(run, records, int(Lasting.SETTINGS))], None


@dataclass(frozen=True, slots=True)
class GroupPart:
    run: str
    size: int
    lasting: Lasting
    group: Group
    is_only_run: bool

    @property
    def files(self) -> Sequence[FileState]:
        return self.group.files

    def __len__(self) -> int:
        return self.size

    def byte_count(self) -> int:
        members = self.group.members
        return sum(sum(chosen.entries[3 :: chosen.WIDTH]) if chosen else source.size for source, chosen in members)

    def events(self, load_report: LoadReport) -> list[Event]:
        events = self.group.events(load_report)
        place = self.group.place_in(*self.group.members[0])
        if events and all(event.run != self.run for event in events):
            raise changed_error(place.path)
        if self.is_only_run:  # A file may have grown since it was indexed, and no event may get lost over that.
            events = [event if event.run == self.run else replace(event, run=self.run) for event in events]
        unreadable = Event(id="unread", run=self.run, agent="unknown", place=place, withheld="the run cannot be read")
        return [event for event in events if event.run == self.run] or [unreadable]

    def ids(self) -> Iterable[str]:
        return (event.id for event in self.events(LoadReport()))

    def fingerprint(self) -> str:
        return self.group.fingerprint

    def portable(self) -> Part:
        events = self.events(load_report := LoadReport())
        return EventsPart(self.run, events, load_report)
