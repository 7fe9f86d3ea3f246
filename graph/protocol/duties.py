"""Each occasion on which the protocol asked something of an agent, and whether the record shows it done."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from headwater.graph.events import Event, Kind
from headwater.graph.protocol.notes import WORKSPACE, Notes, Shelf, authors, shelf_in, shelf_of, written
from headwater.graph.protocol.policy import Policy

_WORK = frozenset({Kind.TOOL_CALL, Kind.TASK, Kind.MESSAGE, Kind.OUTPUT, Kind.RECEIPT})
_UNCLOCKED = datetime(1000, 1, 1, tzinfo=UTC)  # Where a run without times is laid out, an event a minute.
_MINUTE = timedelta(minutes=1)


class Duty(StrEnum):
    SEARCH = "search"
    WRITE_AHEAD = "write-ahead"
    L1 = "l1"


@dataclass(frozen=True, slots=True)
class Moment:
    time: datetime
    event: Event

    @property
    def clocked(self) -> bool:
        return self.time.year > 1900


@dataclass(frozen=True, slots=True)
class Occasion:
    """`at` is the action, the task or the end of the conversation; `kept_by` is the search or the note."""

    at: Moment
    kept_by: Event | None


@dataclass(slots=True)
class _Stint:
    """An agent's work on one task, or in one conversation."""

    opening: Moment
    steps: list[Moment] = field(default_factory=list)


