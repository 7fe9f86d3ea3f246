"""The part of a run that could have shaped a target, and each agent's role in that part."""

from bisect import bisect_left
from collections import Counter
from functools import cached_property
from itertools import accumulate

from headwater.graph.claims.claim import READ_LIMIT, Claim
from headwater.graph.claims.grounding import is_agent_text
from headwater.graph.claims.lineage import Lineage
from headwater.graph.events import Aside, Basis, Event, Kind
from headwater.graph.run import Run
from headwater.graph.text.final_answer import ANY_ANSWER
from headwater.graph.text.layout import Form
from headwater.graph.text.statements import Stance
from headwater.graph.tools import shell
from headwater.graph.tools.attempts import Attempt, attempts
from headwater.graph.tools.edits import file_edits
from headwater.graph.tools.outcomes import Outcome
from headwater.graph.tools.purposes import Purpose

_LONG_CHAT_LENGTH = 4000  # Characters, above which a chat tends to hold pasted pages and logs.
END_CHARACTERS = 250_000  # How much is read at each end of a very long run. Its opening alone yields enough leads.
_MIN_NEW_ANCHORS = 0.2  # The share of a step's anchors that must be new, or the step only repeats others.


class Upstream:
    """`events` holds the target and its ancestors, or with a claim only the events of the claim's `ancestry`.

    In a very long run `events` may lack the middle, and `is_whole` is then false. `ids` is always complete.
    With `whole_run`, errors and changes count wherever they are, since they matter even if the output never read them.
    """

    def __init__(self, lineage: Lineage, target: Event, claim: Claim | None, *, whole_run: bool) -> None:
        self.lineage, self.run, self.target = lineage, lineage.run, target
        self.ancestry = lineage.ancestry(claim) if claim else []
        events = [ancestor.event for ancestor in self.ancestry] or [*self.run.upstream(target.id), target]
        self.events = _without_middle(events) if len(lineage.windows) > 1 else events
        self.ids, self.is_whole = {event.id for event in events}, len(self.events) == len(events)
        self.whole_run = whole_run

    def covers(self, event: Event) -> bool:
        """Return whether an error or a change at this event counts."""
        return self.whole_run or event.id in self.ids

    @cached_property
    def is_long_chat(self) -> bool:
        """Return whether there is much text, no tool call, and mostly log order to say who read what."""
        if self.tool_calls or sum(len(event.text) for event in self.events) <= _LONG_CHAT_LENGTH:
            return False
        links = [basis for event in self.events for basis in self.run.inputs[event.id].values()]
        return links.count(Basis.ADJACENT) * 2 > len(links)

    @cached_property
    def tool_calls(self) -> Counter[str]:
        """Return how many tool calls each agent made."""
        return Counter(event.agent for event in self.run.ordered if event.kind is Kind.TOOL_CALL)

    @cached_property
    def coordinators(self) -> set[str]:
        """Return the agents that hand out more tasks than they make tool calls."""
        return set(Counter(event.agent for event in self.events if is_delegation(event)) - self.tool_calls)

    @cached_property
    def worker_steps(self) -> list[Event]:
        """Return the workers' steps that ran something, answered a brief or stated something new, in order."""
        known: set[str] = set()
        unparsed: list[Event] = []  # Earlier events, whose anchors join `known` only when that is needed.

        def adds_facts(event: Event) -> bool:
            if not is_agent_text(event) or len(self.asserted_claims(event)) * 2 < len(self.lineage.claims(event.id)):
                return False
            while unparsed:
                known.update(self.lineage.anchors(unparsed.pop().id))
            anchors = self.lineage.anchors(event.id)
            return len(anchors - known) > _MIN_NEW_ANCHORS * len(anchors)

        steps: list[Event] = []
        for event in self.events:
            by_worker = not (event.by_human or event.agent in self.coordinators or event.kind is Kind.TOOL_RESULT)
            is_step = by_worker and event.aside != Aside.THOUGHT
            if is_step and (self.brief(event) or self._was_run(event) or adds_facts(event)):
                steps.append(event)
            if event.kind is not Kind.TASK:
                unparsed.append(event)
        return steps

    def asserted_claims(self, event: Event) -> list[Claim]:
        """Return an event's claims, including a call's arguments, but no question, order or plan."""
        claims = self.lineage.claims(event.id)
        return [claim for claim in claims if claim.statement.stance is not Stance.NONE or event.kind is Kind.TOOL_CALL]

    def brief(self, event: Event) -> Event | None:
        """Return the task from another agent that an event replies to."""
        task = self.run.parent(event.id)
        return task if task and is_delegation(task) and task.to == event.agent and is_agent_text(event) else None

    def may_relay_results(self, step: Event) -> bool:
        """Return whether a step may hold the output of tools that are not logged, as a briefed worker's reply may."""
        return bool(self.brief(step)) and not self.tool_calls[step.agent]

    def source_step(self, event: Event) -> Event:
        """Return the message whose code a result comes from, or else the event itself."""
        inputs = self.lineage.input_events(event) if event.kind is Kind.TOOL_RESULT else []
        return next(filter(is_agent_text, inputs), event)

    def _was_run(self, event: Event) -> bool:
        """Return whether an event has a result, as a tool call or a message with code does."""
        readers = self.run.readers[event.id] if Kind.TOOL_RESULT in self.run.kinds else ()
        return any(self.run[id].kind is Kind.TOOL_RESULT for id in readers)


def _without_middle(events: list[Event]) -> list[Event]:
    ends = list(accumulate(min(len(event.text), READ_LIMIT) for event in events))
    opening, closing = bisect_left(ends, END_CHARACTERS) + 1, bisect_left(ends, ends[-1] - END_CHARACTERS)
    return events[:opening] + events[max(opening, closing) :]


def is_delegation(event: Event) -> bool:
    return event.kind is Kind.TASK and event.to is not None and not event.by_human


def changes(run: Run) -> list[tuple[Attempt, Event]]:
    """Return each attempt that changed something, with its call."""
    return [
        (attempt, attempt.call)
        for attempt in attempts(run).values()
        if attempt.call and attempt.outcome is not Outcome.FAILED
        if attempt.purpose is Purpose.WRITE or file_edits(attempt.call, attempt.result)
    ]


def action_of(attempt: Attempt) -> str:
    """Return the name of the tool, or for a shell the program that writes."""
    return next((argv[0] for argv in attempt.programs if shell.writes(argv)), attempt.tool)


def labelled_answer(lineage: Lineage, event: Event) -> tuple[Claim, str] | None:
    """Return the last claim of an event that gives an answer under a label, and that answer."""
    for claim in reversed(lineage.claims(event.id)):
        statement = claim.statement
        states = statement.form is Form.PROSE and statement.stance is not Stance.NONE
        if states and (found := ANY_ANSWER.search(statement.text)) and (answer := found[1].strip(" .'")):
            return claim, answer
    return None
