"""Find where each run lies in a format 1 file, so that one run can be built without loading the others."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from heapq import nlargest
from struct import Struct
from typing import Any, BinaryIO

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event, Kind, Place
from headwater.loaders import format1
from headwater.loaders.cache import Cache, Index
from headwater.loaders.field_names import may_be_event
from headwater.loaders.options import Progress
from headwater.loaders.parts import LASTING_KINDS, FileState, Lasting, LinesPart, Part, RowsPart, by_run
from headwater.loaders.records import ONE_RECORD, RecordStatus
from headwater.loaders.sources.json_scanner import Scanner
from headwater.loaders.sources.json_values import decode
from headwater.loaders.sources.source import Source
from headwater.loaders.sources.sqlite import Database, quoted

_PASSING_KINDS = frozenset(kind.value for kind in Kind if kind not in LASTING_KINDS)
_ENTRY = Struct(f"{LinesPart.WIDTH}q")
_INDEXED_COLUMNS = ("run", "kind", "extra", "supersedes", "workspace")
_REPORT_ROWS = 4096
_REPORT_BYTES = 1 << 20
_READ_BYTES = 1 << 20  # Each read restarts the wait of other threads for the GIL, so small ones starve the screen.
_RESUME_CANDIDATES = 8  # Runs whose last record is tried as the point to resume from.
_NO_EVENT = "skipped a record with neither `agent` nor `text`"


def events_table(source: Source) -> str | None:
    return next((table for table in source.tables if table.lower() == "events"), None)


def field_names_of(source: Source) -> set[str]:
    """Return the columns of the table `events`, or the field names of the first records."""
    table = events_table(source)
    return set(source.tables[table]) if table else {name for record in source.sample for name in record}


def index_source(source: Source, progress: Progress | None = None) -> list[Part]:
    """Return a part for each run in a format 1 source, from the cached index if that is current."""
    progress = progress or (lambda *_: None)
    if source.database:
        table = events_table(source)
        return _row_parts(source, source.database, table, progress) if table else []
    file = FileState.of(source.json_path.absolute(), may_grow=True)
    cache = Cache(source, file)
    index = cache.load(progress)
    if not cache.is_current:
        index = _scan_lines(source, without_tail(index), cache.size, progress)
        cache.save(index)
    source.load_report.update(index.load_report)
    source.report_table_damage()
    parts: list[Part] = []
    for run, entries in index.runs.items():
        lasting, content = index.lasting.get(run, Lasting.NOTHING), index.hash_covering(entries[-2] + entries[-1])
        parts.append(LinesPart(run, source.name, entries, lasting, file.path, content, (file,)))
    return parts


def without_tail(index: Index) -> Index:
    """Return the index without its last record and what follows, since what was torn there may be whole by now."""
    index.drop_unused_stages()
    position, line, _ = index.resume
    for run, entries in list(index.runs.items()):
        if entries[-LinesPart.WIDTH] >= position:
            del entries[bisect_left(entries[:: LinesPart.WIDTH], position) * LinesPart.WIDTH :]
        if not entries:
            del index.runs[run]
    load_report = index.load_report
    load_report.statuses = {place: status for place, status in load_report.statuses.items() if (place.line or 0) < line}
    load_report.losses = {place: loss for place, loss in load_report.losses.items() if (place.line or 0) < line}
    load_report.notes = {note: None for note in load_report.notes if (note.place.line or 0) < line}
    return index


def _scan_lines(source: Source, index: Index, size: int, progress: Progress) -> Index:
    """Return the index, extended to `size` bytes. This loop sets the speed of opening, hence its fast path."""
    runs, pack, activity, next_report = index.runs, _ENTRY.pack, f"Indexing {source.name}", 0
    position, line, offset = index.resume
    with source.json_path.open("rb", buffering=_READ_BYTES) as stream, source.json_path.open("rb") as second_stream:
        scanner = Scanner(stream, source.name, index.load_report, for_index=True)
        scanner.resume(offset, line)
        scanner.end, position = size, position - 1
        for value, line, offset, length, recovered in scanner:
            position += 1
            if offset >= next_report:
                next_report = offset + _REPORT_BYTES
                progress(activity, offset, size)
            try:
                if value["kind"] in _PASSING_KINDS and not recovered:
                    runs[value["run"]].frombytes(pack(position, line, offset, length))
                    continue
            except (KeyError, TypeError):
                pass
            if type(value.get("run")) is float:  # orjson rounds a long integer.
                second_stream.seek(offset)
                value = decode(second_stream.read(length))
            if not _is_event(value := format1.with_standard_names(value)):
                place = Place(source.name, position, line)
                index.load_report.mark(place, RecordStatus.SKIPPED, _NO_EVENT)
                if may_be_event(value):
                    index.load_report.losses[place] = ONE_RECORD
                continue
            _run_entries(index, value, source.run).frombytes(pack(position, line, offset, length))
            if recovered:
                index.load_report.mark(Place(source.name, position, line), RecordStatus.RECOVERED)
        index.resume = _resume_point(index, source.name, second_stream)
    index.load_report.totals[source.name] = position + 1
    progress(activity, size, size)
    return index


def _resume_point(index: Index, name: str, stream: BinaryIO) -> tuple[int, int, int]:
    """Return the position, line and offset of the latest record that is undamaged and opens its line."""
    last_records = (entries[-LinesPart.WIDTH :] for entries in index.runs.values())
    for position, line, offset, _ in nlargest(_RESUME_CANDIDATES, last_records):
        stream.seek(max(offset - 1, 0))
        if stream.read(1) == b"\n" and Place(name, position, line) not in index.load_report.statuses:
            return position, line, offset
    return index.resume


def _is_event(value: format1.Fields) -> bool:
    return value.get("agent") is not None or value.get("text") is not None or _kind(value) is not None


def _run_entries(index: Index, value: format1.Fields, default_run: str) -> "array[int]":
    """Return the entries of a record's run, adding the run to the index if it is new."""
    if (run := format1.run_of(value, default_run)) not in index.runs:
        index.runs[run] = array("q")
    if (kind := _kind(value)) in LASTING_KINDS:
        held = Lasting.of(kind, is_versioned=bool(value.get("workspace") or value.get("supersedes")))
        index.lasting[run] = index.lasting.get(run, Lasting.NOTHING) | held
    return index.runs[run]


