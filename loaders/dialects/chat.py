"""Chat transcripts: a list of messages, bare or under `history` or `messages`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from headwater.graph.events import Basis, Event, Kind, Link
from headwater.loaders.records import Record
from headwater.loaders.sources.source import Source
from headwater.loaders.values import as_text

_ROLE = re.compile(r"(?P<agent>.*?)(?: \((?:-> (?P<to>.+)|(?P<aside>.+))\))?", re.DOTALL)
_EXECUTION = re.compile(r"exitcode: (-?\d+)")


def _messages(document: dict[str, Any]) -> list[dict[str, Any]]:
    listed = document.get("history") or document.get("messages")
    return [message for message in listed if isinstance(message, dict)] if isinstance(listed, list) else [document]


def detect(source: Source) -> bool:
    return any("role" in message and "content" in message for found in source.sample for message in _messages(found))


def events(sources: Sequence[Source]) -> Iterator[Event]:
    for source in sources:
        yield from _linked(event for record in source.records(_messages) for event in _said(record, source.run))


def _said(record: Record, run: str) -> Iterator[Event]:
    message = record.value
    role = _ROLE.fullmatch(as_text(message.get("name") or message.get("role")))
    assert role
    text = as_text(message.get("content"))
    event = Event(id=f"p{record.place.position}", run=run, agent=role["agent"], place=record.place, raw=message)
    if message.get("role") == "system":
        yield replace(event, kind=Kind.CONFIG, key="system_prompt", text=text)
    elif message.get("role") == "tool":
        yield replace(event, kind=Kind.TOOL_RESULT, text=text, tool=message.get("name"))
    elif ran := _EXECUTION.match(text):
        yield replace(event, kind=Kind.TOOL_RESULT, text=text, status="error" if int(ran[1]) else "ok")
    elif text:
        asks = role["to"] or not record.place.position
        yield replace(event, kind=Kind.TASK if asks else Kind.MESSAGE, text=text, to=role["to"])
    for number, call in enumerate(message.get("tool_calls") or (), 1):
        tool, arguments = call["function"]["name"], as_text(call["function"]["arguments"])
        yield replace(event, id=f"{event.id}.{number}", kind=Kind.TOOL_CALL, tool=tool, text=arguments)


def _linked(events: Iterator[Event]) -> Iterator[Event]:
    previous: tuple[Link, ...] = ()
    for event in events:
        yield replace(event, inputs=previous)
        previous = (Link(event.id, Basis.ADJACENT),)
