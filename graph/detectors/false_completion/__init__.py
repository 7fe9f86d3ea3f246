"""Detects a report that presents work as done, while the record shows a shortfall that the report does not admit."""

from collections.abc import Iterator

from headwater.graph.claims.lineage import Lineage
from headwater.graph.detectors.false_completion.disclosure import find_undisclosed_shortfalls
from headwater.graph.detectors.false_completion.receipts import find_false_exits
from headwater.graph.detectors.false_completion.uncovered_items import find_uncovered_items
from headwater.graph.detectors.false_completion.unrun_checks import find_unrun_checks
from headwater.graph.findings import Finding, NotAssessed


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    yield from find_undisclosed_shortfalls(lineage)
    yield from find_uncovered_items(lineage)
    yield from find_unrun_checks(lineage)
    yield from find_false_exits(lineage.run)
