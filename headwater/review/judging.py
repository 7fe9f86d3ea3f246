"""Asks the judge about the runs of a case, with secrets masked, and keeps its answers with the case."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_data_path

from headwater.graph.analysis import Analysis
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Diagnostic, Place
from headwater.graph.judge.judgment import Answer, Judgment
from headwater.graph.judge.model import JudgeError, Masker, Model, Reply, Request
from headwater.graph.judge.rounds import MAX_CALLS, Exchange, Task, consult
from headwater.graph.judge.tasks import question_task, review_task
from headwater.loaders.options import Progress
from headwater.models.cache import CachedModel
from headwater.models.options import DEFAULT_BUDGET, SAVED
from headwater.models.settings import JudgeChoice, choose_judge
from headwater.review import bundle
from headwater.review.base_case import BaseCase
from headwater.review.casefile.conclusions import Topic
from headwater.review.masking import Mask
from headwater.review.results import CheckResult
from headwater.review.safe_write import write_atomically

_FILE_NAME_DIGITS = 24  # Too many to collide. Saved judgments are found by these names.

T = TypeVar("T")


class Judge:
    """A case's judge. `review` and `ask` send a run when called; `judgment` only if the options ask for that."""

    def __init__(self, case: BaseCase) -> None:
        self._case = case
        self.shows_saved = False  # If true, `judgment` gives any saved answer and sends nothing, as in the UI.
        self.given: dict[tuple[str | None, ...], Judgment] = {}  # What `judgment` has returned, by its arguments.

    @property
    def name(self) -> str:
        """Return the model, and where a run would go."""
        return str(Mask().over(self._choice.model.name))

    def covers(self, run: str) -> bool:
        """Return whether `judgment` may return one for a run. The run is not loaded for this."""
        if not self.shows_saved:
            return self._case.models.wants_judge
        try:
            return self._path(run).is_file() or run in self._bundled
        except (OSError, HeadwaterError):
            return False

    def judgment(
        self, analysis: Analysis, event: str | None = None, claim: str | None = None, expected: str | None = None
    ) -> Judgment | None:
        """Return the judgment that the options call for, or None if they call for none."""
        options = self._case.models
        if self.shows_saved:
            saved = self.saved(analysis)
            return None if saved.failure else saved
        if not options.wants_judge:
            return None
        question = (analysis.run.id, event, claim, self._expected(analysis, expected))
        if question not in self.given:
            self.given[question] = (
                self.saved(analysis) if options.judge == SAVED else self.review(analysis, *question[1:])
            )
        return self.given[question]

    def add_to(self, result: CheckResult, expected: str | None = None) -> CheckResult:
        """Return a check of the rules with the judgment of each run added."""
        case = self._case
        if not (case.models.wants_judge or self.shows_saved):
            return result
        runs, judgments, dismissed = [], [], list(result.dismissed)
        progress = case.ledger.with_progress([summary.run for summary in result.runs], "Asking the judge")
        for run, summary in zip(progress, result.runs, strict=True):
            if self.covers(run) and (judgment := self.judgment(case.analyses.of(run), expected=expected)):
                ruled_out = [finding for finding in result.dismissed if finding.run == run]
                kept, aside = case.conclusions.split_dismissed(judgment.merge([*summary.findings, *ruled_out]))
                dismissed = [finding for finding in dismissed if finding.run != run] + list(aside)
                summary = replace(summary, findings=kept, not_assessed=summary.not_assessed + judgment.not_assessed)
                judgments.append(judgment)
            runs.append(summary)
        return replace(result, runs=tuple(runs), dismissed=tuple(dismissed), judgments=tuple(judgments))

    def preview(
        self, analysis: Analysis, event: str | None = None, claim: str | None = None, expected: str | None = None
    ) -> str:
        """Return the first prompt that `review` would send. It needs no judge to be named."""
        options = self._case.models
        budget = self._choice.budget if options.wants_judge else options.judge_budget or DEFAULT_BUDGET
        expected = self._expected(analysis, expected)
        return review_task(analysis, _masker(analysis), budget, event, claim, expected).prompt()[0]

    def review(
        self, analysis: Analysis, event: str | None = None, claim: str | None = None, expected: str | None = None
    ) -> Judgment:
        """Send a run to the judge, and return and save its judgment. A failure of the model is in the judgment."""
        expected = self._expected(analysis, expected)
        task = review_task(analysis, _masker(analysis), self._choice.budget, event, claim, expected)
        asked = Judgment(run=analysis.run.id, events=len(analysis.run.events), expected=expected)
        try:
            review, exchange = self._consult(task)
        except JudgeError as error:
            return replace(asked, failure=str(error))
        judgment = replace(asked, review=review, exchange=exchange)
        self._save(judgment)
        return judgment

    def ask(self, question: str, *, run: str | None = None, event: str | None = None) -> Answer:
        """Send a run and a question to the judge, and return its answer, or raise HeadwaterError."""
        analysis = self._case.analysis(run, event)
        task = question_task(analysis, _masker(analysis), self._choice.budget, question, event)
        (text, citations), exchange = self._consult(task)
        return Answer(question, text, citations, exchange)

    def saved(self, analysis: Analysis) -> Judgment:
        """Return the run's latest judgment, from beside the case file or else from a bundle, verified again."""
        run = analysis.run
        missing = Judgment(run=run.id, events=len(run.events), failure="No answer is saved with this case.")
        try:
            path = self._path(run.id)
            saved = json.loads(path.read_bytes()) if path.is_file() else self._bundled.get(run.id)
            return Judgment.from_json(saved, analysis) if saved else missing
        except (OSError, ValueError, RecursionError, HeadwaterError) as error:
            return replace(missing, failure=f"Its saved answer cannot be used: {error}.")

    def _expected(self, analysis: Analysis, given: str | None) -> str | None:
        return self._case.conclusions.description(analysis.run.id, Topic.EXPECTED) if given is None else given

    @cached_property
    def _choice(self) -> JudgeChoice:
        return choose_judge(self._case.models)

    @cached_property
    def _model(self) -> CachedModel:
        return CachedModel(self._choice.model, refresh=self._case.models.judge_refresh)

    def _consult(self, task: Task[T]) -> tuple[T, Exchange]:
        if self.shows_saved:  # Each request is the user's own, so it is tried whatever became of the last.
            vars(self).pop("_model", None)
        progress = self._case.ledger.progress if self.shows_saved else None
        with self._model.transaction():
            return consult(task, _WithProgress(self._model, self.name, progress))

    @cached_property
    def _bundled(self) -> dict[str, Any]:
        found = bundle.read_case_files(self._case.paths, lambda value: value, bundle.JUDGMENT)
        return {str(value.get("run")): value for value in found if isinstance(value, dict)}

    def _path(self, run: str) -> Path:
        """Return the file for a run's judgment: beside the case file, unless it would be loaded as evidence there."""
        case_file = self._case.file.path.resolve()
        folder = case_file.with_name(f"{case_file.name}.judge")
        if any(folder.is_relative_to(Path(path).resolve()) for path in self._case.paths):
            folder = user_data_path("headwater") / "cases" / f"{_digest(str(case_file))}.judge"
        return folder / f"{_digest(run)}.json"

    def _save(self, judgment: Judgment) -> None:
        path = self._path(judgment.run)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, json.dumps(judgment.as_json(), indent=2).encode())
        except (OSError, HeadwaterError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            warning = Diagnostic(Place(str(path.parent)), f"the judge's answer could not be saved: {reason}")
            self._case.ledger.load_report.notes[warning] = None


@dataclass
class _WithProgress:
    """A model that reports each call, and whose name and errors hold no secret."""

    model: Model
    name: str
    progress: Progress | None
    calls: int = 0

    def ask(self, request: Request) -> Reply:
        if self.progress:
            self.progress(f"Asking the judge, call {self.calls + 1} of at most {MAX_CALLS}", 0, 0)
        self.calls += 1
        try:
            return self.model.ask(request)
        except JudgeError as error:
            raise JudgeError(Mask().over(str(error))) from error


def _masker(analysis: Analysis) -> Masker:
    """Return a mask that knows only this run, so that its labels, and so the prompt, are always the same."""
    mask = Mask()
    mask.learn(analysis.run.ordered)
    return mask.over


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:_FILE_NAME_DIGITS]
