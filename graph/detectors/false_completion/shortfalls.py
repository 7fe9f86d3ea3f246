"""What the record shows to be undone: a failure, a worker that did not finish, or a list that was read in part."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import islice

from headwater.graph.claims.claim import text_of
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.reports import reports
from headwater.graph.detectors.build_finding import quote_claim, quote_text
from headwater.graph.detectors.false_completion.wording import claims_success, has_trouble
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Ref
from headwater.graph.run import Run
from headwater.graph.text.cue_filter import may_have_cue
from headwater.graph.text.cues import Cue
from headwater.graph.text.prefilter import FilteredPattern
from headwater.graph.text.statements import terms_in
from headwater.graph.tools.assignments import Assignment, assignment_at
from headwater.graph.tools.attempts import Attempt, attempts
from headwater.graph.tools.failures import Failure, failures
from headwater.graph.tools.outcomes import Outcome
from headwater.graph.tools.purposes import Purpose, is_write_call
from headwater.graph.tools.stops import delegates
from headwater.graph.tools.verdicts import Check

NAMED_CHECKS = (Check.TEST, Check.BUILD, Check.LINT, Check.DEPLOY)  # Those that a report can say have passed.
_FOLLOWING_EVENTS = 200  # How far ahead someone who takes up a worker's task is sought.
_END_CHARACTERS = 600  # A page says at its start or its end that there are more.
_MORE_PAGES = FilteredPattern(
    r"""\b(?:has_?(?:more|next\w*)|is_?truncated|incomplete_results)["']?[:=] ?true"""
    r"""|\bnext(?:_?(?:page|cursor|token|link|offset)\w*)?["'][:=] ?(?:["'][^"' ]+["']|[1-9]\d*)"""
    r"""|\bnext_?(?:page|cursor|token)\w*[:=] ?(?!null|none)\w+"""
    r"|\b(?:page|showing(?: first)?) (?:\d+ ?[-–] ?)?(\d+) ?(?:of|/) ?(?!\1\b)\d+|第 ?(\d+) ?/ ?(?!\2\b)\d+ ?[页頁]",
    ignore_case=True,
)
_DRY_RUN = FilteredPattern(r"\bdry[ _-]?run\b(?![\"']?[:=] ?(?:false|0))", ignore_case=True)
_NO_REPLY = re.compile(r"\W*(?:none|null|(?:\w+ ){0,5}no (?:output|content|response|result)|empty(?: \w+)?)?\W*", re.I)


class Gap(Enum):
    ACTION = auto()  # A call that changes something, or a check of the work, failed.
    OBSERVED = auto()  # A call that only looks showed that a check fails.
    WORKER = auto()  # A worker failed, stopped or returned nothing.
    UNREAD = auto()  # A list has pages that were not fetched.


@dataclass(slots=True)
class Shortfall:
    """`what` describes the shortfall in a clause. `terms` are those of the work, and `closed_by` resolved it."""

    gap: Gap
    event: Event
    ref: Ref
    what: str
    terms: frozenset[str]
    closed_by: Event | None = None
    attempt: Attempt | None = None
    check: Check | None = None
    lead: str | None = None  # The agent that assigned the work of a worker that fell short.

    # What has happened since, up to the report that is being judged.
    reported_by: str | None = None  # The author of the first report that followed it.
    worked_on: bool = False  # A later call changed something, which may have been a remedy.
    passed_in_part: bool = False  # A narrower run of the same check passed.
    settled: bool = False  # A finding covers it.
    hidden: bool = False  # A later event was not recorded whole.
    remarks: list[Event] = field(default_factory=list)  # What agents said between their calls.

    @property
    def is_named_check(self) -> bool:
        return self.check in NAMED_CHECKS

    def was_mentioned(self, lineage: Lineage) -> bool:
        """Return whether an agent spoke of trouble on the way. Each remark is read once."""
        self.remarks = list(islice((remark for remark in self.remarks if has_trouble(lineage, remark.id)), 1))
        return bool(self.remarks)


def shortfalls(lineage: Lineage) -> dict[str, Shortfall]:
    """Return the run's shortfalls, by the id of the event that shows each."""
    run = lineage.run
    failed = (_from_failure(run, failure) for failure in failures(run) if not failure.expected)
    found = (*_partial_results(run), *_unfinished_workers(lineage), *filter(None, failed))
    return {shortfall.event.id: shortfall for shortfall in found}


def _from_failure(run: Run, failure: Failure) -> Shortfall | None:
    """Return the shortfall for a failure. What follows a failed look-up is left to `unsupported-claim`."""
    event, attempt, said = failure.event, failure.attempt, quote_text(failure.line)
    if attempt:
        gap = Gap.ACTION if attempt.purpose is not Purpose.READ or attempt.checks else Gap.OBSERVED
        if gap is Gap.OBSERVED and not failure.is_of_a_check:
            return None
        what = f"{attempt.tool or 'a tool'} had ended with {said}"
        return Shortfall(gap, event, failure.ref(), what, attempt.terms, failure.resolved_by, attempt, failure.check)
    if stop := failure.stop:
        what, work = f"{stop.work.agent} had been stopped by {stop.reason}", stop.work
    elif event.kind is Kind.RECEIPT:
        exited = f"exited with {event.exit_code}" if event.exit_code else "failed"
        declared = {"degraded": "delivered degraded work", "gave_up": "given up"}
        what = f"{event.agent} had {declared.get(event.failure or '', exited)}"
        work = assignment_at(run, event.agent, event)
    else:
        return None
    return Shortfall(Gap.WORKER, event, failure.ref(), what, work.terms, failure.resolved_by, lead=work.lead)


