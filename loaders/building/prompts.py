"""Linking a model call to the events in its prompt. Repeated history is an edge, and only what is new is an event."""

from collections.abc import Iterable
from dataclasses import dataclass

from headwater.graph.events import Aside, Basis, Event, Kind, Link
from headwater.loaders.building.calls import CallTracker, TrackedCall
from headwater.loaders.building.event_builder import USER, AgentContext, EventBuilder, Inputs
from headwater.loaders.building.quotes import GAP, unescaped, without, words
from headwater.loaders.messages.model import RESULT_NOT_RECORDED, Message, Role

APPLICATION = "application"  # Passes on part of what an agent said, which must not count as the user's word.

_MIN_NEW_WORDS = 4  # Fewer, beside quoted text, are only a label such as "Notes:".
_MIN_COPY_LENGTH = 12  # Shorter texts agree by chance.
_MIN_QUOTED_ARGUMENTS = 40  # A short argument, such as a name, is in many prompts that never saw the call.
_MAX_AUTHORS = 16  # Of the events with one text, only the latest are searched for the speaker's own.


@dataclass(frozen=True, slots=True)
class _Excerpt:
    text: str  # Without the events that it repeats whole.
    quoted: Inputs  # All that it quotes, whole or in part.
    partly_quoted: list[Event]  # The agents' words that are left in `text`.


class _PromptInputs:
    """A prompt's inputs so far, with the requests first. Adding one takes the same time however many there are."""

    def __init__(self, earlier: Inputs) -> None:
        self.bases = dict(earlier)
        self._requests: list[str] = []  # In reverse order.

    def add_request(self, request: Inputs) -> None:
        for id, basis in reversed(request.items()):
            self.bases.setdefault(id, basis)
            self._requests.append(id)

    def in_order(self) -> Inputs:
        return {id: self.bases[id] for id in reversed(self._requests)} | self.bases


