"""An AutoGen team's thread as events. Saved contexts show what each agent read; without them there is only order."""

from collections import defaultdict, deque

from headwater.graph.events import HUMANS, Basis, Event, Kind
from headwater.loaders.building.calls import CallTracker
from headwater.loaders.building.event_builder import AgentContext, EventBuilder, Inputs
from headwater.loaders.building.quotes import words
from headwater.loaders.dialects.autogen.state import TeamMessage
from headwater.loaders.fields import mapping, text_of
from headwater.loaders.records import Record
from headwater.loaders.util import slug

MessageKey = tuple[str, ...]

_MAX_ADJACENT = 32  # Without a saved context, a turn is linked to this many of the latest messages.


class GroupChat:
    def __init__(self, run: str, thread: list[TeamMessage], contexts: dict[str, list[TeamMessage]]) -> None:
        self._thread = [*_only_in_contexts(thread, contexts), *_in_order(thread)]
        self.speakers = {message.source for message in self._thread}
        self._new_in_context = _new_in_context(contexts)
        self._builder = EventBuilder(run, self._thread[0].record)
        self._calls = CallTracker(self._builder)
        self._contexts: dict[str, AgentContext] = {}
        self._events_by_key: dict[MessageKey, Inputs] = {}
        self._published: list[str] = []
        self._published_at_turn: dict[str, int] = {}  # How much had been published when each agent's last turn began.
        self._mid_turn: set[str] = set()

    def events(self, members: list[Record]) -> list[Event]:
        for member in members:
            self._configure(member)
        for message in self._thread:
            self._builder.move(message.record, message.time)
            made = self._events_by_key[message.key] = dict.fromkeys(self._add_message(message), Basis.RECORDED)
            if made and message.usage:
                self._builder.amend(next(iter(made)), usage=message.usage)
            context = self._contexts.get(message.source)
            if message.type.endswith("Event") or message.calls or message.results:
                self._mid_turn.add(message.source)
            elif context and context.brief_parts is not None:  # An agent that ran as a tool answers only its caller.
                del self._contexts[message.source]
                self._mid_turn.discard(message.source)
            else:
                self._published += made
                self._mid_turn.discard(message.source)
        return self._builder.finish()

    def _configure(self, member: Record) -> None:
        self._builder.move(member, None)
        name, client = text_of(member.value, "name"), mapping(mapping(member.value.get("model_client")).get("config"))
        for key, text in (
            ("model", text_of(client, "model")),
            ("system_prompt", text_of(member.value, "system_message")),
        ):
            if text:
                self._context_of(name).pending[self._builder.configure(name, key, text, text, {})] = Basis.INFERRED

    def _context_of(self, agent: str) -> AgentContext:
        context = self._contexts.setdefault(agent, AgentContext(agent))
        if not context.briefed or slug(agent) in self._builder.handoffs:
            fresh = self._builder.enter(agent)
            context.task, context.briefed, context.pending = fresh.task, fresh.briefed, context.pending | fresh.pending
        return context

    def _add_message(self, message: TeamMessage) -> list[str]:
        builder = self._builder
        if message.source.lower() in HUMANS:
            return self._request(message)
        context = self._context_of(message.source)
        if message.results:
            return [self._calls.close(context, self._calls.answered_by(context.agent, r), r) for r in message.results]
        if message.type == "ToolCallSummaryMessage" and (results := _results(context, builder)):
            return results
        if message.target and (handed := builder.handoffs.get(slug(message.target))):
            return [handed]
        inputs = self._inputs(context, message)
        if message.type in ("MemoryQueryEvent", "SystemMessage"):
            kind = Kind.MEMORY_READ if message.type == "MemoryQueryEvent" else Kind.MESSAGE
            context.last = builder.add(kind, context.agent, message.text, inputs, parent=context.task)
            return [context.last]
        if message.calls:
            return self._call(context, message, inputs)
        closing = not message.type.endswith("Event") and message.type != "StopMessage"
        return [builder.add_message(context, message.text, inputs, closing=closing, to=message.target or None)]

    def _request(self, message: TeamMessage) -> list[str]:
        """Return the user's request. For an agent that runs as a tool, that is its caller's call."""
        if tracked := self._calls.asking(message.text):
            return [tracked.event]
        before = dict.fromkeys(self._published[-1:], Basis.ADJACENT)
        return [self._builder.add(Kind.TASK, message.source, message.text, before, to=message.target or None)]

    def _call(self, context: AgentContext, message: TeamMessage, inputs: Inputs) -> list[str]:
        tracked_calls = [self._calls.open(context, call, inputs) for call in message.calls]
        for tracked in tracked_calls:
            if (tool := tracked.call.tool) in self.speakers - {context.agent}:
                self._contexts[tool] = self._calls.delegate(tracked, AgentContext(tool), Basis.INFERRED)
            elif mapping(tracked.call.arguments).keys() == {"task"}:  # What `AgentTool` and `TeamTool` take.
                self._calls.delegate(tracked, AgentContext(tool), Basis.INFERRED)
        return [tracked.event for tracked in tracked_calls]

    def _inputs(self, context: AgentContext, message: TeamMessage) -> Inputs:
        """Return what a turn read: what was published before it began, and nothing that arrived while it ran."""
        inputs, starting = context.inputs(), context.agent not in self._mid_turn and context.brief_parts is None
        since = self._published_at_turn.get(context.agent, 0)
        if starting:
            self._published_at_turn[context.agent] = len(self._published)
        if queue := self._new_in_context.get((context.agent, message.key)):
            own = {context.last: Basis.RECORDED} if context.last else {}
            return (
                inputs
                | own
                | {id: Basis.RECORDED for key in queue.popleft() for id in self._events_by_key.get(key, ())}
            )
        unread = self._published[max(since, len(self._published) - _MAX_ADJACENT) :] if starting else []
        return dict.fromkeys(unread, Basis.ADJACENT) | inputs


