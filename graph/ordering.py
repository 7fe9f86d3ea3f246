"""Sorts a run's events into causal order, despite repeated ids, cycles and wrong clocks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from headwater.graph import lazy_networkx as nx
from headwater.graph.edges import cited_sources
from headwater.graph.events import UNZONED, Basis, Diagnostic, Event, Link


def causal_order(events: Sequence[Event]) -> tuple[list[Event], list[Diagnostic]]:
    """Return the events sorted by links, then clocks, then log order, and what was wrong with them.

    Afterwards ids are unique, and only a link that closes a cycle points forward.
    """
    diagnostics: list[Diagnostic] = []
    ordered = _by_clock(events, diagnostics)
    rank = {event.id: index for index, event in enumerate(ordered)}
    if len(rank) < len(ordered):
        ordered = _with_unique_ids(ordered, diagnostics)
        rank = {event.id: index for index, event in enumerate(ordered)}
    links_forward = any(rank.get(id, -1) >= at for at, event in enumerate(ordered) for id in _prerequisites(event))
    return (_by_links(ordered, rank, diagnostics) if links_forward else ordered), diagnostics


def _prerequisites(event: Event) -> list[str]:
    """Return the ids that must come before an event. Cited sources count only if the event has no time."""
    ids = [link.event for link in event.inputs or ()]
    if event.parent:
        ids.append(event.parent.event)
    if not event.time:
        ids += [source for source in cited_sources(event) if source != event.id]
    return ids


def _by_clock(events: Sequence[Event], diagnostics: list[Diagnostic]) -> list[Event]:
    """Return the events sorted by time. An event without a time stays after the one logged before it."""
    times = [event.time for event in events if event.time]
    if times == sorted(times):
        return list(events)
    clock = times[0]
    keys = [(clock := event.time or clock, index) for index, event in enumerate(events)]
    unzoned = [event for event in events if event.time and event.time.tzname() == UNZONED]
    if 0 < len(unzoned) < len(times):
        message = "this time has no zone and others in its run have one; it is read as UTC, which may misorder the run"
        diagnostics.append(Diagnostic(unzoned[0].place, message))
    if steps := list(_unlinked_steps_back(events)):
        message = "this is timed before the record above it and names no inputs, so the clock orders it"
        diagnostics.append(_one_diagnostic(steps, message))
    return [events[index] for _, index in sorted(keys)]


def _unlinked_steps_back(events: Sequence[Event]) -> Iterator[Event]:
    """Yield the events timed before the record above them, in a run with no links to settle the order."""
    if all(event.inputs is None for event in events):
        for above, event in pairwise(events):
            steps_back = above.time and event.time and event.time < above.time
            if steps_back and above.place.path == event.place.path:
                yield event


def _by_links(events: list[Event], rank: dict[str, int], diagnostics: list[Diagnostic]) -> list[Event]:
    """Return the events in topological order, closest to `rank`, after dropping each link that closes a cycle."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(rank)
    graph.add_edges_from((source, event.id) for event in events for source in _prerequisites(event) if source in rank)
    component = {id: index for index, ids in enumerate(nx.strongly_connected_components(graph)) for id in ids}
    for source, target in [(a, b) for a, b in graph.edges if component[a] == component[b] and rank[a] >= rank[b]]:
        graph.remove_edge(source, target)
        message = f"{target} names {source}, which closes a cycle; that link is left out"
        diagnostics.append(Diagnostic(events[rank[target]].place, message))
    early = [
        event
        for event in events
        for link in event.inputs or ()
        if link.basis is Basis.RECORDED and graph.has_edge(link.event, event.id)
        if event.time and event.time < (events[rank[link.event]].time or event.time)
    ]
    if early:
        diagnostics.append(
            _one_diagnostic(early, f"{early[0].id} is timed before an event that it read; links order them")
        )
    return [events[rank[id]] for id in nx.lexicographical_topological_sort(graph, rank.__getitem__)]


def _one_diagnostic(events: list[Event], message: str) -> Diagnostic:
    """Return one diagnostic at the first event, which counts the others."""
    more = len({event.id for event in events}) - 1
    return Diagnostic(events[0].place, message + (f" (and {more:,} more like it)" if more else ""))


def _with_unique_ids(events: list[Event], diagnostics: list[Diagnostic]) -> list[Event]:
    """Return the events with repeated ids renamed `id~2`, `id~3`. A link means the latest earlier holder."""
    counts, taken = Counter(event.id for event in events), {event.id for event in events}
    seen: Counter[str] = Counter()
    latest: dict[str, str] = {}

    def renamed_link(link: Link) -> Link:
        return Link(latest.get(link.event, link.event), link.basis)

    def renamed_sources(sources: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return sources and tuple(latest.get(source, source) for source in sources)

    unique = []
    for event in events:
        seen[event.id] += 1
        name = event.id
        while seen[event.id] > 1 and name in taken:
            name = f"{event.id}~{seen[event.id]}" if name == event.id else name + "~"
        if seen[event.id] == 2:
            message = f"{counts[event.id]} events share the id {event.id}; all are kept, from here on as {name} and up"
            diagnostics.append(Diagnostic(event.place, message))
        unique.append(
            replace(
                event,
                id=name,
                parent=event.parent and renamed_link(event.parent),
                inputs=event.inputs and tuple(map(renamed_link, event.inputs)),
                sources=renamed_sources(event.sources),
                claims=tuple(replace(claim, sources=renamed_sources(claim.sources)) for claim in event.claims),
            )
        )
        taken.add(name)
        latest[event.id] = name
    return unique
