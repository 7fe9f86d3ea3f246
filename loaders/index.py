"""Where each run lies, so that one can be built without holding the others."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from headwater.graph.events import Event, Kind, Place
from headwater.loaders import format1
from headwater.loaders.records import Account, Record
from headwater.loaders.sources import jsontext
from headwater.loaders.sources.source import Source

_LASTING = (Kind.MEMORY_WRITE, Kind.CONFIG)


class Part(Protocol):
    """One source's share of one run. It can be pickled and loaded in another process."""

    @property
    def run(self) -> str: ...

    @property
    def remembers(self) -> bool:
        """Whether it holds memory or configuration, which other runs may depend on."""

    def __len__(self) -> int: ...

    def events(self, account: Account) -> Iterable[Event]: ...


@dataclass(frozen=True, slots=True)
class Loaded:
    run: str
    held: list[Event]

    @property
    def remembers(self) -> bool:
        return any(event.kind in _LASTING for event in self.held)

    def __len__(self) -> int:
        return len(self.held)

    def events(self, account: Account) -> Iterable[Event]:
        return self.held


@dataclass(frozen=True, slots=True)
class Lines:
    """Format 1 records in a text file: a position, line, offset and length for each."""

    run: str
    name: str
    path: Path
    entries: "array[int]"
    remembers: bool

    def __len__(self) -> int:
        return len(self.entries) // 4

    def events(self, account: Account) -> Iterator[Event]:
        with self.path.open("rb") as stream:
            for position, line, offset, length in zip(*[iter(self.entries)] * 4, strict=True):
                stream.seek(offset)
                record = Record(jsontext.decode(stream.read(length)), Place(self.name, position, line))
                yield format1.to_event(record, self.run, account)


def index_lines(source: Source) -> list[Part]:
    entries: defaultdict[str, array[int]] = defaultdict(lambda: array("Q"))
    remembering = set()
    with source.path.open("rb") as stream:
        for position, (value, *where) in enumerate(jsontext.scan(stream, source.name, source.account)):
            run = format1.run_of(value, source.run)
            entries[run].extend((position, *where))
            if value.get("kind") in _LASTING:
                remembering.add(run)
    parts: list[Part] = [
        Lines(run, source.name, source.path, found, run in remembering) for run, found in entries.items()
    ]
    source.account.totals[source.name] = sum(map(len, parts))
    return parts


def by_run(events: Iterable[Event]) -> list[Part]:
    runs: defaultdict[str, list[Event]] = defaultdict(list)
    for event in events:
        runs[event.run].append(event)
    return [Loaded(run, held) for run, held in runs.items()]
