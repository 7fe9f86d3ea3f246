"""Anyone's own JSON Lines, CSV or SQLite table, read by common field names, `--map` and `--table`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Basis, Event, Kind, Link
from headwater.loaders import format1
from headwater.loaders.dialects.generic.field_map import FIELDS, field_paths, to_format1, value_at
from headwater.loaders.records import Record, RecordStatus, join_some
from headwater.loaders.sources.json_scanner import SAMPLE_RECORDS
from headwater.loaders.sources.source import Source
from headwater.loaders.unknown_fields import content_fields, may_hold_evidence
from headwater.loaders.util import uncapitalised

_LIST_NAMES = "events ledger steps records entries logs log items data trace messages history turns conversation"
_MAIN_FIELDS = ("agent", "text")
# How many names a message lists before it gets too long to read.
_LISTED_NAMES = 30
_LISTED_COLUMNS = 8  # Enough to recognise a table in a message.


def detect(source: Source) -> bool:
    if source.database:
        return len(_readable_tables(source)) == 1
    return not _missing_fields(_sample(source, None), source)


def events(sources: Sequence[Source]) -> Iterator[Event]:
    for name in sources[0].options.fields.keys() - set(FIELDS):
        raise HeadwaterError(f"--map cannot set `{name}`; it can set {', '.join(FIELDS)}.")
    problems = {}
    for source in sources:
        table = _chosen_table(source)
        records = list(source.rows(table) if table else source.records(_unpack))
        if problem := _why_unreadable(source, records):
            problems[source.name] = problem
        else:
            found = [event for record in records if (event := _event(record, source))]
            yield from _with_inputs_from_parents(_with_unread_surroundings(found, source))
    if len(problems) == len(sources):
        raise HeadwaterError(f"{sources[0].name} cannot be read: {uncapitalised(problems[sources[0].name])}")
    sources[0].load_report.skipped_files |= problems


def advice(source: Source) -> str | None:
    """Return why a file cannot be read without a flag, and that flag; None if the file holds no records at all."""
    table = _chosen_table(source)
    if source.database and table is None:
        if not source.tables:
            return None
        tables = (f"{name} ({join_some(columns, _LISTED_COLUMNS)})" for name, columns in source.tables.items())
        wanted = source.options.table
        problem = f"It has no table {wanted}" if wanted else "It is not clear which table holds the events"
        return f"{problem}; its tables are {join_some(tables, _LISTED_NAMES)}, so name one with --table NAME."
    sample = _sample(source, table)
    return _map_advice(missing, sample) if any(sample) and (missing := _missing_fields(sample, source)) else None


def missing_field_advice(source: Source) -> str | None:
    """Return the `--map` flags for a log that loads, but whose agent or text may lie in an unknown field."""
    sample = _sample(source, _chosen_table(source))
    records = [to_format1(record, source.options.fields) for record in sample]
    has_unknown_fields = any(record.keys() - {*FIELDS, "type"} for record in records)
    missing = [name for name in _MAIN_FIELDS if not any(name in record for record in records)]
    return _map_advice(missing, sample) if missing and has_unknown_fields else None


def _map_advice(missing: list[str], sample: list[dict[str, Any]]) -> str:
    flags = " ".join(f"--map {name}=FIELD" for name in missing)
    problem = f"No field was recognised as the {' or the '.join(missing)}"
    return f"{problem}; {_describe_fields(sample)}, so say which with {flags}."


def _describe_fields(sample: list[dict[str, Any]]) -> str:
    return f"its fields are {join_some((path for record in sample for path in field_paths(record)), _LISTED_NAMES)}"


def _unpack(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the records that a document lists, unless the document is a record itself."""
    for name in _LIST_NAMES.split():
        listed = document.get(name)
        if isinstance(listed, list) and listed and all(isinstance(item, dict) for item in listed):
            return [document] if to_format1(document, {}).keys() >= set(_MAIN_FIELDS) else listed
    return [document]


def _sample(source: Source, table: str | None) -> list[dict[str, Any]]:
    if source.database and table:
        rows = [row for _, row in islice(source.database.rows(table), SAMPLE_RECORDS)]
        return rows or [dict.fromkeys(source.tables[table], "?")]
    return list(islice((record for document in source.sample for record in _unpack(document)), SAMPLE_RECORDS))


def _missing_fields(sample: list[dict[str, Any]], source: Source) -> list[str]:
    """Return which of the agent and the text no record has. The agent is optional once `--map` names the text."""
    found = {name for record in sample for name in to_format1(record, source.options.fields)}
    needed = ["text"] if "text" in source.options.fields else _MAIN_FIELDS
    return [name for name in needed if name not in found]


def _readable_tables(source: Source) -> list[str]:
    return [table for table in source.tables if not _missing_fields(_sample(source, table), source)]


def _chosen_table(source: Source) -> str | None:
    if wanted := source.options.table:
        return next((table for table in source.tables if table.lower() == wanted.lower()), None)
    tables = _readable_tables(source) or list(source.tables)
    return tables[0] if len(tables) == 1 else None


def _why_unreadable(source: Source, records: list[Record]) -> str | None:
    values = [record.value for record in records]
    for name, path in source.options.fields.items():
        if values and all(value_at(value, path) is None for value in values):
            seen = _describe_fields(values[:SAMPLE_RECORDS])
            return f"No record has `{path}`, which --map {name}={path} names; {seen}."
    if any(not _missing_fields([value], source) for value in values):
        return None
    return advice(source) or (None if values else "It holds no records.")


def _event(record: Record, source: Source) -> Event | None:
    fields = to_format1(record.value, source.options.fields)
    if fields.keys().isdisjoint(_MAIN_FIELDS):
        source.load_report.mark(record.place, RecordStatus.REJECTED, "this record has neither an agent nor any text")
        return None
    run = format1.run_of(fields, source.run)
    return format1.read_event(fields, record.value, record.place, run, source.load_report)


def _with_unread_surroundings(events: list[Event], source: Source) -> list[Event]:
    """Return the events, naming the content that lies beside their list in a document. The first event carries it."""
    beside = {
        name: value
        for document in source.sample
        if (records := _unpack(document))[0] is not document
        for name, value in document.items()
        if value is not records
    }
    names = content_fields(beside, "")
    source.load_report.note_unread(source.name, names)
    other_records = [name for name in names if may_hold_evidence(name) and isinstance(beside[name], list | dict)]
    return [replace(event, unread=(*event.unread, *other_records)) for event in events[:1]] + events[1:]


def _with_inputs_from_parents(events: list[Event]) -> Iterator[Event]:
    """Yield the events. In a log without inputs, a parent that is no task becomes an input: the event answers it."""
    if any(event.inputs is not None for event in events):
        yield from events
        return
    non_tasks = {(event.run, event.id) for event in events if event.kind is not Kind.TASK}
    all_timed = all(event.time for event in events)
    last_sibling: dict[tuple[str, str], Link] = {}
    for event in sorted(events, key=lambda event: event.time.timestamp() if all_timed and event.time else 0):
        if event.parent and (key := (event.run, event.parent.event)) in non_tasks:
            yield replace(event, inputs=(event.parent, last_sibling[key]) if key in last_sibling else (event.parent,))
            last_sibling[key] = Link(event.id, Basis.ADJACENT)
        else:
            yield event
