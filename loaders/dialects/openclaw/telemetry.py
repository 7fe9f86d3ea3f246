"""OpenClaw's telemetry: live records of prompts, tools and sent messages, and snapshots of each session's messages.

Only a snapshot has tool results and the model's text, and only the live records are complete and in order. So a live
record adds the snapshot's messages up to the one that matches it, and becomes an event itself where none does.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from headwater.graph.events import Basis, Event, sum_usage
from headwater.loaders.building.calls import signature
from headwater.loaders.building.team import Team
from headwater.loaders.dialects.openclaw.messages import AGENT, OpenClawMessageReader, parse_counts, prompt_text
from headwater.loaders.fields import mapping, objects, text_of
from headwater.loaders.messages.blocks import content_text, parse_call, result_message
from headwater.loaders.messages.model import ToolCall
from headwater.loaders.messages.outcomes import error_text
from headwater.loaders.messages.usage import seconds_in
from headwater.loaders.records import Record
from headwater.loaders.sources.source import Source
from headwater.loaders.util import collapse_spaces, mark_merged, reject_on_error, run_name

_AGENT_TYPES = ("agent.start", "agent.end")
_TYPES = (*_AGENT_TYPES, "tool.start", "tool.end", "message.in", "message.sending", "message.out", "llm.usage")
_SUBAGENT = ":subagent:"  # In the key of a sub-agent's session.
_OPENING_CHARACTERS = 80  # A long reply is sent in pieces, so it is recognised by its start.


def is_telemetry(source: Source) -> bool:
    return any(entry.get("type") in _TYPES and entry.keys() & {"sessionKey", "channel"} for entry in source.sample)


def telemetry_events(source: Source) -> list[Event]:
    records = source.records()
    team = Team(run_name(source.run, source.sample[:1]), AGENT, source.load_report)
    _TelemetryReader(team, records).read()
    events = list(team.events())
    mark_merged((record for record in records if record.value.get("type") in _TYPES), source.load_report, events)
    return events


@dataclass(slots=True)
class _Snapshots:
    """The distinct messages in one session's snapshots, in order."""

    messages: list[Record] = field(default_factory=list)
    ends: dict[object, int] = field(default_factory=dict)  # How many are known at each record's place.
    added: int = 0  # How many have become events.
    seen: set[str] = field(default_factory=set)
    indexes: defaultdict[object, deque[int]] = field(default_factory=lambda: defaultdict(deque))  # By match key.

    def extend(self, record: Record) -> None:
        for message in objects(record.value.get("messages")):
            # Later snapshots may trim a message's content, so its time and ids identify it.
            identity = [message.get(name) for name in ("role", "timestamp", "responseId", "toolCallId")]
            key = repr(identity if any(identity[1:]) else message)
            if key not in self.seen:
                self.seen.add(key)
                for match_key in _match_keys(message):
                    self.indexes[match_key].append(len(self.messages))
                self.messages.append(Record(message, record.place))
        self.ends[record.place] = len(self.messages)

    def stored_prompt(self, prompt: str) -> str:
        """Return a prompt as the next message has it, which may be with or without context put before it."""
        upcoming = self.messages[self.added].value if self.added < len(self.messages) else {}
        text = prompt_text(upcoming.get("content")) if upcoming.get("role") == "user" else ""
        return text if text and prompt and (text.endswith(prompt) or prompt.endswith(text)) else prompt


def _match_keys(message: dict[str, Any]) -> Iterator[object]:
    """Yield the keys by which live records find a message."""
    content = message.get("content")
    if message.get("role") == "user":
        yield "prompt", prompt_text(content)
    elif message.get("role") == "assistant":
        yield _sent_key(content_text([block for block in objects(content) if block.get("type") == "text"] or ""))
        yield from (signature(parse_call(block)) for block in objects(content) if block.get("type") == "toolCall")


def _sent_key(text: str) -> tuple[str, str]:
    return "sent", collapse_spaces(text.removeprefix("[[reply_to_current]]"))[:_OPENING_CHARACTERS]


