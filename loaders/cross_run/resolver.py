"""Adds to a run the events of other runs that it depends on."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from headwater.graph.events import Basis, Event, Kind, Link
from headwater.graph.memory_access import Address, address, is_memory_read, time_order
from headwater.graph.ordering import causal_order
from headwater.loaders.cross_run.catalogue import Catalogue
from headwater.loaders.cross_run.links import RunLinks
from headwater.loaders.parts import Part

# Runs that each read the one before would otherwise all import each other's whole history.
_MAX_EXTRA_RUNS = 4  # Beyond those that a run read itself.
_MAX_EXTRA_EVENTS = 1000  # Beyond as many as the run has.
_LATEST_REPLACEMENTS = 3  # Of the writes that replaced a memory, the first and these last ones are imported.
_CACHED_RUNS, _CACHED_LINKS = 2, 64  # Whole-ledger scans read each run once; the runs that others read recur.


class CrossRunResolver:
    def __init__(self, parts: Mapping[str, Sequence[Part]], load: Callable[[str], list[Event]]) -> None:
        self._current: list[Event] = []  # The run being resolved, which the catalogue need not load a second time.
        self._cached = lru_cache(maxsize=_CACHED_RUNS)(load)
        self.catalogue = Catalogue(parts, self._events_of)
        self._links_of = lru_cache(maxsize=_CACHED_LINKS)(
            lambda run: RunLinks(causal_order(load(run))[0], self.catalogue)
        )

    def with_dependencies(self, events: list[Event]) -> list[Event]:
        """Return the events that a run needs from other runs, then its own with their reads linked to memory."""
        if not events:
            return events
        self._current = events
        try:
            return self._with_dependencies(events)
        finally:
            self._current = []

    def _events_of(self, run: str) -> list[Event]:
        current = self._current
        return current if current and current[0].run == run else self._cached(run)

    def _with_dependencies(self, events: list[Event]) -> list[Event]:
        own = RunLinks(events, self.catalogue)
        if _is_self_contained(events) and not self.catalogue.workspaces and not own.injected:
            return events
        versions = (*own.superseded.values(), *self._replacements(own))
        imported = self._upstream(own, [*own.external, *map(address, versions)])
        notes = [note for note in self._notes(own) if address(note) not in imported]
        if not (imported or notes or own.inferred_writes):
            return events
        names = _IdMapping(own, [*imported, *map(address, notes)])
        added = [names.imported(event, self._links_of(run)) for (run, _), event in imported.items()]
        added += [replace(note, id=names[address(note)], inputs=(), parent=None, supersedes=None) for note in notes]
        return [*sorted(added, key=time_order), *(names.own(event, has_imports=bool(added)) for event in events)]

    @cached_property
    def dependent_runs(self) -> dict[Address, list[str]]:
        """Return, by event, the other runs that read that event. Building this opens every run once."""
        found = defaultdict(list)
        for run in self.catalogue.parts:
            for origin in RunLinks(self.catalogue.load(run), self.catalogue).external:
                found[origin].append(run)
        return found

    def _upstream(self, own: RunLinks, starts: Sequence[Address]) -> dict[Address, Event]:
        """Return `starts` and their ancestors, nearest runs first, as far as the limits allow."""
        found = {(run, id): event for run, id in starts if (event := self._links_of(run).by_id.get(id))}
        pending, opened = deque(found), {run for run, _ in found}
        events_left, runs = _MAX_EXTRA_EVENTS + len(own.events), _MAX_EXTRA_RUNS + len(opened)
        walked: set[Address] = set()
        while pending:
            run, id = pending.popleft()
            if run == own.run or (run not in opened and len(opened) >= runs):
                continue
            opened.add(run)
            events, external = self._links_of(run).ancestors(id, walked, events_left)
            found |= events
            walked |= events.keys()
            pending += external
            events_left -= len(events)
        return {origin: event for origin, event in found.items() if origin[0] != own.run}

    def _replacements(self, own: RunLinks) -> Iterator[Event]:
        read = [self._links_of(run).by_id.get(id) for run, id in own.external]
        end = max(own.events, key=time_order) if read else own.events[-1]
        for old in read:
            if old and old.kind is Kind.MEMORY_WRITE:
                newer = self.catalogue.memory.replacements(old, before=end)
                yield from (*newer[:1], *newer[-_LATEST_REPLACEMENTS:])

    def _notes(self, own: RunLinks) -> list[Event]:
        """Return the workspace notes of the protocol that the run worked under. They are added without edges."""
        if len(self.catalogue.parts) == 1 or not self.catalogue.workspaces or own.run in self.catalogue.workspaces:
            return []
        return self.catalogue.notes.needed_for(own.events)


def _is_self_contained(events: Sequence[Event]) -> bool:
    """Return whether a run has no reference outside itself. One quick pass spares most runs the rest."""
    ids = {event.id for event in events}
    for event in events:
        if event.supersedes or event.sources or event.claims or is_memory_read(event):
            return False
    return ids.issuperset([link.event for event in events for link in event.inputs or ()])


class _IdMapping:
    """The ids of imported events in the run that imports them: their own, or `run/id` where that is taken."""

    def __init__(self, own: RunLinks, imported: Iterable[Address]) -> None:
        self._own = own
        self._names = {origin: name for name, (origin, _) in reversed(own.external_names.items())}
        taken = {*own.by_id, *own.external_names, *(link.event for event in own.events for link in event.inputs or ())}
        for run, id in imported:
            taken.add(self._names.setdefault((run, id), f"{run}/{id}" if id in taken else id))

    def __getitem__(self, origin: Address) -> str:
        return origin[1] if origin[0] == self._own.run else self._names.get(origin, "/".join(origin))

    def own(self, event: Event, *, has_imports: bool) -> Event:
        """Return one of the run's own events, with its references to other runs resolved.

        Beside imported events all inputs are made explicit, or log order would link a memory that no one read.
        """
        own = self._own
        if event.id in own.duplicate_ids:
            return event
        if old := own.superseded.get(event.id):
            event = replace(event, supersedes=self[address(old)])
        inputs_are_implicit = event.inputs is None and has_imports
        reads_other_run = any(link.event in own.external_names for link in event.inputs or ())
        if inputs_are_implicit or reads_other_run or event.id in own.inferred_writes:
            return replace(event, inputs=self._links(own.inputs(event.id)))
        return event

    def imported(self, event: Event, origin: RunLinks) -> Event:
        def name(id: str) -> str:
            if id in origin.by_id or id in self._own.by_id:
                return self[origin.run, id]
            return self[origin.external_names[id][0]] if id in origin.external_names else id

        old = origin.superseded.get(event.id)
        return replace(
            event,
            id=self[address(event)],
            parent=event.parent and Link(self[origin.run, event.parent.event], event.parent.basis),
            inputs=self._links(origin.inputs(event.id)),
            sources=event.sources and tuple(map(name, event.sources)),
            claims=tuple(replace(c, sources=c.sources and tuple(map(name, c.sources))) for c in event.claims),
            supersedes=self[address(old)] if old else event.supersedes and name(event.supersedes),
        )

    def _links(self, inputs: Mapping[Address, Basis]) -> tuple[Link, ...]:
        return tuple(Link(self[source], basis) for source, basis in inputs.items())
