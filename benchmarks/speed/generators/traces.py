"""Exports of model calls, as OTLP and as Langfuse JSON Lines."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import orjson

from benchmarks.speed.generators.files import Record, json_text, time_at
from benchmarks.speed.generators.prose import Prose

CALLS_PER_TRACE = 12

_INTERLEAVED_TRACES = 4  # A collector writes the spans of concurrent traces as they end.
_AGENT, _MODEL = "helpdesk", "example-model"

Message = tuple[str, str]  # A role and a text.


@dataclass(frozen=True, slots=True)
class ModelCall:
    trace_id: str
    id: str
    second: int
    prompt: tuple[Message, ...]
    reply: Message

    @classmethod
    def conversation(cls, prose: Prose, trace: int, calls: int) -> Iterator["ModelCall"]:
        """Yield the calls of one trace. Each prompt is the conversation so far and a new message from the user."""
        trace_id = hashlib.sha256(b"%d" % trace).hexdigest()[:32]
        messages: tuple[Message, ...] = ()
        for number in range(trace * calls + 1, (trace + 1) * calls + 1):
            messages += (("user", prose.paragraph()), ("assistant", prose.paragraph()))
            yield cls(trace_id, f"{number:016x}", 2 * number, messages[:-1], messages[-1])


def otlp_line(call: ModelCall) -> Record:
    def in_parts(*messages: Message) -> str:
        return json_text([{"role": role, "parts": [{"type": "text", "content": text}]} for role, text in messages])

    def nanoseconds(second: int) -> str:
        return f"{time_at(second).timestamp():.0f}000000000"

    gen_ai = {
        "operation.name": "chat",
        "agent.name": _AGENT,
        "request.model": _MODEL,
        "input.messages": in_parts(*call.prompt),
        "output.messages": in_parts(call.reply),
    }
    span = {
        "traceId": call.trace_id,
        "spanId": call.id,
        "name": f"chat {_MODEL}",
        "startTimeUnixNano": nanoseconds(call.second),
        "endTimeUnixNano": nanoseconds(call.second + 1),
        "attributes": [{"key": f"gen_ai.{name}", "value": {"stringValue": text}} for name, text in gen_ai.items()],
    }
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": _AGENT}}]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]}


def langfuse_line(call: ModelCall) -> Record:
    *prompt, reply = ({"role": role, "content": text} for role, text in (*call.prompt, call.reply))
    return {
        "id": call.id,
        "traceId": call.trace_id,
        "parentObservationId": None,
        "type": "GENERATION",
        "name": _AGENT,
        "model": _MODEL,
        "level": "DEFAULT",
        "startTime": time_at(call.second),
        "endTime": time_at(call.second + 1),
        "input": json_text(prompt),
        "output": json_text(reply),
    }


EXPORTS: dict[str, Callable[[ModelCall], Record]] = {"otlp": otlp_line, "langfuse": langfuse_line}


def write_export(path: Path, prose: Prose, format: str, megabytes: int) -> None:
    """Write whole traces, a span a line, until the file has that size."""
    traces = (ModelCall.conversation(prose, trace, CALLS_PER_TRACE) for trace in count())
    with path.open("wb") as stream:
        while stream.tell() < megabytes * 10**6:
            for calls in zip(*(next(traces) for _ in range(_INTERLEAVED_TRACES)), strict=True):
                stream.writelines(orjson.dumps(EXPORTS[format](call)) + b"\n" for call in calls)
