"""The runtime log of AG2 and AutoGen 0.2, as JSON Lines or SQLite: each message as its receiver got it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from headwater.graph.events import Basis, Event, Kind, Usage
from headwater.loaders.building.calls import CallTracker
from headwater.loaders.building.event_builder import AgentContext, EventBuilder, Inputs
from headwater.loaders.building.executors import execution_result
from headwater.loaders.fields import first, mapping, text_of
from headwater.loaders.messages.model import Message, Role
from headwater.loaders.messages.parser import parse_message
from headwater.loaders.messages.usage import parse_usage, usage_in
from headwater.loaders.records import Record
from headwater.loaders.sources.source import Source
from headwater.loaders.util import mark_merged, reject_on_error, time_of

_TABLES = ("agents", "chat_completions", "events")
_TIMES = ("timestamp", "end_time", "current_time")
_TOKEN_COUNT = re.compile(r"\b(prompt_tokens|completion_tokens|cached_tokens)=(\d{1,12})")  # In a response's `repr`.


def detect(source: Source) -> bool:
    if source.database:
        return source.tables.keys() >= {*_TABLES, "oai_wrappers"}
    shapes = ({"json_state", "thread_id"}, {"wrapper_id", "session_id", "agent_type"})
    return any(record.keys() >= shape for record in source.sample for shape in shapes)


def events(sources: Sequence[Source]) -> Iterator[Event]:
    for source in sources:
        sessions: dict[str, list[Record]] = {}
        session = source.run
        for record in _records(source):
            session = text_of(record.value, "session_id") or session  # Messages do not name theirs.
            sessions.setdefault(session, []).append(record)
        for run, records in sessions.items():
            log = _RuntimeLog(run)
            for record in records:
                log.builder.move(record, time_of(first(record.value, *_TIMES), record, source.load_report))
                with reject_on_error(record, source.load_report):
                    log.add(record.value)
            found = log.builder.finish()
            mark_merged((record for record in records if _is_message(record.value)), source.load_report, found)
            yield from found


def _records(source: Source) -> list[Record]:
    if not source.database:
        return source.records()
    return sorted((row for table in _TABLES for row in source.rows(table)), key=lambda row: text_of(row.value, *_TIMES))


def _is_message(record: dict[str, Any]) -> bool:
    return record.get("event_name") == "received_message"


class _RuntimeLog:
    def __init__(self, run: str) -> None:
        self.builder = EventBuilder(run)
        self._calls = CallTracker(self.builder)
        self._contexts: dict[str, AgentContext] = {}
        self._usage: dict[str, Usage | None] = {}  # Of each agent's latest model call, until its message arrives.
        self._latest: tuple[list[Message], Inputs, set[str]] = [], {}, set()  # A message, its events, who has it.

    def add(self, record: dict[str, Any]) -> None:
        settings = mapping(first(record, "args", "init_args"))
        if _is_message(record):
            self._receive(text_of(record, "source_name"), mapping(record.get("json_state")))
        elif "response" in record:
            counts = dict(_TOKEN_COUNT.findall(text_of(record, "response")))
            usage = usage_in(mapping(record["response"])) or parse_usage(counts) or Usage()
            self._usage[text_of(record, "source_name")] = replace(usage, cost=(parse_usage(record) or usage).cost)
        elif (name := text_of(record, "agent_name", "name")) and (prompt := text_of(settings, "system_message")):
            self._context(name).pending[self.builder.configure(name, "system_prompt", prompt, prompt, {})] = (
                Basis.RECORDED
            )

    def _context(self, agent: str) -> AgentContext:
        context = self._contexts.setdefault(agent, AgentContext(agent))
        context.task = context.task or self.builder.enter(agent).task
        return context

    def _receive(self, receiver: str, state: dict[str, Any]) -> None:
        """Add a message, unless a group chat's manager is only passing on the latest one."""
        sender, body = text_of(state, "sender") or "unknown", state["message"]
        fields = body if isinstance(body, dict) else {"content": body}
        role = text_of(fields, "role") if fields.get("role") in ("tool", "function") else "assistant"
        if fields.get("content") == "None":  # What a message without text becomes when it is passed on.
            fields = fields | {"content": None}
        messages = [replace(part, name="") for part in parse_message(fields | {"role": role})]
        latest, made, holders = self._latest
        if messages != latest or sender not in holders or receiver in holders:
            author = sender if role != "assistant" else text_of(fields, "name") or sender
            made, holders = self._add_messages(self._context(author), messages), {sender, author}
        self._latest = messages, made, holders | {receiver}
        self._context(receiver).pending |= made

    def _add_messages(self, author: AgentContext, messages: list[Message]) -> Inputs:
        builder, made = self.builder, []
        for message in messages:
            if result := execution_result(message.text) if message.role is not Role.TOOL else None:
                made.append(
                    builder.add_result(
                        author.agent, replace(result, name="code_execution"), author.inputs(), parent=author.task
                    )
                )
            elif all(event.kind is Kind.CONFIG for event in reversed(builder.events.values())):
                made.append(builder.add(Kind.TASK, author.agent, message.text, {}))
            else:
                made += self._calls.add_reply(
                    author, replace(message, usage=self._usage.pop(author.agent, None)), author.inputs()
                )
        return dict.fromkeys(made, Basis.RECORDED)
