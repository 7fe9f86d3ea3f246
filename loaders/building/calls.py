"""Pairing tool calls with their results in a trace, and finding the calls that are tasks for another agent."""

import json
from collections import defaultdict
from dataclasses import dataclass, replace

from headwater.graph.events import Basis, Kind, Link
from headwater.loaders.building.event_builder import MAX_OPEN_CALLS, AgentContext, EventBuilder, Inputs
from headwater.loaders.building.quotes import GAP, unescaped
from headwater.loaders.messages.blocks import result_message
from headwater.loaders.messages.delegation import brief_parts, coworker, handoff_target, hands_back
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.util import collapse_spaces, slug, strings

_MIN_ANSWER_BYTES = 24  # Shorter texts agree by chance.
_MIN_BRIEF_LENGTH = 12  # A shorter argument equals a prompt by chance.
_MAX_WRAPPER_LENGTH = 80  # What a framework may put round a sub-agent's answer without saying anything new.
_NO_STEPS = "a sub-agent's own prompts and tool calls were not recorded, only its answer"


@dataclass(slots=True, eq=False)
class TrackedCall:
    call: ToolCall
    event: str
    caller: AgentContext
    worker: AgentContext | None = None
    result: str | None = None
    from_history: bool = False  # Known only from a later prompt.


def signature(call: ToolCall) -> tuple[str, str]:
    """Return a key that two records of one call share, however its name and arguments are spelled."""
    fields = call.fields
    return slug(call.tool), json.dumps(fields, sort_keys=True, default=str) if fields else call.arguments.strip("{} ")


