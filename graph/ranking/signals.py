"""Signs that a step is where a run went wrong, one function each. None of them is proof."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from math import sqrt

from headwater.graph.claims.grounding import is_agent_text, is_evidence
from headwater.graph.claims.novelty import first_unsourced_value
from headwater.graph.events import Event, Kind
from headwater.graph.explanation import Lead
from headwater.graph.findings import Cause, Ref
from headwater.graph.ranking.excerpt import excerpt
from headwater.graph.ranking.upstream import Upstream, action_of, changes, is_delegation, labelled_answer
from headwater.graph.text.prefilter import FilteredPattern
from headwater.graph.text.statements import Stance, terms_in
from headwater.graph.text.values import ValueKind
from headwater.graph.thresholds import SHORT_EVENT_CLAIMS
from headwater.graph.tools import shell
from headwater.graph.tools.attempts import Attempt, attempts
from headwater.graph.tools.failures import failures
from headwater.graph.tools.outcomes import MAX_EMPTY_CHARACTERS, Outcome
from headwater.graph.tools.purposes import Purpose

Signal = Callable[[Upstream], Iterator[Lead]]

_HALF_STRENGTH_STEP = 3  # After this many steps, coming early counts for half.
_REPEATED_BRIEF_OVERLAP = 0.7  # The share of their anchors that two briefs have in common, when one repeats the other.
_STUCK_ROUNDS = 4  # Asking twice more is persistence; after that the coordinator should have changed its plan.
_FAILED_CHECK_STRENGTH = 4  # Tests or a build that still fail outrank the edits that came before them.
_MIN_SUSPECTS = 3  # A reader looks at about three steps before giving up on a list.
_MAX_RARE_USES = 6  # A tool that writes more often than this in one run, as an editor does, is doing routine work.
_ENDS_BLANK = re.compile(r"[:：]\s*(?:\[\s*\]|\{\s*\})?\s*\Z")  # As in "Rows: []".
_OUTAGE = FilteredPattern(  # A failure that a better call would not have avoided.
    r"(?i)timed? ?out|rate.?limit|unavailable|unreachable|connection|\b(?:429|50[0234])\b"
    r"|超时|超時|逾時|限流|不可用|维护|維護|连不上|連不上"
)


def early_steps(upstream: Upstream) -> Iterator[Lead]:
    """Yield a lead for each worker step, the stronger the earlier the step."""
    total = len(upstream.worker_steps) if upstream.is_whole else f"the {len(upstream.worker_steps)} that were read"
    for index, step in enumerate(upstream.worker_steps):
        reason = f"It is working step {index + 1} of {total}."
        yield Lead(Ref.to(step), reason, strength=_earliness(index), position_only=True)


def _earliness(index: int) -> float:
    return _HALF_STRENGTH_STEP / (_HALF_STRENGTH_STEP + index)


def other_upstream_steps(upstream: Upstream) -> Iterator[Lead]:
    """Yield the earliest other steps, where there are too few worker steps to fill the list."""
    working = {step.id for step in upstream.worker_steps}
    others = (
        event for event in upstream.events if is_agent_text(event) and event.text.strip() and event.id not in working
    )
    for event in islice(others, max(_MIN_SUSPECTS - len(working), 0)):
        yield Lead(Ref.to(event), f"It lies on the way to {upstream.target.id}.", position_only=True)


def changes_made(upstream: Upstream) -> Iterator[Lead]:
    """Yield each call that changed something, the earliest strongest. A tool that writes all the time says little."""
    writes = [(attempt, call) for attempt, call in changes(upstream.run) if upstream.covers(call)]
    uses = Counter(action_of(attempt) for attempt, _ in writes)
    rare = [(attempt, call) for attempt, call in writes if uses[action_of(attempt)] <= _MAX_RARE_USES]
    for index, (attempt, call) in enumerate(rare):
        count = "the only change made" if len(writes) == 1 else f"one of {len(writes)} changes made"
        reason = f"It called {attempt.tool}, {count}: {excerpt(shell.command_of(call) or call.text)}"
        yield Lead(Ref.to(call), reason, strength=_earliness(index))


def unresolved_errors(upstream: Upstream) -> Iterator[Lead]:
    """Yield the step behind the first unresolved error, and behind the last check that still fails."""
    errors = (failure for failure in failures(upstream.run) if not failure.stop)  # A stop is already a finding.
    unresolved = [failure for failure in errors if failure.is_unresolved and upstream.covers(failure.event)]
    check = next((failure for failure in reversed(unresolved) if failure.is_of_a_check), None)
    for failure in dict.fromkeys(filter(None, (*unresolved[:1], check))):
        step = failure.call or upstream.source_step(failure.event)
        what = "It failed" if step is failure.event else f"What it ran failed at {failure.event.id}"
        cause = Cause.TOOL_FAILURE if _OUTAGE.search(failure.line) else Cause.REASONING
        reason = f"{what}, and no later call resolved that: {excerpt(failure.line)}"
        yield Lead(Ref.to(step), reason, cause, _FAILED_CHECK_STRENGTH if failure is check else 1)


def first_empty_result(upstream: Upstream) -> Iterator[Lead]:
    """Yield the first step whose call came back empty, unless the same tool later gave something."""
    covered = [attempt for attempt in attempts(upstream.run).values() if attempt.result.id in upstream.ids]
    last_filled = {attempt.tool: index for index, attempt in enumerate(covered) if not _is_empty(attempt)}
    for index, attempt in enumerate(covered):
        if _is_empty(attempt) and not (attempt.tool and last_filled.get(attempt.tool, -1) > index):
            result = attempt.result
            quote = f": {excerpt(result.text)}" if result.text.strip() else "."
            step = attempt.call or upstream.source_step(result)
            yield Lead(Ref.to(step), f"What it ran came back empty at {result.id}{quote}")
            return


def _is_empty(attempt: Attempt) -> bool:
    result = attempt.result
    short = len(result.text) < MAX_EMPTY_CHARACTERS and not result.truncated
    is_blank = short and attempt.purpose is not Purpose.WRITE and bool(_ENDS_BLANK.search(result.text))
    return attempt.outcome is Outcome.EMPTY or (attempt.outcome is Outcome.OK and is_blank)


def first_unsourced(upstream: Upstream) -> Iterator[Lead]:
    """Yield the first step that states a value with no source. A look-up that worked bears out the path in it."""
    worked = (attempt for attempt in attempts(upstream.run).values() if attempt.outcome is Outcome.OK)
    lookups = {attempt.call for attempt in worked if attempt.purpose is not Purpose.WRITE}
    for step in upstream.worker_steps:
        is_request = step is upstream.events[0] and step.kind is Kind.TASK
        if step.sources or is_request or upstream.may_relay_results(step):
            continue
        for claim in upstream.asserted_claims(step):
            value = first_unsourced_value(upstream.lineage, claim)
            if value and value.kind is ValueKind.LITERAL and "/" in value.text and step in lookups:
                continue
            if value and (value.distinctive or step.kind is not Kind.TOOL_CALL):  # A caller may choose its own limits.
                quote = excerpt(claim.statement.text, value.text)
                yield Lead(claim.ref(value.text), f"Nothing earlier on record gives {excerpt(value.text)}: {quote}")
                return


def unchecked_answer(upstream: Upstream) -> Iterator[Lead]:
    """Yield the last worker step, if it gave the final answer and no tool ran after it."""
    target = upstream.target
    labelled = labelled_answer(upstream.lineage, target)
    if not labelled or not upstream.worker_steps or (step := upstream.worker_steps[-1]) is target:
        return
    since = (*upstream.run.between(step.id, target.id), target)
    if any(event.kind is Kind.TOOL_RESULT and event.id in upstream.ids for event in since):
        return
    _, answer = labelled
    whole = re.compile(rf"(?<![0-9A-Za-z]){re.escape(answer)}(?![0-9A-Za-z])")
    terms = terms_in(answer)  # So that the 5 in a URL is not the answer 5.
    stating = (
        claim for claim in upstream.asserted_claims(step) if terms <= claim.statement.anchors | claim.statement.context
    )
    if containing := [claim for claim in stating if whole.search(claim.statement.text)]:
        claim = next((claim for claim in containing if claim.statement.unsure), containing[-1])
        quote = excerpt(claim.statement.text, answer)
        reason = f"It offers {excerpt(answer)}, and no later step tests that before it becomes the answer: {quote}"
        yield Lead(claim.ref(answer, claim.statement.cue_text), reason)


def unsourced_brief(upstream: Upstream) -> Iterator[Lead]:
    """Yield the first brief that states a figure or a date which nobody gave its author."""
    for brief in filter(is_delegation, upstream.events[1:]):  # A run's opening task needs no source.
        for claim in upstream.asserted_claims(brief):
            value = first_unsourced_value(upstream.lineage, claim)
            if value and value.kind is not ValueKind.LITERAL and value.has_two_digits:
                reason = f"It tells {brief.to} {excerpt(value.text)}, which nothing earlier on record gives."
                yield Lead(claim.ref(value.text), reason)
                return


def unsourced_answer(upstream: Upstream) -> Iterator[Lead]:
    """Yield a coordinator's answer, if no worker, tool or person gave any part of that answer."""
    target = upstream.target
    if target.agent not in upstream.coordinators or not (labelled := labelled_answer(upstream.lineage, target)):
        return
    claim, answer = labelled
    others = (e for e in reversed(upstream.events) if e.agent != target.agent or e.kind is Kind.TOOL_RESULT)
    parts = terms_in(answer)
    if parts and upstream.is_whole and all(parts.isdisjoint(upstream.lineage.anchors(event.id)) for event in others):
        yield Lead(claim.ref(answer), f"It answers {excerpt(answer)}, which no worker or tool gave it.")


