"""One run as two graphs: who assigned whom, and who read what."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

import networkx as nx

from headwater.graph.ancestry import Ancestry
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Basis, Diagnostic, Event, Kind, Link
from headwater.graph.ordering import arrange
from headwater.graph.wiring import wire

_COST = {Basis.RECORDED: 1, Basis.INFERRED: 3, Basis.ADJACENT: 9}


class Run:
    """Events whose `run` is another's are borrowed: they are in the graphs, but not in `events`."""

    def __init__(self, id: str, events: Sequence[Event]) -> None:
        self.id = id
        self.ordered, self.diagnostics = arrange(events)
        self.events = [event for event in self.ordered if event.run == id]
        self.rank = {event.id: index for index, event in enumerate(self.ordered)}
        self.inputs: dict[str, dict[str, Basis]] = {}
        for event, links in wire(self.ordered):
            self.inputs[event.id] = {link.event: link.basis for link in links if self._holds(link, event)}
            if event.parent:
                self._holds(event.parent, event)

    def _holds(self, link: Link, event: Event) -> bool:
        rank = self.rank.get(link.event)
        if rank is None and event.run == self.id:
            self.diagnostics.append(Diagnostic(event.place, f"{event.id} names {link.event}, which is not on record"))
        return rank is not None and rank < self.rank[event.id]

    def __contains__(self, id: str) -> bool:
        return id in self.rank

    def __getitem__(self, id: str) -> Event:
        if id not in self.rank:
            raise HeadwaterError(f"Run {self.id} has no event {id}; `headwater events` lists them.")
        return self.ordered[self.rank[id]]

    @cached_property
    def flow(self) -> "nx.DiGraph[str]":
        """Data flow, a DAG from each event to those that read it. Every edge has a `basis`."""
        return self._graph((a, b, basis) for b, inputs in self.inputs.items() for a, basis in inputs.items())

    @cached_property
    def delegation(self) -> "nx.DiGraph[str]":
        """Delegation, a forest from each task to the events that ran under it. Every edge has a `basis`."""
        return self._graph(
            (event.parent.event, event.id, event.parent.basis)
            for event in self.ordered
            if event.parent and self.parent(event.id)
        )

    def _graph(self, edges: Iterable[tuple[str, str, Basis]]) -> "nx.DiGraph[str]":
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.rank)
        graph.add_edges_from((a, b, {"basis": basis}) for a, b, basis in edges)
        return graph

    @cached_property
    def _ancestry(self) -> Ancestry:
        return Ancestry(list(self.rank), self.inputs)

    @cached_property
    def agents(self) -> list[str]:
        return list(dict.fromkeys(event.agent for event in self.events))

    @cached_property
    def output(self) -> Event:
        """The final answer: the last output, else the last thing that an agent said, else the last event."""
        for kind in (Kind.OUTPUT, Kind.MESSAGE):
            for event in reversed(self.events):
                if event.kind is kind and (kind is Kind.OUTPUT or (event.text and not event.by_human)):
                    return event
        return next((event for event in reversed(self.events) if event.kind is not Kind.SEAL), self.events[-1])

    @cached_property
    def records_tools(self) -> bool:
        """Without any tool event, the log cannot show that a claim lacks a source."""
        return any(event.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT) for event in self.events)

    def parent(self, id: str) -> Event | None:
        link = self[id].parent
        return self[link.event] if link and self.rank.get(link.event, len(self.rank)) < self.rank[id] else None

    def reaches(self, source: str, target: str) -> bool:
        """Whether `source` is `target` or upstream of it in the data flow."""
        return source in self.inputs[target] or self._ancestry.reaches(source, target)

    def upstream(self, id: str) -> list[Event]:
        return self._in_order(nx.ancestors(self.flow, id))

    def downstream(self, id: str) -> list[Event]:
        return self._in_order(nx.descendants(self.flow, id))

    def _in_order(self, ids: Iterable[str]) -> list[Event]:
        return [self.ordered[rank] for rank in sorted(map(self.rank.__getitem__, ids))]

    def route(self, source: str, target: str) -> list[tuple[Event, Basis]]:
        """The best-evidenced way downstream, without `source` itself; empty if there is none."""
        if source in self.inputs[target]:
            return [(self[target], self.inputs[target][source])]
        if not self.reaches(source, target):
            return []
        _, ids = nx.bidirectional_dijkstra(self.flow, source, target, lambda _a, _b, edge: _COST[edge["basis"]])
        return [(self[b], self.inputs[b][a]) for a, b in pairwise(ids)]
