"""A run's data-flow edges: those on record, and those that order and addressing suggest where none are."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from headwater.graph import lazy_networkx as nx
from headwater.graph.events import Basis, Event, Kind, Link

_BROADCAST_KINDS = frozenset({Kind.TASK, Kind.MESSAGE, Kind.OUTPUT, Kind.RECEIPT})  # Seen by all, if addressed to none.
_BOOKKEEPING_KINDS = frozenset({Kind.CONFIG, Kind.SEAL})
_EDGE_DATA = {basis: {"basis": basis} for basis in Basis}  # Shared by all edges, which the frozen graph never changes.
_NO_DATA: dict[str, object] = {}
_KEPT_VIEWS = 4096  # Past so many, all are dropped and made again as needed, to save memory.

_Edges = dict[str, dict[str, Any]]
_View = TypeVar("_View")


def data_flow(events: Sequence[Event]) -> "nx.DiGraph[str]":
    """Return the frozen DAG from each event to its readers. `events` must be in causal order."""
    read: _Edges = {}
    readers: _Edges = {}
    for event, links in input_links(events):
        id, inputs = event.id, {}
        for link in links:
            if (source := link.event) in readers:
                inputs[source] = readers[source][id] = _EDGE_DATA[link.basis]
        read[id], readers[id] = inputs, {}
    graph: nx.DiGraph[str] = nx.DiGraph()
    # `add_edge` would take several times as long, and make a dictionary for each edge and node.
    vars(graph).update(_node=dict.fromkeys(read, _NO_DATA), _pred=read, _succ=readers, _adj=readers)
    nx.freeze(graph)
    return graph


class _Neighbours(Mapping[str, _View]):
    """A view of each node's edges, made when it is first asked for."""

    def __init__(self, edges: _Edges, view: Callable[[dict[str, Any]], _View]) -> None:
        self._edges, self._view = edges, view
        self._kept: dict[str, _View] = {}

    def __getitem__(self, id: str) -> _View:
        if (view := self._kept.get(id)) is None:
            if len(self._kept) == _KEPT_VIEWS:
                self._kept.clear()
            view = self._kept[id] = self._view(self._edges[id])
        return view

    def __iter__(self) -> Iterator[str]:
        return iter(self._edges)

    def __len__(self) -> int:
        return len(self._edges)


def inputs_and_readers(graph: "nx.DiGraph[str]") -> tuple[Mapping[str, dict[str, Basis]], Mapping[str, list[str]]]:
    """Return look-ups by event id: what the event read, with the basis of each edge, and what read the event."""
    return _Neighbours(vars(graph)["_pred"], _bases), _Neighbours(vars(graph)["_succ"], list)


def _bases(edges: dict[str, Any]) -> dict[str, Basis]:
    return {source: edge["basis"] for source, edge in edges.items()}


def input_links(events: Sequence[Event]) -> Iterator[tuple[Event, Sequence[Link]]]:
    """Yield each event with links to what it read. Of two links to the same event, the later one holds."""
    guesser = _InputGuesser(events) if any(event.inputs is None for event in events) else None
    earlier: set[str] = set()
    for event in events:
        links = guesser.guess(event, earlier) if guesser and event.inputs is None else event.inputs or ()
        if event.sources or event.claims:
            links = [*links, *(Link(source) for source in cited_sources(event) if source in earlier)]
        yield event, links
        earlier.add(event.id)
        if guesser:
            guesser.add(event)


def cited_sources(event: Event) -> Iterator[str]:
    yield from event.sources or ()
    for claim in event.claims:
        yield from claim.sources or ()


class _InputGuesser:
    """Tracks what each agent could have seen so far, for events that do not record their inputs."""

    def __init__(self, events: Sequence[Event]) -> None:
        # The gate runs each job as a process of its own, so the order of its ledger shows no data flow.
        self._only_gated = all(e.kind in (Kind.RECEIPT, Kind.SEAL) or (e.kind is Kind.TASK and e.gate) for e in events)
        self._parent_of: dict[str, str] = {}
        self._subtask_receipts: defaultdict[str, list[str]] = defaultdict(list)
        self._last_event: str | None = None
        self._last_broadcast: str | None = None
        self._last_by_agent: dict[str, str] = {}
        self._inboxes: defaultdict[str, list[str]] = defaultdict(list)

    def guess(self, event: Event, earlier: Container[str]) -> list[Link]:
        """Return links to the agent's last event, the last broadcast, the agent's unread messages and its task."""
        if event.kind in _BOOKKEEPING_KINDS:
            return []
        if self._only_gated:
            return self._within_job(event, earlier)
        adjacent = [self._last_by_agent.get(event.agent)]
        if event.kind is not Kind.TOOL_RESULT:
            adjacent.append(self._last_broadcast)
        links = [Link(id, Basis.ADJACENT) for id in adjacent if id]
        links += [Link(id, Basis.INFERRED) for id in self._inboxes.get(event.agent, ())]
        if event.parent and event.parent.event in earlier:
            links.append(Link(event.parent.event, Basis.INFERRED))
        return links or ([Link(self._last_event, Basis.ADJACENT)] if self._last_event else [])

    def _within_job(self, event: Event, earlier: Container[str]) -> list[Link]:
        """Return links to a gated event's task and, for a receipt, to the receipts of the task's subtasks."""
        if not event.parent or event.parent.event not in earlier:
            return []
        receipts = self._subtask_receipts[event.parent.event] if event.kind is Kind.RECEIPT else []
        return [*(Link(id, Basis.ADJACENT) for id in receipts), Link(event.parent.event, Basis.INFERRED)]

    def add(self, event: Event) -> None:
        if event.kind in _BOOKKEEPING_KINDS:
            return
        if self._only_gated and event.parent:
            self._parent_of[event.id] = event.parent.event
            if event.kind is Kind.RECEIPT and (outer := self._parent_of.get(event.parent.event)):
                self._subtask_receipts[outer].append(event.id)
        self._inboxes.pop(event.agent, None)
        self._last_event = self._last_by_agent[event.agent] = event.id
        if event.to:
            self._inboxes[event.to].append(event.id)
        elif event.kind in _BROADCAST_KINDS:
            self._last_broadcast = event.id
