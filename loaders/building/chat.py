"""Events from a list of chat messages, where everyone has read all that was said before."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from headwater.graph.events import HUMANS, Aside, Basis, Event, Kind, Link
from headwater.graph.text.final_answer import closing_answers
from headwater.loaders.building.conversation import Conversation
from headwater.loaders.building.executors import execution_result, idle_notices
from headwater.loaders.fields import name_in, text_of
from headwater.loaders.messages.blocks import content_text
from headwater.loaders.messages.commands import expand_commands
from headwater.loaders.messages.delegation import handoff_target
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.messages.parser import parse_message, parse_messages, role_named
from headwater.loaders.messages.text_patterns import split_recalled
from headwater.loaders.records import LoadReport, Record
from headwater.loaders.util import reject_on_error

# Magentic-One writes `Orchestrator (-> WebSurfer)` and `Orchestrator (thought)`.
_SPEAKER = re.compile(r"(?P<agent>.+?)(?: \((?:-> ?(?P<to>.+)|(?P<aside>.+))\))?", re.DOTALL)
_NAMES = ("name", "author_name", "authorName", "sender")
_TERMINATE = re.compile(r"\W*TERMINATE\W*$")
_TOOL_USE = re.compile(r"(?:tool|function)_?(?:call|result|output|response|use|invocation)?s?$|observation|steps", re.I)
_READ_FIELDS = {"tool_calls", "toolCalls", "function_call", "tool_responses", "function", "tool", "tools", "functions"}
_MAX_ID_LENGTH = 16  # A message's own id names its event only if a person could type it.


class Chat:
    """Each record holds one message, in any shape that `parse_message` reads, with its `role` at the top.

    A dialect whose records say more overrides `parse`, `prompt_key` or `add_result`.
    """

    def __init__(self, run: str, records: Sequence[Record], load_report: LoadReport) -> None:
        self._records = records
        replies = [record.value for record in records if role_named(role_of(record.value)) is Role.ASSISTANT]
        names = {name_in(reply, *_NAMES) for reply in replies}
        # Group chats give other agents the role `user`. Beside a nameless assistant, a named user is a person.
        self._one_to_one = names == {None}
        self.conversation = Conversation(run, (len(names) == 1 and names.pop()) or "assistant", load_report)
        self._tasks: dict[str, Link] = {}  # The latest of each agent.
        turns = [(self._speaker(record.value), content_text(record.value.get("content"))) for record in records]
        self._notices = idle_notices([turn for turn in turns if not _TERMINATE.match(turn[1])])

    def events(self) -> list[Event]:
        parsed = self.parse([record.value for record in self._records])
        for record, messages in zip(self._records, parsed, strict=True):
            with reject_on_error(record, self.conversation.load_report):
                self._add(record, messages)
        if answer := self._final_answer():
            self.conversation.amend(answer, kind=Kind.OUTPUT)
        return list(self.conversation.events.values())

    def parse(self, records: Sequence[dict[str, Any]]) -> list[list[Message]]:
        """Return the messages in each record."""
        parsed = [parse_record(record) for record in records]
        expand_commands(records, parsed, [""] * len(records))
        return parsed

    def prompt_key(self, record: dict[str, Any]) -> str:
        """Return the name of the setting that a system message gives."""
        return f"{role_of(record)}_prompt".lower()

    def _add(self, record: Record, messages: list[Message]) -> None:
        conversation, written = self.conversation, record.value
        if not role_of(written) and not written.keys() & {"type", "name", "object", "choices", "candidates"}:
            raise ValueError("it is not a message with a role")
        speaker = _SPEAKER.fullmatch(self._speaker(written))
        assert speaker
        own_id = text_of(written, "id")
        fields: dict[str, Any] = {"agent": speaker["agent"], "id": own_id if len(own_id) <= _MAX_ID_LENGTH else None}
        if task := self._tasks.get(speaker["agent"]):
            fields |= {"parent": task}
        for part in messages:
            if part.role is Role.TOOL:
                self.add_result(record, part, fields["id"])
            elif part.role is Role.SYSTEM:
                conversation.add_instruction(record, self.prompt_key(written), part.text, id=fields["id"])
            elif part.aside == Aside.NOTICE:
                conversation.add_message(record, part, id=fields["id"], status="error")
            elif part.role in (Role.DOCUMENT, Role.MEMORY) or part.aside == Aside.COMPACTION:
                conversation.add_message(record, part, id=fields["id"])
            else:
                if part.has_text or not part.calls:
                    self._add_text(record, replace(part, aside=part.aside or speaker["aside"]), speaker["to"], fields)
                conversation.add_reply(record, Message(part.role, calls=part.calls), record.place, **fields)
                conversation.record_usage(part)
        conversation.configure(record, "model", written.get("model"), agent=speaker["agent"])

    def _speaker(self, message: dict[str, Any]) -> str:
        role, name = role_of(message), name_in(message, *_NAMES)
        if role.lower() in HUMANS and (self._one_to_one or not name):
            return role.lower()
        if "role" not in message:  # An item of the Responses API, whose `name` is a tool's.
            return name if name and "content" in message else self.conversation.agent
        nameless_model = role in ("assistant", "model") and self._one_to_one
        return name or (self.conversation.agent if nameless_model else role) or self.conversation.agent

    def add_result(self, record: Record, result: Message, id: str | None) -> None:
        """Add a result. After a handoff that succeeded, the agent that took over is the one that speaks."""
        conversation = self.conversation
        event = conversation.add_result(record, result, id=id)
        call = conversation.events.get(event.inputs[0].event) if event.inputs else None
        if call and call.to and not result.failed and handoff_target(ToolCall(call.tool or "")):
            conversation.agent = call.to
            conversation.task = Link(call.id, Basis.INFERRED) if call.kind is Kind.TASK else conversation.task

    def _add_text(self, record: Record, message: Message, to: str | None, fields: dict[str, Any]) -> None:
        conversation = self.conversation
        if task := fields.get("parent"):
            fields = fields | {"inputs": (task,)}
        as_result = {"kind": Kind.TOOL_RESULT, "tool": "code_execution"}
        if (fields["agent"], message.text) in self._notices:  # It ran nothing, so it is the result of no message.
            conversation.add_to_context(conversation.add(record, message.text, **as_result, **fields))
        elif result := execution_result(message.text):
            conversation.add_message(record, result, **as_result, **fields)
        elif to:
            sent = conversation.add_message(record, message, kind=Kind.TASK, to=to, **fields)
            self._tasks[to] = Link(sent.id, Basis.INFERRED)
        elif conversation.task is None and self._is_request(record, fields["agent"]):
            conversation.add_request(record, message, **fields)
        else:
            conversation.add_message(record, message, reply=record.place, **fields)

    def _is_request(self, record: Record, agent: str) -> bool:
        """Return whether a message is a person's, or the first of a group chat."""
        if agent.lower() in HUMANS:
            return True
        is_first = all(event.kind is Kind.CONFIG for event in reversed(self.conversation.events.values()))
        return is_first and bool(record.value.get("name")) and len(self._records) > 1

    def _final_answer(self) -> Event | None:
        for event in reversed(self.conversation.events.values()):
            says_nothing = _TERMINATE.match(event.text) or (event.agent, event.text) in self._notices
            if says_nothing or event.by_human or event.kind is Kind.CONFIG or self.conversation.submits(event):
                continue
            unfinished = event.aside or event.agent in self._tasks or event.to
            return event if event.kind is Kind.MESSAGE and (not unfinished or closing_answers(event.text)) else None
        return None


def parse_record(message: dict[str, Any]) -> list[Message]:
    """Return the parts of one record. The first names the record's fields that hold tool use in an unknown shape."""
    whole = ("role" not in message and parse_messages(message)) or parse_message(message)
    parts = [part for each in whole for part in split_recalled(each)] or [Message(Role.ASSISTANT)]
    unread = [name for name, value in message.items() if value and name not in _READ_FIELDS and _TOOL_USE.search(name)]
    return [replace(parts[0], unread=(*parts[0].unread, *unread)), *parts[1:]] if unread else parts


def role_of(message: dict[str, Any]) -> str:
    """Return a message's role. Magentic-One has an agent named `Assistant`, so that spelling stays."""
    role = text_of(message, "role").strip()
    return role.lower() if role.isupper() and role_named(role) else role
