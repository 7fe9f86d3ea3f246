"""A part is the events of one run in one source, which can be read without reading the other runs."""

import hashlib
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntFlag
from pathlib import Path
from typing import Protocol, Self

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event, Kind
from headwater.loaders import format1
from headwater.loaders.drafts import place_at
from headwater.loaders.records import LoadReport, RecordStatus
from headwater.loaders.sources.files import changed_error
from headwater.loaders.sources.json_values import decode
from headwater.loaders.sources.sqlite import Database, Row, quoted
from headwater.loaders.values import as_name

_ROWS_AT_ONCE = 500  # Enough to make the cost of opening the database small.
_BUFFER_BYTES = 1 << 16
_USUAL_RECORD_BYTES = 200  # What a record of unknown length counts for.
_LONG_RUN = 5000  # Past this many events, the raw records are not kept in memory, but read again when needed.


class Lasting(IntFlag):
    """What a part may hold that outlasts its run."""

    NOTHING = 0
    MEMORY = 1  # Memory writes or workspace entries, which other runs may have read.
    SETTINGS = 2

    @classmethod
    def of(cls, kind: Kind | None, *, is_versioned: bool) -> "Lasting":
        """Return what an event holds. A setting is memory too if it replaces another or lies in a workspace."""
        if kind is Kind.CONFIG:
            return cls.MEMORY if is_versioned else cls.SETTINGS
        return cls.MEMORY if kind is Kind.MEMORY_WRITE else cls.NOTHING


LASTING_KINDS = (Kind.MEMORY_WRITE, Kind.CONFIG)


@dataclass(frozen=True, slots=True)
class FileState:
    """A file as it was when it was indexed. Parts read their files later, and by then those may differ."""

    path: Path
    identity: tuple[int, int]  # The device and the inode.
    size: int
    modified_ns: int
    changed_ns: int  # Unlike the time of modification, a program cannot set it back.
    may_grow: bool  # Whether the file is read only at known offsets, so that an append changes nothing.

    @classmethod
    def of(cls, path: Path, *, may_grow: bool = False) -> Self:
        stat = path.stat()
        return cls(path, (stat.st_dev, stat.st_ino), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, may_grow)

    def has_changed(self) -> bool:
        try:
            now = self.of(self.path, may_grow=self.may_grow)
        except OSError:
            return True
        return now != self and not (self.may_grow and now.identity == self.identity and now.size > self.size)


class Part(Protocol):
    """A part can be pickled and loaded in another process."""

    @property
    def run(self) -> str: ...

    @property
    def lasting(self) -> Lasting: ...

    @property
    def files(self) -> Sequence[FileState]:
        """Return the files that `events` reads, as they were when the fingerprint was taken."""

    def __len__(self) -> int: ...

    def byte_count(self) -> int:
        """Return about how many bytes `events` reads, without reading them."""

    def events(self, load_report: LoadReport) -> Iterable[Event]: ...

    def ids(self) -> Iterable[str]:
        """Return the events' ids, at a fraction of the cost of building the events."""

    def fingerprint(self) -> str:
        """Return a hash that changes whenever the part's events may have changed."""

    def portable(self) -> "Part":
        """Return a copy that holds its own records, for a machine that does not have the file."""


@dataclass(frozen=True, slots=True)
class EventsPart:
    """Events that are already in memory."""

    run: str
    loaded_events: list[Event]
    load_report: LoadReport | None = None  # What building them added, if that is in no ledger's report yet.

    @property
    def lasting(self) -> Lasting:
        events = (event for event in self.loaded_events if event.kind in LASTING_KINDS)
        found = {Lasting.of(event.kind, is_versioned=bool(event.workspace or event.supersedes)) for event in events}
        return Lasting(sum(found))

    @property
    def files(self) -> Sequence[FileState]:
        return ()

    def __len__(self) -> int:
        return len(self.loaded_events)

    def byte_count(self) -> int:
        return sum(len(event.text) for event in self.loaded_events) + len(self) * _USUAL_RECORD_BYTES

    def events(self, load_report: LoadReport) -> Iterable[Event]:
        if self.load_report:
            load_report.update(self.load_report)
        return self.loaded_events

    def ids(self) -> Iterable[str]:
        return (event.id for event in self.loaded_events)

    def fingerprint(self) -> str:
        return digest(*self.loaded_events)

    def portable(self) -> Part:
        return self


def runs_with(held: Lasting, parts: Mapping[str, Sequence[Part]]) -> list[str]:
    return [run for run, own in parts.items() if any(part.lasting & held for part in own)]


def digest(*values: object) -> str:
    """Return a hash of the values as Python prints them."""
    hashed = hashlib.sha256()
    for value in values:
        hashed.update(repr(value).encode(errors="backslashreplace"))
    return hashed.hexdigest()[:32]


def by_run(events: Iterable[Event]) -> list[Part]:
    """Return one part for each run among the events."""
    runs: defaultdict[str, list[Event]] = defaultdict(list)
    for event in events:
        runs[event.run].append(event)
    return [EventsPart(run, run_events) for run, run_events in runs.items()]


