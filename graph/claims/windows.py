"""Divide a very long run into overlapping windows, so that only one window's claims are in memory at a time."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from headwater.graph.claims.claim import READ_LIMIT
from headwater.graph.events import Event
from headwater.graph.findings import Fault, Finding, NotAssessed, Severity
from headwater.graph.run import Run

# All in characters of text, whose claims take up to 60 bytes for each.
_MAX_WHOLE_RUN = 3_000_000
_WINDOW = 300_000
_LOOK_BACK = 750_000  # About 200,000 tokens, which is all that most models can have had in view.
_LOOK_AHEAD = 200_000
_EVENT_SIZE = 200  # What an event counts for besides its text. Many short events leave less memory for claims.


class Window(NamedTuple):
    """The ranks of the events that are examined together, and of the events with which they are compared."""

    own: range
    compared: range


def windows_of(events: Sequence[Event]) -> list[Window]:
    """Return the windows of the events, in order. Nearly every run is one window."""
    offsets = [0, *accumulate([min(len(event.text), READ_LIMIT) + _EVENT_SIZE for event in events])]
    if offsets[-1] <= _MAX_WHOLE_RUN:
        return [Window(range(len(events)), range(len(events)))]

    def ranks(start: int, stop: int) -> range:
        return range(bisect_left(offsets, start, hi=len(events)), bisect_left(offsets, stop, hi=len(events)))

    bounds = pairwise(range(0, offsets[-1] + _WINDOW + 1, _WINDOW))
    return [Window(ranks(start, stop), ranks(start - _LOOK_BACK, stop + _LOOK_AHEAD)) for start, stop in bounds]


def as_proven_in(window: Window, run: Run, finding: Finding) -> Finding:
    """Return the finding, made low if what would disprove it may lie outside the window.

    That is a check between its two ends, or a later correction. A claim that reached the output had no correction.
    """
    ends = (ref.event for ref in (finding.origin, finding.at) if ref)
    reached_output = finding.severity is Severity.HIGH and finding.kind is not Fault.UNMET_REQUIREMENT
    is_final = reached_output or window.compared.stop == len(run.ordered)
    if finding.severity is Severity.LOW or (is_final and all(run.rank[end] in window.compared for end in ends)):
        return finding
    summary = f"{finding.summary} The run is too long to rule out a check or a correction."
    return replace(finding, severity=Severity.LOW, summary=summary)


def window_limit(run: str, windows: Sequence[Window]) -> list[NotAssessed]:
    """Return the notice of what was left out, if the run has several windows."""
    reason = "the run is very long, so it was analysed in overlapping parts, and claims far apart were not compared"
    return [NotAssessed(run, reason)] if len(windows) > 1 else []
