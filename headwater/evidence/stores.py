"""The JSON Lines and SQLite stores of a chain. Each append is made under a lock, and is on disk when it returns."""

import fcntl
import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Protocol

from headwater.evidence import chain, rows
from headwater.evidence.chain import ChainHead, Fields
from headwater.evidence.chain_checker import ChainChecker, is_torn
from headwater.graph.errors import HeadwaterError
from headwater.loaders.sources.sqlite import quoted

_DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
_COLUMNS = ", ".join(map(quoted, rows.COLUMNS))
_BUSY_TIMEOUT_SECONDS = 60  # Waiting for other writers is better than losing an event.
_FIRST_WINDOW_BYTES, _WINDOW_GROWTH = 4096, 8  # For finding the last line, which is usually short.


class LockedLedger(Protocol):
    """A ledger that this writer has locked."""

    head: ChainHead

    def append(self, events: Sequence[Fields]) -> list[Fields]:
        """Append all the events or none, and return their records."""

    def check(self, checker: ChainChecker) -> None: ...


@contextmanager
def open_locked(path: Path) -> Iterator[LockedLedger]:
    """Yield the locked store. It is opened each time, so threads and forked processes exclude each other too."""
    is_database = path.suffix.lower() in _DATABASE_SUFFIXES
    opened: AbstractContextManager[LockedLedger] = _open_table(path) if is_database else _open_lines(path)
    try:
        with opened as store:
            yield store
    except (OSError, sqlite3.Error) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise HeadwaterError(f"{path} cannot be written: {reason}.") from error


@contextmanager
def _locked(path: Path, flags: int) -> Iterator[int]:
    """Yield a locked descriptor. The kernel releases it if the process dies, and no lock file is left behind."""
    descriptor = os.open(path, flags, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


@contextmanager
def _open_lines(path: Path) -> Iterator["_LinesStore"]:
    read_only = path.exists() and not os.access(path, os.W_OK)
    with _locked(path, os.O_RDONLY if read_only else os.O_RDWR | os.O_CREAT | os.O_APPEND) as descriptor:
        store = _LinesStore(path, descriptor)
        if read_only and not store.head.sealed:
            raise HeadwaterError(f"{path} is read-only.")
        yield store


@contextmanager
def _open_table(path: Path) -> Iterator["_TableStore"]:
    # SQLite's own lock is lost when any thread closes the file, and starves writers, so they queue on the folder.
    with (
        _locked(path.parent, os.O_RDONLY),
        closing(sqlite3.connect(path, _BUSY_TIMEOUT_SECONDS, isolation_level=None)) as connection,
    ):
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA synchronous = EXTRA")
        connection.execute("BEGIN IMMEDIATE" if os.access(path, os.W_OK) else "BEGIN")
        yield _TableStore(path, connection)


def _chained(events: Sequence[Fields], head: ChainHead) -> list[Fields]:
    records: list[Fields] = []
    for event in events:
        records.append(chain.next_record(event, ChainHead.at(records[-1]) if records else head))
    return records


def _not_a_chain(path: Path) -> HeadwaterError:
    return HeadwaterError(
        f"{path} does not end in a sound chained record, so it is damaged or the recorder did not write it; "
        "`headwater verify` tells which, and `headwater record` starts a new ledger."
    )


class _LinesStore:
    def __init__(self, path: Path, descriptor: int) -> None:
        self._path, self._file = path, descriptor
        self._end = os.fstat(descriptor).st_size
        last, self._torn = self._line_before(self._end), b""
        self._lacks_newline = bool(last) and not last.endswith(b"\n")
        if self._lacks_newline and chain.line_matches_hash(last + b"\n"):
            last += b"\n"
        elif self._lacks_newline:
            self._torn, self._lacks_newline, self._end = last, False, self._end - len(last)
            last = self._line_before(self._end)
        self.head = self._head_at(last) if last else ChainHead()
        if self._torn and not is_torn(self._torn, self.head):
            raise _not_a_chain(path)

    def _head_at(self, line: bytes) -> ChainHead:
        with suppress(ValueError):
            if chain.line_matches_hash(line) and chain.has_links(record := chain.parse(line)):
                return ChainHead.at(record)
        raise _not_a_chain(self._path)

    def _line_before(self, end: int) -> bytes:
        window = _FIRST_WINDOW_BYTES
        while True:
            data = os.pread(self._file, min(window, end), max(end - window, 0))
            start = data.rfind(b"\n", 0, -1) + 1
            if start or window >= end:
                return data[start:]
            window *= _WINDOW_GROWTH

    def append(self, events: Sequence[Fields]) -> list[Fields]:
        if self._torn:
            dropped = {"bytes": len(self._torn), "sha256": hashlib.sha256(self._torn).hexdigest()}
            events = [events[0] | {"torn_before": dropped}, *events[1:]]
            os.ftruncate(self._file, self._end)
        records = _chained(events, self.head)
        data = memoryview(b"\n" * self._lacks_newline + b"".join(map(chain.to_line, records)))
        try:
            while data:
                data = data[os.write(self._file, data) :]
            os.fsync(self._file)
        except OSError:
            os.ftruncate(self._file, self._end)
            raise
        if not self._end:
            _sync_folder(self._path.parent)
        self.head = ChainHead.at(records[-1])
        return records

    def check(self, checker: ChainChecker) -> None:
        with open(self._file, "rb", closefd=False) as stream:
            stream.seek(0)
            checker.check_lines(stream)


def _sync_folder(folder: Path) -> None:
    """Flush a folder, since a new file survives a crash only once its name is on disk."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class _TableStore:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self._connection, self.head = connection, ChainHead()
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            connection.execute(f"CREATE TABLE events ({_COLUMNS})")  # Untyped, so that SQLite converts nothing.
        if tuple(column["name"] for column in connection.execute("PRAGMA table_xinfo(events)")) != rows.COLUMNS:
            raise _not_a_chain(path)
        if last := connection.execute("SELECT * FROM events ORDER BY rowid DESC LIMIT 1").fetchone():
            try:
                record = rows.from_row(dict(last))
            except ValueError as error:
                raise _not_a_chain(path) from error
            if not chain.has_links(record) or chain.digest(record) != record["hash"]:
                raise _not_a_chain(path)
            self.head = ChainHead.at(record)

    def append(self, events: Sequence[Fields]) -> list[Fields]:
        records = _chained(events, self.head)
        insert = f"INSERT INTO events VALUES ({', '.join(f':{column}' for column in rows.COLUMNS)})"
        self._connection.executemany(insert, map(rows.to_row, records))
        self._connection.execute("COMMIT")
        self.head = ChainHead.at(records[-1])
        return records

    def check(self, checker: ChainChecker) -> None:
        cursor = self._connection.execute("SELECT rowid, * FROM events ORDER BY rowid")
        checker.check_rows((row[0], dict(row)) for row in cursor)