class _TelemetryReader:
    def __init__(self, team: Team, records: list[Record]) -> None:
        self._team, self._records = team, records
        self._snapshots: defaultdict[str, _Snapshots] = defaultdict(_Snapshots)  # By session key, like the next three.
        self._readers: dict[str, OpenClawMessageReader] = {}
        self._starting_prompts: dict[str, str] = {}  # A run's start is logged twice, before anything else happens.
        self._running: defaultdict[tuple[str, str], deque[bool]] = defaultdict(deque)  # Whether in a snapshot, by tool.
        self._unanswered: dict[str, Record] = {}  # Incoming messages that no prompt has held yet, by text.
        for record in records:
            if record.value.get("type") in _AGENT_TYPES:
                self._snapshots[text_of(record.value, "sessionKey")].extend(record)
        self._active = next((key for key in self._snapshots if _SUBAGENT not in key), "")

    def read(self) -> None:
        for record in self._records:
            with reject_on_error(record, self._team.load_report):
                self._add_record(record, self._session_of(record.value))
        for text, record in self._unanswered.items():
            self._team.main.add(record, text, agent="user", to=self._team.main.agent)

    def _session_of(self, entry: dict[str, Any]) -> str:
        """Return a record's session. Tools may be logged under a channel's key, and messages have none."""
        key = text_of(entry, "sessionKey")
        if _SUBAGENT in key:
            return key
        if key in self._snapshots:
            self._active = key
        return self._active

    def _add_record(self, record: Record, session: str) -> None:
        entry, kind = record.value, text_of(record.value, "type")
        if kind != "agent.start":
            self._starting_prompts.pop(session, None)
        match kind:
            case "message.in":
                self._unanswered[text_of(entry, "content").strip()] = record
            case "agent.start":
                self._add_start(record, session)
            case "agent.end":
                self._add_messages(session, self._snapshots[session].ends[record.place])
                if entry.get("success") is False:
                    self._reader(record, session).conversation.add_notice(
                        record, error_text(entry) or "The run failed."
                    )
            case "tool.start" | "tool.end":
                self._add_tool_record(record, session)
            case "message.out":
                self._add_sent(record, session)
            case "llm.usage":
                usage = parse_counts(mapping(entry.get("usage")), entry.get("costUsd"))
                self._team.total_usage = sum_usage([self._team.total_usage, usage])
            case _ if kind not in _TYPES:
                self._team.skip_unknown(record, kind)

    def _add_start(self, record: Record, session: str) -> None:
        prompt = prompt_text(record.value.get("prompt"))
        reader = self._reader(record, session)
        self._unanswered = {text: found for text, found in self._unanswered.items() if text not in prompt}
        self._add_messages(session, self._snapshots[session].ends[record.place])
        stored = self._snapshots[session].stored_prompt(prompt)
        if self._starting_prompts.get(session) != prompt and not self._add_matching(session, ("prompt", stored)):
            reader.add_prompt(record, prompt, {})
        self._starting_prompts[session] = prompt

    def _add_tool_record(self, record: Record, session: str) -> None:
        entry, reader = record.value, self._reader(record, session)
        call = ToolCall(text_of(entry, "toolName") or "unnamed tool", text_of(entry, "params"))
        running = self._running[session, call.tool]
        if entry["type"] == "tool.start":
            running.append(self._add_matching(session, signature(call)))
            if not running[-1]:
                reader.add_call(record, call)
        elif running and not running.popleft():  # Some versions log a tool's end twice.
            result = result_message(mapping(entry.get("result")).get("content", entry.get("result")), entry)
            reader.add_result(record, replace(result, name=call.tool, seconds=seconds_in(entry)))

    def _add_sent(self, record: Record, session: str) -> None:
        text, conversation = text_of(record.value, "content"), self._reader(record, session).conversation
        is_further_piece = conversation.last and text.strip() in conversation.last.text
        if not self._add_matching(session, _sent_key(text)) and not is_further_piece:
            conversation.add_turn(record, text)
        if record.value.get("success") is False:
            conversation.add_notice(record, f"The message was not delivered. {error_text(record.value)}".strip())

    def _add_matching(self, session: str, key: object) -> bool:
        """Add a session's messages up to the next that has a match key, and return whether there is one."""
        snapshots = self._snapshots.get(session)
        if not (snapshots and (indexes := snapshots.indexes.get(key))):
            return False
        end = indexes.popleft() + 1
        while end < len(snapshots.messages) and snapshots.messages[end].value.get("role") in ("toolResult", "custom"):
            end += 1
        self._add_messages(session, end)
        return True

    def _add_messages(self, session: str, end: int) -> None:
        snapshots = self._snapshots[session]
        for record in snapshots.messages[snapshots.added : end]:
            with reject_on_error(record, self._team.load_report):
                self._reader(record, session).add(record, record.value)
        snapshots.added = max(snapshots.added, end)

    def _reader(self, record: Record, session: str) -> OpenClawMessageReader:
        """Return the reader of a session, which is opened at its first record."""
        team = self._team
        if session in self._readers:
            return self._readers[session]
        if _SUBAGENT in session:
            task, basis = team.registered_task(session), Basis.RECORDED
            if task is None:
                task, basis = team.task_quoted_in(text_of(record.value, "prompt")), Basis.INFERRED
            if task:
                team.register(task, session)
            conversation = team.open_worker(session, record, task, basis)
            reader = OpenClawMessageReader(team, conversation, task.agent if task else AGENT)
        else:
            is_first = all(other.conversation is not team.main for other in self._readers.values())
            reader = OpenClawMessageReader(team, team.main if is_first else team.open(session, team.name(AGENT), None))
        self._readers[session] = reader
        return reader
