"""Events from a log that lists one model's context in order: each turn has read all before it, and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from headwater.graph.events import Aside, Basis, Event, Kind, Link
from headwater.loaders.building.event_builder import MAX_OPEN_CALLS, USER, EventBuilder, Inputs
from headwater.loaders.fields import first
from headwater.loaders.messages.delegation import brief_parts, handoff_target, hands_back, named_task
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.messages.text_patterns import is_submission, split_recalled
from headwater.loaders.records import LoadReport, Record, RecordStatus
from headwater.loaders.util import TIME_FIELDS, time_of
from headwater.loaders.values import as_text


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """The state of a conversation at one moment."""

    context: tuple[Link, ...] = ()
    task: Link | None = None
    event_count: int = 0


class Conversation:
    """Ids are `prefix` and the record's position, with `.1`, `.2` for a record's further events.

    `add_messages` is all that most dialects need. Every method takes further fields of `Event` as keywords.
    """

    def __init__(self, run: str, agent: str, load_report: LoadReport, prefix: str = "p") -> None:
        self.run, self.agent, self.load_report, self.prefix = run, agent, load_report, prefix
        self.task: Link | None = None
        self._builder = EventBuilder(run, unescape=False)
        self.events = self._builder.events
        self._for_next_turn: list[Link] = []
        self._for_next_reply: list[Link] = []
        self._reply: object = None
        self._first_of_reply: str | None = None
        self._calls: dict[str, Event] = {}
        self._open_calls: dict[str, Event] = {}
        self._instructions: dict[str, Event] = {}
        self._compacted_instructions: dict[str, Event] = {}

    def add_messages(self, record: Record, messages: Iterable[Message], reply: object = None, **fields: Any) -> None:
        """Add messages by their roles. Those with the same `reply`, by default the record's, are one model call."""
        for message in (part for whole in messages for part in split_recalled(whole)):
            if message.role is Role.TOOL:
                self.add_result(record, message)
            elif message.role is Role.SYSTEM:
                self.add_instruction(record, "system_prompt", message.text)
            elif message.role is Role.USER:
                self.add_request(record, message, agent=USER, to=self.agent)
            else:
                self.add_reply(record, message, reply or record.place, **fields)

    def add_reply(self, record: Record, message: Message, reply: object = None, **fields: Any) -> None:
        """Add what a model wrote, its text and then its calls, or a document or memory that it was given."""
        if message.has_text:
            self.add_message(record, message, reply=reply, **fields)
        for call in message.calls:
            self.add_call(record, call, reply=reply, **fields | _as_task(call))
        self.record_usage(message)

    def add_message(self, record: Record, message: Message, **fields: Any) -> Event:
        """Add a message's text as a turn."""
        if message.role in (Role.DOCUMENT, Role.MEMORY):
            agent, fields = self._start(record, {"id": fields.get("id")})
            return self.add_to_context(self.events[self._builder.add_supplement(agent, message, {}, **fields)])
        to_itself = {"to": fields.get("agent", self.agent)} if message.aside == Aside.COMPACTION else {}
        return self.add_turn(record, message.text, **message.event_fields | to_itself | fields)

    def add_request(self, record: Record, message: Message, **fields: Any) -> Event:
        """Add a request that the turns after it run under."""
        event = self.add_message(record, message, kind=Kind.TASK, parent=None, **fields)
        self.task = Link(event.id, Basis.ADJACENT)
        return event

    def add_call(self, record: Record, call: ToolCall, reply: object = None, **fields: Any) -> Event:
        """Add a tool call. With `kind`, `to` and `text` it is a task for another agent."""
        inputs = self._inputs_for_turn(reply, fields.pop("inputs", ()))
        agent, fields = self._start(record, fields)
        event = self._end_turn(self._builder.add_call(agent, call, inputs, **fields))
        self._open_calls[event.id] = event
        if call.id:
            self._calls[call.id] = event
        return event

    def call_with_id(self, call_id: str | None) -> Event | None:
        """Return the event of the call with this id."""
        return self._calls.get(call_id or "")

    def is_open(self, call: Event) -> bool:
        """Return whether a call has no result yet."""
        return call.id in self._open_calls

    def add_result(self, record: Record, result: Message, *, launch: bool = False, **fields: Any) -> Event:
        """Add a result. That of a task is the worker's own message, unless it failed or only confirms a `launch`."""
        call = self._answered_call(record, result)
        if call is None:
            inputs = self._inputs_for_turn(None, ())
            agent, fields = self._start(record, fields)
            return self._end_turn(self._builder.add_result(agent, result, inputs, **fields))
        link = Link(call.id, Basis.RECORDED if result.call_id else Basis.ADJACENT)
        fields |= {"agent": call.agent, "tool": call.tool, "parent": call.parent}
        acknowledges = launch or handoff_target(ToolCall(call.tool or ""))
        if call.kind is Kind.TASK and not result.failed and not acknowledges:
            fields |= {
                "kind": Kind.MESSAGE,
                "agent": call.to or call.tool or "subagent",
                "to": call.agent,
                "parent": link,
            }
            fields |= {"tool": None, "status": None}
        agent, fields = self._start(record, fields)
        self._reply = None if call.place == record.place else self._reply  # A hosted result is read within its reply.
        return self.add_to_context(
            self.events[self._builder.add_result(agent, result, {link.event: link.basis}, **fields)]
        )

    def configure(self, record: Record, key: str, value: object, **fields: Any) -> Event | None:
        """Add a setting, and return it if it is new or has changed."""
        if value in (None, ""):
            return None
        count, (agent, fields) = len(self.events), self._start(record, fields)
        id = self._builder.configure(agent, key, value, as_text(value), {}, **fields)
        return self.events[id] if len(self.events) > count else None

    def add_instruction(self, record: Record, key: str, text: str, **fields: Any) -> None:
        """Add a setting that the model reads, such as its system prompt."""
        if event := self.configure(record, key, text, **fields):
            self._instructions[key] = self.add_to_context(event)
            self._compacted_instructions.pop(key, None)
        elif text and self.last and self.last.place != record.place:
            self.load_report.mark(record.place, RecordStatus.MERGED)
            if repeated := self._compacted_instructions.pop(key, None):
                self.add_to_context(repeated, Basis.RECORDED)

    def compact(self, record: Record, summary: str, kept: Iterable[Event] = ()) -> Event:
        """Add a summary that replaces the context. The next turn reads only it, the system prompt and `kept`."""
        withheld = None if summary.strip() else "the summary of the earlier conversation is not readable"
        event = self.add_message(record, Message(Role.ASSISTANT, summary, aside=Aside.COMPACTION, withheld=withheld))
        self._compacted_instructions = dict(self._instructions)
        if system_prompt := self._compacted_instructions.pop("system_prompt", None):
            self.add_to_context(system_prompt)
        for earlier in kept:
            self.add_to_context(earlier, Basis.RECORDED)
        return event

    def add_notice(self, record: Record, text: str, *, failed: bool = True) -> Event:
        """Add what the harness itself reported: a crash, an interruption or a limit, or a remark that no turn reads."""
        if failed:
            return self.add_turn(record, text, aside=Aside.NOTICE, status="error")
        return self.add(record, text, aside=Aside.NOTICE, inputs=self.context)

    def add_turn(self, record: Record, text: str, reply: object = None, **fields: Any) -> Event:
        """Add an event that has read the context. The turns of one `reply` read no result logged between them."""
        inputs = self._inputs_for_turn(reply, fields.pop("inputs", ()))
        agent, fields = self._start(record, fields)
        return self._end_turn(self._builder.add(fields.pop("kind", Kind.MESSAGE), agent, text, inputs, **fields))

    def add(self, record: Record, text: str, **fields: Any) -> Event:
        """Add an event outside the context. No turn reads it until `add_to_context` is called with it."""
        inputs = {link.event: link.basis for link in fields.pop("inputs", ())}
        agent, fields = self._start(record, fields)
        return self.events[self._builder.add(fields.pop("kind", Kind.MESSAGE), agent, text, inputs, **fields)]

    def add_to_context(self, event: Event, basis: Basis = Basis.ADJACENT) -> Event:
        """Put an event into the context of the next reply, and return it."""
        self._for_next_reply.append(Link(event.id, basis))
        return event

    def record_usage(self, message: Message) -> None:
        """Put a message's tokens and duration on the first event of the current reply, in place of earlier counts."""
        if self._first_of_reply:
            self._builder.record_usage(self._first_of_reply, message)

    @property
    def context(self) -> tuple[Link, ...]:
        """Return what the next turn will read. All else that it has read is upstream of these."""
        return (*self._for_next_turn, *self._for_next_reply)

    def resume(self, context: Iterable[Link]) -> None:
        """Continue from an earlier `context`, as after a rewind or in a fork."""
        self._for_next_turn, self._for_next_reply = list(context), []

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.context, self.task, len(self.events))

    def rewind(self, checkpoint: Checkpoint) -> None:
        """Continue from a checkpoint. The events since then stay on record, but no later turn reads them."""
        self.resume(checkpoint.context)
        self.task = checkpoint.task

    def events_since(self, checkpoint: Checkpoint) -> list[Event]:
        return [*islice(reversed(self.events.values()), len(self.events) - checkpoint.event_count)][::-1]

    def amend(self, event: Event, **fields: Any) -> None:
        self._builder.amend(event.id, **fields)

    @property
    def last(self) -> Event | None:
        return next(reversed(self.events.values()), None)

    def finish(self) -> list[Event]:
        """Return the events. The agent's last message is the output, unless the agent went on working after it."""
        own = (e for e in reversed(self.events.values()) if e.agent == self.agent and e.kind is not Kind.CONFIG)
        last = next((event for event in own if not event.aside and not self.submits(event)), None)
        self._builder.final = last.id if last and last.kind is Kind.MESSAGE else None
        return self._builder.finish()

    def submits(self, event: Event) -> bool:
        """Return whether an event is the call with which an agent declares its work done, or that call's result."""
        call = self.events.get(event.inputs[0].event) if event.kind is Kind.TOOL_RESULT and event.inputs else event
        return call is not None and call.kind is Kind.TOOL_CALL and is_submission(call.tool or "", call.text)

    def _start(self, record: Record, fields: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """Move the builder to a record, and return the next event's agent and its fields with the defaults."""
        fields = {"parent": self.task} | fields | {"id": fields.get("id") or f"{self.prefix}{record.place.position}"}
        time = fields.pop("time", None) or time_of(first(record.value, *TIME_FIELDS), record, self.load_report)
        self._builder.move(record, time)
        return fields.pop("agent", self.agent), fields

    def _inputs_for_turn(self, reply: object, others: Iterable[Link]) -> Inputs:
        if reply is None or reply != self._reply:
            self.resume(self.context)
            self._reply, self._first_of_reply = reply, None
        return {link.event: link.basis for link in (*self._for_next_turn, *others)}

    def _end_turn(self, id: str) -> Event:
        self._for_next_turn, self._first_of_reply = [Link(id, Basis.ADJACENT)], self._first_of_reply or id
        return self.events[id]

    def _answered_call(self, record: Record, result: Message) -> Event | None:
        if not result.call_id:
            latest = islice(reversed(self._open_calls.values()), MAX_OPEN_CALLS)
            fitting = [call for call in latest if result.name in ("", call.tool)]
            of_latest_reply = [call for call in fitting if call.place == fitting[0].place]
            call = of_latest_reply[-1] if fitting else None  # The reply's first, since the list runs backwards.
        elif not (call := self.call_with_id(result.call_id)):
            self.load_report.note(
                record.place, f"this result answers the call {result.call_id}, which is not on record"
            )
        return call and self._open_calls.pop(call.id, call)


def _as_task(call: ToolCall) -> dict[str, Any]:
    """Return the fields that make a call a task, if it hands off the conversation or gives a brief to a named agent."""
    if task := named_task(call):
        return {"kind": Kind.TASK, "to": task[0], "text": task[1]}
    if agent := handoff_target(call):
        kind = Kind.MESSAGE if hands_back(call) else Kind.TASK
        return {"kind": kind, "to": agent, "text": "\n\n".join(brief_parts(call))}
    return {}
