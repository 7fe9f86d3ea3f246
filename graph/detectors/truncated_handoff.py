"""What arrived is a cut copy of what was sent."""

import re
from collections.abc import Iterator

from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Ref, Severity
from headwater.graph.lineage import Lineage
from headwater.graph.telling import shortened

_OPENING, _LEAST_LOST = 40, 12  # Characters that must match for a copy, and that must be missing for a cut.
_CUT_MARK = re.compile(
    r"[\s\"'}\]]*(?:\.{3}|…)?\s*(?:[\[(<][^\n]{0,60}(?:truncat|omitted|cut|截断|截斷|省略)[^\n]{0,60}[\])>])?[\s.…\"'}\]]*",
    re.I,
)
_COPIES = (Kind.TOOL_RESULT, Kind.MEMORY_READ, Kind.MEMORY_WRITE, Kind.TASK, Kind.MESSAGE)


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    run = lineage.run
    for event in run.ordered:
        for id in run.inputs[event.id] if event.kind in _COPIES and not event.truncated else ():
            sent = run[id]
            if (
                len(sent.text) > _OPENING
                and sent.text[: _OPENING // 2] in event.text
                and (found := _cut(lineage, sent, event))
            ):
                yield found
    if stored_cut := tuple(event.id for event in run.events if event.truncated):
        reason = "the logger cut some text before it was stored, so what arrived there is not known"
        yield NotAssessed(run.id, reason, Fault.TRUNCATED_HANDOFF, stored_cut)


def _cut(lineage: Lineage, sent: Event, arrived: Event) -> Finding | None:
    """A copy that ends with a whole sentence may be a chosen excerpt, unless a machine made it or marked the cut."""
    text, start = sent.text.rstrip(), arrived.text.index(sent.text[: _OPENING // 2])
    copy = arrived.text[start:]
    kept = next((n for n, (a, b) in enumerate(zip(text, copy, strict=False)) if a != b), min(len(text), len(copy)))
    lost, rest = text[kept:], copy[kept:]
    mark = _CUT_MARK.match(rest)
    marked = bool(
        mark
        and re.search(r"\.{3}|…|[\[(<]", rest[: mark.end()])
        or text[kept - 1 : kept] == "."
        and rest.startswith("..")
    )
    shortest = _OPENING if text.isascii() else _OPENING // 2
    if kept < shortest or len(lost) < _LEAST_LOST or not (marked or (mark and mark.end() == len(rest))):
        return None
    if lost.strip()[-_LEAST_LOST:] in rest or sent.kind is Kind.TOOL_CALL or arrived.by_human:
        return None
    midway = text[:kept].rstrip()[-1] not in ".!?。！？" and not lost.startswith("\n")
    if not (marked or midway or arrived.kind in (Kind.TOOL_RESULT, Kind.MEMORY_READ)):
        return None
    run = lineage.run
    readers = [run[id] for id in lineage.readers[arrived.id]]
    had_it_whole = (
        bool(readers)
        and all(sent.id in run.inputs[reader.id] for reader in readers if reader.inputs)
        and any(r.inputs for r in readers)
    )
    return Finding(
        run=run.id,
        kind=Fault.TRUNCATED_HANDOFF,
        severity=Severity.of(proven=not had_it_whole, reaches_output=run.reaches(arrived.id, run.output.id)),
        summary=f"Only {kept:,} of the {len(text):,} characters from {sent.agent} arrived at {arrived.id}; "
        f"the rest began {shortened(lost)}",
        cause=Cause.BAD_CONTEXT,
        origin=Ref.to(sent, text[max(kept - 60, 0) : kept + 240], lost[:240].strip()),
        at=Ref.to(arrived, copy[max(kept - 200, 0) : kept + (mark.end() if mark else 0)]),
    )