@dataclass(frozen=True, slots=True)
class LinesPart:
    """Format 1 records in a text file: a position, line, offset and length for each."""

    run: str
    name: str
    entries: "array[int]"
    lasting: Lasting
    store: Path | list[bytes]
    content: str  # A hash that covers the records' bytes.
    files: Sequence[FileState]

    WIDTH = 4  # Numbers in `entries` for each record.

    def __len__(self) -> int:
        return len(self.entries) // self.WIDTH

    def byte_count(self) -> int:
        return sum(self.entries[3 :: self.WIDTH])

    def events(self, load_report: LoadReport) -> Iterator[Event]:
        name, run, keeps_records = self.name, self.run, len(self) <= _LONG_RUN or isinstance(self.store, list)
        for position, line, value in zip(self.entries[::4], self.entries[1::4], self._values(), strict=True):
            raw = value if keeps_records else self
            yield format1.read_event(value, raw, place_at(name, position, line), run, load_report)

    def record_at(self, position: int) -> object:
        number = bisect_left(range(0, len(self.entries), self.WIDTH), position, key=self.entries.__getitem__)
        entry = self.entries[number * self.WIDTH : (number + 1) * self.WIDTH]
        return next(replace(self, entries=entry)._values())

    def ids(self) -> Iterable[str]:
        return map(_id_of, self._values(), self.entries[::4])

    def fingerprint(self) -> str:
        return digest(self.name, self.content, hashlib.sha256(self.entries).digest())

    def portable(self) -> Part:
        return replace(self, store=list(self._records()))

    def _values(self) -> Iterator[format1.Fields]:
        for data in self._records():
            try:
                value = decode(data)
            except ValueError:
                raise changed_error(self.name) from None
            if type(value) is not dict or (value.get("run") != self.run and _is_of_another_run(value, self.run)):
                raise changed_error(self.name)
            yield value

    def _records(self) -> Iterator[bytes]:
        if isinstance(self.store, list):
            yield from self.store
            return
        with self.store.open("rb", buffering=_BUFFER_BYTES) as stream:
            for offset, length in zip(self.entries[2::4], self.entries[3::4], strict=True):
                stream.seek(offset)
                yield stream.read(length)


@dataclass(frozen=True, slots=True)
class RowsPart:
    """Format 1 records in a table: a position and a rowid for each."""

    run: str
    name: str
    entries: "array[int]"
    lasting: Lasting
    table: str
    store: Database | list[Row | None]
    content: str  # What changes with any row of the database.
    files: Sequence[FileState]

    WIDTH = 2

    def __len__(self) -> int:
        return len(self.entries) // self.WIDTH

    def byte_count(self) -> int:
        return len(self) * _USUAL_RECORD_BYTES

    def events(self, load_report: LoadReport) -> Iterator[Event]:
        for position, number, row in zip(self.entries[::2], self.entries[1::2], self._rows(), strict=True):
            place = place_at(self.name, position, None, self.table, number)
            if row is None:
                load_report.mark(place, RecordStatus.REJECTED, "the database is damaged: this row cannot be read")
                yield Event(id=f"p{position}", run=self.run, agent="unknown", place=place, withheld="a row is damaged")
            elif _is_of_another_run(value := format1.from_row(row), self.run):
                raise changed_error(self.name)
            else:
                raw = {name: cell for name, cell in row.items() if cell is not None}
                yield format1.read_event(value, raw, place, self.run, load_report)

    def ids(self) -> Iterable[str]:
        return map(_id_of, (format1.from_row(row or {}) for row in self._rows()), self.entries[::2])

    def fingerprint(self) -> str:
        return digest(self.name, self.content, self.table, hashlib.sha256(self.entries).digest())

    def portable(self) -> Part:
        return replace(self, store=list(self._rows()))

    def _rows(self) -> Iterator[Row | None]:
        if isinstance(self.store, list):
            yield from self.store
            return
        numbers = self.entries[1::2].tolist()
        for start in range(0, len(numbers), _ROWS_AT_ONCE):
            yield from self._fetch(self.store, numbers[start : start + _ROWS_AT_ONCE])

    def _fetch(self, database: Database, numbers: list[int]) -> list[Row | None]:
        select = f"SELECT * FROM {quoted(self.table)} WHERE _rowid_ IN ({','.join(map(str, numbers))}) ORDER BY _rowid_"
        try:
            rows: list[Row | None] = list(database.query(select))
        except HeadwaterError:
            rows = []
        if len(rows) == len(numbers):
            return rows
        return [None] if len(numbers) == 1 else [row for number in numbers for row in self._fetch(database, [number])]


def _id_of(value: format1.Fields, position: int) -> str:
    return as_name(format1.with_standard_names(value).get("id")) or f"p{position}"


def _is_of_another_run(value: format1.Fields, run: str) -> bool:
    return format1.run_of(value, run) != run
