"""A table of JSON values in the user's cache folder. A store that is damaged or cannot be written only costs time."""

import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import TypeVar

import msgspec
from platformdirs import user_cache_path

T = TypeVar("T")

MAX_BYTES = 256 << 20  # Room for the summaries of some hundred thousand runs.
MAX_SECONDS = 30 * 24 * 3600  # The values quote evidence, so they should not long outlive it.
_MAX_VALUE_SHARE = 4  # No value may take more than a quarter of the store.
_EVICTED_SHARE = 8  # A full store loses its oldest eighth.
_LOCK_SECONDS = 2  # How long to wait for another process's write, which takes milliseconds.
# Writes are not synchronised, since the checksums show what a power cut has spoilt. Removed values are overwritten.
_SCHEMA = """
    PRAGMA synchronous = OFF;
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, saved REAL, checksum INTEGER, value BLOB);
    CREATE INDEX IF NOT EXISTS by_age ON results (saved);
"""


class Store:
    """Each call has its own connection, so threads, forks and other processes can share the file."""

    def __init__(self) -> None:
        self.path = user_cache_path("headwater") / "results" / "results.db"

    def read(self, keys: Iterable[str], type: type[T]) -> dict[str, T]:
        """Return the values that are stored under the keys, are whole, and have the given type."""
        found: dict[str, T] = {}
        query = "SELECT checksum, CAST(value AS BLOB) FROM results WHERE key = ? AND value NOT NULL"
        with self._ignoring_failure(), closing(self._connect()) as database:
            database.executescript(_SCHEMA)
            for key in keys:
                for checksum, value in database.execute(query, [key]).fetchall():
                    if checksum == _checksum(key, value):
                        with suppress(msgspec.DecodeError, UnicodeError):
                            found[key] = msgspec.json.decode(value, type=type)
        return found

    def write(self, values: Mapping[str, object]) -> None:
        """Store the values, and remove the oldest ones that are past the limits."""
        rows = list(_rows(values))
        with self._ignoring_failure(), closing(self._connect()) as database, database:
            database.executescript(_SCHEMA)
            database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?)", rows)
            _evict(database)

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            self.path.touch(0o600, exist_ok=False)
        return sqlite3.connect(self.path, _LOCK_SECONDS)

    @contextmanager
    def _ignoring_failure(self) -> Iterator[None]:
        """Yield a context that ignores any failure of the file, and removes a damaged one to make way for a new one."""
        try:
            yield
        except (OSError, sqlite3.Error, UnicodeError) as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            is_in_use = code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
            with suppress(OSError):
                if not is_in_use and not isinstance(error, OSError):
                    self.path.unlink()


def _rows(values: Mapping[str, object]) -> Iterator[tuple[str, float, int, bytes]]:
    for key, value in values.items():
        with suppress(UnicodeError):  # JSON in UTF-8 cannot hold half of a surrogate pair.
            if len(encoded := msgspec.json.encode(value)) <= MAX_BYTES // _MAX_VALUE_SHARE:
                yield key, time.time(), _checksum(key, encoded), encoded


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


def _evict(database: sqlite3.Connection) -> None:
    database.execute("DELETE FROM results WHERE saved < ?", [time.time() - MAX_SECONDS])
    size = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
    oldest = "SELECT rowid FROM results ORDER BY saved LIMIT (SELECT count(*) / ? + 1 FROM results)"
    while database.execute(size + "pragma_page_size").fetchone()[0] > MAX_BYTES:
        if not database.execute(f"DELETE FROM results WHERE rowid IN ({oldest})", [_EVICTED_SHARE]).rowcount:
            break
