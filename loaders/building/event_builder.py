"""The one place where dialects make events. Every link points to an event that was added before."""

from collections import Counter, deque
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from headwater.graph.events import Aside, Basis, Event, Kind, Link
from headwater.loaders.blobs import without_blobs
from headwater.loaders.building.quotes import QuoteIndex, unescaped
from headwater.loaders.messages.markup import was_cut
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.messages.text_patterns import is_sign_off
from headwater.loaders.records import Record
from headwater.loaders.util import slug

USER = "user"
MAX_OPEN_CALLS = 64  # A result without a call id is paired among this many of the latest calls.

Inputs = dict[str, Basis]  # The events that an event's author had read, and how that is known.

_ENDING_CHARACTERS = 120  # A mark of truncation that comes earlier in a system prompt is part of an example.
_RECENT_MESSAGES = 16  # How far back order alone can link a turn whose prompt is not on record.


@dataclass(slots=True, eq=False)
class AgentContext:
    """One agent at work on one task."""

    agent: str
    task: Link | None = None
    above: Link | None = None  # The parent of a task that is found in its prompt.
    briefed: bool = False  # `task` is its own, and not just the nearest one.
    brief_parts: list[str] | None = None  # What another agent said when it delegated this work.
    answers_caller: bool = False
    last: str | None = None
    pending: Inputs = field(default_factory=dict)  # What has reached it since it last spoke.

    def inputs(self) -> Inputs:
        """Return what the agent must have read, for a turn whose prompt is not on record."""
        own = {self.task.event: self.task.basis} if self.task and self.briefed else {}
        return own | ({self.last: Basis.ADJACENT} if self.last else {}) | self.pending


