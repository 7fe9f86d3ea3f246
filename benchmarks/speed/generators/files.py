"""Write records as JSON Lines or as an SQLite ledger."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import orjson

Record = dict[str, Any]

_START = datetime(2026, 3, 2, tzinfo=UTC)
_COLUMNS = "id run time agent kind text parent to tool status inputs sources confidence".split()


def time_at(second: int) -> datetime:
    """Return the time that many seconds after the start of every generated log."""
    return _START + timedelta(seconds=second)


def json_text(value: object) -> str:
    return orjson.dumps(value).decode()


def write_lines(path: Path, records: Iterable[Record]) -> None:
    with path.open("wb") as stream:
        stream.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)


def write_database(path: Path, ledger: Path) -> None:
    """Write the events of a templated JSON Lines ledger to a new database."""

    def row(line: bytes) -> list[object]:
        values = map(orjson.loads(line).get, _COLUMNS)
        return [json_text(value) if isinstance(value, list) else value for value in values]

    names = ", ".join(f'"{column}"' for column in _COLUMNS)
    with closing(sqlite3.connect(path)) as database, database, ledger.open("rb") as lines:
        database.execute(f"CREATE TABLE events ({names})")
        database.executemany(f"INSERT INTO events VALUES ({', '.join('?' * len(_COLUMNS))})", map(row, lines))
