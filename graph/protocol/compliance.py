"""Each agent's rates, where the breaker should have tripped, and how far that should have escalated."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.graph.protocol.duties import Conduct, Duty, Moment, Occasion
from headwater.graph.protocol.notes import SIGNED, Notes, authors, lacking
from headwater.graph.protocol.policy import Policy
from headwater.graph.protocol.recurrences import Recurrence, recurrences

_UNSEEN = {
    Duty.SEARCH: "no tool call of this agent is on record",
    Duty.WRITE_AHEAD: "the record holds no task of this agent that can be set beside a state file",
    Duty.L1: "the record holds no conversation of this agent that can be set beside a daily log",
}


class Escalation(StrEnum):
    NONE = "none"
    WARN = "warn and log to L2"
    HALT = "halt and report"
    PROMOTE = "promote to L3"


@dataclass(frozen=True, slots=True)
class Rate:
    """With no occasions, `not_assessed` says why."""

    duty: Duty
    occasions: int
    missed: tuple[Event, ...]
    not_assessed: str | None = None

    @property
    def kept(self) -> int:
        return self.occasions - len(self.missed)

    @property
    def rate(self) -> float | None:
        return self.kept / self.occasions if self.occasions else None

    def as_json(self) -> dict[str, object]:
        counts = {"rate": self.rate, "kept": self.kept, "occasions": self.occasions}
        return {**counts, "missed": [*map(_located, self.missed)], "not_assessed": self.not_assessed}


@dataclass(frozen=True, slots=True)
class Trip:
    """`duty` is None for a recurrence. `steps_after` is None where the record cannot say whether work went on."""

    duty: Duty | None
    reason: str
    at: Event
    steps_after: int | None
    next_step: Event | None

    def as_json(self) -> dict[str, object]:
        return {
            "duty": self.duty,
            "reason": self.reason,
            "at": _located(self.at),
            "work_went_on": None if self.steps_after is None else self.steps_after > 0,
            "steps_after": self.steps_after,
            "next_step": self.next_step and _located(self.next_step),
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """One agent's record, or the team's for errors that name no agent. `signed` is None if no certificate lists it."""

    agent: str | None
    rates: tuple[Rate, ...]
    recurrences: tuple[Recurrence, ...]
    trips: tuple[Trip, ...]
    incomplete_notes: tuple[Event, ...] = ()
    signed: bool | None = None
    signed_at: datetime | None = None

    @property
    def escalation(self) -> Escalation:
        if self.recurrences or len(self.trips) >= 3:
            return Escalation.PROMOTE
        if self.trips:
            return Escalation.HALT
        return Escalation.WARN if any(rate.missed for rate in self.rates) else Escalation.NONE

    def as_json(self) -> dict[str, object]:
        return {
            "agent": self.agent,
            "rates": {rate.duty: rate.as_json() for rate in self.rates},
            "recurrences": [recurrence.as_json() for recurrence in self.recurrences],
            "breaker": [trip.as_json() for trip in self.trips],
            "escalation": self.escalation,
            "incomplete_notes": [{**_located(note), "lacks": lacking(note)} for note in self.incomplete_notes],
            "signed": self.signed,
            "signed_at": self.signed_at and self.signed_at.isoformat(),
        }


def standings(runs: Iterable[Sequence[Event]], notes: Notes, policy: Policy, *, bound: bool) -> list[Standing]:
    """A team that is not `bound` is judged on searching only if it is seen to search."""
    conduct = Conduct(runs, notes, policy)
    repeated = list(recurrences(notes, policy.max_recurrences))
    working = {agent.lower(): agent for agent in conduct.work}
    agents = list(({name.lower(): name for name in notes.certificate} | working).values())
    found = [_standing(agent, conduct, notes, policy, repeated, bound or conduct.searched) for agent in agents]
    if rest := [r for r in repeated if not any(r in standing.recurrences for standing in found)]:
        work = sorted((moment for moments in conduct.work.values() for moment in moments), key=lambda m: m.time)
        trips = tuple(_recurred(recurrence, work) for recurrence in rest)
        found.append(Standing(agent=None, rates=(), recurrences=tuple(rest), trips=trips))
    return found


def _standing(
    agent: str, conduct: Conduct, notes: Notes, policy: Policy, repeated: Sequence[Recurrence], searches: bool
) -> Standing:
    work = conduct.work[agent]
    occasions = {duty: conduct.occasions(agent, duty) for duty in Duty}
    reasons = _UNSEEN
    if not searches:
        occasions[Duty.SEARCH], reasons = [], reasons | {Duty.SEARCH: "the record shows no memory to search"}
    own = [recurrence for recurrence in repeated if agent.lower() in authors(recurrence.entry)]
    trips = [trip for duty, found in occasions.items() for trip in _trips(duty, found, work, policy)]
    row = next((row for name, row in notes.certificate.items() if name.lower() == agent.lower()), None)
    written = (occasion.kept_by for occasion in occasions[Duty.WRITE_AHEAD])
    return Standing(
        agent=agent,
        rates=tuple(
            Rate(duty, len(found), tuple(o.at.event for o in found if not o.kept_by), None if found else reasons[duty])
            for duty, found in occasions.items()
        ),
        recurrences=tuple(own),
        trips=(*trips, *(_recurred(recurrence, work) for recurrence in own)),
        incomplete_notes=tuple(note for note in written if note and lacking(note)),
        signed=None if row is None else row.value == SIGNED,
        signed_at=row.time if row and row.value == SIGNED else None,
    )


def _trips(duty: Duty, occasions: Sequence[Occasion], work: Sequence[Moment], policy: Policy) -> Iterator[Trip]:
    """The breaker trips once, and again only after the agent has recovered."""
    kept = streak = 0
    tripped = False
    for count, occasion in enumerate(occasions, 1):
        kept, streak = (kept + 1, 0) if occasion.kept_by else (kept, streak + 1)
        reason = None
        if streak >= policy.max_misses:
            reason = f"it was missed {streak} times in a row"
        elif count >= min(policy.min_sample, len(occasions)) and kept / count < policy.min_rate:
            reason = f"the rate was {kept} of {count}, under {policy.min_rate:.0%}"
        if reason and not tripped:
            yield _trip(duty, reason, occasion.at.event, occasion.at.time, work)
        tripped = reason is not None


def _recurred(recurrence: Recurrence, work: Sequence[Moment]) -> Trip:
    reason = f"{recurrence.title} recurred {recurrence.count} times"
    clocked = [moment for moment in work if moment.clocked]
    if recurrence.reached is None or not clocked:
        return Trip(None, reason, recurrence.entry, None, None)
    return _trip(None, reason, recurrence.entry, recurrence.reached, clocked)


def _trip(duty: Duty | None, reason: str, at: Event, time: datetime, work: Sequence[Moment]) -> Trip:
    after = bisect_right(work, time, key=lambda moment: moment.time)
    return Trip(duty, reason, at, len(work) - after, work[after].event if after < len(work) else None)


def _located(event: Event) -> dict[str, object]:
    return {"run": event.run, **Ref.to(event).as_json(), "time": event.time and event.time.isoformat()}
