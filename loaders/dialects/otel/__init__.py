"""OpenTelemetry spans and log records: OTLP JSON, Tempo's and Phoenix's exports, and the SDK's console output."""

from collections.abc import Iterator, Sequence
from typing import Any

from headwater.graph.events import Event, Place
from headwater.loaders.dialects.otel import coding_agents, logs
from headwater.loaders.dialects.otel.values import hex_id, read_attributes, trace_and_span_id
from headwater.loaders.fields import first, mapping, objects, text_of
from headwater.loaders.records import LoadReport, Record, RecordStatus
from headwater.loaders.sources.source import Source
from headwater.loaders.spans.conventions import Attributes, SpanEvent, apply_conventions
from headwater.loaders.spans.conventions.attributes import with_prefix
from headwater.loaders.spans.convert import spans_to_events
from headwater.loaders.spans.exports import SpanShape, Traces, warn_of_dropped_data
from headwater.loaders.spans.span import Span, SpanKind
from headwater.loaders.spans.tree import build_span_tree
from headwater.loaders.util import mark_merged, time_of

_UNIX_START = ("startTimeUnixNano", "start_time_unix_nano")
_START = (*_UNIX_START, "start_time", "startTime")
_END = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
_PARENT = ("parentSpanId", "parent_span_id", "parent_id", "parentId")
_DROPPED = ("droppedAttributesCount", "dropped_attributes_count", "droppedEventsCount", "dropped_events_count")
_SPAN_FIELDS = {"attributes", "spanId", "traceId", "span_id", "trace_id"}
_CONVENTIONS = ("gen_ai.", "openinference.", "llm.", "mlflow.", "traceloop.")


def _is_span(fields: dict[str, Any]) -> bool:
    if first(fields, *_START) is None or not trace_and_span_id(fields)[1]:
        return False
    is_standard = first(fields, *_UNIX_START, "context.span_id") or "span_id" in mapping(fields.get("context"))
    return bool(is_standard) or any(key.startswith(_CONVENTIONS) for key in read_attributes(fields.get("attributes")))


_SHAPE = SpanShape(lambda fields: _is_span(fields) or logs.is_log_record(fields), ("spans", "logRecords"))


def detect(source: Source) -> bool:
    return any("resourceSpans" in document for document in source.sample) or _SHAPE.is_in(source)


def events(sources: Sequence[Source]) -> Iterator[Event]:
    load_report = sources[0].load_report
    records = TRACES.records(sources)
    spans, logged = _read(records, load_report)
    found = list(spans_to_events(build_span_tree(spans, load_report), load_report))
    mark_merged((log.record for log in logged if log.holds_messages), load_report, found)
    yield from found


def _read(records: list[Record], load_report: LoadReport) -> tuple[list[Span], list[logs.LogRecord]]:
    logged = [logs.read_log_record(record, load_report) for record in records if logs.is_log_record(record.value)]
    calls = logs.group_into_calls(log for log in logged if log.holds_messages)
    span_records = [record for record in records if not logs.is_log_record(record.value)]
    spans = [span for record in span_records for span in _spans(record, calls, load_report)]
    spans += (span for without_span in calls.values() for span in logs.spans_for_calls(without_span))
    if not any(span.is_full_call for span in spans):
        spans += coding_agents.spans_for_events(logged)
    return spans, logged


def _trace_of(fields: dict[str, Any]) -> str | None:
    if not logs.is_log_record(fields):
        return trace_and_span_id(fields)[0] or None
    log = logs.read_log_record(Record(fields, Place("")), LoadReport())
    return log.trace if log.holds_messages else next((s.trace for s in coding_agents.spans_for_events([log])), None)


def _spans(
    record: Record, calls: dict[tuple[str, str], list[list[logs.LogRecord]]], load_report: LoadReport
) -> Iterator[Span]:
    """Yield a record's span, and a child for each model call logged under it that is not the span itself."""
    fields = record.value
    trace, id = trace_and_span_id(fields)
    if not trace or not id:
        if fields.keys() & _SPAN_FIELDS:
            load_report.mark(record.place, RecordStatus.REJECTED, "a span without a trace id or a span id")
        return
    own_events: list[SpanEvent] = [
        (text_of(event, "name"), read_attributes(event.get("attributes"))) for event in objects(fields.get("events"))
    ]
    attributes = _attributes(record, id, load_report)

    def read(events: list[SpanEvent]) -> Span:
        span = Span(
            record=record,
            trace=trace,
            id=id,
            parent_id=hex_id(first(fields, *_PARENT)),
            linked_traces=tuple(filter(None, (trace_and_span_id(link)[0] for link in objects(fields.get("links"))))),
            name=text_of(fields, "name"),
            start=time_of(first(fields, *_START), record, load_report),
            end=time_of(first(fields, *_END), record, load_report),
            error=_error(fields, dict(own_events).get("exception", {})),
        )
        return apply_conventions(span, attributes, events)

    span, logged_calls = read(own_events), calls.pop((trace, id), [])
    if span.kind is SpanKind.MODEL and len(logged_calls) == 1:
        yield span if span.prompt and span.reply else read(own_events + logs.span_events(logged_calls[0]))
    else:
        yield span
        yield from logs.spans_for_calls(logged_calls, parent_id=id)


def _attributes(record: Record, id: str, load_report: LoadReport) -> Attributes:
    fields = record.value
    attributes = read_attributes(fields.get("attributes"))
    if not attributes and not isinstance(fields.get("attributes") or [], list | dict):
        load_report.note(record.place, f"the attributes of span {id} are neither a list nor an object")
    phoenix_kind = {"openinference.span.kind": fields["span_kind"]} if "span_kind" in fields else {}
    columns = {key: value for key, value in with_prefix(fields, "attributes").items() if value not in (None, "")}
    return phoenix_kind | columns | attributes


def _error(fields: dict[str, Any], exception: Attributes) -> str | None:
    """Return the message of a span that failed, or None."""
    status = mapping(fields.get("status")) or fields
    code = text_of(status, "code", "status_code").upper()
    if code != "2" and not code.endswith("ERROR"):
        return None
    message = text_of(status, "message", "description", "status_message")
    return message or text_of(exception, "exception.message", "exception.type") or "The span ended in an error."


def _has_dropped_data(fields: dict[str, Any]) -> bool:
    return any(fields.get(name) not in (None, 0, "0") for name in _DROPPED) and not logs.is_log_record(fields)


TRACES = Traces(_SHAPE, _trace_of, lambda *given: _read(*given)[0], _has_dropped_data, warn_of_dropped_data)