def _kind(value: format1.Fields) -> Kind | None:
    try:
        return format1.kind_of(value["kind"]) if "kind" in value else None
    except ValueError:
        return None


def _row_parts(source: Source, database: Database, table: str, progress: Progress) -> list[Part]:
    if not database.has_rowids(table):
        return by_run(_row_events(source, table))
    is_read_in_place = database.path == source.original.resolve()  # A private copy has a new stamp each time.
    cache = Cache(source, file := FileState.of(database.path), by_stamp=is_read_in_place)
    index = cache.load(progress)
    if not cache.is_current:
        index = replace(_scan_rows(source, table, progress), stages=index.stages[-1:])
        cache.save(index)
    source.load_report.update(index.load_report)
    content = index.hash_covering(file.size)
    return [
        RowsPart(run, source.name, found, index.lasting.get(run, Lasting.NOTHING), table, database, content, (file,))
        for run, found in index.runs.items()
    ]


def _scan_rows(source: Source, table: str, progress: Progress) -> Index:
    """Return the index of a table, reading only the columns that give the run and the kind."""
    names = format1.with_standard_names({column: column for column in source.tables[table]})
    columns = {name: quoted(names[name]) if name in names else "NULL" for name in _INDEXED_COLUMNS}
    report = partial(progress, f"Indexing {source.name}")
    last = _last_row(source, table)
    assert source.database
    try:
        with source.database.connect() as connection:
            select = f"SELECT _rowid_, {', '.join(columns.values())} FROM {quoted(table)} ORDER BY _rowid_"
            index = _index_rows(source, connection.execute(select), report, last)
    except HeadwaterError:  # Several times as slow, but it goes on past damage.
        rows = source.readable_rows(table, ", ".join(f"{column} AS {name}" for name, column in columns.items()))
        index = _index_rows(source, ((number, *row.values()) for number, row in rows), report, last)
    index.load_report.update(source.load_report.about(source.name))
    report(last, last)
    return index


def _index_rows(
    source: Source, rows: Iterable[tuple[Any, ...]], report: Callable[[int, int], None], last: int
) -> Index:
    """Return the index of rows that each have a rowid and then `_INDEXED_COLUMNS`."""
    index, position = Index(), -1
    for position, row in enumerate(rows):
        if not position % _REPORT_ROWS:
            report(min(row[0], last - 1), last)
        if row[2] not in _PASSING_KINDS or (entries := index.runs.get(row[1])) is None:
            record = format1.from_row(dict(zip(_INDEXED_COLUMNS, row[1:], strict=True)))
            entries = _run_entries(index, record, source.run)
        entries.append(position)
        entries.append(row[0])
    index.load_report.totals[source.name] = position + 1
    return index


def _last_row(source: Source, table: str) -> int:
    with suppress(HeadwaterError):
        assert source.database
        return int(next(source.database.query(f"SELECT max(_rowid_) AS last FROM {quoted(table)}"))["last"] or 1)
    return 1


def _row_events(source: Source, table: str) -> Iterator[Event]:
    for record in source.rows(table):
        value = format1.from_row(record.value)
        yield format1.read_event(
            value, record.value, record.place, format1.run_of(value, source.run), source.load_report
        )
    source.load_report.totals[source.name] = len(source.record_places)
