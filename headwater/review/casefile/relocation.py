"""Finds the event that a saved conclusion is about, under the id which that event has now.

A conclusion gets a warning whenever the event is not certain. docs/reports.md lists the cases.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from operator import attrgetter
from typing import TYPE_CHECKING

from headwater.graph.findings import Finding
from headwater.loaders.ledger import Ledger
from headwater.review.casefile.conclusions import Conclusion, Conclusions, Ruling
from headwater.review.casefile.fingerprint import Fingerprint, fingerprint_events
from headwater.review.casefile.release_0_1 import released_fingerprints

if TYPE_CHECKING:
    from headwater.graph.analysis import Analysis

# The loaders of other formats count their events, so those ids may shift between releases.
_FORMATS_WITH_RECORDED_IDS = frozenset({"native", "blackbox", "observations", "workspace", "zizkadb"})

# The parts of a fingerprint that an event which has changed may still match, most distinctive first.
_PARTIAL_MATCHES = (
    attrgetter("text_sha256", "position"),
    attrgetter("text_sha256", "agent", "kind"),
    attrgetter("position", "agent", "kind"),
    attrgetter("text_sha256"),
)


class Relocator:
    """Relocates conclusions in one ledger. Only the runs that have a conclusion on an event are loaded."""

    def __init__(self, ledger: Ledger, analyse: Callable[[str], "Analysis"], paths: Sequence[str]) -> None:
        self._runs = ledger.parts
        self._released = cache(lambda run: released_fingerprints(ledger, paths, run))
        self._renamed_run = cache(self._find_renamed_run)
        self._index = cache(lambda run: _RunIndex(run, ledger.formats, analyse))

    def relocate_all(self, saved: Conclusions) -> Conclusions:
        """Return the conclusions with today's ids and, unless they have a warning, today's fingerprints."""
        return saved.map(self._relocate)

    def fingerprint(self, run: str | None, event: str | None) -> Fingerprint | None:
        """Return the fingerprint of one of today's events, or None if there is no such event."""
        return self._index(run).fingerprints.get(event) if event and run in self._runs else None

    def _relocate(self, saved: Conclusion) -> Conclusion:
        run_is_missing = f"The evidence has no run {saved.run}."
        run = saved.run if saved.run is None or saved.run in self._runs else self._renamed_run(saved.run)
        if saved.run is not None and run is None:
            return replace(saved, warning=run_is_missing)
        saved = replace(saved, warning=None) if saved.warning == run_is_missing else saved
        if run is None or saved.event is None:
            return replace(saved, run=run)
        index = self._index(run)
        event: str | None
        if not saved.fingerprint and saved.event in index.recorded_ids:
            event, warning = saved.event, saved.warning  # A bundle keeps the warnings that its maker saw.
        elif fingerprint := saved.fingerprint or self._released(saved.run).get(saved.event):
            event, warning = index.match_fingerprint(saved.event, fingerprint)
        else:
            event, warning = None, f"This was saved on {saved.event}, and which event that was cannot be told."
        fingerprint = index.fingerprints[event] if event and not warning else saved.fingerprint
        relocated = replace(saved, run=run, event=event, fingerprint=fingerprint, warning=warning)
        if isinstance(saved, Ruling) and isinstance(relocated, Ruling) and (run, event) != (saved.run, saved.event):
            ids = (finding.id for finding in index.findings_ruled_on(saved) if finding.at.event == event)
            return replace(relocated, finding=next(ids, saved.finding))
        return relocated

    def _find_renamed_run(self, released_run: str) -> str | None:
        """Return the run that shares the most texts with a run of release 0.1.0, which read some files otherwise."""
        texts = {fingerprint.text_sha256 for fingerprint in self._released(released_run).values()}
        if not texts or len(self._runs) == 1:
            return next(iter(self._runs)) if texts else None
        shared = {
            run: len(texts & {f.text_sha256 for f in self._index(run).fingerprints.values()}) for run in self._runs
        }
        return max((run for run in shared if shared[run]), key=shared.__getitem__, default=None)


class _RunIndex:
    """What relocation needs to know of one run. It holds no events, so a case may keep one for each of many runs."""

    def __init__(self, run: str, formats: Mapping[str, str], analyse: Callable[[str], "Analysis"]) -> None:
        self._run, self._analyse = run, analyse
        events = analyse(run).run.ordered
        self.fingerprints = fingerprint_events(events)
        self._ids_by_fingerprint = {fingerprint: id for id, fingerprint in self.fingerprints.items()}
        self.recorded_ids = {e.id for e in events if formats.get(e.place.path) in _FORMATS_WITH_RECORDED_IDS}

    def match_fingerprint(self, saved_id: str, saved: Fingerprint) -> tuple[str | None, str | None]:
        """Return the id of the event that a fingerprint describes, and a warning if the match is not certain."""
        under_saved_id = self.fingerprints.get(saved_id)
        if under_saved_id == saved:
            return saved_id, None
        has_same_text = under_saved_id and under_saved_id.text_sha256 == saved.text_sha256
        if has_same_text and saved_id in self.recorded_ids:
            return saved_id, None
        if exact := self._ids_by_fingerprint.get(saved):
            return exact, None
        has_same_author = under_saved_id and (under_saved_id.agent, under_saved_id.kind) == (saved.agent, saved.kind)
        if has_same_author and saved_id in self.recorded_ids:
            return saved_id, f"The text of {saved_id} has changed since this was saved."
        described = f"{saved_id} ({saved.kind} by {saved.agent}, position {saved.position})"
        for parts in _PARTIAL_MATCHES:
            matches = [id for id, fingerprint in self.fingerprints.items() if parts(fingerprint) == parts(saved)]
            if saved_id in matches or len(matches) == 1:
                closest = saved_id if saved_id in matches else matches[0]
                return closest, f"This was saved on {described}, which now reads differently. {closest} is the closest."
        if same_record := [id for id, now in self.fingerprints.items() if now.position == saved.position]:
            closest = saved_id if saved_id in same_record else same_record[-1]
            return closest, f"This was saved on {described}, which now reads differently. {closest} is from its record."
        return None, f"This was saved on {described}, and no one event matches that now."

    def findings_ruled_on(self, saved: Ruling) -> list[Finding]:
        """Return the findings that would have the ruling's finding id under the ruling's run and event ids.

        A finding's id is a hash of its run, kind, event id and quote, so a match proves the same fault and words.
        """
        return [
            f
            for f in self._findings
            if replace(f, run=str(saved.run), at=replace(f.at, event=str(saved.event))).id == saved.finding
        ]

    @cached_property
    def _findings(self) -> list[Finding]:
        return self._analyse(self._run).all_findings
