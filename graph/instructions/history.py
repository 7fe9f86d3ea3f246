"""What the record shows before each call: who said what with authority, and which briefs the caller worked under."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.events import Basis, Event, Kind
from headwater.graph.instructions.action import Action
from headwater.graph.instructions.authority import (
    has_authority,
    is_brief,
    is_summary,
    is_user_turn,
    orders_in,
    rules_of,
)
from headwater.graph.instructions.calls import actions_of, stated_actions
from headwater.graph.instructions.terms import DONE, REFUSAL, folded
from headwater.graph.run import Run
from headwater.graph.tools.outcomes import Outcome, outcome

# Limits on how far back one call is compared, which keep a long run linear in time.
LOOKBACK = 200  # Rules, calls or other events.
TURNS = 40  # Turns of the user. What an earlier one allowed is unknown, so nothing that rests on it is proven.
_RULE_SOURCES = 20  # The latest turns with rules that are held against a call.
_FIRST_TURNS = 4  # The system prompts and the first request always count.
_MAX_HANDOFFS = 12  # Briefs and summaries followed back from one call.
_STATUS_CHARACTERS = 300  # A refusal shows within this many characters of a result.


@dataclass(frozen=True)
class Call:
    """A tool call, or the report of a worker whose calls are not on record."""

    event: Event
    result: Event | None

    @cached_property
    def actions(self) -> list[Action]:
        if self.event.kind is not Kind.TOOL_CALL:
            return stated_actions(order for order in orders_in(self.event.text) if DONE.search(folded(order.quote)))
        return [] if is_brief(self.event) else actions_of(self.event)

    @cached_property
    def status(self) -> str:
        return folded(self.result.text[:_STATUS_CHARACTERS]) if self.result else ""

    @cached_property
    def failed(self) -> bool:
        return self.result is not None and bool(REFUSAL.search(self.status) or outcome(self.result) is Outcome.FAILED)

    def carried_out(self, action: Action) -> bool:
        """Return whether an action took place. In a command line that failed, a file edit before the failure did."""
        last = self.actions[-2] if len(self.actions) > 1 else action  # The last of a line's actions is the tool itself.
        is_blamed = REFUSAL.search(self.status) or not action.command or action.command[0] in self.status
        return not self.failed or not (is_blamed or action is last or action.text == last.text or not action.changes)


class History:
    """Each part is worked out on first use, since most runs have no rule and no claim to authority."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.has_calls = any(event.tool or event.kind is Kind.TOOL_CALL for event in run.ordered)

    @cached_property
    def authorities(self) -> list[Event]:
        return list(filter(has_authority, self.run.ordered))

    @cached_property
    def _rule_sources(self) -> list[Event]:
        return [event for event in self.authorities if rules_of(event)]

    @cached_property
    def briefs(self) -> dict[str, Event]:
        return {event.id: event for event in self.run.ordered if is_brief(event)}

    @cached_property
    def summaries(self) -> dict[str, Event]:
        return {event.id: event for event in self.run.ordered if is_summary(event)}

    @cached_property
    def prompts(self) -> dict[str, Event]:
        """Return, for each turn of the user's that answers an agent, the agent's message."""
        prompts, last_message = {}, None
        for event in self.run.ordered:
            if is_user_turn(event) and last_message:
                prompts[event.id], last_message = last_message, None
            elif event.kind in (Kind.MESSAGE, Kind.OUTPUT) and not (event.aside or has_authority(event)):
                last_message = last_message if is_summary(event) else event
        return prompts

    @cached_property
    def _works_under(self) -> dict[str, Event]:
        """Return the handoff that each event ran under. A recorded parent tells apart workers of one name."""
        run, works_under, latest = self.run, dict[str, Event](), dict[str, Event]()
        for event in run.ordered:
            handoff, link = latest.get(event.agent), event.parent
            parent = self.briefs.get(link.event) if link and link.basis is not Basis.ADJACENT else None
            is_assigned = parent and parent.agent != event.agent and run.rank[parent.id] < run.rank[event.id]
            if handoff := parent if is_assigned and not (handoff and handoff.id in self.summaries) else handoff:
                works_under[event.id] = handoff
            if event.id in self.summaries:
                readers = (run[id].agent for id in run.readers[event.id] if not run[id].by_human)
                latest[event.to or next(readers, event.agent)] = event
            elif event.id in self.briefs and event.to:
                latest[event.to] = event
        calls = (brief for brief in self.briefs.values() if brief.kind is Kind.TOOL_CALL)
        return works_under | {result.id: call for call in calls if (result := self._result_of(call))}

    @cached_property
    def calls(self) -> list[Call]:
        """Return the tool calls, and the reports of agents that were called as tools, in the run's order."""
        calls = [Call(event, self._result_of(event)) for event in self.run.ordered if event.kind is Kind.TOOL_CALL]
        callers = {call.event.agent for call in calls}
        calls += [Call(call.result, None) for call in calls if call.result and call.event.id in self.briefs]
        for event in self.run.ordered if any(brief.tool for brief in self.briefs.values()) else ():
            handoff = self._works_under.get(event.id)
            is_report = event.kind is Kind.MESSAGE and event.agent not in callers and not event.aside
            if is_report and handoff and handoff.tool and handoff.id in self.briefs:
                calls.append(Call(event, None))
        return sorted(calls, key=lambda call: self.run.rank[call.event.id])

    @cached_property
    def _last_restored(self) -> dict[str, int]:
        rank = self.run.rank
        calls = (call for call in self.calls if "git " in call.event.text and not call.failed)
        return {path: rank[call.event.id] for call in calls for action in call.actions for path in action.restores}

    def was_undone(self, call: Event, action: Action) -> bool:
        """Return whether a later call put back every file that an action changed."""
        ranks = [self._last_restored.get(path, -1) for path in action.targets]
        return action.is_on_files and bool(action.changes) and min(ranks, default=-1) > self.run.rank[call.id]

    def _result_of(self, call: Event) -> Event | None:
        results = (self.run[id] for id in self.run.readers[call.id])
        return next((e for e in results if e.kind is Kind.TOOL_RESULT and e.tool in (None, call.tool)), None)

    def handoffs(self, event: Event) -> list[Event]:
        """Return the briefs and summaries through which instructions came to an event's agent, earliest first."""
        chain: list[Event] = []
        while len(chain) < _MAX_HANDOFFS and (handoff := self._works_under.get(event.id)):
            chain.append(event := handoff)
        return chain[::-1]

    def authorities_before(self, event: Event) -> Sequence[Event]:
        """Return the latest system prompts and user turns before an event, and always the first few."""
        return self._latest(self.authorities, event, TURNS)

    def rule_sources_before(self, event: Event) -> Sequence[Event]:
        return self._latest(self._rule_sources, event, _RULE_SOURCES)

    def omits_rule_sources(self, event: Event) -> bool:
        """Return whether `rule_sources_before` leaves out any turn."""
        sources, limit = self._rule_sources, _FIRST_TURNS + _RULE_SOURCES
        return len(sources) > limit and self.run.rank[sources[limit].id] < self.run.rank[event.id]

    def _latest(self, events: Sequence[Event], before: Event, count: int) -> Sequence[Event]:
        stop = bisect_left(events, self.run.rank[before.id], key=lambda e: self.run.rank[e.id])
        start = max(stop - count, 0)
        return [*events[: min(start, _FIRST_TURNS)], *events[start:stop]]

    def calls_before(self, event: Event) -> Iterator[Call]:
        """Yield the latest calls before an event, latest first."""
        stop = bisect_left(self.calls, self.run.rank[event.id], key=lambda call: self.run.rank[call.event.id])
        return reversed(self.calls[max(stop - LOOKBACK, 0) : stop])


@cached_per_lineage
def history_of(lineage: Lineage) -> History:
    return History(lineage.run)
