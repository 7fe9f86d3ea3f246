"""Inspect AI's logs, `.eval` and `.json`. Each sample is a run. Targets, scores and the scorers' work are not read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePath
from typing import Any

from headwater.graph.events import Aside, Event, Kind
from headwater.loaders.building.chat import Chat
from headwater.loaders.fields import first, listed, mapping, objects, text_of
from headwater.loaders.messages.blocks import result_message
from headwater.loaders.messages.model import Role, ToolCall
from headwater.loaders.messages.parser import parse_messages
from headwater.loaders.records import LoadReport, Record
from headwater.loaders.sources.source import Source
from headwater.loaders.spans.convert import spans_to_events
from headwater.loaders.spans.span import Span, SpanKind
from headwater.loaders.spans.tree import build_span_tree
from headwater.loaders.util import reject_on_error, time_of

Fields = dict[str, Any]

_HEADERS = {"header.json", "_journal/start.json"}
_ATTACHMENT = "attachment://"
_SCORING = ("scorer", "scorers")


def detect(source: Source) -> bool:
    if source.member and source.member.archive_paths & _HEADERS:
        return True
    return any(_is_sample(document) or document.keys() >= {"eval", "plan"} for document in source.sample)


def events(sources: Sequence[Source]) -> Iterator[Event]:
    for source in sources:
        log = PurePath(source.member.archive).stem if source.member else source.run
        for sample, records in _samples(source):
            run = f"{log}-{text_of(sample, 'id')}-{text_of(sample, 'epoch')}"
            if "event" in records[0].value:
                spans = _spans(run, sample, records, source.load_report)
                found = list(spans_to_events(build_span_tree(spans, source.load_report), source.load_report))
            else:
                found = Chat(run, records, source.load_report).events()
            yield from found
            if found and (ending := _ending(sample)):
                last = found[-1]
                agent = next((event.agent for event in reversed(found) if not event.by_human), "assistant")
                fields: Fields = {"agent": agent, "time": last.time, "parent": last.parent, "status": "error"}
                yield Event(
                    id="exit", run=run, place=last.place, kind=Kind.MESSAGE, text=ending, aside=Aside.NOTICE, **fields
                )


def _is_sample(fields: Fields) -> bool:
    return fields.keys() >= {"epoch", "input", "target", "messages"}


def _samples(source: Source) -> list[tuple[Fields, list[Record]]]:
    """Return each sample with its events; with its messages if no model call is among the events."""
    samples: dict[int, tuple[Fields, list[Record]]] = {}
    owners: dict[int, Fields] = {}

    def unpack(document: Fields) -> Iterator[Fields]:
        for sample in filter(_is_sample, objects(document.get("samples")) or [document]):
            solving = list(takewhile(lambda event: event.get("type") not in _SCORING, _flattened(sample)))
            items = solving if any(event.get("event") == "model" for event in solving) else objects(sample["messages"])
            owners.update(dict.fromkeys(map(id, items), sample))
            yield from items

    for record in source.records(unpack):
        sample = owners[id(record.value)]
        samples.setdefault(id(sample), (sample, []))[1].append(record)
    return list(samples.values())


def _flattened(holder: Fields) -> Iterator[Fields]:
    """Yield the events in order. Older logs nest a tool's or a subtask's events in its own."""
    for event in objects(holder.get("events") or mapping(holder.get("transcript")).get("events")):
        yield event
        yield from _flattened(event)


def _spans(run: str, sample: Fields, records: list[Record], load_report: LoadReport) -> list[Span]:
    attachments = mapping(sample.get("attachments") or mapping(sample.get("transcript")).get("content"))
    pool = listed(mapping(sample.get("events_data")).get("messages") or sample.get("message_pool"))
    pooled = [parse_messages(_resolved(message, attachments)) for message in pool]
    spans: dict[str, Span] = {}
    parents: dict[int, str] = {}  # Of nested events, by `id()`.
    for record in records:
        event, kind = record.value, record.value.get("event")
        time = time_of(event.get("timestamp"), record, load_report)
        if kind == "span_end" and (ended := spans.get(text_of(event, "id"))):
            ended.end = time
        if kind not in ("span_begin", "model", "tool"):
            continue
        span = Span(record=record, trace=run, id=str(record.place.position), name=text_of(event, "name"), start=time)
        span.parent_id = text_of(event, "parent_id" if kind == "span_begin" else "span_id") or parents.get(
            id(event), ""
        )
        span.end = time_of(event.get("completed"), record, load_report)
        if kind == "span_begin":
            span.id = text_of(event, "id")
            span.kind, span.agent = (SpanKind.AGENT, span.name) if event.get("type") == "agent" else (span.kind, "")
        elif kind == "model":
            span.kind, span.model, span.error = SpanKind.MODEL, text_of(event, "model"), text_of(event, "error") or None
            span.prompt = parse_messages(_resolved(event.get("input"), attachments), Role.USER)
            with reject_on_error(record, load_report):
                ranges = listed(event.get("input_refs"))
                span.prompt += [part for start, end in ranges for parts in pooled[start:end] for part in parts]
            span.reply = [] if span.error else parse_messages(_resolved(event.get("output"), attachments))
        else:
            span = _tool_span(span, spans.get(span.parent_id), _resolved(event | {"events": None}, attachments))
        parents.update(dict.fromkeys(map(id, objects(event.get("events"))), span.id))
        spans[span.id] = span
    return list(spans.values())


def _tool_span(span: Span, enclosing: Span | None, event: Fields) -> Span:
    """Return a tool's span. It takes the place of the span that was opened for the call, and so of its children."""
    if enclosing and enclosing.record.value.get("type") == "tool" and enclosing.kind is SpanKind.OTHER:
        span.id, span.parent_id = enclosing.id, enclosing.parent_id
    span.kind, span.call = SpanKind.TOOL, ToolCall(*(text_of(event, name) for name in ("function", "arguments", "id")))
    result = result_message(event.get("result"), {"error": first(event, "error", "failed")})
    span.result = replace(result, truncated=bool(event.get("truncated")))
    return span


def _resolved(value: Any, attachments: Fields) -> Any:
    """Return a value with the long texts that the log stores once put back in their places."""
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    if isinstance(value, dict):
        return {name: _resolved(held, attachments) for name, held in value.items()}
    return [_resolved(item, attachments) for item in value] if isinstance(value, list) else value


def _ending(sample: Fields) -> str:
    """Return the error or the limit that ended a sample, or an empty string."""
    limit = mapping(sample.get("limit"))
    reached = limit and f"The sample reached its {text_of(limit, 'type')} limit of {text_of(limit, 'limit')}."
    return text_of(mapping(sample.get("error")), "message") or reached or ""
