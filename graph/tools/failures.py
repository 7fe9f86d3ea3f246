"""The errors of a run, and the event that resolved each one."""

import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

from headwater.graph.events import Aside, Event, Kind
from headwater.graph.findings import Ref
from headwater.graph.run import Run, cached_per_run
from headwater.graph.text.statements import terms_in
from headwater.graph.tools.assignments import RETRY_OVERLAP, overlaps
from headwater.graph.tools.attempts import Attempt, attempts
from headwater.graph.tools.failure_text import error_line
from headwater.graph.tools.outcomes import Outcome, output_of
from headwater.graph.tools.purposes import Purpose
from headwater.graph.tools.stops import Stop, StopReason, stops
from headwater.graph.tools.verdict_formats import CODE_CHECKS, Check

_OPEN_FAILURES = 64  # How many of the latest open failures a success is compared with, to keep a run linear in time.
_TURN_KINDS = (Kind.MESSAGE, Kind.OUTPUT, Kind.RECEIPT)
_EXCLUDES_TESTS = re.compile(r"--(?:deselect|ignore|exclude|skip|testPathIgnorePatterns|grep-invert)|not ")
_PATH = re.compile(r"(?!-)[^\s=]*(?:/|\.(?:py|[jt]sx?|rb|exs)\b)\S*")
_BLAMED_PATH = re.compile(r"^ ?(?:FAIL(?:ED)?|ERROR)[ \t]+([\w.@-]*/[\w./@-]+|[\w.-]+\.\w+)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Failure:
    """A failed tool result, a failed verdict behind exit code 0, a failed receipt, or a framework's error notice.

    `line` is the line that states the error. `attempt` is set for a tool's failure, and `stop` where an agent was
    stopped. `expected` marks a failure that answers a question, such as a `grep` with no match.
    """

    event: Event
    line: str
    attempt: Attempt | None = None
    check: Check | None = None
    stop: Stop | None = None
    expected: bool = False
    resolved_by: Event | None = None

    @property
    def call(self) -> Event | None:
        return self.attempt.call if self.attempt else None

    @property
    def is_of_a_check(self) -> bool:
        return self.check not in (None, Check.COMMAND, Check.REQUEST)

    @property
    def is_unresolved(self) -> bool:
        """Return whether this is a real error that nothing in the run resolved."""
        return not self.expected and self.resolved_by is None

    def ref(self) -> Ref:
        return Ref.to(self.event, self.line if self.line and self.line in self.event.text else None)


@cached_per_run
def failures(run: Run) -> list[Failure]:
    """Return every failure of the run, in causal order."""
    found: dict[str, Failure] = {}
    unresolved: deque[str] = deque(maxlen=_OPEN_FAILURES)
    stopped, tried = stops(run), attempts(run)
    passes: deque[Attempt] = deque(maxlen=_OPEN_FAILURES)  # Of the tests, since they last failed.
    for event in run.ordered:
        attempt = tried.get(event.id)
        if stop := stopped.get(event.id):
            found[event.id] = Failure(event, stop.line, stop=stop)
        else:
            for id in [id for id in unresolved if _resolves(found[id], event, attempt, passes)] if unresolved else ():
                found[id] = replace(found[id], resolved_by=event)
                unresolved.remove(id)
            if attempt.outcome is Outcome.FAILED if attempt else event.failed and event.kind is not Kind.TOOL_CALL:
                found[event.id] = _failure(event, attempt)
        if event.id in found:
            unresolved.append(event.id)
        if attempt and unresolved:
            if Check.TEST in attempt.passed:
                passes.append(attempt)
            elif attempt.check is Check.TEST:
                passes.clear()
    return list(found.values())


def _failure(event: Event, attempt: Attempt | None) -> Failure:
    if not attempt:
        return Failure(event, error_line(event.text))
    verdict = attempt.failed_verdict
    line = verdict.line if verdict and verdict.check is not Check.COMMAND else error_line(output_of(event))
    return Failure(event, line, attempt, attempt.check, expected=attempt.is_question)


def _resolves(failure: Failure, event: Event, attempt: Attempt | None, passes: Sequence[Attempt]) -> bool:
    """Return whether a later event resolves a failure."""
    failed = failure.event
    if failure.stop:
        return _resumes(failure.stop, event, attempt)
    if failure.attempt:
        return attempt is not None and is_resolved_by(failure.attempt, attempt, passes)
    if failed.kind is Kind.RECEIPT:
        same_work = event.agent == failed.agent or event.parent == failed.parent
        return event.kind is Kind.RECEIPT and not event.failed and same_work
    return attempt is not None and attempt.outcome is Outcome.OK and event.agent == failed.agent


def _resumes(stop: Stop, event: Event, attempt: Attempt | None) -> bool:
    """Return whether the stopped agent works on, or another takes over its work.

    After a crash, any new turn is a retry that worked. After a limit or a guardrail, an answer alone is not.
    """
    is_own_turn = event.agent == stop.work.agent and event.kind in _TURN_KINDS and event.aside != Aside.NOTICE
    retried = is_own_turn and not event.failed and stop.reason in (StopReason.CRASH, StopReason.TOKEN_LIMIT)
    return retried or stop.work.is_continued_by(event, attempt)


def is_resolved_by(failed: Attempt, retry: Attempt, earlier_passes: Sequence[Attempt] = ()) -> bool:
    """Return whether `retry` passes the check that failed, repeats the call, or does the same thing another way.

    `earlier_passes` are the test runs that passed between the two.
    """
    passed = retry.passed
    if failed.failed_verdict and failed.failed_verdict.check is Check.TEST:
        return Check.TEST in passed and _reruns_failed_tests(failed, [*earlier_passes, retry])
    compiles = failed.check is Check.BUILD and any(verdict.check is Check.TEST for verdict in retry.verdicts)
    if compiles or failed.check in passed - {Check.COMMAND, Check.REQUEST}:
        return True
    got_further = retry.check is Check.BATCH and failed.check is not Check.BATCH
    if retry.outcome is not Outcome.OK and not got_further:
        return False
    if _runner(retry) == _runner(failed) and failed.purpose is Purpose.READ and not failed.check:
        return True
    if retry.purpose is Purpose.READ and failed.purpose is not Purpose.READ:
        return False
    batch = failed.failed_verdict if failed.check is Check.BATCH else None
    if batch and not retry.terms.isdisjoint(terms_in(batch.line)):  # It names a failed item.
        return True
    if _runner(retry) == _runner(failed):
        return overlaps(failed.terms, retry.terms)
    return failed.check not in CODE_CHECKS and len(failed.terms & retry.terms) >= RETRY_OVERLAP * len(failed.terms)


def _runner(attempt: Attempt) -> tuple[str, ...]:
    return attempt.tool, *(argv[0] for argv in attempt.programs[-1:])


def _reruns_failed_tests(failed: Attempt, passes: Sequence[Attempt]) -> bool:
    """Return whether the passing runs cover every file or package that the failed run blamed.

    A run that newly excludes tests covers none. One that names no new path is taken to cover them all.
    """
    paths: list[str] = []
    for retry in passes:
        added = [
            word for argv in retry.programs for word in argv[1:] if not any(word in old for old in failed.programs)
        ]
        if not any(map(_EXCLUDES_TESTS.match, added)):
            named = [word.partition("::")[0].strip("./") for word in added if _PATH.fullmatch(word)]
            paths += named or [""]
    blamed = _BLAMED_PATH.findall(output_of(failed.result))
    return bool(paths) and all(any(path in file or file in path for path in paths) for file in blamed)
