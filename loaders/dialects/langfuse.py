"""Langfuse's observations, which are spans: a trace's download, pages of its API, and JSON Lines or CSV exports."""

from collections.abc import Iterator, Sequence
from typing import Any

from headwater.graph.events import Event, Place
from headwater.loaders.fields import first, mapping, text_of
from headwater.loaders.records import LoadReport, Record, RecordStatus
from headwater.loaders.sources.source import Source
from headwater.loaders.spans.conventions import Attributes, apply_conventions
from headwater.loaders.spans.conventions.attributes import unquote, with_prefix
from headwater.loaders.spans.convert import spans_to_events
from headwater.loaders.spans.exports import SpanShape, Traces
from headwater.loaders.spans.span import Span
from headwater.loaders.spans.tree import build_span_tree
from headwater.loaders.util import time_of

Fields = dict[str, Any]

_TYPES = {"SPAN", "GENERATION", "EVENT", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"}
_NO_TEXT = (
    "the observations have no `input` or `output`, so their text cannot be assessed;"
    " ask Langfuse's API for the `io` fields, as in fields=core,basic,io,metadata,model,usage"
)


def _is_observation(fields: Fields) -> bool:
    is_placed = first(fields, "traceId", "trace_id") and first(fields, "startTime", "start_time")
    is_linked = fields.keys() & {"parentObservationId", "parent_observation_id", "traceId"}
    return bool(is_placed and is_linked) and text_of(fields, "type").upper() in _TYPES


_SHAPE = SpanShape(_is_observation, ("observations", "children"))


def detect(source: Source) -> bool:
    return _SHAPE.is_in(source)


def events(sources: Sequence[Source]) -> Iterator[Event]:
    load_report = sources[0].load_report
    return spans_to_events(build_span_tree(_spans(TRACES.records(sources), load_report), load_report), load_report)


def _spans(records: list[Record], load_report: LoadReport) -> list[Span]:
    return list(filter(None, (_span(record, load_report) for record in records)))


def _trace_of(fields: Fields) -> str | None:
    return (text_of(fields, "id") and text_of(fields, "traceId", "trace_id")) or None


def _lacks_text(fields: Fields) -> bool:
    return "input" not in fields and "output" not in fields and _trace_of(fields) is not None


def _warn_of_no_text(place: Place, lacking: int, total: int, load_report: LoadReport) -> None:
    if lacking == total:
        load_report.note(Place(place.path), _NO_TEXT)


TRACES = Traces(_SHAPE, _trace_of, _spans, _lacks_text, _warn_of_no_text)


def _span(record: Record, load_report: LoadReport) -> Span | None:
    fields = record.value
    trace, id = text_of(fields, "traceId", "trace_id"), text_of(fields, "id")
    if not trace or not id:
        if "type" in fields:
            load_report.mark(record.place, RecordStatus.REJECTED, "an observation without an id or a trace id")
        return None
    error = text_of(fields, "statusMessage", "status_message") or "The observation ended in an error."
    span = Span(
        record=record,
        trace=trace,
        id=id,
        parent_id=text_of(fields, "parentObservationId", "parent_observation_id"),
        name=text_of(fields, "name"),
        start=time_of(first(fields, "startTime", "start_time"), record, load_report),
        end=time_of(first(fields, "endTime", "end_time"), record, load_report),
        error=error if text_of(fields, "level").upper() == "ERROR" else None,
    )
    metadata = mapping(unquote(fields.get("metadata")))
    own = {
        "langfuse.observation.type": fields.get("type"),
        "langfuse.observation.input": unquote(fields.get("input")),
        "langfuse.observation.output": unquote(fields.get("output")),
        "gen_ai.request.model": first(fields, "model", "providedModelName", "provided_model_name"),
        "metadata": metadata,
    }
    original = with_prefix(metadata, "attributes") | mapping(metadata.get("attributes"))  # Of a span sent as OTLP.
    return apply_conventions(span, own | _usage(fields) | original)


def _usage(fields: Fields) -> Attributes:
    """Return the usage as attributes. Langfuse counts cached and reasoning tokens apart from `input` and `output`."""
    details = mapping(first(fields, "usageDetails", "usage_details")) or mapping(fields.get("usage"))
    counts = {name: count for name, count in details.items() if isinstance(count, int) and "cost" not in name.lower()}
    output = sum(count for name, count in counts.items() if name.startswith("output"))
    given = counts["total"] - output if "total" in counts else sum(n for name, n in counts.items() if "input" in name)
    cost = mapping(first(fields, "costDetails", "cost_details")).get("total")
    return {
        "gen_ai.usage.input_tokens": given if given > 0 else None,
        "gen_ai.usage.output_tokens": output or None,
        "gen_ai.usage.cache_read.input_tokens": first(
            counts, "input_cached_tokens", "input_cache_read", "cache_read_input_tokens"
        ),
        "gen_ai.usage.cost": cost or first(fields, "totalCost", "total_cost", "calculatedTotalCost") or None,
    }