def _results(context: AgentContext, builder: EventBuilder) -> list[str]:
    """Return the results that an agent has just had, which its summary message only repeats."""
    return [id for id in context.pending if builder.events[id].kind not in (Kind.CONFIG, Kind.TASK)]


def _in_order(thread: list[TeamMessage]) -> list[TeamMessage]:
    """Return the thread by time, but with no result before its call."""
    if not all(message.time for message in thread):
        return thread
    call_times = {
        call.id: message.time.timestamp() for message in reversed(thread) if message.time for call in message.calls
    }

    def sort_key(message: TeamMessage) -> tuple[float, bool]:
        own = message.time.timestamp() if message.time else 0.0
        call = max((call_times.get(result.call_id, own) for result in message.results), default=own)
        return max(own, call), call > own

    return sorted(thread, key=sort_key)


def _only_in_contexts(thread: list[TeamMessage], contexts: dict[str, list[TeamMessage]]) -> list[TeamMessage]:
    """Return the messages that the thread lacks. A lone agent has none, and Magentic-One clears it to plan anew."""
    listed = {message.key for message in thread}
    messages = (message for context in contexts.values() for message in context if message.type != "SystemMessage")
    found: dict[MessageKey, TeamMessage] = {}
    for message in messages:
        if message.key not in listed:
            found.setdefault(message.key, message)
    return list(found.values())


def _new_in_context(contexts: dict[str, list[TeamMessage]]) -> dict[tuple[str, MessageKey], deque[list[MessageKey]]]:
    """Return, for each message of an agent's, what had entered its context since it last spoke."""
    new_in_context: defaultdict[tuple[str, MessageKey], deque[list[MessageKey]]] = defaultdict(deque)
    for agent, context in contexts.items():
        new: list[MessageKey] = []
        for message in context:
            if message.type == "AssistantMessage" and message.source == agent:
                if thought := text_of(message.record.value, "thought"):
                    new_in_context[agent, (agent, " ".join(words(thought)))].append(new)
                new_in_context[agent, message.key].append(new)
                new = []
            else:
                thought = text_of(message.record.value, "thought")
                new += [(message.source, " ".join(words(thought))), message.key] if thought else [message.key]
    return new_in_context
