"""Detects an event that holds a truncated copy of what was sent."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from headwater.graph.claims.lineage import Lineage
from headwater.graph.detectors.build_finding import quote_text
from headwater.graph.detectors.event_finding import event_finding
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Ref
from headwater.graph.run import Run

_MIN_COPIED = 40  # Characters that must match for a copy, since fewer match by chance; half as many in Chinese.
_MIN_LOST = 12  # Characters that must be missing for a cut, since fewer may be a sign-off or punctuation.
# Characters quoted around the cut, to fit in a quote: before and after it as sent, and before it as copied.
_SENT_BEFORE, _SENT_AFTER, _RECEIVED_BEFORE = 60, 240, 200
_CUT_ENDING = re.compile(
    r"""[\s"'}\]]*(?P<mark>(?:\.{2,3}|…)?\s*(?:[\[(<][^\n]{0,60}(?:truncat|omitted|cut|截断|截斷|省略)[^\n]{0,60}[\])>])?)"""
    r"""[\s.…"'}\]]*""",
    re.IGNORECASE,
)
_AUTOMATIC_COPY_KINDS = (Kind.TOOL_RESULT, Kind.MEMORY_READ)
_COPY_KINDS = (*_AUTOMATIC_COPY_KINDS, Kind.MEMORY_WRITE, Kind.TASK, Kind.MESSAGE)


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    run = lineage.run
    for event in (event for event in run.ordered if event.kind in _COPY_KINDS and not event.truncated):
        for id in run.inputs[event.id]:
            sent = run.ordered[run.rank[id]]
            may_be_copied = sent.text[: _MIN_COPIED // 2] in event.text and sent.kind is not Kind.TOOL_CALL
            if may_be_copied and not event.by_human and (found := _truncation(run, sent, event)):
                yield found
    if cut := tuple(event.id for event in run.events if event.truncated):
        reason = "some text is marked as cut, by a tool or by the logger, so what was left out is not known"
        yield NotAssessed(run.id, reason, Fault.TRUNCATED_HANDOFF, cut)


def _truncation(run: Run, sent: Event, arrived: Event) -> Finding | None:
    """Return a finding if `arrived` holds a cut copy of `sent`.

    A copy that ends with a whole sentence may be a chosen excerpt, unless a program made the copy or marked the cut.
    """
    text = sent.text.rstrip()
    prefix_length = _MIN_COPIED if text.isascii() else _MIN_COPIED // 2
    if len(text) < prefix_length + _MIN_LOST or (start := arrived.text.find(text[:prefix_length])) < 0:
        return None
    copy = arrived.text[start:]
    kept = bisect_left(range(len(text)), True, key=lambda index: not copy.startswith(text[: index + 1]))
    lost, rest = text[kept:], copy[kept:]
    ending = _CUT_ENDING.match(rest)
    if not ending or len(lost) < _MIN_LOST or lost[-_MIN_LOST:] in rest:
        return None
    mid_sentence = text[:kept].rstrip()[-1] not in ".!?。！？" and not lost.startswith("\n")
    is_marked, stops_at_cut = bool(ending["mark"].strip()), ending.end() == len(rest)
    may_be_excerpt = not mid_sentence and arrived.kind not in _AUTOMATIC_COPY_KINDS
    if not is_marked and (may_be_excerpt or not stops_at_cut):
        return None
    readers = run.readers[arrived.id]  # The cut does no harm if they all read the original too.
    proven = not (readers and all(run[id].inputs and sent.id in run.inputs[id] for id in readers))
    summary = f"Only {kept:,} of the {len(text):,} characters from {sent.agent} arrived at {arrived.id}"
    summary += f"; the rest began {quote_text(lost)}"
    origin = Ref.to(sent, text[max(kept - _SENT_BEFORE, 0) : kept + _SENT_AFTER], lost[:_SENT_AFTER].strip())
    at = Ref.to(arrived, copy[max(kept - _RECEIVED_BEFORE, 0) : kept + ending.end()])
    return event_finding(run, Fault.TRUNCATED_HANDOFF, summary, Cause.BAD_CONTEXT, origin, at, proven=proven)