class CallTracker:
    def __init__(self, builder: EventBuilder) -> None:
        self._builder = builder
        self._known: dict[tuple[str, ...], TrackedCall] = {}
        self._open: defaultdict[str, list[TrackedCall]] = defaultdict(list)
        self._signatures: dict[ToolCall, tuple[str, str]] = {}  # Each prompt repeats the calls of the one before.
        self._briefs: dict[str, TrackedCall] = {}

    def add_reply(self, context: AgentContext, message: Message, inputs: Inputs) -> list[str]:
        """Add the events of one part of a model's reply, its text and then its calls, and return their ids."""
        builder, made = self._builder, []
        if message.role is Role.TOOL:  # Of a tool that the model's provider ran.
            return [self.close(context, self.answered_by(context.agent, message), message, inputs)]
        if message.aside or message.role in (Role.DOCUMENT, Role.MEMORY):
            made += (
                [builder.add_supplement(context.agent, message, inputs, parent=context.task)] if message.text else []
            )
        elif message.has_text:
            made.append(
                builder.add_message(context, message.text, inputs, closing=not message.calls, **message.event_fields)
            )
        inputs = inputs | dict.fromkeys(made, Basis.RECORDED)
        made += [self.open(context, call, inputs).event for call in message.calls]
        if made:
            builder.record_usage(made[0], message)
        return made

    def open(self, context: AgentContext, call: ToolCall, inputs: Inputs, *, from_history: bool = False) -> TrackedCall:
        """Add a call's event, and return the call to be closed by its result."""
        id = self._builder.add_call(context.agent, call, inputs, parent=context.task)
        context.last, context.pending = id, {}
        tracked = TrackedCall(call, id, context, from_history=from_history)
        for agent in (context.agent, "") if call.id else (context.agent,):
            self._known[agent, call.id, *signature(call)] = self._known[agent, call.id] = tracked
        self._open[context.agent].append(tracked)
        self._briefs |= {collapse_spaces(text): tracked for text in brief_parts(call) if len(text) >= _MIN_BRIEF_LENGTH}
        if target := handoff_target(call):
            self.hand_off(tracked, target)
        return tracked

    def find(self, agent: str, call: ToolCall) -> TrackedCall | None:
        """Return the same call if it is on record already. One that came from a tool's span may have had no id."""
        keys = [(agent, call.id), ("", call.id), (agent, "")]
        if (spelled := self._signatures.get(call)) is None:
            spelled = self._signatures[call] = signature(call)
        return next(filter(None, (self._known.get(key + spelled) for key in keys)), None)

    def answered_by(self, agent: str, result: Message) -> TrackedCall | None:
        """Return the call that a result answers: by id, else the agent's earliest open call of that tool."""
        if result.call_id:
            return self._known.get((agent, result.call_id)) or self._known.get(("", result.call_id))
        waiting = self._open[agent] = [each for each in self._open[agent][-MAX_OPEN_CALLS:] if each.result is None]
        return next((each for each in waiting if not result.name or slug(each.call.tool) == slug(result.name)), None)

    def asking(self, prompt: str) -> TrackedCall | None:
        """Return an open call whose argument is this very prompt."""
        tracked = self._briefs.get(collapse_spaces(prompt)) if self._briefs else None
        return tracked if tracked and not tracked.result else None

    def hand_off(self, tracked: TrackedCall, agent: str) -> None:
        """Make a call the handoff to `agent`. Its acknowledgement will be no result."""
        self._as_task(tracked, agent)
        tracked.result = tracked.event
        if hands_back(tracked.call):
            self._builder.amend(tracked.event, kind=Kind.MESSAGE)
        else:
            self._builder.handoffs[slug(agent)] = tracked.event

    def delegate(self, tracked: TrackedCall, worker: AgentContext, basis: Basis = Basis.RECORDED) -> AgentContext:
        """Make a call the task of `worker`, and return the worker."""
        if tracked.worker is None:
            self._as_task(tracked, worker.agent)
        tracked.worker = worker
        worker.task = worker.above = Link(tracked.event, basis)
        worker.briefed = worker.answers_caller = True
        worker.brief_parts = brief_parts(tracked.call)
        return worker

    def close(
        self, context: AgentContext, tracked: TrackedCall | None, result: Message | None, inputs: Inputs | None = None
    ) -> str:
        """Return the event that holds a call's result. Without a `result`, the call ended and its text is not known."""
        if tracked and tracked.result:
            return tracked.result
        caller, result = tracked.caller if tracked else context, result or result_message(None)
        id = None if result.failed else self._worker_answer(caller, tracked, result.text)
        if id is None and tracked:
            named = replace(result, name=tracked.call.tool)
            id = self._builder.add_result(caller.agent, named, {tracked.event: Basis.RECORDED}, parent=caller.task)
        id = id or self._builder.add_result(caller.agent, result, inputs or caller.inputs(), parent=caller.task)
        if tracked:
            tracked.result = id
        caller.pending[id] = Basis.RECORDED
        return id

    def _as_task(self, tracked: TrackedCall, agent: str) -> None:
        text = "\n\n".join(brief_parts(tracked.call))
        self._builder.amend(tracked.event, kind=Kind.TASK, to=agent, text=text)
        self._builder.quotes.add(tracked.event, text)

    def _worker_answer(self, caller: AgentContext, tracked: TrackedCall | None, text: str) -> str | None:
        """Return the result as a sub-agent's message, if the record shows that it is one."""
        builder, worker = self._builder, tracked and tracked.worker
        if repeated := self._repeated_message(caller, tracked, text):
            original = builder.events[repeated]
            if tracked and not worker:
                self._as_task(tracked, original.agent)
            if builder.final == repeated:
                builder.final = None
            if len(text) - len(original.text) <= _MAX_WRAPPER_LENGTH or original.text not in text:
                return repeated
            author = AgentContext(original.agent, original.parent, answers_caller=True)
            return builder.add_message(author, text.replace(original.text, GAP), {repeated: Basis.INFERRED})
        if tracked and not worker and (name := coworker(tracked.call)):
            worker = self.delegate(tracked, AgentContext(name))
        if not worker:
            return None
        if worker.last is None:
            builder.add_message(worker, "", worker.inputs(), withheld=_NO_STEPS)
        elif text and builder.events[worker.last].withheld:
            return builder.fill_in(worker.last, text)
        return builder.add_message(worker, text, worker.inputs()) if text else worker.last

    def _repeated_message(self, caller: AgentContext, tracked: TrackedCall | None, text: str) -> str | None:
        """Return what another agent said while the call was running, if the result repeats it."""
        since = self._builder.position(tracked.event if tracked else caller.last)
        worker = tracked.worker if tracked else None
        own = [worker.last] if worker and worker.last else []
        for id in [*own, *reversed(self._builder.recent)]:
            event = self._builder.events[id]
            if self._builder.position(id) <= since or event.kind is not Kind.MESSAGE or not event.text:
                continue
            by_worker = id in own or (tracked is not None and slug(tracked.call.tool) == slug(event.agent))
            distinctive = event.agent != caller.agent and len(event.text.encode()) >= _MIN_ANSWER_BYTES
            parts = (collapse_spaces(unescaped(part)) for part in (text, *strings(text)))
            if (by_worker or distinctive) and any(collapse_spaces(event.text) in part for part in parts):
                return id
        return None
