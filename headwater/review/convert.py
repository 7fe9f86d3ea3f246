"""Writes a ledger's events as format 1, in JSON Lines or SQLite, or its causal graph as GraphML."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from headwater.evidence import chain, rows
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event, Place
from headwater.loaders import format1
from headwater.loaders.blobs import BLOB_PLACEHOLDER, without_blobs
from headwater.loaders.format1 import Fields
from headwater.loaders.index import events_table
from headwater.loaders.ledger import Ledger
from headwater.loaders.records import LoadReport
from headwater.loaders.sources.json_scanner import scan
from headwater.loaders.sources.json_values import as_data
from headwater.loaders.sources.source import Source
from headwater.loaders.sources.sqlite import SIDE_FILES, quoted
from headwater.loaders.values import as_text
from headwater.review.graph_export import write_graphml
from headwater.review.safe_write import draft_of

_JSONL_SUFFIXES, _SQLITE_SUFFIXES = (".jsonl", ".ndjson"), (".db", ".sqlite", ".sqlite3")
_GRAPHML_SUFFIX = ".graphml"
# Fields that lose detail in an `Event`: a number becomes a level, and unknown members are dropped.
_LOSSY_FIELDS = {"confidence": float, "brief": dict, "claims": list, "artifacts": list}


def check_target(target: Path) -> None:
    """Raise HeadwaterError if `target` has an unknown suffix, or is a file that must not be replaced."""
    if target.suffix.lower() not in (*_JSONL_SUFFIXES, *_SQLITE_SUFFIXES, _GRAPHML_SUFFIX):
        raise HeadwaterError(f"{target} must end in .jsonl, .db or .graphml, which says what to write.")
    if target.exists() and not target.is_file():
        raise HeadwaterError(f"{target} is not a regular file; choose another name.")
    for side in SIDE_FILES:
        if Path(f"{target}{side}").exists():
            raise HeadwaterError(f"{target} is a database in use, with a {side} file beside it; choose another name.")


def convert(ledger: Ledger, target: Path, run: str | None = None) -> int:
    """Write one run or all, whole or not at all, and return the number of events. `target` must not be evidence."""
    check_target(target)
    suffix, runs = target.suffix.lower(), list(ledger.parts) if run is None else [run]
    if suffix == _GRAPHML_SUFFIX:
        with draft_of(target) as draft:
            graphs = map(ledger.run, ledger.with_progress(runs, "Converting runs"))
            return write_graphml(draft, graphs, qualify_ids=len(runs) > 1)
    source = _only_chained_source(ledger) if run is None else None
    records = _verbatim(source) if source else _records(ledger, runs)
    try:
        with draft_of(target) as draft:
            return (_write_lines if suffix in _JSONL_SUFFIXES else _write_table)(draft, records)
    except sqlite3.Error as error:
        raise HeadwaterError(f"{target} cannot be written: {error}.") from error


def excerpt(event: Event) -> Fields:
    """Return an event as a format 1 record that stands alone, with any binary data back in its text."""
    record = format1.to_record(event)
    raw = event.record if BLOB_PLACEHOLDER in event.text else None
    full_text = as_text(format1.with_standard_names(raw).get("text")) if isinstance(raw, dict) else event.text
    if full_text != event.text and without_blobs(full_text) == event.text:
        record["text"] = full_text
    return as_copy(record, event.place) if _is_chained(record) else record


def as_copy(record: Fields, place: Place) -> Fields:
    """Return a record with its place and chain fields under `copied_from`, so an excerpt is not a broken chain."""
    links = {name: record[name] for name in (*chain.LINKS, "chain") if name in record} if _is_chained(record) else {}
    copy = {name: value for name, value in record.items() if name not in links}
    return copy | {"copied_from": record.get("copied_from", {"place": str(place), **links})}


def _is_chained(record: Fields) -> bool:
    return "hash" in record and "prev" in record


def _only_chained_source(ledger: Ledger) -> Source | None:
    """Return the ledger's only source, if that is a hash-chained format 1 file."""
    source, *others = ledger.sources.values()
    if others or ledger.formats[source.name] != "native":
        return None
    return source if next(_verbatim(source), {}).get("chain") == chain.VERSION else None


def _verbatim(source: Source) -> Iterator[Fields]:
    """Yield a source's records unchanged, so that the copy of a hash chain still verifies."""
    if table := events_table(source):
        for _, row in source.readable_rows(table):
            try:
                yield rows.from_row(row)
            except ValueError:
                yield format1.from_row(row)
        return
    with source.path.open("rb") as stream:
        yield from (value for value, *_ in scan(stream, source.name, LoadReport()))


def _records(ledger: Ledger, runs: Sequence[str]) -> Iterator[Fields]:
    for run in ledger.with_progress(runs, "Converting runs"):
        for event in ledger.events(run):
            native = ledger.formats.get(event.place.path) == "native"
            yield excerpt(event) | (_lossy_fields_as_written(event) if native else {})


def _lossy_fields_as_written(event: Event) -> Fields:
    raw = record if isinstance(record := event.record, dict) else {}
    given = {name: as_data(raw[name]) for name in _LOSSY_FIELDS.keys() & raw.keys()}
    return {name: value for name, value in given.items() if isinstance(value, _LOSSY_FIELDS[name])}


def _write_lines(path: Path, records: Iterable[Fields]) -> int:
    count = 0
    with path.open("wb") as stream:
        for record in records:
            stream.write(chain.to_line(record) if chain.has_links(record) else f"{_to_json(record)}\n".encode())
            count += 1
    return count


def _write_table(path: Path, records: Iterable[Fields]) -> int:
    """Write the recorder's table, and return the number of rows. Untyped columns keep SQLite from converting values."""
    insert = f"INSERT INTO events VALUES ({', '.join(f':{column}' for column in rows.COLUMNS)})"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute(f"CREATE TABLE events ({', '.join(map(quoted, rows.COLUMNS))})")
        return connection.executemany(
            insert, (rows.to_row(json.loads(_to_json(record))) for record in records)
        ).rowcount


def _to_json(record: Fields) -> str:
    return json.dumps(record, ensure_ascii=False, default=str).encode(errors="replace").decode()
