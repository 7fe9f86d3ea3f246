"""What goes into a bundle besides the reports: the events, and the conclusions drawn from them."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from headwater.graph.analysis import Analysis
from headwater.graph.events import Event, Place
from headwater.graph.findings import Finding
from headwater.graph.run import Run
from headwater.loaders import format1
from headwater.loaders.records import Account, Record
from headwater.review import bundle
from headwater.review.masking import Mask

if TYPE_CHECKING:
    from headwater.review.case import Case

_CHAIN = ("seq", "prev", "hash")


@dataclass(frozen=True, slots=True)
class Contents:
    files: dict[str, bytes]
    borrowed_from: list[str]
    finding_ids: dict[str, str]  # A finding's id follows its words, so masking can change it.
    same_findings: bool


def contents(case: "Case", analysis: Analysis, mask: Mask) -> Contents:
    run = analysis.run
    records = [mask.over(_record(case, event)) for event in run.ordered]
    before = _keyed(analysis.findings, mask)
    after = _keyed(_reopened(mask.over(run.id), records).findings, mask)
    ids = {id: after[key] for key, id in before.items() if after.get(key, id) != id}
    drawn = case.conclusions.about(run.id)
    rulings = tuple(replace(ruling, finding=ids.get(ruling.finding, ruling.finding)) for ruling in drawn.rulings)
    files = {
        bundle.EVENTS: b"".join(map(_line, records)),
        bundle.CASE: _line(mask.over(replace(drawn, rulings=rulings).as_json()), indent=2),
    }
    lenders = mask.over(sorted({event.run for event in run.ordered} - {run.id}))
    return Contents(files, lenders, ids, before.keys() == after.keys())


def _record(case: "Case", event: Event) -> dict[str, Any]:
    """An excerpt is no chain, so its hashes only point back to the original."""
    record = format1.to_record(event)
    chain = {name: record.pop(name) for name in _CHAIN if name in record} if "hash" in record else {}
    record.setdefault("copied_from", {"place": str(case.locate(event)), **chain})
    return record


def _line(value: object, indent: int | None = None) -> bytes:
    return (json.dumps(value, ensure_ascii=False, indent=indent, default=str) + "\n").encode(errors="backslashreplace")


def _reopened(run: str, records: Sequence[dict[str, Any]]) -> Analysis:
    placed = (Record(value, Place(bundle.EVENTS, position)) for position, value in enumerate(records))
    return Analysis(Run(run, [format1.to_event(record, record.value["run"], Account()) for record in placed]))


def _keyed(findings: Iterable[Finding], mask: Mask) -> dict[tuple[object, ...], str]:
    """Findings' ids, by what masking leaves alone."""
    seen: Counter[tuple[str, str, str]] = Counter()
    keyed: dict[tuple[object, ...], str] = {}
    for finding in findings:
        where = (finding.kind, finding.severity, mask.over(finding.at.event))
        seen[where] += 1
        keyed[*where, seen[where]] = finding.id
    return keyed
