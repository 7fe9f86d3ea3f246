"""Keeping one span for each call, where a framework and several instrumentors each recorded it."""

from collections import defaultdict

from headwater.loaders.messages.model import Message, Role
from headwater.loaders.messages.text_patterns import ANSWER_TOOLS
from headwater.loaders.spans.span import Span, SpanKind
from headwater.loaders.util import slug


def merge_duplicate_calls(spans: list[Span]) -> None:
    """Merge the spans that record one call, and discard all but one of them. `spans` come parents first."""
    _merge_nested_model_calls(spans)
    _merge_overlapping_model_calls(spans)
    _merge_nested_tool_calls(spans)


def _merge_nested_model_calls(spans: list[Span]) -> None:
    """Keep the innermost model spans. An outer one wraps one call, or a loop of them as Vercel's `streamText` does."""
    calls_inside: defaultdict[Span | None, list[Span]] = defaultdict(list)
    for span in reversed(spans):
        inner = calls_inside.pop(span, [])
        if span.kind is SpanKind.MODEL and not inner:
            inner = [span]
        elif span.kind is SpanKind.MODEL:
            inner.sort(key=lambda call: call.began)
            if len(inner) == 1 and span.reply and not inner[0].reply:
                span.usage = inner[0].usage or span.usage  # A framework's own count may be a running total.
                _merge_into(span, inner[0])
                inner = [span]
            elif len(inner) == 1:
                _merge_into(inner[0], span)
            else:
                inner[0].prompt, inner[-1].reply = inner[0].prompt or span.prompt, inner[-1].reply or span.reply
                span.discard()
        if span.kind in (SpanKind.MODEL, SpanKind.OTHER):
            calls_inside[span.parent] += inner


def _merge_overlapping_model_calls(spans: list[Span]) -> None:
    """Merge spans of different names that have one reply at one time. Their instrumentors did not share a context."""
    latest: dict[object, Span] = {}
    for span in sorted((span for span in spans if span.kind is SpanKind.MODEL), key=lambda span: span.began):
        key = (span.answer, *(call.id or call for message in span.reply for call in message.calls))
        outer = latest.get(key)
        is_concurrent = outer and outer.seconds and outer.encloses(span)
        if outer and is_concurrent and any(key) and outer.name != span.name and span.agent in ("", outer.agent):
            _merge_into(outer, span)
        else:
            latest[key] = span


def _merge_into(kept: Span, other: Span) -> None:
    """Merge two records of a model call into `kept`, taking the better of each part, and discard `other`."""
    if _structure(other.prompt) > _structure(kept.prompt):
        kept.prompt, kept.unread = other.prompt, other.unread
    if _structure(other.reply) > _structure(kept.reply):
        kept.reply = other.reply
    kept.model, kept.usage = kept.model or other.model, kept.usage or other.usage
    other.discard()


def _structure(messages: list[Message]) -> tuple[bool, bool, bool]:
    """Return a rank for a record of messages: whether it has any, keeps tool calls, and keeps the roles apart."""
    has_roles = any(message.role is not Role.USER for message in messages)
    return bool(messages), any(message.calls for message in messages), has_roles


def _merge_nested_tool_calls(spans: list[Span]) -> None:
    enclosing: dict[Span | None, Span | None] = {}  # The tool that each span is, or is an untyped part of.
    for span in spans:
        outer = enclosing.get(span.parent)
        if span.call and span.call.tool in ANSWER_TOOLS:
            span.discard()
        elif outer and _is_same_call(outer, span):
            outer.result, outer.error = outer.result or span.result, outer.error or span.error
            span.discard()
        enclosing[span] = span if span.call else outer if span.kind is SpanKind.OTHER else None


def _is_same_call(outer: Span, inner: Span) -> bool:
    if not (outer.call and inner.call):
        return False
    same_id = bool(outer.call.id) and outer.call.id == inner.call.id
    return same_id or slug(outer.call.tool) == slug(inner.call.tool)