class PromptLinker:
    def __init__(self, builder: EventBuilder, calls: CallTracker) -> None:
        self._builder, self._calls = builder, calls
        self._seen: dict[tuple[Role, str, int], Inputs] = {}  # By role, text and occurrence within a prompt.
        self._excerpts: dict[str, _Excerpt] = {}

    def link(self, context: AgentContext, messages: Iterable[Message], earlier: Inputs | None = None) -> Inputs:
        """Return the events that a prompt holds, after adding those that are not on record yet."""
        builder, record = self._builder, self._builder.record
        inputs = _PromptInputs(earlier or {})
        occurrences: dict[str, int] = {}
        open_calls: list[TrackedCall] = []
        for message in messages:
            builder.record = message.record or record
            occurrence = occurrences[message.text] = occurrences.get(message.text, 0) + 1
            if message.role is Role.SYSTEM:
                excerpt = self._excerpt(message.text)
                setting = builder.configure(context.agent, "system_prompt", message.text, excerpt.text, excerpt.quoted)
                inputs.bases |= excerpt.quoted | {setting: Basis.RECORDED}
            elif message.role is Role.USER:
                inputs.add_request(self._request(context, message, occurrence))
            elif message.role is Role.TOOL:
                inputs.bases |= self._result(context, message, open_calls, occurrence)
            elif message.role is Role.ASSISTANT and not message.aside:
                inputs, open_calls = self._earlier_reply(context, message, inputs)
            elif message.aside != Aside.THOUGHT:
                inputs.bases |= self._supplement(context, message)
        builder.record = record
        return inputs.in_order()

    def _excerpt(self, text: str) -> _Excerpt:
        if text not in self._excerpts:
            events, plain = self._builder.events, unescaped(text)
            quotes = [
                quote
                for quote in self._builder.quotes.find(plain)
                if quote.whole or not events[quote.source].by_human
                if events[quote.source].kind is not Kind.TOOL_CALL or quote.end - quote.start >= _MIN_QUOTED_ARGUMENTS
            ]
            repeated = [quote for quote in quotes if quote.whole and not events[quote.source].by_human]
            partial = (events[quote.source] for quote in quotes if not quote.whole)
            self._excerpts[text] = _Excerpt(
                without(plain, repeated) if repeated else text,
                {quote.source: Basis.INFERRED for quote in quotes},
                [event for event in partial if event.kind is not Kind.TOOL_RESULT],
            )
        return self._excerpts[text]

    def _supplement(self, context: AgentContext, message: Message) -> Inputs:
        """Return the event of a document, a recalled memory or a summary, which is added when it is first met."""
        if holders := self._builder.quotes.exact(message.text):
            return {holders[-1]: Basis.INFERRED}
        inputs = context.inputs() if message.aside else self._excerpt(message.text).quoted
        return {self._builder.add_supplement(context.agent, message, inputs, parent=context.task): Basis.RECORDED}

    def _request(self, context: AgentContext, message: Message, occurrence: int) -> Inputs:
        text, key = message.text, (Role.USER, message.text, occurrence)
        tracked = None if context.briefed else self._calls.asking(text)
        if tracked and not tracked.worker and tracked.caller.agent != context.agent:
            self._calls.delegate(tracked, context, Basis.INFERRED)
        starts_delegated_work = context.brief_parts is not None and context.task and not context.last
        if starts_delegated_work and (brief := self._brief(context, message)):
            self._seen[key] = brief
        elif key not in self._seen:
            self._seen[key] = self._copy(text, occurrence) or self._new_request(context, message, text)
        for id in self._seen[key]:
            self._adopt_task(context, self._builder.events[id])
        return self._seen[key]

    def _brief(self, context: AgentContext, message: Message) -> Inputs:
        """Return the delegating call, if this prompt is made from it, with whatever the application added."""
        assert context.task
        rest = message.text
        for part in sorted(context.brief_parts or (), key=len, reverse=True):
            rest = rest.replace(part.strip(), GAP) if len(part) >= _MIN_COPY_LENGTH or part == message.text else rest
        if rest == message.text:
            return {}
        task = {context.task.event: context.task.basis}
        return task | self._new_request(context, message, rest) if len(words(rest)) >= _MIN_NEW_WORDS else task

    def _copy(self, text: str, occurrence: int) -> Inputs:
        holders = self._builder.quotes.exact(text)
        if len(holders) >= occurrence and (len(text) >= _MIN_COPY_LENGTH or self._builder.events[holders[-1]].by_human):
            return {holders[-1]: Basis.INFERRED}
        return {}

    def _new_request(self, context: AgentContext, message: Message, prompt: str) -> Inputs:
        builder, excerpt, fields = self._builder, self._excerpt(prompt), message.event_fields
        text, quoted = excerpt.text, excerpt.quoted
        if text != prompt and len(words(text)) < _MIN_NEW_WORDS:
            return quoted
        author = APPLICATION if excerpt.partly_quoted else USER
        # A code agent calls another like a function: `researcher(task=...)`.
        callers = (event for event in excerpt.partly_quoted if context.agent and f"{context.agent}(" in event.text)
        if context.brief_parts is not None:
            id = builder.add(Kind.MESSAGE, author, text, quoted, parent=context.task, to=context.agent, **fields)
        elif caller := next(callers, None):
            id = builder.assign(context, caller.agent, text, quoted, parent=caller.parent, **fields)
            context.task, context.brief_parts, context.answers_caller = Link(id, Basis.INFERRED), [], True
        else:
            id = builder.assign(context, author, text, quoted, **fields)
        return {id: Basis.RECORDED} | quoted

    def _adopt_task(self, context: AgentContext, event: Event) -> None:
        """Put an agent that has no task of its own under the latest request that it reads."""
        if event.kind is Kind.TASK and not context.briefed:
            context.task = Link(event.id, Basis.RECORDED if event.to in (None, context.agent) else Basis.INFERRED)

    def _earlier_reply(
        self, context: AgentContext, message: Message, inputs: _PromptInputs
    ) -> tuple[_PromptInputs, list[TrackedCall]]:
        """Return the inputs after a reply in the history, and its calls. A new event stands for all before it."""
        speaker = context if message.name in ("", context.agent) else AgentContext(message.name, context.task)
        known = [self._calls.find(speaker.agent, call) for call in message.calls]
        originals = self._originals(speaker, message.text) if message.text.strip() else {}
        if not all(known):  # A reply that is new cannot be another agent's words.
            originals = {id: basis for id, basis in originals.items() if id == speaker.last}
        if message.text.strip() and not originals:
            id = self._builder.add_message(
                speaker, message.text, inputs.in_order(), closing=False, **message.event_fields
            )
            inputs = _PromptInputs({id: Basis.RECORDED})
        calls = [
            tracked or self._calls.open(speaker, call, inputs.in_order() | originals, from_history=True)
            for tracked, call in zip(known, message.calls, strict=True)
        ]
        inputs.bases |= originals
        inputs.bases |= {tracked.event: Basis.RECORDED for tracked in calls}
        return inputs, calls

    def _originals(self, speaker: AgentContext, text: str) -> Inputs:
        """Return the events that a reply in the history repeats."""
        events = self._builder.events
        if holders := self._builder.quotes.exact(text):
            own = [id for id in holders[-_MAX_AUTHORS:] if events[id].agent == speaker.agent]
            return {own[-1]: Basis.RECORDED} if own else {holders[-1]: Basis.INFERRED}
        if speaker.last and (call := events[speaker.last].call_id) and f"'{call}'" in text:  # smolagents
            return {speaker.last: Basis.RECORDED}
        excerpt = self._excerpt(text)
        mostly_quoted = len(excerpt.text) < len(text) / 2
        return excerpt.quoted if mostly_quoted or (excerpt.text != text and speaker.last in excerpt.quoted) else {}

    def _result(self, context: AgentContext, result: Message, open_calls: list[TrackedCall], occurrence: int) -> Inputs:
        builder, key = self._builder, (Role.TOOL, result.text, occurrence)
        tracked = next((each for each in open_calls if result.call_id in ("", each.call.id)), None)
        if tracked:
            open_calls.remove(tracked)
            answered_before = tracked.from_history and tracked.result and not tracked.call.id
            if answered_before and not builder.quotes.exact(result.text):  # The same call was made again.
                tracked = self._calls.open(context, tracked.call, context.inputs(), from_history=True)
        elif key in self._seen and not result.call_id:
            return self._seen[key]
        tracked = tracked or self._calls.answered_by(context.agent, result)
        holders = [] if tracked else builder.quotes.exact(result.text)
        id = holders[-1] if len(holders) >= occurrence else self._calls.close(context, tracked, result)
        if builder.events[id].withheld == RESULT_NOT_RECORDED and result.text:
            builder.fill_in(id, result.text, **result.event_fields | {"seconds": builder.events[id].seconds})
        elif result.failed and builder.events[id].kind is Kind.TOOL_RESULT:  # The tool's span may lack the flag.
            builder.amend(id, status="error")
        self._seen[key] = {id: Basis.RECORDED if tracked or not holders else Basis.INFERRED}
        return self._seen[key]
