"""One file of evidence, as a dialect sees it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

from headwater.graph.events import Place
from headwater.loaders.options import Options
from headwater.loaders.records import Account, Record
from headwater.loaders.sources import jsontext, sqlite
from headwater.loaders.sources.git import Tracked

_HEAD_BYTES = 1 << 16
_SAMPLE_RECORDS = 50


class Source:
    """`name` is shown to the user. `original` holds the evidence's own bytes, and `path` the same as plain UTF-8.

    Every record that a source hands out is accounted for: one that no event lies at, and that the dialect did not mark
    in `account`, counts as skipped.
    """

    def __init__(
        self, name: str, original: Path, scratch: Path, account: Account, options: Options, tracked: Tracked | None
    ) -> None:
        self.name, self.original, self.account, self.options, self.tracked = name, original, account, options, tracked
        self.path = original
        self.run = PurePath(name).stem  # For events that name no run.
        self.handed_out: set[Place] = set()
        self._scratch = scratch

    @cached_property
    def head(self) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(_HEAD_BYTES)

    @cached_property
    def database(self) -> sqlite.Database | None:
        return sqlite.Database(self.name, self.path, self._scratch) if self.head.startswith(sqlite.MAGIC) else None

    @property
    def tables(self) -> dict[str, list[str]]:
        """Each table's columns; empty for text."""
        return self.database.tables if self.database else {}

    @cached_property
    def sample(self) -> list[dict[str, Any]]:
        """The first JSON objects, to detect a dialect by; empty for a database."""
        if self.database:
            return []
        with self.path.open("rb") as stream:
            return [found[0] for found in islice(jsontext.scan(stream, self.name, Account()), _SAMPLE_RECORDS)]

    @cached_property
    def sha256(self) -> str:
        with self.original.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def text(self) -> str:
        return self.path.read_text(encoding="utf-8", errors="replace")

    def records(self, unpack: Callable[[dict[str, Any]], Iterable[dict[str, Any]]] | None = None) -> list[Record]:
        """The JSON objects, or those that `unpack` picks from inside each, such as a document's messages."""
        found: list[Record] = []
        with self.path.open("rb") as stream, self.path.open("rb") as again:
            for value, line, offset, length in jsontext.scan(stream, self.name, self.account):
                again.seek(offset)
                data = again.read(length).rstrip() if unpack else b""
                lines = jsontext.lines_within(data, value, line) if b"\n" in data else {}
                for item in unpack(value) if unpack else [value]:
                    found.append(self.record(item, Place(self.name, len(found), lines.get(id(item), line))))
        return found

    def rows(self, table: str) -> Iterator[Record]:
        for position, (row, value) in enumerate(self.database.rows(table) if self.database else ()):
            yield self.record(value, Place(self.name, position, table=table, row=row))

    def record(self, value: dict[str, Any], place: Place) -> Record:
        """Enter a record in the account. A dialect of plain text calls this for the records that it cuts itself."""
        self.handed_out.add(place)
        return Record(value, place)

    def commit_of(self, place: Place) -> str | None:
        """The commit that added a record. The first call reads the file's history."""
        return self._commits[place.line - 1] if self.tracked and place.line else None

    @cached_property
    def _commits(self) -> list[str | None]:
        added = self.tracked.first_commits() if self.tracked else {}
        return [added.get(line) for line in self.path.read_bytes().splitlines()]