def repeated_brief(upstream: Upstream) -> Iterator[Lead]:
    """Yield the first reply after which the same brief is given again, and the brief if it is then given once more."""
    replies = {brief.id: step for step in upstream.worker_steps if (brief := upstream.brief(step))}
    rounds: dict[str | None, list[Event]] = {}
    blamed_reply = False
    for task in filter(is_delegation, upstream.events):
        earlier = rounds.get(task.to, [])
        reply = replies.get(earlier[-1].id) if earlier else None
        if not (reply and upstream.run.reaches(reply.id, task.id) and _asks_the_same(upstream, earlier[-1], task)):
            rounds[task.to] = [task]
            continue
        earlier.append(task)
        if not blamed_reply:
            blamed_reply = True
            yield Lead(Ref.to(reply), f"After this reply, {task.id} asks much the same again: {excerpt(task.text)}")
        if len(earlier) == _STUCK_ROUNDS:
            before = ", ".join(brief.id for brief in earlier[:-1])
            yield Lead(Ref.to(task), f"It asks {task.to} much the same as {before} did: {excerpt(task.text)}")
            return


def _asks_the_same(upstream: Upstream, earlier: Event, later: Event) -> bool:
    before, again = upstream.lineage.anchors(earlier.id), upstream.lineage.anchors(later.id)
    return len(before & again) > _REPEATED_BRIEF_OVERLAP * sqrt(len(before) * len(again))


