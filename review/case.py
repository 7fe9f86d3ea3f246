"""The one object that every front end asks."""

import os
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Self

from headwater.graph.analysis import Analysis
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event, Place
from headwater.graph.impact import Impact, impact
from headwater.graph.why import Why, why
from headwater.loaders.ledger import Ledger
from headwater.loaders.options import Options, Progress
from headwater.review.search import Match, search
from headwater.review.survey import Check, RunSummary, survey

PathLike = str | os.PathLike[str]


class Case:
    """Evidence under review. Make one with `Case.open`."""

    def __init__(self, ledger: Ledger, progress: Progress | None = None) -> None:
        self.ledger = ledger
        self._progress = progress
        self._analyse = lru_cache(maxsize=4)(lambda run: Analysis(ledger.run(run)))

    @classmethod
    def open(
        cls,
        *paths: PathLike,
        format: str | None = None,
        rev: str | None = None,
        table: str | None = None,
        fields: Mapping[str, str] | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Index files, folders or git repositories. The keywords are `--format`, `--rev`, `--table` and `--map`."""
        options = Options(format=format, rev=rev, table=table, fields=fields or {})
        return cls(Ledger([os.fspath(path) for path in paths], options, progress), progress)

    def close(self) -> None:
        self.ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def run_ids(self) -> list[str]:
        return list(self.ledger.parts)

    def runs(self) -> list[RunSummary]:
        """Every run, worst first."""
        return sorted(self.check().runs, key=lambda summary: summary.badness, reverse=True)

    def events(self, run: str | None = None) -> Iterator[Event]:
        """Run by run, each in causal order."""
        for id in self._chosen(run):
            yield from self.ledger.run(id).events

    def locate(self, event: Event) -> Place:
        """Where an event's record lies, with the commit that added it if it is in git."""
        return self.ledger.locate(event)

    def search(self, text: str, *, run: str | None = None) -> Iterator[Match]:
        return search(self.events(run), text)

    def check(self, *, run: str | None = None, jobs: int = 1, scheduler: str | None = None) -> Check:
        """All findings, with what could not be assessed and what was wrong with the input."""
        chosen, summaries = self._chosen(run), []
        for summary in survey(self.ledger, chosen, jobs, scheduler):
            summaries.append(summary)
            if self._progress:
                self._progress("Checking runs", len(summaries), len(chosen))
        account = self.ledger.account
        return Check(
            runs=tuple(summaries),
            diagnostics=tuple(account.diagnostics),
            records=account.tally,
            skipped_files=dict(account.skipped_files),
        )

    def why(self, event: str | None = None, *, run: str | None = None, claim: str | None = None) -> Why:
        """Walk upstream from an event or from one statement; by default from the worst run's output."""
        return why(self.analysis(run, event), event, claim)

    def impact(self, event: str, *, run: str | None = None) -> Impact:
        return impact(self.analysis(run, event), event)

    def analysis(self, run: str | None = None, event: str | None = None) -> Analysis:
        """The named run, else the one that holds `event`, else the worst."""
        if run is None and len(self.run_ids) == 1:
            run = self.run_ids[0]
        elif run is None:
            run = self._run_holding(event) if event else self.runs()[0].run
        return self._analyse(run)

    def _chosen(self, run: str | None) -> list[str]:
        return self.run_ids if run is None else [run]

    def _run_holding(self, event: str) -> str:
        runs = [run for run in self.run_ids if any(found.id == event for found in self.ledger.events(run))]
        if not runs:
            raise HeadwaterError(f"No run has an event {event}; `headwater events` lists them.")
        if len(runs) > 1:
            raise HeadwaterError(f"{len(runs)} runs have an event {event}; pick one with --run, such as {runs[0]}.")
        return runs[0]
