"""SQLite databases, read through a private copy: every way of opening the original either writes or misses the WAL."""

import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from headwater.graph.errors import HeadwaterError

MAGIC = b"SQLite format 3\0"


def quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


class Database:
    def __init__(self, name: str, original: Path, copy: Path) -> None:
        self.name, self._copy = name, copy
        for suffix in ("", "-wal", "-journal"):
            if (part := Path(f"{original}{suffix}")).exists():
                shutil.copyfile(part, f"{copy}{suffix}")
        self.tables: dict[str, list[str]] = {
            table["name"]: [c["name"] for c in self.query("SELECT name FROM pragma_table_info(?)", [table["name"]])]
            for table in self.query(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite_%'"
            )
        }

    def query(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[dict[str, Any]]:
        try:
            with closing(sqlite3.connect(self._copy)) as connection:
                connection.text_factory = lambda data: data.decode(errors="replace")
                connection.execute("PRAGMA trusted_schema = OFF")
                cursor = connection.execute(sql, parameters)
                columns = [column[0] for column in cursor.description]
                for row in cursor:
                    yield dict(zip(columns, row, strict=True))
        except sqlite3.Error as error:
            raise HeadwaterError(f"{self.name} cannot be read as SQLite: {error}.") from error

    def rows(self, table: str) -> Iterator[tuple[int, dict[str, Any]]]:
        for row in self.query(f'SELECT rowid AS " row", * FROM {quoted(table)} ORDER BY rowid'):
            yield row.pop(" row"), row
