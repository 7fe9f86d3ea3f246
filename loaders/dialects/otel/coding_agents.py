"""The telemetry events that Claude Code, Codex and Gemini CLI send as OTLP log records."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta

from headwater.loaders.dialects.otel.logs import LogRecord
from headwater.loaders.fields import first, text_of
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.messages.parser import parse_messages, parse_result
from headwater.loaders.messages.usage import parse_usage
from headwater.loaders.spans.span import Span, SpanKind
from headwater.loaders.values import as_number

_EVENT = re.compile(r"(claude_code|codex|gemini_cli|qwen-code)\.(\w+)")
_REDACTED = ("<REDACTED>", "[REDACTED]")
_USAGE = {
    "input_tokens": ("input_tokens", "input_token_count"),
    "output_tokens": ("output_tokens", "output_token_count"),
    "cache_read_input_tokens": ("cache_read_tokens",),
    "cache_creation_input_tokens": ("cache_creation_tokens",),
    "cached_tokens": ("cached_token_count", "cached_content_token_count"),
    "cost": ("cost_usd",),
}


def spans_for_events(logs: Iterable[LogRecord]) -> Iterator[Span]:
    """Yield a span for each prompt, model call and tool call. One session is one trace."""
    for log in logs:
        named = _EVENT.fullmatch(log.name) or _EVENT.fullmatch(text_of(log.fields, "content"))
        if named and (span := _span(log, *named.groups())):
            yield span


def _span(log: LogRecord, agent: str, event: str) -> Span | None:
    fields = {name: value for name, value in log.fields.items() if value not in _REDACTED}
    session = text_of(fields, "session.id", "conversation.id") or log.trace or agent
    span = Span(
        record=log.record, trace=session, id=log.id, agent=agent, start=log.time, end=log.time, is_fallback=True
    )
    with suppress(ValueError, OverflowError):  # An event is logged when its step ends.
        span.start = log.time and log.time - timedelta(milliseconds=as_number(fields.get("duration_ms")))
    usage = parse_usage({name: first(fields, *aliases) for name, aliases in _USAGE.items()})
    if event == "user_prompt":
        prompt = text_of(fields, "prompt")
        span.kind = SpanKind.REQUEST
        span.prompt = [Message(Role.USER, prompt, withheld=None if prompt else "the user's prompt was not logged")]
    elif event in ("tool_result", "tool_call"):
        arguments = text_of(fields, "tool_input", "tool_parameters", "arguments", "function_args")
        span.kind = SpanKind.TOOL
        span.call = ToolCall(text_of(fields, "tool_name", "function_name") or "unnamed tool", arguments)
        outcome = {"success": text_of(fields, "success").lower() != "false", "error": fields.get("error")}
        span.result = parse_result(fields.get("output"), outcome)
    elif usage or event in ("api_error", "assistant_response"):
        span.kind, span.model, span.usage = SpanKind.MODEL, text_of(fields, "model"), usage
        span.error = text_of(fields, "error", "error.message") or None
        reply = parse_messages(first(fields, "response", "response_text"), Role.ASSISTANT)
        span.reply = [message for message in reply if not message.calls]
    else:
        return None
    return span