def _partial_results(run: Run) -> Iterator[Shortfall]:
    """Yield each result that says that there are more pages, or that it was a dry run.

    Any later answer from the same tool may be the next page, and any later call that may write closes a dry run.
    """
    next_answer: dict[str, Event] = {}
    next_change: Event | None = None
    for attempt in reversed(attempts(run).values()):
        result, text = attempt.result, attempt.result.text
        ends = text if len(text) <= _END_CHARACTERS else f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
        if more := _MORE_PAGES.search(ends):
            what = f"{attempt.tool or 'a tool'} had more pages ({quote_text(more[0])}), and nobody fetched them"
            ref = Ref.to(result, None, more[0])
            yield Shortfall(Gap.UNREAD, result, ref, what, attempt.terms, next_answer.get(attempt.name), attempt)
        if attempt.outcome is not Outcome.FAILED:
            next_answer[attempt.name] = result
        if attempt.purpose is Purpose.READ:
            continue
        if dry := _DRY_RUN.search(text[:_END_CHARACTERS]):
            what = f"{attempt.tool or 'the call'} had only made a dry run"
            yield Shortfall(Gap.ACTION, result, Ref.to(result, None, dry[0]), what, attempt.terms, next_change, attempt)
        else:
            next_change = result


def _unfinished_workers(lineage: Lineage) -> Iterator[Shortfall]:
    """Yield each empty reply to a delegating call, and each agent's last step if that leaves its work unfinished."""
    run, tried = lineage.run, attempts(lineage.run)
    finished: set[str] = set()
    answering = {attempt.tool for attempt in tried.values() if attempt.result.text.strip()}
    for event in reversed(run.events):
        is_last = event.agent not in finished and event.kind not in (Kind.RECEIPT, Kind.CONFIG)
        if event.id in tried and _should_reply(tried[event.id], answering) and _is_empty(event):
            work = Assignment(event.tool or "", event.agent, tried[event.id].terms, frozenset([event.tool or ""]))
            yield _left_unfinished(run, event, work, Ref.to(event), f"{event.tool} had returned nothing")
        elif is_last and (ending := _unfinished_ending(lineage, event)):
            yield _left_unfinished(run, event, assignment_at(run, event.agent, event), *ending)
        if is_last and not _is_bare_sign_off(lineage, event):
            finished.add(event.agent)


def _left_unfinished(run: Run, last: Event, work: Assignment, ref: Ref, what: str) -> Shortfall:
    rank, tried = run.rank[last.id], attempts(run)
    following = run.ordered[rank + 1 : rank + _FOLLOWING_EVENTS]
    taken_up = next((later for later in following if work.is_continued_by(later, tried.get(later.id))), None)
    return Shortfall(Gap.WORKER, last, ref, what, work.terms | terms_in(ref.quote), taken_up, lead=work.lead)


def _should_reply(attempt: Attempt, answering: set[str]) -> bool:
    """Return whether the tool runs an agent, or is blank where its peers, such as other `*_searcher` tools, answer."""
    if attempt.result.text.strip() or delegates(attempt.tool):
        return delegates(attempt.tool)
    _, separator, role = attempt.tool.rpartition("_")
    may_answer = separator and attempt.purpose is not Purpose.WRITE and not attempt.programs
    return bool(may_answer) and any(tool.endswith(f"_{role}") for tool in answering - {attempt.tool})


def _unfinished_ending(lineage: Lineage, event: Event) -> tuple[Ref, str] | None:
    """Return a quote and a description if an agent's last step is an empty reply, a plan, or a write with no result."""
    if is_write_call(event):
        rank, last = lineage.run.rank, next(reversed(attempts(lineage.run).values()), None)
        results_end_here = last and last.result.agent == event.agent and rank[last.result.id] < rank[event.id]
        return (Ref.to(event), f"{event.agent}'s call to {event.tool} had no result") if results_end_here else None
    if event.id not in reports(lineage):
        return None
    if _is_empty(event):
        return Ref.to(event), f"{event.agent} had returned nothing"
    if not _ends_with_a_plan(lineage, event):
        return None
    plan = lineage.claims(event.id)[-1]
    return plan.ref(plan.statement.cue_text), f"{event.agent} had stopped at {quote_claim(plan)}"


def _is_empty(reply: Event) -> bool:
    has_other_content = reply.withheld or reply.unread or reply.truncated or reply.claims or reply.value is not None
    is_handoff = reply.kind is Kind.MESSAGE and reply.tool
    return not (has_other_content or is_handoff) and bool(_NO_REPLY.fullmatch(reply.text[:_END_CHARACTERS]))


def _is_bare_sign_off(lineage: Lineage, event: Event) -> bool:
    """Return whether a report of success comes straight after its author's last message, with no tool call between."""
    turns = reports(lineage)
    follows_own = any(e.agent == event.agent and e.id in turns for e in lineage.run.preceding(event.id, 1))
    if not (follows_own and event.id in turns and lineage.run.records_tools):
        return False
    return any(map(claims_success, lineage.claims(event.id)))


def _ends_with_a_plan(lineage: Lineage, event: Event) -> bool:
    """Return whether an event ends with its author's own plan, which is neither a quotation nor an offer."""
    claims = lineage.claims(event.id) if may_have_cue(text_of(event), Cue.PLAN) else ()
    if not claims or any(map(claims_success, claims)):
        return False
    statement = claims[-1].statement
    is_offer = Cue.LISTENER in statement.cues or Cue.COURTESY in statement.cues or statement.cue_text.lower() == "let's"
    return statement.stance_cue is Cue.PLAN and bool(statement.terms) and not is_offer and '"' not in statement.text
