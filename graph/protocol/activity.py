"""Each agent's steps, grouped into the actions, tasks and conversations that the protocol has duties for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from headwater.graph.events import Event, Kind
from headwater.graph.memory_access import Address, address, is_memory_write_call
from headwater.graph.protocol.notes import REAL_YEARS, location_in, location_written, real_time
from headwater.graph.protocol.policy import Policy

_WORK_KINDS = frozenset({Kind.TOOL_CALL, Kind.TASK, Kind.MESSAGE, Kind.OUTPUT, Kind.RECEIPT})
_SYNTHETIC_START = datetime(1000, 1, 1, tzinfo=UTC)  # Runs without times get made-up ones from here on.
_SYNTHETIC_STEP = timedelta(minutes=1)  # Notes are timed to the minute.
_SYNTHETIC_RUN_GAP = timedelta(hours=12)  # Long enough that a note of one run does not count for the next.


@dataclass(frozen=True, slots=True)
class TimedEvent:
    time: datetime
    event: Event

    @property
    def has_real_time(self) -> bool:
        return self.time.year in REAL_YEARS


@dataclass(frozen=True, slots=True)
class Obligation:
    """One time that a duty applied. `at` is the action, task or conversation's end; `kept_by` is the search or note."""

    at: TimedEvent
    kept_by: Event | None


@dataclass(slots=True)
class WorkSpan:
    """An agent's work on one task, or in one conversation."""

    opening: TimedEvent
    steps: list[TimedEvent] = field(default_factory=list)


@dataclass(slots=True)
class AgentActivity:
    steps: list[TimedEvent] = field(default_factory=list)
    actions: list[Obligation] = field(default_factory=list)
    tasks: list[WorkSpan] = field(default_factory=list)
    conversations: list[WorkSpan] = field(default_factory=list)


class Activity:
    """The activity of all agents. `events_before` counts the events left out for predating the day `since`."""

    def __init__(self, runs: Iterable[Sequence[Event]], policy: Policy, since: datetime | None) -> None:
        self._policy, self._synthetic_time = policy, _SYNTHETIC_START
        self._since = since and since.date()
        self.agents: defaultdict[str, AgentActivity] = defaultdict(AgentActivity)
        self.estimated_note_times: dict[Address, datetime] = {}
        self.searched, self.events_before = False, 0
        for events in runs:
            self._add_run(self._timed([event for event in events if not event.workspace]))
        for activity in self.agents.values():
            activity.steps.sort(key=lambda step: step.time)
            activity.actions.sort(key=lambda action: action.at.time)
            activity.tasks.sort(key=lambda task: task.steps[0].time)
            activity.conversations.sort(key=lambda conversation: conversation.opening.time)

    def _timed(self, events: Sequence[Event]) -> Iterator[TimedEvent]:
        """Yield a run's events, each with its own time, else the nearest one before it, else a made-up one."""
        time = next(filter(None, map(real_time, events)), None)
        self._synthetic_time += _SYNTHETIC_RUN_GAP
        for event in events:
            time = real_time(event) or time
            self._synthetic_time += _SYNTHETIC_STEP
            if real_time(event) is None and location_written(event):
                self.estimated_note_times[address(event)] = time or self._synthetic_time
            predates_protocol = time and self._since and self._policy.local(time).date() < self._since
            if predates_protocol:
                self.events_before += 1
            else:
                yield TimedEvent(time or self._synthetic_time, event)

    def _add_run(self, events: Iterable[TimedEvent]) -> None:
        last_search: dict[str, Event] = {}
        tasks: dict[str, WorkSpan] = {}
        assigned: dict[str, WorkSpan] = {}
        conversations: dict[str, WorkSpan] = {}
        opening = None
        for timed in events:
            event, agent = timed.event, timed.event.agent
            if opening is None or (event.by_human and event.kind is Kind.TASK):
                opening, conversations = timed, {}
            if self._is_search(event):
                last_search[agent], self.searched = event, True
            elif _is_work(event):
                task = assigned.get(agent) or tasks.get(event.parent.event if event.parent else "")
                own_task = task if task and task.opening.event.to in (None, agent) else None
                self._add_step(timed, conversations.setdefault(agent, WorkSpan(opening)), own_task, last_search)
            if event.kind is Kind.TASK:
                tasks[event.id] = assigned[event.to or ("" if event.by_human else agent)] = WorkSpan(timed)
                if self._policy.search_lasts_for_task:
                    last_search.pop(event.to or agent, None)

    def _add_step(
        self, timed: TimedEvent, conversation: WorkSpan, task: WorkSpan | None, last_search: dict[str, Event]
    ) -> None:
        agent = timed.event.agent
        activity = self.agents[agent]
        activity.steps.append(timed)
        for span, spans in ((conversation, activity.conversations), (task, activity.tasks)):
            if span:
                if not span.steps:
                    spans.append(span)
                span.steps.append(timed)
        if timed.event.kind is Kind.TOOL_CALL:
            search = last_search.get(agent) if self._policy.search_lasts_for_task else last_search.pop(agent, None)
            activity.actions.append(Obligation(timed, search))

    def _is_search(self, event: Event) -> bool:
        """Return whether an event searches memory. Opening the workspace's files counts, whatever the tool."""
        opens_notes = event.kind is Kind.TOOL_CALL and location_in(event.text) is not None
        return (opens_notes or self._policy.is_search(event)) and not location_written(event)


def _is_work(event: Event) -> bool:
    """Return whether an event is an agent's step, other than writing a note or a memory."""
    return event.kind in _WORK_KINDS and not (event.by_human or location_written(event) or is_memory_write_call(event))