class EventBuilder:
    """New events lie at `record` and `time`, which the dialect moves along. Methods return the new event's id.

    Case files name events by id, so ids must not shift between releases. Events are counted as `e1`, `e2` unless the
    dialect names them. Give a new sort of event a `label`: it becomes `e2.thought`, and stays out of the count.
    """

    record: Record

    def __init__(self, run: str, record: Record | None = None, *, unescape: bool = True) -> None:
        """Start a run with no events.

        `unescape` undoes JSON's `\\uXXXX` in texts, which tracers add when they serialize a message.
        """
        if record:
            self.record = record
        self.run, self._unescape = run, unescape
        self.time: datetime | None = None
        self.events: dict[str, Event] = {}
        self.quotes = QuoteIndex()
        self.recent: deque[str] = deque(maxlen=_RECENT_MESSAGES)
        self.final: str | None = None  # The run's answer so far.
        self.handoffs: dict[str, str] = {}  # Tasks that their agents have yet to take up.
        self._counted = 0
        self._id_uses: Counter[str] = Counter()
        self._positions: dict[str, int] = {}
        self._tasks: dict[str, str] = {}
        self._settings: dict[tuple[str, str], str] = {}

    def move(self, record: Record, time: datetime | None) -> None:
        self.record, self.time = record, time

    def add(self, kind: Kind, agent: str, text: str, inputs: Inputs, **fields: Any) -> str:
        """Add an event. `fields` are those of `Event`, and `label`."""
        id = self._new_id(fields.pop("id", None), fields.pop("label", None))
        marked_part = text[-_ENDING_CHARACTERS:] if kind is Kind.CONFIG else text
        fields["truncated"] = fields.get("truncated") or was_cut(marked_part)
        self.events[id] = Event(
            id=id,
            run=self.run,
            agent=agent,
            kind=kind,
            text=self._cleaned(text),
            time=self.time,
            place=self.record.place,
            raw=self.record.value,
            inputs=tuple(Link(source, basis) for source, basis in inputs.items()),
            **fields,
        )
        self._positions[id] = len(self.events)
        if text and kind is not Kind.CONFIG and fields.get("aside") != Aside.THOUGHT:
            self.quotes.add(id, text)
        if kind is Kind.TASK:
            self._tasks[slug(fields.get("to") or "")] = id
        return id

    def add_call(self, agent: str, call: ToolCall, inputs: Inputs, **fields: Any) -> str:
        fields = {"kind": Kind.TOOL_CALL, "text": call.arguments, "call_id": call.id or None} | fields
        return self.add(agent=agent, inputs=inputs, tool=call.tool, **fields)

    def add_result(self, agent: str, result: Message, inputs: Inputs, **fields: Any) -> str:
        usual = {"kind": Kind.TOOL_RESULT, "text": result.text, "tool": result.name or None, **result.event_fields}
        return self.add(agent=agent, inputs=inputs, **usual | fields)

    def add_supplement(self, agent: str, message: Message, inputs: Inputs, **fields: Any) -> str:
        """Add an event that is not a turn: a document, recalled memory, or an aside such as a thought."""
        kind = {Role.DOCUMENT: Kind.TOOL_RESULT, Role.MEMORY: Kind.MEMORY_READ}.get(message.role, Kind.MESSAGE)
        tool = message.name if message.role is Role.DOCUMENT else None
        usual = {"tool": tool, "label": message.aside or message.role, **message.event_fields}
        return self.add(kind, agent, message.text, inputs, **usual | fields)

    def configure(self, agent: str, key: str, value: object, text: str, inputs: Inputs, **fields: Any) -> str:
        """Return the event of an agent's setting, which is added when it is first seen and whenever it changes."""
        id = self._settings.get((agent, key))
        if id is None or self.events[id].value != value:
            id = self.add(Kind.CONFIG, agent, text, inputs, key=key, value=value, subject=agent, **fields)
            self._settings[agent, key] = id
        return id

    def amend(self, id: str, **fields: Any) -> None:
        self.events[id] = replace(self.events[id], **fields)

    def record_usage(self, id: str, message: Message) -> None:
        """Put a model call's tokens and duration on the first event of its reply."""
        known = {"usage": message.usage, "seconds": message.seconds}
        if fields := {name: value for name, value in known.items() if value is not None}:
            self.amend(id, **fields)

    def fill_in(self, id: str, text: str, **fields: Any) -> str:
        """Give an event the text that its own record lacked, from the current record."""
        located = {"withheld": None, "place": self.record.place, "raw": self.record.value}
        self.amend(id, text=self._cleaned(text), **located | fields)
        self.quotes.add(id, text)
        return id

    def position(self, id: str | None) -> int:
        """Return how many events there were once this one had been added; 0 for None."""
        return self._positions[id] if id else 0

    def enter(self, agent: str, outer: AgentContext | None = None) -> AgentContext:
        """Return the context of an agent that starts work: on what was handed to it, else under the nearest task."""
        if handed := self.handoffs.pop(slug(agent), None):
            self.amend(handed, to=agent)
            self._tasks[slug(agent)] = handed
            return AgentContext(agent, Link(handed), Link(handed), briefed=True, pending={handed: Basis.RECORDED})
        above = outer.task if outer else None
        nearest = self._tasks.get(slug(agent)) or self._tasks.get("")
        return AgentContext(agent, above or (Link(nearest, Basis.INFERRED) if nearest else None), above)

    def assign(self, context: AgentContext, author: str, text: str, inputs: Inputs, **fields: Any) -> str:
        """Add the task that an agent works under from now on."""
        id = self.add(Kind.TASK, author, text, inputs, to=context.agent or None, **{"parent": context.above} | fields)
        context.task, context.briefed = Link(id), True
        return id

    def add_message(
        self, context: AgentContext, text: str, inputs: Inputs, *, closing: bool = True, **fields: Any
    ) -> str:
        """Add an agent's message. A `closing` one ends its turn, and so may be the run's answer."""
        id = self.add(Kind.MESSAGE, context.agent, text, inputs, parent=context.task, **fields)
        context.last, context.pending = id, {}
        self.recent.append(id)
        if closing and not context.answers_caller and not (self.final and is_sign_off(text)):
            self.final = id
        return id

    def add_failure(self, context: AgentContext, error: str, inputs: Inputs) -> str:
        """Add the error that ended an agent's turn."""
        return self.add(Kind.MESSAGE, context.agent, error, inputs, parent=context.task, status="error")

    def finish(self) -> list[Event]:
        """Return the events, with the run's answer marked as its output."""
        if self.final:
            self.amend(self.final, kind=Kind.OUTPUT)
        return list(self.events.values())

    def _cleaned(self, text: str) -> str:
        return without_blobs(unescaped(text) if self._unescape else text)

    def _new_id(self, id: str | None, label: str | None) -> str:
        if id is None:
            id = f"e{self._counted + 1}"
            self._counted += not label
        id = f"{id}.{label}" if label else id
        unique = id
        while unique in self.events:
            self._id_uses[id] += 1
            unique = f"{id}.{self._id_uses[id]}"
        return unique
