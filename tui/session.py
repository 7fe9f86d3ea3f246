"""A case being opened, and then surveyed, while the screen is already up."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from headwater.evidence.anchor import Anchor
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event
from headwater.review.case import Case, PathLike
from headwater.review.glimpse import glimpse
from headwater.review.integrity import Integrity, integrity
from headwater.review.survey import RunSummary, survey
from headwater.tui.background import Clerk

_COURTESY_SECONDS = 0.15


class Session:
    """One slow job must not hold up another kind, so each has a clerk.

    `analyst` builds and explains runs, `finder` searches and filters, `surveyor` goes through every run, and
    `archivist` reads history and hashes.
    """

    def __init__(
        self, paths: Sequence[PathLike], *, run: str | None = None, anchor: str | None = None, **reading: Any
    ) -> None:
        self.paths, self.run, self.anchor = paths, run, anchor
        self.analyst, self.finder, self.surveyor, self.archivist = Clerk(), Clerk(), Clerk(), Clerk()
        self.progress = ("Opening", 0, 0)
        self.first_events: list[Event] = []
        self.summaries: list[RunSummary] = []
        self.integrity: Integrity | None = None
        self._busy_until = 0.0
        self._closed = False
        self.opening = self.analyst.submit(lambda: self._open(reading))

    @property
    def case(self) -> Case:
        return self.opening.result()

    def _open(self, reading: dict[str, Any]) -> Case:
        if self.anchor is not None:
            Anchor.read(Path(self.anchor))  # A bad one is refused now, and not once the screen is up.
        self.first_events = glimpse(self.paths[0])
        case = Case.open(*self.paths, progress=self._advance, **reading)
        if self.run is not None and self.run not in case.run_ids:
            case.close()
            raise HeadwaterError(f"There is no run {self.run}; `headwater runs` lists them.")
        return case

    def _advance(self, doing: str, done: int, total: int) -> None:
        self.progress = (doing, done, total)

    def verify(self) -> None:
        self.integrity = integrity(self.case, self.anchor)

    def survey(self) -> None:
        for summary in survey(self.case.ledger, self.case.run_ids):
            self.summaries.append(replace(summary, findings=self.case.conclusions.sift(summary.findings)[0]))
            if self._closed:
                return
            time.sleep(max(0.0, self._busy_until - time.monotonic()))

    def give_way(self) -> None:
        """The user is typing, so the survey can wait a moment."""
        self._busy_until = time.monotonic() + _COURTESY_SECONDS

    def close(self) -> None:
        self._closed = True
        for clerk in (self.analyst, self.finder, self.surveyor, self.archivist):
            clerk.dismiss()
        if self.opening.done() and not self.opening.exception():
            self.case.close()
