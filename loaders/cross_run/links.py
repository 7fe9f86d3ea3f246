"""The inputs of each event of one run, in that run and in others."""

import re
from collections.abc import Container, Sequence
from functools import cached_property

from headwater.graph.edges import cited_sources, input_links
from headwater.graph.events import Basis, Event, Kind
from headwater.graph.memory.history import MemoryHistory, returns_exactly, version_read
from headwater.graph.memory_access import Address, address, is_memory_read, is_storing_tool, precedes
from headwater.graph.ordering import causal_order
from headwater.loaders.cross_run import ID
from headwater.loaders.cross_run.catalogue import Catalogue

_MARKDOWN = re.compile(r"\.md\b")


class RunLinks:
    def __init__(self, events: list[Event], catalogue: Catalogue) -> None:
        self.run, self.events, self._catalogue = events[0].run, events, catalogue
        self.by_id = {event.id: event for event in events}

    @cached_property
    def duplicate_ids(self) -> set[str]:
        """Return the ids that several events share. The other tables cannot tell such events apart."""
        return {event.id for event in self.events if self.by_id[event.id] is not event}

    @cached_property
    def external_names(self) -> dict[str, tuple[Address, Basis]]:
        """Return the event that each name from outside the run refers to. Ambiguous names are left out."""
        found: dict[str, tuple[Address, Basis] | None] = {}
        for event in self.events if len(self._catalogue.parts) > 1 else ():
            for name in self._unknown_names(event):
                if not found.get(name):
                    found[name] = self._resolve(name, event)
        return {name: target for name, target in found.items() if target}

    @cached_property
    def inferred_writes(self) -> dict[str, Sequence[Event]]:
        """Return, by event id, the writes that an event read although the record does not name them."""
        reads = [event for event in self.events if self._may_read_memory(event) and not self._names_a_write(event)]
        return {**self.injected, **{read.id: writes for read in reads if (writes := self._writes_returned_by(read))}}

    @cached_property
    def injected(self) -> dict[str, list[Event]]:
        """Return, by event id, the writes that an event quotes; nothing if the run records any read of a write."""
        injected = self._catalogue.injected(self.events)
        readers = (event for event in self.events if event.kind is not Kind.MEMORY_WRITE)
        return {} if not injected or any(map(self._names_a_write, readers)) else injected

    @cached_property
    def superseded(self) -> dict[str, Event]:
        """Return, by write id, the write of another run that it replaces."""
        writes = (
            event
            for event in self.events
            if event.supersedes and (event.supersedes == event.id or event.supersedes not in self.by_id)
        )
        return {write.id: old for write in writes if (old := self._catalogue.memory.superseded_by(write))}

    @cached_property
    def local_inputs(self) -> dict[str, dict[str, Basis]]:
        """Return each event's inputs as this run alone gives them."""
        return {
            event.id: {link.event: link.basis for link in links}
            for event, links in input_links(causal_order(self.events)[0])
        }

    def inputs(self, id: str) -> dict[Address, Basis]:
        """Return everything that an event read."""
        links = {address(write): Basis.INFERRED for write in self.inferred_writes.get(id, ())}
        names = self.local_inputs[id] | {
            name: Basis.RECORDED for name in cited_sources(self.by_id[id]) if name in self.external_names
        }
        for name, basis in names.items():
            target, certainty = self.external_names.get(name, ((self.run, name), Basis.RECORDED))
            links[target] = certainty if basis is Basis.RECORDED else basis
        return links

    def ancestors(self, id: str, known: Container[Address], limit: int) -> tuple[dict[Address, Event], list[Address]]:
        """Return an event with its ancestors in this run, and their inputs from other runs.

        Past `limit` events nothing is returned, because a partial history would make claims look unsupported.
        """
        found: dict[Address, Event] = {}
        pending, external = [(self.run, id)], []
        while pending and len(found) <= limit:
            target = pending.pop()
            if target[0] != self.run:
                external.append(target)
            elif target not in found and target not in known and target[1] in self.by_id:
                found[target] = self.by_id[target[1]]
                pending += self.inputs(target[1])
        return (found, external) if len(found) <= limit else ({}, [])

    @property
    def external(self) -> list[Address]:
        """Return the events of other runs that this run read."""
        writes = (
            address(write) for writes in self.inferred_writes.values() for write in writes if write.run != self.run
        )
        return list(dict.fromkeys([*(target for target, _ in self.external_names.values()), *writes]))

    def _unknown_names(self, event: Event) -> list[str]:
        names = [link.event for link in event.inputs or () if link.event not in self.by_id]
        if event.sources or event.claims:
            names += [
                name for name in cited_sources(event) if name not in self.by_id and self._may_be_memory(name, event)
            ]
        return names

    def _may_be_memory(self, source: str, reader: Event) -> bool:
        """Return whether a source may name a write. Most name a document, and a full search opens every run."""
        return bool(
            self._qualified(source) or (ID.fullmatch(source) and self._catalogue.memory.with_id(source, reader))
        )

    def _qualified(self, name: str) -> Address | None:
        splits = ((name[:at], name[at + 1 :]) for at, letter in enumerate(name) if letter == "/")
        return next((split for split in splits if split[0] in self._catalogue.parts), None)

    def _resolve(self, name: str, reader: Event) -> tuple[Address, Basis] | None:
        catalogue = self._catalogue
        if (target := self._qualified(name)) and any(event.id == target[1] for event in catalogue.load(target[0])):
            return target, Basis.RECORDED
        writes = catalogue.memory.with_id(name, reader) if is_memory_read(reader) else []
        if len(writes) == 1 and reader.key in (None, writes[0].key):
            return address(writes[0]), Basis.RECORDED
        if write := version_read(reader, [write for write in writes if write.key == reader.key]):
            return address(write), Basis.INFERRED
        runs = catalogue.runs_with_id(name, limit=2)  # A second run makes the name ambiguous.
        events = catalogue.load(runs[0]) if len(runs) == 1 else []
        found = next((event for event in events if event.id == name and not precedes(reader, event)), None)
        if found is None:
            return None
        # Where two runs number their events alike, the name may as well be that of a line which this run has lost.
        is_certain = found.kind is Kind.MEMORY_WRITE or self.by_id.keys().isdisjoint(event.id for event in events)
        return address(found), Basis.RECORDED if is_certain else Basis.INFERRED

    def _may_read_memory(self, event: Event) -> bool:
        if event.kind is Kind.TOOL_RESULT and not is_memory_read(event):
            return not is_storing_tool(event.tool) and bool(self._catalogue.workspaces) and self._opens_markdown(event)
        return event.kind in (Kind.MEMORY_READ, Kind.TOOL_RESULT) and not event.failed

    def _opens_markdown(self, result: Event) -> bool:
        calls = (self.by_id.get(link.event) for link in result.inputs or ())
        return any(call and call.kind is Kind.TOOL_CALL and _MARKDOWN.search(call.text) for call in calls)

    def _names_a_write(self, read: Event) -> bool:
        names = [*(link.event for link in read.inputs or () if link.basis is not Basis.ADJACENT), *cited_sources(read)]
        return any(
            name in self.external_names or (name in self.by_id and self.by_id[name].kind is Kind.MEMORY_WRITE)
            for name in names
        )

    def _writes_returned_by(self, read: Event) -> Sequence[Event]:
        """Return the writes behind a read. If the run's own memory explains it, no other run is opened."""
        own = self._history.versions(read, read)
        if (write := version_read(read, own)) and returns_exactly(read, write):
            return [write]
        quoted = [] if read.key else self._history.quoted_by(read)
        if quoted and all(returns_exactly(read, write) for write in quoted):
            return quoted
        memory = self._catalogue.memory
        versions = [*own, *memory.versions(read, read)]
        if write := version_read(read, versions):
            return [write]
        return memory.quoted_by(read)

    @cached_property
    def _history(self) -> MemoryHistory:
        return MemoryHistory(self.events)
