"""Memory and configuration as they stood at one moment, rebuilt from the events before that moment."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from headwater.graph.events import Event, Kind
from headwater.graph.json_fields import json_fields
from headwater.graph.memory.history import MemoryHistory
from headwater.graph.memory.settings import StateEntry, location_json, settings, unrecorded_settings, working_agents
from headwater.graph.memory_access import Address, address, is_deletion, time_order


@dataclass(frozen=True, slots=True, kw_only=True)
class State:
    """The state at `time`. `run` was under way, and `undated` holds entries that may or may not have applied."""

    time: datetime | None
    run: str | None
    memory: tuple[StateEntry, ...]
    configuration: tuple[StateEntry, ...]
    tasks: tuple[Event, ...]
    undated: tuple[StateEntry, ...]
    not_recorded: tuple[str, ...]

    def as_json(self) -> dict[str, object]:
        tasks = [{**location_json(task), "to": task.to, "text": task.text} for task in self.tasks]
        in_force = json_fields(self, "time", "run", "memory", "configuration")
        return in_force | {"task_order": tasks} | json_fields(self, "undated", "not_recorded")


def rebuild_state(
    run: Sequence[Event], others: Sequence[Event], time: datetime | None, had_happened: Callable[[Event], bool | None]
) -> State:
    """Return the memory, settings and tasks in force at `time`.

    `others` are the persistent events of other runs. `had_happened` returns None for an event that cannot be dated.
    """
    agents = working_agents(run)
    subjects = {None, *agents, *(event.to for event in run)}
    others = [event for event in others if event.kind is not Kind.CONFIG or event.subject in subjects or not agents]
    happened = _merged(filter(had_happened, others), filter(had_happened, run))
    undated = [event for event in (*others, *run) if had_happened(event) is None]
    replaced = _superseded_events([*happened, *undated])
    superseded = {address(replaced[new]) for new in map(address, happened) if new in replaced}
    maybe_superseded = {address(old) for old in replaced.values()} - superseded

    def in_force(entries: Iterable[StateEntry]) -> list[StateEntry]:
        return [entry for entry in _latest_by_key(entries, replaced) if address(entry.event) not in superseded]

    memory = in_force(_memories(happened))
    # A plan's phase has a key, so it keeps its place when it is edited.
    tasks = in_force(StateEntry(e, e.key if e.workspace else None, None, None) for e in happened if e.kind is Kind.TASK)
    everything = [*others, *run]
    return State(
        time=time,
        run=run[0].run if run else None,
        memory=tuple(entry for entry in memory if address(entry.event) not in maybe_superseded),
        configuration=tuple(configuration := in_force(settings(happened, agents))),
        tasks=tuple(task.event for task in tasks),
        undated=(
            *(entry for entry in memory if address(entry.event) in maybe_superseded),
            *in_force([*_memories(undated), *settings(undated, agents)]),
        ),
        not_recorded=(*_record_gaps(everything), *unrecorded_settings(everything, agents, configuration)),
    )


def _merged(others: Iterable[Event], own: Iterable[Event]) -> list[Event]:
    """Return both in order of time, but with the run's own events in their causal order."""
    timed_others = ((time_order(event)[0], event) for event in sorted(others, key=time_order))
    timed_own = ((event.time or datetime.max.replace(tzinfo=UTC), event) for event in own)
    return [event for _, event in heapq.merge(timed_others, timed_own, key=lambda timed: timed[0])]


def _memories(events: Iterable[Event]) -> list[StateEntry]:
    writes = (event for event in events if event.kind is Kind.MEMORY_WRITE and not event.failed)
    return [StateEntry(e, e.key, e.subject, e.text if e.value is None else e.value) for e in writes]


def _superseded_events(events: Sequence[Event]) -> dict[Address, Event]:
    """Return, by the address of each event that sets `supersedes`, the event that it names."""
    memory, by_address = MemoryHistory(events), {address(event): event for event in events}
    found = {}
    for new in (event for event in events if event.supersedes and not event.failed):
        own = by_address.get((new.run, new.supersedes or ""))
        if old := own if own and own is not new else memory.superseded_by(new):
            found[address(new)] = old
    return found


def _latest_by_key(entries: Iterable[StateEntry], replaced: dict[Address, Event]) -> list[StateEntry]:
    """Return the last entry under each key, unless it is a deletion. Workspaces do not share keys."""
    slots: dict[object, StateEntry] = {}
    for entry in entries:
        event = entry.event
        slot = (event.run if event.workspace else None, entry.subject, entry.key) if entry.key else address(event)
        before = slots[slot].event if slot in slots else None
        slots[slot] = replace(entry, replaces=replaced.get(address(event), before))
    return [entry for entry in slots.values() if not is_deletion(entry.event)]


def _record_gaps(events: Sequence[Event]) -> list[str]:
    committed = {event.run for event in events if event.place.commit}
    snapshots = dict.fromkeys(event.run for event in events if event.workspace and event.run not in committed)
    found = [f"No history of {run} is on record, so its entries are shown as they read now." for run in snapshots]
    if any(event.time and event.time_is_local and not event.time.utcoffset() for event in events):
        found.append("Some entries give no time zone, and are read as UTC; utc_offset in protocol.toml changes that.")
    if not any(event.kind is Kind.MEMORY_WRITE for event in events):
        found.append("No write to memory was ever recorded.")
    return found
