"""Read SQLite databases so that nothing is written to them or left beside them."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from headwater.loaders.records import Loss
from headwater.loaders.sources.encoding import to_text
from headwater.loaders.sources.files import Unreadable, read_head

MAGIC = b"SQLite format 3\0"
SIDE_FILES = ("-wal", "-journal")

Row = dict[str, Any]

_COPIED_BYTES = 32 << 20  # Up to this size a copy is instant, and is safe from a writer that starts later.
_COPY_ATTEMPTS = 5
_PROBES = 5000  # How many rowids are tried past damage before the rest of a table is given up.
_SINGLE_STEP_PROBES = 1000  # After these, the probes take ever longer strides.
_MAX_ROWID = 2**63 - 1
_PAGE_SIZE, _PAGE_COUNT = slice(16, 18), slice(28, 32)  # In the file's header.


def quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


class Database:
    """A read-only view of a database.

    Every way of opening a database with a WAL either writes to it or misses rows, so a private copy is read instead.
    A large database with no WAL is read in place.
    """

    def __init__(self, name: str, original: Path, copy: Path) -> None:
        self.name, self.path = name, original.resolve()
        sizes = [size for size, _ in self._file_states()]
        if sizes[0] <= _COPIED_BYTES or any(sizes[1:]):
            self._copy_to(copy)
        names = (  # A damaged schema may hold a name as a blob, or none.
            "SELECT CAST(name AS TEXT) AS name FROM sqlite_master "
            "WHERE type = 'table' AND rootpage > 0 AND CAST(name AS TEXT) NOT LIKE 'sqlite_%'"
        )
        columns = "SELECT name FROM pragma_table_xinfo(?)"
        self.tables: dict[str, list[str]] = {
            table["name"]: [column["name"] for column in self.query(columns, [table["name"]])]
            for table in self.query(names)
        }

    def _file_states(self) -> list[tuple[int, int]]:
        """Return the size and modification time of the database and of each side file."""
        state = [(0, 0)] * 3
        for number, side in enumerate(("", *SIDE_FILES)):
            with suppress(FileNotFoundError):
                found = Path(f"{self.path}{side}").stat()
                state[number] = found.st_size, found.st_mtime_ns
        return state

    def _copy_to(self, copy: Path) -> None:
        for _ in range(_COPY_ATTEMPTS):  # A writer may move rows from the WAL to the file between the two copies.
            before = self._file_states()
            for side in ("", *SIDE_FILES):
                Path(f"{copy}{side}").unlink(missing_ok=True)
                with suppress(FileNotFoundError):
                    shutil.copyfile(f"{self.path}{side}", f"{copy}{side}")
            if (after := self._file_states())[0] == before[0]:
                break
        self.path = copy.resolve()
        if any(size for size, _ in after[1:]):
            try:
                with closing(sqlite3.connect(copy)) as connection:
                    connection.execute("PRAGMA synchronous = OFF")
                    connection.execute("PRAGMA journal_mode = DELETE")
            except (sqlite3.Error, UnicodeError) as error:
                raise Unreadable(self.name, f"SQLite says: {error}") from error

    def query(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[Row]:
        with self.connect() as connection:
            connection.text_factory = to_text
            cursor = connection.execute(sql, parameters)
            columns = [column[0] for column in cursor.description]
            for row in cursor:
                yield dict(zip(columns, row, strict=True))

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection that cannot write. Its errors, such as text that is not UTF-8, become Unreadable."""
        try:
            with closing(sqlite3.connect(f"{self.path.as_uri()}?immutable=1", uri=True)) as connection:
                connection.execute("PRAGMA trusted_schema = OFF")
                connection.execute("PRAGMA writable_schema = ON")  # Only so that a file that was cut short opens.
                yield connection
        except (sqlite3.Error, UnicodeError, MemoryError) as error:
            raise Unreadable(self.name, f"SQLite says: {error}") from error

    def has_rowids(self, table: str) -> bool:
        try:
            return not list(self.query(f"SELECT _rowid_ FROM {quoted(table)} LIMIT 0"))
        except Unreadable:
            return False

    def rows(
        self, table: str, columns: str = "*", on_damage: Callable[[int, str, Loss], None] | None = None
    ) -> Iterator[tuple[int, Row]]:
        """Yield each row with its rowid. Damage raises Unreadable, or is passed to `on_damage` and skipped."""
        if not self.has_rowids(table):
            yield from enumerate(self.query(f"SELECT {columns} FROM {quoted(table)}"), 1)
            return
        select = f'SELECT _rowid_ AS " row", {columns} FROM {quoted(table)} WHERE _rowid_ >= ? ORDER BY _rowid_ LIMIT ?'
        start, limit, misses, lost = -_MAX_ROWID - 1, -1, 0, None
        while misses < _PROBES and start <= _MAX_ROWID:
            try:
                row = None
                for row in self.query(select, [start, limit]):
                    start = (number := row.pop(" row")) + 1
                    if on_damage and lost is not None:
                        message = f"the database is damaged: rows {lost} to {number - 1} cannot be read"
                        on_damage(lost, message, Loss(records=number - lost))
                    misses, lost = 0, None
                    yield number, row
                if limit < 0 or row is None:
                    break
                limit = -1
            except Unreadable:
                if on_damage is None:
                    raise
                if limit > 0:  # Python reads a row ahead, so a row has failed only once it was asked for alone.
                    lost = max(start, 1) if lost is None else lost
                    start, misses = max(start, 0) + 1 + misses // _SINGLE_STEP_PROBES * misses, misses + 1
                limit = 1
        if on_damage and lost is not None:
            message = f"the database is damaged or cut short: rows from {lost} on cannot be read"
            on_damage(lost, message, Loss(records=1, bytes=self._missing_bytes()))

    def _missing_bytes(self) -> int:
        """Return how much shorter the file is than its header says."""
        header = read_head(self.path)
        declared = int.from_bytes(header[_PAGE_SIZE]) * int.from_bytes(header[_PAGE_COUNT])
        return max(declared - self.path.stat().st_size, 0)
