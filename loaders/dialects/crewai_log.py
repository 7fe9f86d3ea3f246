"""CrewAI's `output_log_file`, as JSON or as text: when each task started, and its output. No prompts, no tools."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from headwater.graph.events import Basis, Event, Place
from headwater.loaders.building.event_builder import USER, AgentContext, EventBuilder
from headwater.loaders.fields import text_of
from headwater.loaders.records import LoadReport, Record, RecordStatus
from headwater.loaders.sources.encoding import to_text
from headwater.loaders.sources.source import Source
from headwater.loaders.util import run_name, slug, time_of

_KEYS = {"timestamp", "task_name", "task", "agent", "status", "output"}
_OPENING = re.compile(r'(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d): (?=(?:task_name|task|agent)=")')
_FIELD = re.compile(r'(?:^|", )(task_name|task|agent|status|output)="')
_ENDING = re.compile(r'"(?=[ \t\r\0]*$)', re.MULTILINE)
_MAX_PAUSE = timedelta(seconds=60)  # A crew starts each task as soon as it can, so a pause is a new kickoff.
_MAX_ADJACENT = 32  # A task is linked to this many of the latest outputs.


@dataclass(frozen=True, slots=True)
class _LogEntry:
    record: Record
    time: datetime | None
    agent: str
    task: str
    name: str
    output: str | None  # None where the task starts.


def detect(source: Source) -> bool:
    if any({"task", "agent", "status", "timestamp"} <= fields.keys() <= _KEYS for fields in source.sample):
        return True
    head = "" if source.database else "\n" + to_text(source.head)
    return any(head[opening.start() - 1] == "\n" for opening in _OPENING.finditer(head))


def events(sources: Sequence[Source]) -> Iterator[Event]:
    names: dict[object, str] = {}
    for source in sources:
        is_json = any("status" in fields and fields.keys() <= _KEYS for fields in source.sample)
        records = source.records() if is_json else _text_records(source)
        for entries in _kickoffs(filter(None, (_entry(record, source.load_report) for record in records))):
            identity = entries[0].time, entries[0].task, next((e.output for e in entries if e.output), None)
            yield from _kickoff_events(names.setdefault(identity, run_name(source.run, *identity)), entries)


def _text_records(source: Source) -> Iterator[Record]:
    """Yield the entries of the text form. Values are not escaped, so only a field's first name counts."""
    banner, *pieces = _OPENING.split(source.text().replace("\r\n", "\n"))
    line = 1 + banner.count("\n")
    if banner.strip():
        source.load_report.mark(Place(source.name, line=1), RecordStatus.SKIPPED, "this is no entry of the crew's log")
    for position, (time, body) in enumerate(zip(pieces[::2], pieces[1::2], strict=True)):
        place = Place(source.name, position, line)
        line += body.count("\n")
        marks = {mark[1]: mark for mark in reversed(list(_FIELD.finditer(body)))}
        ordered = sorted(marks.values(), key=lambda mark: mark.start())
        end = max((ending.start() for ending in _ENDING.finditer(body)), default=-1)
        whole = end >= ordered[-1].end()
        if not whole:
            source.load_report.note(place, "this entry is cut short")
        elif body[end + 1 :].strip():
            source.load_report.note(place, "the text after this entry is no part of the crew's log")
        ends = [*(mark.start() for mark in ordered[1:]), end if whole else len(body)]
        fields = {mark[1]: body[mark.end() : end] for mark, end in zip(ordered, ends, strict=True)}
        yield source.record({"timestamp": time, **fields, **({} if whole else {"truncated": True})}, place)


def _entry(record: Record, load_report: LoadReport) -> _LogEntry | None:
    fields = record.value
    status, task, name = slug(text_of(fields, "status")), text_of(fields, "task"), text_of(fields, "task_name")
    if status not in ("started", "completed"):
        load_report.mark(
            record.place, RecordStatus.REJECTED, "an entry whose status is neither `started` nor `completed`"
        )
        return None
    return _LogEntry(
        record,
        time_of(fields.get("timestamp"), record, load_report),
        text_of(fields, "agent").strip() or "agent",
        task,
        task if name in ("", "None") else name,
        text_of(fields, "output") if status == "completed" else None,
    )


def _kickoffs(entries: Iterator[_LogEntry]) -> Iterator[list[_LogEntry]]:
    """Yield the entries of each kickoff. All kickoffs append to one file, with no id."""
    kickoff: list[_LogEntry] = []
    for entry in entries:
        if kickoff and entry.output is None:
            before = kickoff[-1].time
            again = (entry.name, entry.agent) == (kickoff[0].name, kickoff[0].agent)
            if again or (before and entry.time and entry.time - before > _MAX_PAUSE):
                yield kickoff
                kickoff = []
        kickoff.append(entry)
    if kickoff:
        yield kickoff


def _kickoff_events(run: str, entries: list[_LogEntry]) -> list[Event]:
    """Return a kickoff's events. The task that started last waited for the others, which read only what was done."""
    builder = EventBuilder(run, entries[0].record)
    done: deque[str] = deque(maxlen=_MAX_ADJACENT)
    running: dict[tuple[str, str], tuple[AgentContext, list[str]]] = {}
    latest = None
    for entry in entries:
        builder.move(entry.record, entry.time)
        key = entry.task, entry.agent
        if entry.output is None or key not in running:
            latest, running[key] = key, (AgentContext(entry.agent), list(done))
            builder.assign(running[key][0], USER, entry.task, {})
        if entry.output is not None:
            context, at_start = running.pop(key)
            inputs = context.inputs() | dict.fromkeys(done if key == latest else at_start, Basis.ADJACENT)
            done.append(builder.add_message(context, entry.output, inputs, truncated="truncated" in entry.record.value))
    return builder.finish()
