"""Giving each span its parent, whatever state the ids are in."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from headwater.loaders.records import Account
from headwater.loaders.tracing.shapes import mark_merged
from headwater.loaders.tracing.spans import Span, Work

_SAME_MOMENT = 0.002  # Exporters round times differently.


def planted(spans: Iterable[Span], account: Account) -> list[Span]:
    """The spans in order of time, without copies, each with its `parent` and none its own ancestor."""
    kept = sorted(_distinct(spans, account), key=lambda span: span.began)
    holders: defaultdict[tuple[str, str], list[Span]] = defaultdict(list)
    anywhere: defaultdict[str, list[Span]] = defaultdict(list)
    for span in kept:
        holders[span.trace, span.id].append(span)
        anywhere[span.id].append(span)
    for (_, id), sharing in holders.items():
        if len(sharing) > 1:
            account.note(sharing[1].record.place, f"{len(sharing)} spans share the id {id}; all are kept")
    for span in kept:
        if sharing := holders.get((span.trace, span.parent_id), []):
            span.parent = _enclosing(sharing, span)
        elif len(span.parent_id) >= 12 and len(elsewhere := anywhere.get(span.parent_id, [])) == 1:
            span.parent = elsewhere[0]
    _cut_cycles(kept, account)
    _note_orphans(kept, holders.keys(), account)
    return kept


def top_down(spans: list[Span]) -> list[Span]:
    children: defaultdict[Span | None, list[Span]] = defaultdict(list)
    for span in spans:
        children[span.parent].append(span)
    found, stack = [], children[None][::-1]
    while stack:
        found.append(stack.pop())
        stack += children[found[-1]][::-1]
    return found


def _distinct(spans: Iterable[Span], account: Account) -> Iterable[Span]:
    latest: dict[object, Span] = {}
    for span in sorted(spans, key=lambda span: span.began):
        key = (span.trace, span.id, span.name, span.call, span.result, *span.reply, *span.prompt[-1:])
        if key in latest and span.began - latest[key].began < _SAME_MOMENT:
            mark_merged([span.record], account)
        else:
            latest[key] = span
            yield span


def _enclosing(sharing: list[Span], child: Span) -> Span:
    """Of the spans that hold one id, the latest to have begun that was still running."""
    end = max(1, bisect_right(sharing, child.began, key=lambda span: span.began))
    earlier = [span for span in sharing[max(0, end - 64) : end] if span is not child] or sharing[:1]
    return next((span for span in reversed(earlier) if span.ended >= child.ended), earlier[-1])


def _cut_cycles(spans: list[Span], account: Account) -> None:
    walk: dict[Span, int] = {}
    for number, start in enumerate(spans):
        span: Span | None = start
        while span and span not in walk:
            walk[span] = number
            span = span.parent
        if span and walk[span] == number:
            message = f"span {span.id} names {span.parent_id} as its parent, which closes a cycle; that link is left out"
            account.note(span.record.place, message)
            span.parent = None


def _note_orphans(spans: list[Span], ids: Iterable[tuple[str, str]], account: Account) -> None:
    """Only where agents' work is below: services drop the spans of their plumbing all the time."""
    known, busy = set(ids), set()
    for span in reversed(top_down(spans)):
        if span.work is Work.OTHER and span not in busy:
            continue
        if span.parent:
            busy.add(span.parent)
        elif span.parent_id and (span.trace, span.parent_id) not in known:
            known.add((span.trace, span.parent_id))
            account.note(span.record.place, f"the parent span {span.parent_id} is missing; its children stay in the run")
