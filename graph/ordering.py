"""Putting a run's events in causal order, whatever state their ids, links and clocks are in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import networkx as nx

from headwater.graph.events import Diagnostic, Event, Link

Edge = tuple[str, str]


def arrange(events: Sequence[Event]) -> tuple[list[Event], list[Diagnostic]]:
    """Order by links, then clocks, then the log. Afterwards ids are unique and only a cycle's link points forward."""
    diagnostics: list[Diagnostic] = []
    ordered = _by_clock(events)
    if len({event.id for event in ordered}) < len(ordered):
        ordered = _with_unique_ids(ordered, diagnostics)
    rank = {event.id: index for index, event in enumerate(ordered)}
    edges = [(source, event.id) for event in ordered for source in _needs(event) if source in rank]
    if all(rank[source] < rank[target] for source, target in edges):
        return ordered, diagnostics

    graph: nx.DiGraph[str] = nx.DiGraph(edges)
    graph.add_nodes_from(rank)
    for source, target in _cycle_closers(graph, rank):
        graph.remove_edge(source, target)
        message = f"{target} names {source}, which closes a cycle; that link is left out"
        diagnostics.append(Diagnostic(ordered[rank[target]].place, message))
    return [ordered[rank[id]] for id in nx.lexicographical_topological_sort(graph, rank.__getitem__)], diagnostics


def _needs(event: Event) -> Iterator[str]:
    if event.parent:
        yield event.parent.event
    for link in event.inputs or ():
        yield link.event


def _by_clock(events: Sequence[Event]) -> list[Event]:
    """An event without a time stays behind the one logged before it."""
    clock = next((event.time for event in events if event.time), None)
    if clock is None:
        return list(events)
    stamped = [(clock := event.time or clock, index) for index, event in enumerate(events)]
    return [events[index] for _, index in sorted(stamped)]


def _with_unique_ids(events: list[Event], diagnostics: list[Diagnostic]) -> list[Event]:
    """Later holders of an id become `id~2`, `id~3`; a link means the latest holder before it."""
    holders, taken = Counter(event.id for event in events), {event.id for event in events}
    seen: Counter[str] = Counter()
    latest: dict[str, str] = {}

    def relinked(link: Link) -> Link:
        return Link(latest.get(link.event, link.event), link.basis)

    unique = []
    for event in events:
        seen[event.id] += 1
        name = event.id
        while seen[event.id] > 1 and name in taken:
            name = f"{event.id}~{seen[event.id]}" if name == event.id else name + "~"
        if seen[event.id] == 2:
            message = f"{holders[event.id]} events share the id {event.id}; all are kept, from here on as {name} and up"
            diagnostics.append(Diagnostic(event.place, message))
        unique.append(
            replace(
                event,
                id=name,
                parent=event.parent and relinked(event.parent),
                inputs=event.inputs and tuple(map(relinked, event.inputs)),
                sources=event.sources and tuple(latest.get(source, source) for source in event.sources),
            )
        )
        taken.add(name)
        latest[event.id] = name
    return unique


def _cycle_closers(graph: "nx.DiGraph[str]", rank: dict[str, int]) -> list[Edge]:
    knot = {id: index for index, ids in enumerate(nx.strongly_connected_components(graph)) for id in ids}
    return [(a, b) for a, b in graph.edges if knot[a] == knot[b] and rank[a] >= rank[b]]
