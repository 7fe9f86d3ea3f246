"""Filling the gaps that instrumentors leave in a run's spans, from what its other spans show."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from headwater.graph.events import HUMANS, Basis
from headwater.loaders.building.quotes import QuoteIndex, unescaped
from headwater.loaders.messages.model import Message, Role
from headwater.loaders.spans.conventions.agents import read_agent_run
from headwater.loaders.spans.conventions.attributes import is_object_repr
from headwater.loaders.spans.conventions.tools import read_tool_call
from headwater.loaders.spans.ownership import SpanOwner
from headwater.loaders.spans.span import Span, SpanKind
from headwater.loaders.spans.tree import started_by
from headwater.loaders.util import NAME_CHARACTERS, strings

_MIN_CONTENT_WORDS = 8  # Shorter strings in a step's output are ids, labels and settings.
_RELAYED_STEP = re.compile(
    r"^\[(?P<agent>[^\]\n]+)\] (?:(?P<said>said)|thought|called tool `[^`\n]+` with parameters"
    r"|`(?P<tool>[^`\n]+)` tool returned result):",
    re.MULTILINE,
)
_RELAY_FENCE = re.compile(r"<<<(?:BEGIN|END)_QUOTED_AGENT_CONTENT>>>")


def infer_kinds(spans: list[Span]) -> None:
    """Give a kind to untyped spans: one named for a tool that a model called, or the root of a wholly untyped trace."""
    untyped = [span for span in spans if span.kind is SpanKind.OTHER and (span.input or span.output)]
    if all(span.kind is SpanKind.OTHER for span in spans):
        for span in untyped:
            if span.parent is None and span.prompt:
                read_agent_run(span, {"input": span.input, "output": span.output})
        return
    called = {call.tool for span in spans for message in span.reply for call in message.calls}
    without_span = called - {span.call.tool for span in spans if span.call}
    for span in untyped:
        if span.name in without_span:
            read_tool_call(span, {"input": span.input, "output": span.output})


def move_misplaced_tools(spans: list[Span]) -> None:
    """Move a tool's span to the sub-agent that ran it, if its parent is the agent that was waiting for that one.

    The sub-agent must have no steps of its own on record, and must have been the only such one running.
    """
    parents = {span.parent for span in spans}
    workers: defaultdict[Span | None, list[Span]] = defaultdict(list)  # By the agent that called them.
    for span in sorted(spans, key=lambda span: span.began):
        if span.kind is SpanKind.AGENT and span not in parents and span.parent and span.parent.call:
            workers[span.parent.parent].append(span)
    called = {call.tool for span in spans for message in span.reply for call in message.calls}
    for span in spans:
        if span.call and span not in parents and span.call.tool not in called:
            candidates = started_by(workers[span.parent], span.began)
            running = [worker for worker in candidates if worker.began < span.began and worker.encloses(span)]
            if len(running) == 1:
                span.parent, span.basis = running[0], Basis.INFERRED


def expand_relayed_steps(spans: list[Span]) -> None:
    """Restore the other agents' steps that a prompt has in the user's role.

    AutoGen gives such a message the agent's name, and Google's ADK starts it with `For context:`.
    """
    agents = {span.agent for span in spans if span.agent and span.agent.lower() not in HUMANS}
    results: defaultdict[str, list[Message | None]] = defaultdict(list)
    for span in spans:
        if span.call:
            results[span.call.tool].append(span.result)
    for span in spans:
        span.prompt = [
            replace(message, role=Role.ASSISTANT) if message.role is Role.USER and message.name in agents else message
            for message in _without_relays(span.prompt, results)
        ]


def _without_relays(prompt: list[Message], results: dict[str, list[Message | None]]) -> Iterator[Message]:
    relayed: Counter[str] = Counter()
    for message in prompt:
        is_relay = message.role is Role.USER and message.text.startswith(("For context:", "["))
        steps = list(_RELAYED_STEP.finditer(message.text)) if is_relay else []
        if not steps and not (is_relay and _RELAY_FENCE.search(message.text)):
            yield message
            continue
        for step, end in zip(steps, [*(step.start() for step in steps[1:]), len(message.text)], strict=False):
            text = _RELAY_FENCE.sub("", message.text[step.end() : end]).strip().removesuffix("For context:").strip()
            if step["said"]:
                yield Message(Role.ASSISTANT, text, name=step["agent"])
            elif (tool := step["tool"]) and tool != "transfer_to_agent":
                recorded = next(iter(results[tool][relayed[tool] :]), None)  # The relay has it in Python's notation.
                relayed[tool] += 1
                yield Message(Role.DOCUMENT, recorded.text if recorded and recorded.text else text, name=tool)


def inherit_system_prompts(spans: list[Span], owners: dict[Span, SpanOwner]) -> None:
    """Put a system prompt that only an agent's span records at the start of that agent's prompts."""
    with_system = {span for span in spans if span.prompt and span.prompt[0].role is Role.SYSTEM}
    system = {owners[span]: span.prompt[0] for span in spans if span in with_system and span.kind is SpanKind.AGENT}
    for span in spans:
        if span.kind is SpanKind.MODEL and span.prompt and span not in with_system and owners[span] in system:
            span.prompt.insert(0, system[owners[span]])


def recover_replies(spans: list[Span], owners: dict[Span, SpanOwner]) -> None:
    """Give a model call that has a prompt and no reply the one in its agent's next prompt, or the agent's answer."""
    calls: defaultdict[SpanOwner, list[Span]] = defaultdict(list)
    for span in sorted(spans, key=lambda span: span.began):
        if span.kind is SpanKind.MODEL:
            calls[owners[span]].append(span)
    for call, following in (pair for own in calls.values() for pair in pairwise(own)):
        length = len(call.prompt)
        if _lacks_reply(call) and following.prompt[:length] == call.prompt:
            call.reply = list(takewhile(lambda message: message.role is Role.ASSISTANT, following.prompt[length:]))
    for span in spans:
        if span.kind is SpanKind.AGENT and (own := calls[owners[span]]) and _lacks_reply(own[-1]):
            own[-1].reply = [replace(message, usage=None) for message in span.reply]


def _lacks_reply(call: Span) -> bool:
    return bool(call.prompt) and not call.reply and not call.error


def mark_unread_outputs(spans: list[Span]) -> None:
    """Mark as unread each innermost untyped span whose output has text that is in no prompt, reply or result."""
    parents = {span.parent for span in spans}
    leaves = [span for span in spans if span.kind is SpanKind.OTHER and span.output and span not in parents]
    typed = (span for span in spans if span.kind is not SpanKind.OTHER or span.parent is None) if leaves else ()
    messages = [message for span in typed for message in (*span.prompt, *span.reply, span.result) if message]
    known = {message.text for message in messages} | {call.arguments for message in messages for call in message.calls}
    quotes = QuoteIndex()
    for text in known:
        quotes.add("", text)
    for span in leaves:
        passed_through = set(strings(span.input))
        texts = [text for text in strings(span.output) if _is_content(text) and text not in passed_through]
        if texts and not any(text in known or any(quotes.find(unescaped(text))) for text in texts):
            span.unread = (f"output of {span.name[:NAME_CHARACTERS]}",)


def _is_content(text: str) -> bool:
    is_prose = text.count(" ") >= _MIN_CONTENT_WORDS or (not text.isascii() and len(text) > _MIN_CONTENT_WORDS)
    return is_prose and not is_object_repr(text)
