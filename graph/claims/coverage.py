"""Content that the analysis cannot see, and the findings that it leaves open.

An event's content is hidden when the log withholds it, or when the loader passed over some of its fields.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from headwater.graph import lazy_networkx as nx
from headwater.graph.claims.claim import READ_LIMIT, text_of
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.events import Aside, Event
from headwater.graph.findings import Fault, Finding, NotAssessed
from headwater.graph.run import Run
from headwater.graph.thresholds import RECENT_EVENTS

# The faults that rest on something being absent, with what that is.
_ABSENT = {
    Fault.UNSUPPORTED_CLAIM: "the source of a claim",
    Fault.AUTHORITY_CONFUSION: "a check of a guess",
    Fault.FALSE_COMPLETION: "work that was reported as done",
    Fault.UNMET_REQUIREMENT: "work that seems to be left undone",
}


def hides_content(event: Event) -> bool:
    """Return whether the event may hold evidence that was not read. A model's own reasoning is no evidence."""
    return bool(event.unread or event.withheld) and event.aside != Aside.THOUGHT


def has_missing_context(lineage: Lineage, event: Event) -> bool:
    """Return whether the event's inputs, or the events shortly before it, are missing or only partly read."""
    run = lineage.run
    if event.unread or any(link.event not in run for link in event.inputs or ()):
        return True
    context = (*lineage.input_events(event), *run.preceding(event.id, RECENT_EVENTS))
    return any(e.truncated or e.withheld or e.unread or len(e.text) > READ_LIMIT for e in context)


def log_holds(run: Run) -> str:
    """Return the words that open a statement of what the log lacks, limited to the part that was read."""
    return "the part of the log that was read has" if any(event.unread for event in run.events) else "the log holds"


def unread_content(run: Run) -> Iterator[NotAssessed]:
    """Yield one entry for each reason why some events were not read whole."""
    events: defaultdict[str, list[str]] = defaultdict(list)
    for event in run.events:
        if event.withheld:
            events[event.withheld].append(event.id)
        if event.unread:
            events[f"content in these fields was not read: {', '.join(sorted(set(event.unread)))}"].append(event.id)
        if len(text_of(event)) > READ_LIMIT:
            events[f"only the first {READ_LIMIT:,} characters of an event are split into claims"].append(event.id)
    return (NotAssessed(run.id, reason, events=tuple(ids)) for reason, ids in events.items())


def set_aside_unprovable(lineage: Lineage, results: Iterable[Finding | NotAssessed]) -> list[Finding | NotAssessed]:
    """Return the results, with `NotAssessed` in place of each finding that hidden content could refute."""
    kept: list[Finding | NotAssessed] = []
    open_events: defaultdict[Fault, dict[str, None]] = defaultdict(dict)
    for result in results:
        if isinstance(result, Finding) and result.kind in _ABSENT and _may_be_refuted(lineage, result):
            open_events[result.kind][result.at.event] = None
        else:
            kept.append(result)
    for kind, ids in open_events.items():
        reason = f"{_ABSENT[kind]} may be in content that was not recorded or not read"
        kept.append(NotAssessed(lineage.run.id, reason, kind, tuple(ids)))
    return kept


def _may_be_refuted(lineage: Lineage, finding: Finding) -> bool:
    """Return whether hidden content lies where the absent thing would be: anywhere upstream, or since the origin."""
    run, at = lineage.run, lineage.run[finding.at.event]
    if at.unread:
        return True
    if finding.kind is Fault.UNSUPPORTED_CLAIM or finding.origin is None:
        return at.id in _downstream_of_hidden(lineage) or any(map(hides_content, run.preceding(at.id, RECENT_EVENTS)))
    return any(map(hides_content, run.between(finding.origin.event, at.id)))


@cached_per_lineage
def _downstream_of_hidden(lineage: Lineage) -> set[str]:
    """Return the ids of the events that hide content, and of all that descend from one."""
    hiding = [event.id for event in lineage.run.ordered if hides_content(event)]
    return set().union(*nx.bfs_layers(lineage.run.graph, hiding))