def first_assumption(upstream: Upstream) -> Iterator[Lead]:
    """Yield the first working step or brief that says it assumes something, or uses made-up data."""
    working = {step.id for step in upstream.worker_steps}
    for event in upstream.events:
        if event.id in working or is_delegation(event):
            claims = upstream.lineage.claims(event.id)
            may_be_pasted = upstream.may_relay_results(event) and len(claims) > SHORT_EVENT_CLAIMS
            for claim in () if may_be_pasted else claims:
                said = claim.statement
                if said.stance is Stance.ASSUMED and said.cue_text in said.text:
                    reason = f"It marks something as assumed or made up: {excerpt(said.text, said.cue_text)}"
                    yield Lead(claim.ref(said.cue_text), reason)
                    return


def claim_ancestors(upstream: Upstream) -> Iterator[Lead]:
    """Yield a lead for each earlier mention of the claim, the stronger the earlier the mention."""
    for index, ancestor in enumerate(upstream.ancestry):
        verb = "passes on" if index else "is the first found to say"
        cause = Cause.BAD_INPUT if index or is_evidence(upstream.lineage, ancestor) else Cause.REASONING
        reason = f"It {verb} {excerpt(ancestor.statement.text)}"
        yield Lead(ancestor.ref(ancestor.statement.cue_text), reason, cause, _earliness(index))


# A change outweighs most other signs: it is what a failed run leaves behind. Signs that sound runs show too count half.
EVENT_SIGNAL_WEIGHTS: dict[Signal, float] = {
    changes_made: 2.5,
    first_assumption: 1.5,
    unsourced_brief: 1.5,
    unsourced_answer: 1,
    unchecked_answer: 1,
    unresolved_errors: 1,
    first_empty_result: 1,
    repeated_brief: 0.5,
    first_unsourced: 0.5,
    early_steps: 1,
    other_upstream_steps: 0.05,
}
CLAIM_SIGNAL_WEIGHTS: dict[Signal, float] = {claim_ancestors: 1}
