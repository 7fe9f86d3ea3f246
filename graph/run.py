"""One run: its events in causal order, and the graph of who read what."""

from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from itertools import pairwise
from typing import TypeVar
from weakref import WeakKeyDictionary

from headwater.graph import lazy_networkx as nx
from headwater.graph.edges import data_flow, inputs_and_readers
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Basis, Diagnostic, Event, Kind
from headwater.graph.ordering import causal_order
from headwater.graph.reachability import ReachabilityIndex

_Result = TypeVar("_Result")

# A route takes one weaker edge only in place of three or more of the next stronger basis.
_EDGE_COST = {Basis.RECORDED: 1, Basis.INFERRED: 3, Basis.ADJACENT: 9}


class Run:
    """A run's events, and their data flow in `graph`: a DAG of event ids, whose edges each have a `basis`.

    `ordered` and `graph` also hold the events of other runs that this one read; `events` holds only its own. By
    event id, `rank` gives the index in `ordered`, `inputs` the events that it read with the basis of each edge, and
    `readers` the events that read it, in causal order.
    """

    def __init__(self, id: str, events: Sequence[Event]) -> None:
        self.id = id
        self.ordered, self.diagnostics = causal_order(events)
        self.events = [event for event in self.ordered if event.run == id]
        self.rank = {event.id: index for index, event in enumerate(self.ordered)}
        self.graph = data_flow(self.ordered)
        self.inputs, self.readers = inputs_and_readers(self.graph)
        self.diagnostics += dict.fromkeys(
            Diagnostic(event.place, f"{event.id} names {link.event}, which is not on record")
            for event in self.events
            for link in (*(event.inputs or ()), event.parent)
            if link and link.event not in self.rank
        )

    def __contains__(self, id: str) -> bool:
        return id in self.rank

    def __getitem__(self, id: str) -> Event:
        if id not in self.rank:
            raise HeadwaterError(f"Run {self.id} has no event {id}; `headwater events` lists them.")
        return self.ordered[self.rank[id]]

    @cached_property
    def delegation(self) -> "nx.DiGraph[str]":
        """Return the forest from each task to the events that ran under it."""
        forest: nx.DiGraph[str] = nx.DiGraph()
        forest.add_nodes_from(self.graph)
        forest.add_edges_from((task.id, id) for id in self.graph if (task := self.parent(id)))
        return forest

    @cached_property
    def _reachability(self) -> ReachabilityIndex:
        return ReachabilityIndex(self.graph, self.rank)

    @cached_property
    def agents(self) -> list[str]:
        return list(dict.fromkeys(event.agent for event in self.events))

    @cached_property
    def output(self) -> Event:
        """Return the final answer: the last output, else an agent's last message, else the last event."""
        latest_first = self.events[::-1]
        return (
            next((e for e in latest_first if e.kind is Kind.OUTPUT), None)
            or next((e for e in latest_first if e.kind is Kind.MESSAGE and e.text and not e.by_human), None)
            or next((e for e in latest_first if e.kind is not Kind.SEAL), latest_first[0])
        )

    @cached_property
    def kinds(self) -> set[Kind]:
        """Return the kinds of event that occur in `ordered`."""
        return {event.kind for event in self.ordered}

    @cached_property
    def records_tools(self) -> bool:
        """Return whether the log holds any tool event. Without one, it cannot show that a claim lacks a source."""
        return any(event.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT) for event in self.events)

    def parent(self, id: str) -> Event | None:
        """Return the task that an event ran under, unless the link is dangling or closes a cycle."""
        link = self[id].parent
        return self[link.event] if link and link.event in self and self.rank[link.event] < self.rank[id] else None

    def preceding(self, id: str, count: int) -> list[Event]:
        """Return the `count` events just before an event in causal order, whether or not the event read them."""
        return self.ordered[max(self.rank[id] - count, 0) : self.rank[id]]

    def between(self, first: str, last: str) -> list[Event]:
        """Return the events between two others in causal order, without either end."""
        return self.ordered[self.rank[first] + 1 : self.rank[last]]

    def reaches(self, source: str, target: str) -> bool:
        """Return whether `source` is `target` or one of its ancestors in the data flow."""
        first, last = self.rank[source], self.rank[target]
        if first >= last:
            return first == last
        return self.graph.has_edge(source, target) or self._reachability.reaches(first, last)

    def upstream(self, id: str) -> list[Event]:
        """Return an event's ancestors in the data flow, in causal order."""
        return self._reached_from(id, reverse=True)

    def downstream(self, id: str) -> list[Event]:
        """Return an event's descendants in the data flow, in causal order."""
        return self._reached_from(id, reverse=False)

    def _reached_from(self, id: str, *, reverse: bool) -> list[Event]:
        edges = nx.bfs_edges(self.graph, self[id].id, reverse=reverse)  # `ancestors` would hold every id twice.
        return [self.ordered[rank] for rank in sorted(self.rank[reached] for _, reached in edges)]

    def route(self, source: str, target: str) -> list[tuple[Event, Basis]]:
        """Return the best-evidenced path after `source`, as each event with the basis of the edge into it.

        A direct edge always wins. The list is empty if there is no path.
        """
        if not self.reaches(source, target):
            return []
        ids = [source, target]
        if not self.graph.has_edge(source, target):
            _, ids = nx.bidirectional_dijkstra(self.graph, source, target, lambda _a, _b, e: _EDGE_COST[e["basis"]])
        return [(self[b], self.graph.edges[a, b]["basis"]) for a, b in pairwise(ids)]


def cached_per_run(function: Callable[[Run], _Result]) -> Callable[[Run], _Result]:
    """Cache a function of a run, for as long as that run lives. The result must not refer to the run."""
    results: WeakKeyDictionary[Run, _Result] = WeakKeyDictionary()

    @wraps(function)
    def cached(run: Run) -> _Result:
        if run not in results:
            results[run] = function(run)
        return results[run]

    return cached
