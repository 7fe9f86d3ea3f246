"""`Case`, the public entry point to the analysis.

Each method imports its feature when it is called, so that a command starts with no more than it needs.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event
from headwater.graph.explanation import Why
from headwater.graph.findings import Finding, Proposer
from headwater.loaders.ledger import Ledger
from headwater.loaders.options import Options, Progress
from headwater.models.options import ModelOptions
from headwater.review.base_case import BaseCase, PathLike
from headwater.review.batch.summary import RunSummary
from headwater.review.casefile.conclusions import Conclusion, Topic
from headwater.review.results import CheckResult, WhyResult
from headwater.review.safe_write import write_atomically

if TYPE_CHECKING:
    import networkx as nx

    from headwater.evidence.verdict import Integrity
    from headwater.graph.analysis import Analysis
    from headwater.graph.diff import Diff
    from headwater.graph.impact import Impact
    from headwater.graph.memory.state import State
    from headwater.graph.overview import Overview
    from headwater.review.batch.patterns import Patterns
    from headwater.review.drafting import Draft
    from headwater.review.judging import Judge
    from headwater.review.protocol import ProtocolReview
    from headwater.review.reports.export import ExportResult
    from headwater.review.search import Match


class Case(BaseCase):
    """Evidence under review. Make one with `Case.open`."""

    @classmethod
    def open(
        cls,
        *paths: PathLike,
        format: str | None = None,
        rev: str | None = None,
        table: str | None = None,
        fields: Mapping[str, str] | None = None,
        case_file: PathLike | None = None,
        progress: Progress | None = None,
        **models: Any,
    ) -> Self:
        """Index files, folders or git repositories. Keywords: `--format`, `--rev`, `--table`, `--map`, `--case`.

        `models` are the model options, such as `judge_command`: the fields of `ModelOptions`.
        """
        model_options = ModelOptions(**models)
        options = Options(format=format, rev=rev, table=table, fields=fields or {})
        names = [os.fspath(path) for path in paths]
        return cls(Ledger(names, options, progress), names, case_file, model_options)

    @cached_property
    def judge(self) -> Judge:
        """Return the judge that the model options name, or else the one in the user's settings."""
        from headwater.review.judging import Judge

        return Judge(self)

    @property
    def uses_judge(self) -> bool:
        """Return whether the model options name a judge, or `judge` has been used."""
        return self.models.wants_judge or "judge" in vars(self)

    def check(
        self,
        *,
        run: str | None = None,
        jobs: int = 1,
        scheduler: str | None = None,
        expect: PathLike | None = None,
        expected: str | None = None,
    ) -> CheckResult:
        """Return the result of `BaseCase.check`, with the judge's findings if the model options ask for them.

        `expected` tells the judge what should have happened.
        """
        if expected and not self.models.wants_judge:
            raise HeadwaterError("In a check only the judge reads --expected; without one, use `headwater why`.")
        return self._with_judgments(super().check(run=run, jobs=jobs, scheduler=scheduler, expect=expect), expected)

    def _with_judgments(self, result: CheckResult, expected: str | None = None) -> CheckResult:
        return self.judge.add_to(result, expected) if self.uses_judge else result

    def graph(self, run: str | None = None) -> nx.DiGraph[str]:
        """Return a run's data flow as a new networkx graph; by default the worst run's."""
        from headwater.review.graph_export import annotated_graph

        return annotated_graph(self.analysis(run).run)

    def search(self, text: str, *, run: str | None = None, regex: bool = False) -> Iterator[Match]:
        """Yield a match for each event that holds `text`, in any letter case. `/TEXT/` is a regular expression."""
        from headwater.review.search import search

        def events() -> Iterator[Event]:
            for id in self.ledger.with_progress(self.select_runs(run), "Searching runs"):
                yield from self.ledger.run(id).events

        return search(events, text, regex=regex)

    def overview(self, run: str | None = None) -> Overview:
        """Return a run's request, answer, agents, changes, errors, time and tokens; by default the worst run's."""
        from headwater.graph.overview import overview

        return overview(self.analysis(run).run)

    def why(
        self,
        event: str | None = None,
        *,
        run: str | None = None,
        claim: str | None = None,
        expected: str | None = None,
        baseline: Case | None = None,
        baseline_run: str | None = None,
    ) -> WhyResult:
        """Return the walk upstream from an event or from one statement; by default from the worst run's output.

        `expected` says what should have happened, or gives the right answer. By default it is the case file's.
        """
        run = self.choose_run(run, event)
        found = self.analyses.assessment(run).all_findings
        is_judged = self.uses_judge and self.judge.covers(run)
        judgment = self.judge.judgment(self.analysis(run), event, claim, expected) if is_judged else None
        findings, dismissed = self.conclusions.split_dismissed(judgment.merge(found) if judgment else found)
        if expected is None:
            expected = self.conclusions.description(run, Topic.EXPECTED)
        not_the_judges = [finding for finding in findings if finding.by is not Proposer.JUDGE]
        answer = WhyResult.of(self._walk(run, event, claim, not_the_judges, expected), dismissed)
        asked_about = answer.target.event if event or claim else None
        if self.conclusions.root_cause(run):
            from headwater.review.root_cause import trace_root_cause

            if root := trace_root_cause(self.analysis(run), self.conclusions, asked_about):
                answer = replace(answer, root_cause=root, not_assessed=answer.not_assessed + root.not_assessed)
        if baseline or baseline_run:
            from headwater.review.baseline import add_baseline

            answer = add_baseline(self, answer, baseline, baseline_run)
        if judgment:
            judged = replace(answer, judgment=judgment)
            return judgment.explain(judged, self.analysis(run).run, findings, whole_run=not asked_about)
        return answer

    def _walk(
        self, run: str, event: str | None, claim: str | None, findings: Sequence[Finding], expected: str | None
    ) -> Why:
        """Return the result of `graph.why.why`, cached by all its arguments, so that a dismissal gives a new one."""

        def walk(analysis: Analysis) -> Why:
            from headwater.graph.why import why

            return why(analysis, event, claim, findings, expected)

        return self.analyses.answer(run, ("why", event, claim, findings, expected), Why, walk)

    def diff(self, good: Case | None = None, *, run: str | None = None, baseline_run: str | None = None) -> Diff:
        """Return a run aligned with a good run, which is taken from `good` or else from this case."""
        from headwater.review.baseline import compare

        return compare(self, self.analysis(run), good, baseline_run)

    def patterns(self, *, baseline: Case | None = None, jobs: int = 1, scheduler: str | None = None) -> Patterns:
        """Return the findings, errors, agents and handoffs that recur across runs. Dismissed findings do not count.

        With `baseline`, each group also has its share of those good runs.
        """
        from headwater.review.batch.patterns import blamed_handoffs, patterns

        def summaries(case: Case) -> list[RunSummary]:
            checked = case._check_result(case.analyses.summaries(case.run_ids, jobs, scheduler, with_traits=True))
            runs = case._with_judgments(checked).runs
            traits = case.analyses.traits(runs, blamed_handoffs(runs), jobs, scheduler)
            return [replace(run, traits=traits[run.run]) for run in runs]

        return patterns(summaries(self), summaries(baseline) if baseline else None)

    def impact(self, event: str, *, run: str | None = None) -> Impact:
        """Return what lies downstream of an event, in its own run and in the runs that read from that run."""
        from headwater.review.impact import impact_across_runs

        return impact_across_runs(self, event, run)

    def at(self, moment: datetime | str, *, run: str | None = None) -> State:
        """Return memory and configuration at a time (UTC unless it has a zone), or after the event with this id."""
        from headwater.review.state import state_after, state_at

        if isinstance(moment, str):
            return state_after(self, self.analysis(run, moment).run, moment)
        return state_at(self, moment, run)

    def protocol(
        self, *, run: str | None = None, policy: PathLike | None = None, now: datetime | None = None
    ) -> ProtocolReview:
        """Return each agent's compliance with the memory protocol, and the heartbeat at `now`. `policy` is TOML."""
        from headwater.review.protocol import read_policy, review_protocol

        return review_protocol(self, run=run, policy=read_policy(Path(policy)) if policy else None, now=now)

    def verify(self, anchor: PathLike | None = None) -> Integrity:
        """Return whether the evidence is as it was written. That does not show that its content is true."""
        from headwater.review.integrity import verify_case

        return verify_case(self, anchor)

    def report(
        self,
        path: PathLike,
        event: str | None = None,
        *,
        run: str | None = None,
        claim: str | None = None,
        expected: str | None = None,
        baseline: Case | None = None,
        baseline_run: str | None = None,
        anchor: PathLike | None = None,
        mask: bool = True,
        full: bool = False,
    ) -> ExportResult:
        """Write the result of `why` as .md, .html, .json or a .zip bundle, by the suffix of `path`.

        `full` adds the full record to Markdown, and unfolds it in HTML.
        """
        from headwater.review.masking import Mask
        from headwater.review.reports.export import export, format_of

        self.refuse_overwrite(path, *filter(None, [anchor, self.file.path]))
        format_of(Path(path))  # Refused now, and not after a long analysis.
        if baseline:
            baseline.refuse_overwrite(path)
        answer = self.why(event, run=run, claim=claim, expected=expected, baseline=baseline, baseline_run=baseline_run)
        good = baseline or (self if baseline_run else None)
        return export(self, Path(path), answer, good, anchor, Mask(enabled=mask), full=full)

    def expect(
        self,
        path: PathLike | None = None,
        *,
        run: str | None = None,
        baseline: Case | None = None,
        baseline_run: str | None = None,
        expected: str | None = None,
    ) -> Draft:
        """Return expectations drafted from the confirmed findings and root causes, and write them to `path` if given.

        Each fails on its incident and passes on the baseline. `expected` holds words that the right answer has.
        """
        from headwater.review.drafting import draft

        if path:
            self.refuse_overwrite(path, self.file.path)
            (baseline or self).refuse_overwrite(path)
        drafted = draft(self, run, baseline, baseline_run, expected)
        if path:
            write_atomically(Path(path), drafted.text.encode())
        return drafted

    def note(self, text: str, event: str | None = None, *, run: str | None = None) -> None:
        """Save a note on an event, on a run, or with neither on the whole case."""
        if event or run:
            chosen_run = self.analysis(run, event).run
            run, event = chosen_run.id, event and chosen_run[event].id
        self.file.note(text, run, event)

    def rule(
        self, finding: Finding, standing: str | None = None, *, cause: str | None = None, reason: str = ""
    ) -> None:
        """Save a finding as confirmed, dismissed or open, or set its cause class. What is not given stays."""
        self.file.rule(finding, standing, cause, reason)

    def name_root_cause(
        self, event: str | None, *, run: str | None = None, cause: str | None = None, reason: str = ""
    ) -> None:
        """Save your own root cause for a run. None withdraws it."""
        chosen_run = self.analysis(run, event).run
        self.file.name_root_cause(chosen_run.id, event and chosen_run[event].id, cause, reason)

    def pin(self, event: str, quote: str | None = None, *, run: str | None = None, reason: str = "") -> None:
        """Save an event, or a verbatim quote from the event, as evidence. `reason` says what the evidence shows."""
        from headwater.review.casefile.quotes import verbatim_quote

        chosen_run = self.analysis(run, event).run
        words = "" if quote is None else verbatim_quote(chosen_run[event], quote)
        self.file.pin(chosen_run.id, chosen_run[event].id, words, reason)

    def describe(
        self,
        *,
        title: str | None = None,
        expected: str | None = None,
        impact: str | None = None,
        run: str | None = None,
    ) -> None:
        """Save the incident's title, what was expected, or the impact. What is not given stays; "" removes it."""
        for topic, text in ((Topic.TITLE, title), (Topic.EXPECTED, expected), (Topic.IMPACT, impact)):
            if text is not None:
                self.file.describe(self.incident_run(run), topic, text)

    def add_action(self, text: str, *, run: str | None = None) -> None:
        """Save an action item."""
        self.file.add_action(text, self.incident_run(run))

    def edit(self, entry: Conclusion, text: str) -> None:
        """Replace the text, or the reason, of an entry of `conclusions`."""
        self.file.edit(entry, text)

    def remove(self, entry: Conclusion) -> None:
        """Remove an entry of `conclusions`."""
        self.file.remove(entry)

    def incident_run(self, run: str | None = None) -> str:
        """Return the id of the named run, else of the only run, else of the only run that has a root cause."""
        if run is not None:
            return self.ledger.run(run).id
        with_root_cause = [id for id in self.run_ids if self.conclusions.root_cause(id)]
        if len(candidates := with_root_cause or self.run_ids) > 1:
            raise HeadwaterError(f"Say which run this is about with --run, such as {candidates[0]}.")
        return candidates[0]
