"""Reading an AutoGen file: the team's thread of messages, and what each agent's model was shown."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from headwater.graph.events import Usage
from headwater.loaders.building.quotes import words
from headwater.loaders.fields import first, mapping, objects, text_of
from headwater.loaders.messages.blocks import parse_call, result_message
from headwater.loaders.messages.model import Message, ToolCall
from headwater.loaders.messages.usage import usage_in
from headwater.loaders.records import LoadReport, Record, RecordStatus
from headwater.loaders.sources.source import Source
from headwater.loaders.util import time_of
from headwater.loaders.values import as_text

_KEY_CHARACTERS = 200  # With its call's id, this much of a result tells the result from others.
THREAD, UNREAD = "", "\0"  # Where a message lies, if not in the context of the agent that is named.

_NO_EVENT = ("ModelClientStreamingChunkEvent", "SelectSpeakerEvent", "SelectorEvent", "UserInputRequestedEvent")


@dataclass(frozen=True, slots=True)
class TeamMessage:
    """One of AutoGen's messages or events, or one entry of a model's context."""

    record: Record
    type: str
    source: str
    id: str = ""
    time: datetime | None = None
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    results: tuple[Message, ...] = ()
    target: str = ""
    usage: Usage | None = None

    @property
    def identity(self) -> object:
        """Return the key of its copies in other files. Early versions gave messages neither an id nor a time."""
        return (self.id, self.time, self.key) if self.id or self.time else self.record.place

    @property
    def key(self) -> tuple[str, ...]:
        """Return a key shared with the message's copies in the agents' contexts, which have no id."""
        if self.results:
            return "results", *(result.call_id + result.text[:_KEY_CHARACTERS] for result in self.results)
        if self.calls:
            return "calls", *(call.id + call.tool for call in self.calls)
        return self.source, " ".join(words(self.text))


@dataclass(slots=True)
class SavedRun:
    source: Source
    records: list[Record] = field(default_factory=list)
    thread: list[TeamMessage] = field(default_factory=list)
    contexts: dict[str, list[TeamMessage]] = field(default_factory=dict)

    @property
    def first(self) -> object:
        """Return a key that tells this run from another in a file of the same name; false if the file is empty."""
        messages = self.thread or [message for context in self.contexts.values() for message in context]
        return messages and (messages[0].id, messages[0].time, messages[0].key, messages[0].id or messages[-1].key)


def is_message(fields: dict[str, Any]) -> bool:
    kind = text_of(fields, "type").partition("[")[0]
    return kind.endswith(("Message", "Event")) and {"source", "content"} <= fields.keys() and "role" not in fields


def located_messages(document: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each message with where it lies: THREAD, UNREAD or an agent's context. Teams may nest."""
    if not document.keys() & {"agent_states", "llm_context", "messages"}:
        yield THREAD, document
    stack = [("agent", document)]
    while stack:
        name, state = stack.pop()
        yield from ((THREAD, item) for item in objects(first(state, "message_thread", "messages")))
        yield from ((name, item) for item in objects(mapping(state.get("llm_context")).get("messages")))
        yield from ((UNREAD, item) for item in objects(state.get("message_buffer")))
        stack += [(name, mapping(state[key])) for key in ("agent_state", "inner_team_state") if key in state]
        stack += [(key.partition("/")[0], mapping(s)) for key, s in mapping(state.get("agent_states")).items()]


def read_saved_run(source: Source) -> SavedRun:
    locations: dict[int, tuple[str, object]] = {}  # By `id()`, with the item so that it stays alive.

    def unpack(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
        for location, item in located_messages(document):
            locations[id(item)] = location, item
            yield item

    saved_run = SavedRun(source)
    for record in source.records(unpack):
        location, _ = locations[id(record.value)]
        if message := _parse_message(record, location, source.load_report):
            saved_run.records.append(record)
            if location != UNREAD:
                (saved_run.contexts.setdefault(location, []) if location else saved_run.thread).append(message)
    if "agent" in saved_run.contexts:  # The state of a lone agent does not name it.
        own = (message.source for message in saved_run.contexts["agent"] if message.type == "AssistantMessage")
        saved_run.contexts[next(own, "agent")] = saved_run.contexts.pop("agent")
    return saved_run


def _parse_message(record: Record, location: str, load_report: LoadReport) -> TeamMessage | None:
    fields = record.value
    kind, content = text_of(fields, "type"), fields.get("content")
    if kind in _NO_EVENT or kind.endswith("State"):
        return None
    if content is None and "result" not in fields:
        load_report.mark(record.place, RecordStatus.REJECTED, "a message without `content`")
        return None
    items = objects(content) if isinstance(content, list) else []
    calls = tuple(parse_call(item) for item in items if "arguments" in item)
    results = tuple(_result(item) for item in items if "call_id" in item)
    if execution := mapping(fields.get("result")):
        results = (replace(result_message(text_of(execution, "output"), execution), name="code"),)
    return TeamMessage(
        record=record,
        type=kind,
        source=text_of(fields, "source") or location.strip(UNREAD) or "agent",
        id=text_of(fields, "id"),
        time=time_of(fields.get("created_at"), record, load_report),
        text="" if calls or results else _text(content),
        calls=calls,
        results=results,
        target=text_of(fields, "target"),
        usage=usage_in(fields),
    )


def _result(item: dict[str, Any]) -> Message:
    text, call, tool = (text_of(item, name) for name in ("content", "call_id", "name"))
    return replace(result_message(text, {"is_error": item.get("is_error") or None}), call_id=call, name=tool)


def _text(content: object) -> str:
    """Return a message's text. A list holds texts, images or memories."""
    if not isinstance(content, list):
        return as_text(content)
    return "\n".join(
        "[image]" if "data" in mapping(part) else text_of(mapping(part), "content") or as_text(part) for part in content
    )
