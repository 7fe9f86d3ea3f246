"""Jaeger's JSON: a download from its UI, or a reply of its HTTP API."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from headwater.graph.events import Event
from headwater.loaders.fields import first, name_in, objects, text_of
from headwater.loaders.records import LoadReport, Record, RecordStatus
from headwater.loaders.sources.source import Source
from headwater.loaders.spans.conventions import Attributes, apply_conventions
from headwater.loaders.spans.convert import spans_to_events
from headwater.loaders.spans.exports import SpanShape, Traces, warn_of_dropped_data
from headwater.loaders.spans.span import Span
from headwater.loaders.spans.tree import build_span_tree
from headwater.loaders.util import time_of
from headwater.loaders.values import as_number

_SHAPE = SpanShape(lambda fields: fields.keys() >= {"spanID", "operationName"}, ("spans",))
_DROPPED = ("otel.dropped_attributes_count", "otel.dropped_events_count")


def detect(source: Source) -> bool:
    return _SHAPE.is_in(source)


def events(sources: Sequence[Source]) -> Iterator[Event]:
    load_report = sources[0].load_report
    return spans_to_events(build_span_tree(_spans(TRACES.records(sources), load_report), load_report), load_report)


def _spans(records: list[Record], load_report: LoadReport) -> list[Span]:
    return list(filter(None, (_span(record, load_report) for record in records)))


def _has_dropped_data(fields: dict[str, Any]) -> bool:
    return bool(first(_tags(fields.get("tags")), *_DROPPED))


TRACES = Traces(_SHAPE, lambda fields: name_in(fields, "traceID"), _spans, _has_dropped_data, warn_of_dropped_data)


def _span(record: Record, load_report: LoadReport) -> Span | None:
    fields = record.value
    trace, id = text_of(fields, "traceID"), text_of(fields, "spanID")
    if not trace or not id:
        if fields.keys() & {"operationName", "spanID", "tags"}:
            load_report.mark(record.place, RecordStatus.REJECTED, "a span without `traceID` or `spanID`")
        return None
    tags = _tags(fields.get("tags"))
    logs = [_tags(log.get("fields")) for log in objects(fields.get("logs"))]
    span = Span(
        record=record,
        trace=trace,
        id=id,
        parent_id=_parent_id(fields),
        linked_traces=tuple(filter(None, (text_of(link, "traceID") for link in objects(fields.get("references"))))),
        name=text_of(fields, "operationName"),
        start=time_of(fields.get("startTime"), record, load_report),
        error=_error(tags, logs),
    )
    with suppress(ValueError, OverflowError):
        span.end = span.start and span.start + timedelta(microseconds=as_number(fields.get("duration")))
    return apply_conventions(span, tags, [(text_of(log, "event", "message"), log) for log in logs])


def _tags(pairs: object) -> Attributes:
    return {text_of(pair, "key"): pair.get("value") for pair in objects(pairs)}


def _parent_id(fields: dict[str, Any]) -> str:
    """Return the span that this one is a child of, or else one of its own trace that it follows from."""
    references = objects(fields.get("references"))
    parents = [reference for reference in references if reference.get("refType") == "CHILD_OF"]
    parents += (reference for reference in references if reference.get("traceID") == fields["traceID"])
    id = text_of(parents[0], "spanID") if parents else text_of(fields, "parentSpanID")
    return id if id.strip("0") else ""


def _error(tags: Attributes, logs: list[Attributes]) -> str | None:
    if text_of(tags, "error").lower() != "true" and tags.get("otel.status_code") != "ERROR":
        return None
    messages = (
        text_of(fields, "otel.status_description", "exception.message", "error.object") for fields in (tags, *logs)
    )
    return next(filter(None, messages), "The span ended in an error.")
