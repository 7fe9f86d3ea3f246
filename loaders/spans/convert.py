"""Turning spans into events. Every dialect of traces ends here."""

import re
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import asdict, replace
from itertools import takewhile

from headwater.graph.events import Aside, Basis, Event, Kind, Usage
from headwater.loaders.building.calls import CallTracker, TrackedCall
from headwater.loaders.building.event_builder import USER, AgentContext, EventBuilder, Inputs
from headwater.loaders.building.prompts import APPLICATION, PromptLinker
from headwater.loaders.messages.blocks import result_message
from headwater.loaders.messages.delegation import brief_parts
from headwater.loaders.messages.model import Message, Role
from headwater.loaders.messages.text_patterns import expand_patterns
from headwater.loaders.records import LoadReport
from headwater.loaders.spans import repairs
from headwater.loaders.spans.duplicates import merge_duplicate_calls
from headwater.loaders.spans.ordering import match_tool_requests, order_boundaries
from headwater.loaders.spans.ownership import UNNAMED_AGENT, SpanOwner, assign_owners
from headwater.loaders.spans.runs import group_into_runs
from headwater.loaders.spans.span import Span, SpanKind
from headwater.loaders.spans.tree import top_down
from headwater.loaders.util import collapse_spaces, mark_merged

_MODEL_DATE = re.compile(r"-\d{4}-?\d\d-?\d\d$")
_NO_TEXT = "the trace does not hold the model's prompts and replies"
_NO_REPLY = "the trace does not hold the model's reply"


def spans_to_events(spans: list[Span], load_report: LoadReport) -> Iterator[Event]:
    """Yield the events of each run in the spans, which are as `build_span_tree` returns them."""
    for run, members in group_into_runs(spans).items():
        with_content = [span.record for span in members if span.kind is not SpanKind.OTHER]
        events = _RunConverter(run, _prepared(members)).events()
        mark_merged(with_content, load_report, events)
        yield from events


def _prepared(spans: list[Span]) -> list[Span]:
    """Return a run's spans, parents first, with one span for each call and their messages in plain form."""
    repairs.infer_kinds(spans)
    repairs.move_misplaced_tools(spans)
    repairs.mark_unread_outputs(spans)
    repairs.expand_relayed_steps(spans)
    # The parser gives a message that the prompts repeat as one object, so it is expanded once.
    speaking = [span for span in spans if span.kind is not SpanKind.REQUEST]
    distinct = {id(message): message for span in speaking for message in span.prompt}
    expanded = {key: expand_patterns([message]) for key, message in distinct.items()}
    for span in speaking:
        span.prompt = [part for message in span.prompt for part in expanded[id(message)]]
        span.reply = expand_patterns(span.reply, fresh=True)
    ordered = top_down(spans)
    merge_duplicate_calls(ordered)
    return ordered


def _enclosing(spans: list[Span], inner: Iterable[Span]) -> set[Span]:
    """Return the ancestors of the `inner` spans. `spans` come parents first."""
    ancestors, marked = set(), set(inner)
    for span in reversed(spans):
        if span.parent and (span in marked or span in ancestors):
            ancestors.add(span.parent)
    return ancestors


