"""What the limits on the search for broken rules and forged orders left out."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from headwater.graph.findings import Fault, NotAssessed
from headwater.graph.grouping import group_by


class Skipped(NamedTuple):
    """An event that was not examined in full."""

    reason: str
    event: str


def not_assessed(run: str, kind: Fault, results: Iterable[object]) -> Iterator[NotAssessed]:
    """Yield one entry for each reason among the results that are `Skipped`."""
    skipped = (result for result in results if isinstance(result, Skipped))
    for reason, group in group_by(skipped, lambda each: each.reason).items():
        yield NotAssessed(run, reason, kind, tuple(dict.fromkeys(each.event for each in group)))
