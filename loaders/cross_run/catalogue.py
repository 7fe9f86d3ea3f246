"""Tables over a whole ledger, each built when a run first needs it."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from headwater.graph.events import Event
from headwater.graph.memory.history import MemoryHistory
from headwater.graph.protocol.notes import Notes
from headwater.loaders.cross_run import MAX_RUNS_FOR_INJECTION
from headwater.loaders.cross_run.injected_memory import InjectedMemory
from headwater.loaders.parts import LASTING_KINDS, Lasting, Part, runs_with
from headwater.loaders.records import LoadReport

_RUN_BITS = 24  # Each 64-bit entry of the id table is the id's hash, then the run's number in these bits.
_HASH_MASK = (1 << (64 - _RUN_BITS)) - 1


class Catalogue:
    def __init__(self, parts: Mapping[str, Sequence[Part]], load: Callable[[str], list[Event]]) -> None:
        self.parts, self.load = parts, load

    @cached_property
    def runs_with_memory(self) -> list[str]:
        return runs_with(Lasting.MEMORY, self.parts)

    @cached_property
    def persistent_events(self) -> list[Event]:
        """Return every memory write, setting and workspace entry."""
        return self._lasting_events(runs_with(Lasting.MEMORY | Lasting.SETTINGS, self.parts))

    @cached_property
    def _memory_events(self) -> list[Event]:
        return self._lasting_events(self.runs_with_memory)

    def _lasting_events(self, runs: Iterable[str]) -> list[Event]:
        """Return the runs' events that outlast them, without their raw records."""
        events = (event for run in runs for event in self.load(run))
        return [replace(e, raw=None) for e in events if e.kind in LASTING_KINDS or e.supersedes or e.workspace]

    @cached_property
    def memory(self) -> MemoryHistory:
        return MemoryHistory(self._memory_events)

    def injected(self, events: Sequence[Event]) -> dict[str, list[Event]]:
        """Return, by event id, the writes that were injected into one run."""
        return (
            self._injected_memory if len(self.runs_with_memory) <= MAX_RUNS_FOR_INJECTION else InjectedMemory(events)
        ).find(events)

    @cached_property
    def _injected_memory(self) -> InjectedMemory:
        return InjectedMemory(self._memory_events)

    @cached_property
    def workspaces(self) -> list[str]:
        return [run for run in self.runs_with_memory if (first := self._first_event(run)) and first.workspace]

    @cached_property
    def notes(self) -> Notes:
        """Return the memory protocol's notes from all workspaces."""
        return Notes(event for run in self.workspaces for event in self.load(run))

    def start(self, run: str) -> datetime | None:
        first = self._first_event(run)
        return (first and first.time) or min((event.time for event in self.load(run) if event.time), default=None)

    def _first_event(self, run: str) -> Event | None:
        return next(iter(self.parts[run][0].events(LoadReport())), None)

    def runs_with_id(self, id: str, limit: int) -> list[str]:
        """Return up to `limit` runs that may hold an id. Ids are stored as hashes, so the caller must check."""
        key = hash(id) & _HASH_MASK
        start = bisect_left(self._ids, key << _RUN_BITS)
        entries = (divmod(entry, 1 << _RUN_BITS) for entry in self._ids[start : start + limit])
        return [self._runs[number] for found, number in entries if found == key]

    @cached_property
    def _runs(self) -> list[str]:
        return list(self.parts)

    @cached_property
    def _ids(self) -> "array[int]":
        by_run = ({id for part in parts for id in part.ids()} for parts in self.parts.values())
        ids = ((id, number) for number, ids_in_run in enumerate(by_run) for id in ids_in_run)
        return array("Q", sorted((hash(id) & _HASH_MASK) << _RUN_BITS | number for id, number in ids))