class _RunConverter:
    """Makes one run's events, at the starts and ends of its spans."""

    def __init__(self, run: str, spans: list[Span]) -> None:
        self._spans = spans
        self._owners = assign_owners(spans)
        repairs.inherit_system_prompts(spans, self._owners)
        repairs.recover_replies(spans, self._owners)
        for span in spans:  # Two equal calls are told apart by their identity, so each needs its own.
            span.reply = [replace(m, calls=tuple(map(copy, m.calls))) if m.calls else m for m in span.reply]
        self._requests = match_tool_requests(spans, self._owners)
        self._builder = EventBuilder(run, spans[0].record)
        self._calls = CallTracker(self._builder)
        self._prompts = PromptLinker(self._builder, self._calls)
        self._contexts: dict[SpanOwner, AgentContext] = {}
        self._call_of_tool: dict[Span, TrackedCall] = {}
        self._call_of_request: dict[tuple[Span, int], TrackedCall] = {}  # By the model's span and the call's `id()`.
        models = [span for span in spans if span.kind is SpanKind.MODEL and span.reply]
        self._last_answers = {self._owners[span]: span.answer for span in models}
        self._with_agent_span = {self._owners[span] for span in spans if span.kind is SpanKind.AGENT}
        self._with_inner_agents = {owner.outer for owner in self._owners.values()}
        work = [span for span in spans if span.kind is not SpanKind.OTHER]
        self._around_work = _enclosing(spans, work)
        self._around_errors = _enclosing(spans, (span for span in (*work, *self._around_work) if span.error))
        # A request names a model by its alias, and a response by its dated version.
        self._model_names = {
            _MODEL_DATE.sub("", span.model): span.model for span in spans if _MODEL_DATE.search(span.model)
        }
        self._first_tools = {  # Of each model call.
            request.model: tool for tool, request in sorted(self._requests.items(), key=lambda pair: -pair[0].began)
        }

    def events(self) -> list[Event]:
        handlers = {
            SpanKind.MODEL: (self._add_model_call, lambda span: None),
            SpanKind.TOOL: (self._start_tool, self._end_tool),
            SpanKind.AGENT: (self._start_agent, self._end_agent),
            SpanKind.REQUEST: (self._add_request, lambda span: None),
            SpanKind.OTHER: (self._start_untyped, self._end_untyped),
        }
        for span, is_end in order_boundaries(self._spans, self._requests):
            self._builder.move(span.record, (span.end or span.start) if is_end else span.start)
            on_start, on_end = handlers[span.kind]
            (on_end if is_end else on_start)(span)
        return self._builder.finish()

    def _context_of(self, owner: SpanOwner) -> AgentContext:
        """Return an owner's context. It is made on first use, so a span that only wraps others is never an agent."""
        if owner in self._contexts:
            return self._contexts[owner]
        outermost = owner
        while outermost.outer and outermost.outer not in self._contexts and not outermost.tool:
            outermost = outermost.outer
        outer = self._contexts.get(outermost.outer) if outermost.outer else None
        context = self._contexts[owner] = self._builder.enter(owner.agent or UNNAMED_AGENT, outer)
        if outermost.tool and (tracked := self._call_of_tool.get(outermost.tool)):
            context.answers_caller = True
            if self._is_sub_agent(owner, outermost.tool):
                self._calls.delegate(tracked, context, outermost.basis)
            else:
                context.brief_parts = brief_parts(tracked.call)
        return context

    def _is_sub_agent(self, owner: SpanOwner, tool: Span) -> bool:
        """Return whether the owner answers the tool call, and is not a model that the tool used along the way."""
        if owner in self._with_agent_span or not tool.result or not tool.call or owner.agent != tool.call.tool:
            return True
        answer = self._last_answers.get(owner, "")
        return bool(answer) and collapse_spaces(answer) in collapse_spaces(tool.result.text.replace("\\n", " "))

    def _add_first_request(self, span: Span) -> None:
        """Add what the span was asked as the user's request, if the run has no event yet."""
        requests = [message for message in span.prompt if message.role is Role.USER]
        owner = self._owners[span]
        if requests and not self._builder.events and not owner.tool:
            context = AgentContext("")
            self._prompts.link(context, requests[-1:])
            outer = owner.outer if owner.agent and owner.outer else owner
            self._contexts[outer] = AgentContext(UNNAMED_AGENT, context.task, context.task)

    def _add_request(self, span: Span) -> None:
        context, [request] = self._context_of(self._owners[span]), span.prompt
        self._builder.assign(context, USER, request.text, {}, **request.event_fields)

    def _start_untyped(self, span: Span) -> None:
        if span in self._around_work or span.parent is None:
            self._add_first_request(span)

    def _end_untyped(self, span: Span) -> None:
        builder = self._builder
        agent = self._owners[span].agent or APPLICATION
        if span.unread and builder.events:
            builder.add(Kind.MESSAGE, agent, "", {}, label="unread", aside=Aside.NOTICE, unread=span.unread)
        self._add_outer_error(span, agent)

    def _add_outer_error(self, span: Span, agent: str) -> None:
        """Add the error of a span that only wraps others, if no inner span has it or a tool's error ended the run."""
        builder = self._builder
        is_only_failure = span in self._around_work and span not in self._around_errors  # A graph at its limit, say.
        if span.error and (last := next(reversed(builder.events.values()), None)):
            tool_ended_the_run = span.parent is None and last.kind is Kind.TOOL_RESULT and last.failed
            if is_only_failure or tool_ended_the_run:
                builder.add(Kind.MESSAGE, agent, span.error, {last.id: Basis.ADJACENT}, label="error", status="error")

    def _add_model_call(self, span: Span) -> None:
        context, builder = self._context_of(self._owners[span]), self._builder
        if span.model:
            model = self._model_names.get(span.model, span.model)
            builder.configure(context.agent, "model", model, model, {})
        # A prompt on record may leave out documents that were retrieved for it.
        retrieved = {id: Basis.ADJACENT for id in context.pending if builder.events[id].kind is Kind.TOOL_RESULT}
        inputs = self._prompts.link(context, span.prompt) if span.prompt else self._inputs_without_prompt(context, span)
        inputs |= {id: basis for id, basis in retrieved.items() if id not in inputs}
        if context.task and context.briefed:
            inputs = {context.task.event: context.task.basis} | inputs
        tool = self._first_tools.get(span)  # A streaming call's span stays open while its tools run.
        builder.time = tool.start if tool and span.began <= tool.began < span.ended else span.end or span.start
        made: list[str] = []
        for message in span.reply:
            builder.record = message.record or span.record
            inputs = self._add_reply_part(context, span, message, inputs, made)
        if span.error and not span.reply:
            made.append(builder.add_failure(context, span.error, inputs))
        elif not span.reply:
            made.append(builder.add_message(context, "", inputs, withheld=_NO_REPLY if span.prompt else _NO_TEXT))
        if made:
            unread = builder.events[made[0]].unread + span.unread
            builder.amend(made[0], usage=_usage(span), seconds=span.seconds, unread=unread)

    def _add_reply_part(
        self, context: AgentContext, span: Span, message: Message, inputs: Inputs, made: list[str]
    ) -> Inputs:
        """Add one part of a reply, append its events to `made`, and return the inputs of the parts after it."""
        texts = self._calls.add_reply(context, replace(message, calls=(), usage=None), inputs)
        if self._builder.final in texts and any(part.calls for part in span.reply):
            self._builder.final = None
        inputs = inputs | dict.fromkeys(texts, Basis.RECORDED)
        made += texts
        for call in message.calls:
            tracked = self._call_of_request[span, id(call)] = self._calls.open(context, call, inputs)
            made.append(tracked.event)
        return inputs

    def _inputs_without_prompt(self, context: AgentContext, span: Span) -> Inputs:
        """Return what an agent must have read. On its first turn, add its task, after whoever had spoken by then."""
        if not context.briefed and not context.last:
            outer = self._owners[span].outer
            author = outer.agent if outer and outer.agent and outer in self._contexts else USER
            before = {id: Basis.ADJACENT for id in self._builder.recent if self._precedes(id, span)}
            self._builder.assign(context, author, "", before, withheld=_NO_TEXT)
        return context.inputs()

    def _precedes(self, event: str, span: Span) -> bool:
        time = self._builder.events[event].time
        return time is None or time.timestamp() <= span.began

    def _start_tool(self, span: Span) -> None:
        assert span.call
        request = self._requests.get(span)
        tracked = self._call_of_request.get((request.model, id(request.call))) if request else None
        if tracked is None:
            context = self._context_of(self._owners[span])
            tracked = self._calls.open(context, span.call, context.inputs())
        self._call_of_tool[span] = tracked
        if span.hands_to:
            self._calls.hand_off(tracked, span.hands_to)

    def _end_tool(self, span: Span) -> None:
        if tracked := self._call_of_tool.get(span):
            result = span.result or result_message(None)
            if span.error:
                result = result_message(result.text or span.error, {"is_error": True})
            self._calls.close(tracked.caller, tracked, replace(result, seconds=span.seconds))

    def _is_only_record(self, span: Span) -> bool:
        """Return whether an agent's span is the only record of what the agent was asked and what it said."""
        owner = self._owners[span]
        has_system_prompt = any(message.role is Role.SYSTEM for message in span.prompt)
        only_wraps_others = owner in self._with_inner_agents and owner not in self._contexts and not has_system_prompt
        return owner not in self._last_answers and not only_wraps_others

    def _start_agent(self, span: Span) -> None:
        if span.prompt and self._is_only_record(span):
            context = self._context_of(self._owners[span])
            request = takewhile(lambda message: message.role is not Role.ASSISTANT, span.prompt)
            context.pending |= self._prompts.link(context, request)
        elif self._owners[span] not in self._last_answers:
            self._add_first_request(span)

    def _end_agent(self, span: Span) -> None:
        owner, builder = self._owners[span], self._builder
        is_only_record = self._is_only_record(span)
        if span.answer and (is_only_record or self._changed_answer(span)):
            context = self._context_of(owner)
            inputs = self._prompts.link(context, span.prompt) if is_only_record else {}
            if not context.last or builder.events[context.last].text != span.answer:
                inputs_are_known = (inputs or context.briefed) and not span.abridged
                before = {} if inputs_are_known else dict.fromkeys(builder.recent, Basis.ADJACENT)
                for message in span.reply if is_only_record else ():
                    if message.aside == Aside.NARRATED:
                        inputs |= dict.fromkeys(self._calls.add_reply(context, message, inputs), Basis.RECORDED)
                builder.add_message(context, span.answer, before | context.inputs() | inputs)
        elif span.error and (is_only_record or owner in self._contexts):
            context = self._context_of(owner)
            builder.add_failure(context, span.error, context.inputs())
        elif is_only_record and owner not in self._contexts and not self._last_answers:
            context = self._context_of(owner)
            builder.add_message(context, "", self._inputs_without_prompt(context, span), withheld=_NO_TEXT)
        else:
            self._add_outer_error(span, APPLICATION)

    def _changed_answer(self, span: Span) -> bool:
        """Return whether an agent returned other words than its model's last ones, as after a guardrail."""
        last, quotes = self._last_answers.get(self._owners[span]), self._builder.quotes
        is_result_object = bool(last) and span.answer.lstrip().startswith(("{", "[{"))
        if last is None or is_result_object or quotes.exact(span.answer):
            return False
        return span.answer not in last and not any(quote.whole for quote in quotes.find(span.answer))


def _usage(span: Span) -> Usage | None:
    """Return a model call's usage: the span's figures, and the response's where the span has none."""
    stated = next((message.usage for message in span.reply if message.usage), None)
    if not (span.usage and stated):
        return span.usage or stated
    return replace(stated, **{name: value for name, value in asdict(span.usage).items() if value is not None})
