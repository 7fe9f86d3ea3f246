"""Linking each span to its parent, despite repeated ids, missing parents and cycles."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from headwater.graph.events import Basis
from headwater.loaders.records import LoadReport
from headwater.loaders.spans.span import Span, SpanKind
from headwater.loaders.util import mark_merged

MAX_CANDIDATES = 64  # A search back in time looks at no more than this, which keeps it linear.

_ROUNDING_SECONDS = 0.002  # Exporters round times differently.
MIN_UNIQUE_ID_LENGTH = 12  # A shorter id may be a counter, which other traces use as well.


def build_span_tree(spans: Iterable[Span], load_report: LoadReport) -> list[Span]:
    """Return the spans in order of time, without copies, each with its `parent` and none its own ancestor."""
    distinct = list(_without_copies(spans, load_report))
    by_trace_and_id: defaultdict[tuple[str, str], list[Span]] = defaultdict(list)
    by_id: defaultdict[str, list[Span]] = defaultdict(list)
    for span in distinct:
        by_trace_and_id[span.trace, span.id].append(span)
        by_id[span.id].append(span)
    for (_, id), sharing in by_trace_and_id.items():
        if len(sharing) > 1:
            load_report.note(sharing[1].record.place, f"{len(sharing)} spans share the id {id}; all are kept")
    for span in distinct:
        if candidates := by_trace_and_id.get((span.trace, span.parent_id), []):
            span.parent = _choose_parent(candidates, span)
        elif len(span.parent_id) >= MIN_UNIQUE_ID_LENGTH and len(elsewhere := by_id.get(span.parent_id, [])) == 1:
            span.parent = elsewhere[0]
    _cut_cycles(distinct, load_report)
    _attach_orphans(_find_orphans(distinct, by_trace_and_id.keys(), load_report), distinct)
    return distinct


def top_down(spans: list[Span]) -> list[Span]:
    """Return the spans depth first, each parent before its children."""
    children: defaultdict[Span | None, list[Span]] = defaultdict(list)
    for span in spans:
        children[span.parent].append(span)
    ordered, stack = [], children[None][::-1]
    while stack:
        ordered.append(stack.pop())
        stack += children[ordered[-1]][::-1]
    return ordered


def started_by(spans: list[Span], time: float) -> list[Span]:
    """Return the last few spans that had started by `time`. `spans` are in order of time."""
    end = bisect_right(spans, time, key=lambda span: span.began)
    return spans[max(0, end - MAX_CANDIDATES) : end]


def _without_copies(spans: Iterable[Span], load_report: LoadReport) -> Iterator[Span]:
    """Yield the spans in order of time, and once only where several files hold the same one."""
    seen: dict[object, Span] = {}
    for span in sorted(spans, key=lambda span: span.began):
        key = (span.trace, span.id, span.name, span.call, span.result, *span.reply, *span.prompt[-1:])
        if key in seen and span.began - seen[key].began < _ROUNDING_SECONDS:
            mark_merged([span.record], load_report)
        else:
            seen[key] = span
            yield span


def _choose_parent(candidates: list[Span], child: Span) -> Span:
    """Return, of the spans that share one id, the latest to have started that was still running."""
    earlier = [span for span in started_by(candidates, child.began) if span is not child] or candidates[:1]
    return next((span for span in reversed(earlier) if span.ended >= child.ended), earlier[-1])


def _cut_cycles(spans: list[Span], load_report: LoadReport) -> None:
    visited_in: dict[Span, int] = {}
    for walk, start in enumerate(spans):
        span: Span | None = start
        while span and span not in visited_in:
            visited_in[span] = walk
            span = span.parent
        if span and visited_in[span] == walk:
            link = f"span {span.id} names {span.parent_id} as its parent"
            load_report.note(span.record.place, f"{link}, which closes a cycle; that link is left out")
            span.parent = None


def _find_orphans(spans: list[Span], ids: Container[tuple[str, str]], load_report: LoadReport) -> list[Span]:
    """Return the spans whose parent is missing, if agents' work is in them. Services often drop their other spans."""
    holds_work: set[Span] = set()
    orphans: dict[tuple[str, str], list[Span]] = {}
    for span in reversed(top_down(spans)):
        if span.kind is SpanKind.OTHER and span not in holds_work:
            continue
        if span.parent:
            holds_work.add(span.parent)
        elif span.parent_id and (span.trace, span.parent_id) not in ids:
            orphans.setdefault((span.trace, span.parent_id), []).append(span)
    for (_, id), children in orphans.items():
        load_report.note(children[-1].record.place, f"the parent span {id} is missing; its children stay in the run")
    return [span for children in orphans.values() for span in children]


def _attach_orphans(orphans: list[Span], spans: list[Span]) -> None:
    """Put each orphan under the one agent that was running then and has no other work on record for that time."""
    agents: defaultdict[str, list[Span]] = defaultdict(list)
    children: defaultdict[Span | None, list[Span]] = defaultdict(list)
    for span in spans:
        children[span.parent].append(span)
        if span.kind is SpanKind.AGENT:
            agents[span.trace].append(span)
    for orphan in orphans:
        idle = [
            agent
            for agent in started_by(agents[orphan.trace], orphan.began)
            if agent.began < orphan.began and orphan.ended < agent.ended
            if not any(child.ended > orphan.began for child in started_by(children[agent], orphan.ended))
        ]
        if len(idle) == 1 and not orphan.agent:
            orphan.parent, orphan.basis = idle[0], Basis.INFERRED
    _cut_cycles(spans, LoadReport())
