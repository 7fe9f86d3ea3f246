"""Works out each agent's rates, and where its circuit breaker should have tripped."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain

from headwater.graph.protocol.activity import Activity, AgentActivity, Obligation, TimedEvent
from headwater.graph.protocol.compliance import BreakerTrip, Compliance, Rate
from headwater.graph.protocol.note_matching import NoteMatcher
from headwater.graph.protocol.notes import SIGNED, Notes, authors, missing_note_fields
from headwater.graph.protocol.policy import Duty, Policy
from headwater.graph.protocol.recurrences import Recurrence, recurrences

_NO_EVIDENCE = {
    Duty.SEARCH: "no tool call of this agent is on record",
    Duty.WRITE_AHEAD: "no task of this agent is on record beside a state file with times",
    Duty.L1: "no conversation of this agent is on record beside a daily log with times",
}


class ComplianceChecker:
    """`adopted` is whether the team adopted the protocol. If not, searching is judged only if a search is seen."""

    def __init__(self, activity: Activity, notes: Notes, policy: Policy, *, adopted: bool) -> None:
        self._activity, self._notes, self._policy = activity, notes, policy
        steps = (step for agent in activity.agents.values() for step in agent.steps)
        self._steps = sorted(steps, key=lambda step: step.time)
        offset = policy.offset_at(self._steps[-1].time if self._steps else None)
        self._matcher = NoteMatcher(activity, notes, policy, offset)
        self._recurrences = recurrences(notes, policy.max_recurrences)
        self._certificate = {name.lower(): row for name, row in notes.certificate.items()}
        self.not_assessed: dict[Duty, str] = {}
        if not (adopted or activity.searched):
            self.not_assessed[Duty.SEARCH] = "the record shows no memory to search"
        if self._matcher.another_zone_fits_better():
            reason = "the notes' times have no zone, and fit the work better in another; set utc_offset in the policy"
            self.not_assessed |= dict.fromkeys((Duty.WRITE_AHEAD, Duty.L1), reason)

    def standings(self) -> list[Compliance]:
        """Return each agent's compliance, and last the team's, for recurring errors that name no agent."""
        agents = {name.lower(): name for name in (*self._notes.certificate, *self._activity.agents)}
        found = [self._compliance(agent) for agent in agents.values()]
        if of_team := [r for r in self._recurrences if agents.keys().isdisjoint(authors(r.entry))]:
            trips = tuple(_recurrence_trip(recurrence, self._steps) for recurrence in of_team)
            found.append(Compliance(agent=None, rates=(), recurrences=tuple(of_team), trips=trips))
        return found

    def _compliance(self, agent: str) -> Compliance:
        activity, row = self._activity.agents.get(agent) or AgentActivity(), self._certificate.get(agent.lower())
        obligations = {duty: self._obligations(agent, activity, duty) for duty in Duty}
        own_errors = [recurrence for recurrence in self._recurrences if agent.lower() in authors(recurrence.entry)]
        trips = chain(*(_breaker_trips(*pair, activity.steps, self._policy) for pair in obligations.items()))
        notes_written = (obligation.kept_by for obligation in obligations[Duty.WRITE_AHEAD])
        return Compliance(
            agent=agent,
            rates=tuple(self._rate(duty, found) for duty, found in obligations.items()),
            recurrences=tuple(own_errors),
            trips=(*trips, *(_recurrence_trip(recurrence, activity.steps) for recurrence in own_errors)),
            incomplete_notes=tuple(note for note in notes_written if note and missing_note_fields(note)),
            signed=None if row is None else row.value == SIGNED,
            signed_at=row.time if row and row.value == SIGNED else None,
        )

    def _obligations(self, agent: str, activity: AgentActivity, duty: Duty) -> list[Obligation]:
        if duty in self.not_assessed:
            return []
        return activity.actions if duty is Duty.SEARCH else self._matcher.obligations.get((agent, duty), [])

    def _rate(self, duty: Duty, obligations: Sequence[Obligation]) -> Rate:
        missed = tuple(obligation.at.event for obligation in obligations if not obligation.kept_by)
        reason = None if obligations else self.not_assessed.get(duty, _NO_EVIDENCE[duty])
        return Rate(duty, len(obligations), missed, reason)


def _breaker_trips(
    duty: Duty, obligations: Sequence[Obligation], steps: Sequence[TimedEvent], policy: Policy
) -> Iterator[BreakerTrip]:
    """Yield where a run of misses or a low rate trips the breaker: once, and again only after a recovery."""
    kept = streak = 0
    was_low = False
    for count, obligation in enumerate(obligations, 1):
        kept, streak = (kept + 1, 0) if obligation.kept_by else (kept, streak + 1)
        is_low = count >= min(policy.min_sample, len(obligations)) and kept / count < policy.min_rate
        if streak == policy.max_misses:
            yield _trip(duty, f"it was missed {streak} times in a row", obligation.at, steps)
        elif is_low and not was_low:
            yield _trip(duty, f"the rate was {kept} of {count}, under {policy.min_rate:.0%}", obligation.at, steps)
        was_low = is_low


def _recurrence_trip(recurrence: Recurrence, steps: Sequence[TimedEvent]) -> BreakerTrip:
    reason = f"{recurrence.title} recurred {recurrence.count} times"
    timed = [step for step in steps if step.has_real_time]
    if recurrence.reached is None or not timed:
        return BreakerTrip(None, reason, recurrence.entry, None, None)
    return _trip(None, reason, TimedEvent(recurrence.reached, recurrence.entry), timed)


def _trip(duty: Duty | None, reason: str, at: TimedEvent, steps: Sequence[TimedEvent]) -> BreakerTrip:
    after = bisect_right(steps, at.time, key=lambda step: step.time)
    return BreakerTrip(duty, reason, at.event, len(steps) - after, steps[after].event if after < len(steps) else None)