class Conduct:
    """What each agent did in some runs, beside the notes that it should have left."""

    def __init__(self, runs: Iterable[Sequence[Event]], notes: Notes, policy: Policy) -> None:
        self._notes, self._policy = notes, policy
        self.work: defaultdict[str, list[Moment]] = defaultdict(list)
        self.searched = False
        self._actions: defaultdict[str, list[Occasion]] = defaultdict(list)
        self._tasks: defaultdict[str, list[_Stint]] = defaultdict(list)
        self._talks: defaultdict[str, list[_Stint]] = defaultdict(list)
        self._laid_out: dict[tuple[str, str], datetime] = {}
        self._used: set[tuple[str, str, str]] = set()
        self._spare = _UNCLOCKED
        for events in runs:
            self._follow(self._clocked([event for event in events if WORKSPACE not in event.extra]))
        for moments in self.work.values():
            moments.sort(key=lambda moment: moment.time)
        self._written = {Duty.WRITE_AHEAD: self._placed(notes.write_ahead), Duty.L1: self._placed(notes.daily)}

    def occasions(self, agent: str, duty: Duty) -> list[Occasion]:
        """In order. Ask once: a note that keeps one occasion cannot keep another."""
        if duty is Duty.SEARCH:
            return sorted(self._actions[agent], key=lambda occasion: occasion.at.time)
        shelf = self._notes.shelves[Shelf.STATE if duty is Duty.WRITE_AHEAD else Shelf.L1]
        clocks = {moment.clocked for moment in self._written[duty]} or ({True} if shelf else set())
        found = self._write_ahead(agent) if duty is Duty.WRITE_AHEAD else self._daily(agent)
        return [occasion for occasion in found if occasion.at.clocked in clocks]

    def _clocked(self, events: Sequence[Event]) -> Iterator[Moment]:
        time = next((event.time for event in events if event.time), None)
        since = self._notes.since and self._notes.since - timedelta(hours=self._policy.utc_offset)
        self._spare += timedelta(days=1)
        for event in events:
            time = event.time or time
            self._spare += _MINUTE
            if event.time is None:
                self._laid_out[event.run, event.id] = time or self._spare
            if not (time and since and time < since):
                yield Moment(time or self._spare, event)

    def _follow(self, moments: Iterable[Moment]) -> None:
        searches: dict[str, Event] = {}
        tasks: dict[str, _Stint] = {}
        latest: dict[str, _Stint] = {}
        talks: dict[str, _Stint] = {}
        opening = None
        for moment in moments:
            event, agent = moment.event, moment.event.agent
            if opening is None or (event.by_human and event.kind is Kind.TASK):
                opening, talks = moment, {}
            if self._searches(event):
                searches[agent], self.searched = event, True
            elif event.kind in _WORK and not event.by_human and not shelf_of(event):
                self.work[agent].append(moment)
                self._join(self._talks, talks, agent, opening).steps.append(moment)
                task = latest.get(agent) or tasks.get(event.parent.event if event.parent else "")
                if task and task.opening.event.to in (None, agent):
                    self._tasks[agent] += [] if task.steps else [task]
                    task.steps.append(moment)
                self._act(moment, searches)
            if event.kind is Kind.TASK:
                tasks[event.id] = latest[event.to or ("" if event.by_human else agent)] = _Stint(moment)
                if self._policy.search_lasts_for_task:
                    searches.pop(event.to or agent, None)

    def _act(self, moment: Moment, searches: dict[str, Event]) -> None:
        agent = moment.event.agent
        if moment.event.kind is Kind.TOOL_CALL:
            search = searches.get(agent) if self._policy.search_lasts_for_task else searches.pop(agent, None)
            self._actions[agent].append(Occasion(moment, search))

    def _searches(self, event: Event) -> bool:
        """Looking into the workspace's files is a search, whatever the tool."""
        looks = event.kind is Kind.TOOL_CALL and shelf_in(event.text) is not None
        return (looks or self._policy.searches(event)) and not shelf_of(event)

    @staticmethod
    def _join(stints: dict[str, list[_Stint]], current: dict[str, _Stint], agent: str, opening: Moment) -> _Stint:
        if agent not in current:
            current[agent] = _Stint(opening)
            stints[agent].append(current[agent])
        return current[agent]

    def _write_ahead(self, agent: str) -> Iterator[Occasion]:
        """A note must come before the task's first step, and after the agent's last step before that."""
        work, window = self.work[agent], timedelta(minutes=self._policy.note_minutes)
        for task in sorted(self._tasks[agent], key=lambda task: task.steps[0].time):
            acts = [step for step in task.steps if step.event.kind is not Kind.MESSAGE] or task.steps
            before = bisect_left(work, task.opening.time, key=lambda moment: moment.time)
            start = max(task.opening.time - window, work[before - 1].time) if before else task.opening.time - window
            yield Occasion(task.opening, self._take(Duty.WRITE_AHEAD, agent, start, acts[0].time))

    def _daily(self, agent: str) -> Iterator[Occasion]:
        """An entry may bear the time at which the conversation began, and must come before the next one."""
        talks = sorted(self._talks[agent], key=lambda talk: talk.opening.time)
        for talk, following in zip(talks, [*talks[1:], None], strict=False):
            last = talk.steps[-1]
            end = last.time + timedelta(minutes=self._policy.note_minutes)
            if following:
                end = min(end, max(last.time, _floor(following.opening.time) - timedelta(seconds=1)))
            yield Occasion(last, self._take(Duty.L1, agent, talk.opening.time, end))

    def _take(self, duty: Duty, agent: str, start: datetime, end: datetime) -> Event | None:
        """The agent's own note, else an unsigned one. One L1 entry serves everyone in its conversation."""
        notes = self._written[duty]
        first = bisect_left(notes, _floor(start), key=lambda note: note.time)
        near = [note.event for note in notes[first : bisect_right(notes, end, key=lambda note: note.time)]]
        holder = agent if duty is Duty.L1 else ""
        free = [note for note in near if (note.run, note.id, holder) not in self._used]
        found = [note for note in free if agent.lower() in authors(note)] or [n for n in free if not authors(n)]
        if found:
            self._used.add((found[0].run, found[0].id, holder))
        return found[0] if found else None

    def _placed(self, notes: Iterable[Event]) -> list[Moment]:
        times = ((written(note, self._policy) or self._laid_out.get((note.run, note.id)), note) for note in notes)
        return sorted((Moment(time, note) for time, note in times if time), key=lambda moment: moment.time)


def _floor(time: datetime) -> datetime:
    """Notes are timed to the minute."""
    return time.replace(second=0, microsecond=0)
