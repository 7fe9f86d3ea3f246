"""Memory and configuration at a time or at an event, over all the runs of a case."""

from datetime import datetime
from typing import TYPE_CHECKING

from headwater.graph.events import Event
from headwater.graph.memory import precedes
from headwater.graph.run import Run
from headwater.graph.state import State, state
from headwater.review.lending import lender_of

if TYPE_CHECKING:
    from headwater.review.case import Case


def state_at(case: "Case", time: datetime, run: str | None = None) -> State:
    """Tasks and agents are those of `run`, by default the last to have begun."""
    run = run or _under_way(case, time)
    events = case.analysis(run).run.events if run else []
    if not any(event.time for event in events):
        events, run = [], None
    done = max((index + 1 for index, event in enumerate(events) if event.time and event.time <= time), default=0)
    return state(events, done, _others(case, run), time, lambda event: event.time and event.time <= time)


def state_after(case: "Case", run: Run, event: str) -> State:
    """Just after one event, as a replay shows it. The ledger needs no clock."""
    moment = run[event]
    done = sum(run.rank[own.id] <= run.rank[event] for own in run.events)

    def past(other: Event) -> bool | None:
        return precedes(other, moment) or (False if precedes(moment, other) else None)

    return state(run.events, done, _others(case, run.id), moment.time, past)


def _others(case: "Case", run: str | None) -> list[Event]:
    if case.run_ids == [run]:
        return []
    return [event for event in lender_of(case.ledger).catalogue.lasting if event.run != run]


def _under_way(case: "Case", time: datetime) -> str | None:
    """A workspace spans many runs, so it is chosen only when no other has begun."""
    catalogue = lender_of(case.ledger).catalogue
    begun = []
    for run in case.run_ids:
        first = catalogue.first(run)
        times = [first.time] if first and first.time and run not in catalogue.workspaces else []
        times = times or [event.time for event in catalogue.load(run) if event.time]
        if times and min(times) <= time:
            begun.append((run not in catalogue.workspaces, min(times), run))
    return max(begun)[2] if begun else None
