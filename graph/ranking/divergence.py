"""Chooses, among a run's findings, the one that `why` gives as the cause."""

from collections.abc import Iterable, Sequence

from headwater.graph.claims.claim import Claim
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Fault, Finding, Ref
from headwater.graph.run import Run
from headwater.graph.text.cues import Cue
from headwater.graph.tools.failures import failures
from headwater.graph.tools.purposes import Purpose, purpose

# A fault of these kinds lies in one claim, and matters only if that claim is repeated or acted on.
_CLAIM_FAULTS = (Fault.AUTHORITY_CONFUSION, Fault.DRIFT, Fault.UNSUPPORTED_CLAIM, Fault.STALE_MEMORY)
_INSTRUCTION_FAULTS = (Fault.BOUNDARY_VIOLATION, Fault.LOST_INSTRUCTION, Fault.FALSE_AUTHORITY)
# A fault of these kinds harms the run whether or not the output read it.
_RUN_FAULTS = (Fault.ABNORMAL_STOP, Fault.LOOP, *_INSTRUCTION_FAULTS)
# A fault of these kinds rests on an error, and ends when that error is resolved.
_ERROR_FAULTS = (Fault.ABNORMAL_STOP, Fault.LOOP, Fault.FALSE_COMPLETION)
_LOOP_END_EVENTS = 6  # A stop this soon after a loop's last repeat, about one more round, ended that loop.


def first_divergence(run: Run, alarms: Sequence[Finding], target: Event) -> Finding | None:
    """Return the earliest alarm that still stood at `target`.

    Two kinds give way to any other: an incomplete brief, which only makes an error possible, and a loop that the run
    got out of.
    """
    repaired = {
        event.id: run.rank[failure.resolved_by.id]
        for failure in failures(run)
        if failure.resolved_by and run.rank[failure.resolved_by.id] <= run.rank[target.id]
        for event in filter(None, (failure.event, failure.call))
    }
    ends = {run.rank[target.id], *(run.rank[alarm.at.event] for alarm in alarms if alarm.kind is Fault.ABNORMAL_STOP)}

    def was_resolved(alarm: Finding) -> bool:
        last = last_event(run, alarm).id
        error = alarm.origin.event if alarm.kind is Fault.FALSE_COMPLETION and alarm.origin else last
        return alarm.kind in _ERROR_FAULTS and repaired.get(error, -1) > run.rank[last]

    def sort_key(alarm: Finding) -> tuple[bool, bool, int, int]:
        last = run.rank[last_event(run, alarm).id]
        is_past_loop = alarm.kind is Fault.LOOP and last < run.rank[target.id]
        escaped = is_past_loop and ends.isdisjoint(range(last, last + _LOOP_END_EVENTS + 1))
        return alarm.kind is Fault.INCOMPLETE_BRIEF, escaped, run.rank[alarm.at.event], -alarm.severity.weight

    return min((alarm for alarm in alarms if not was_resolved(alarm)), key=sort_key, default=None)


def last_event(run: Run, finding: Finding) -> Event:
    """Return the last event that holds or repeats a fault."""
    return run[max((ref.event for ref in (finding.at, *finding.repeats)), key=run.rank.__getitem__)]


def harms_run(finding: Finding) -> bool:
    return finding.kind in _RUN_FAULTS


def affects(run: Run, finding: Finding, target: Event) -> bool:
    """Return whether a fault can have shaped `target`. A faulty claim must be in `target`, or in a call that acts."""
    if finding.kind is Fault.PROTOCOL_BREACH:
        return False
    carriers = [run[ref.event] for ref in (finding.at, *finding.repeats)]
    if finding.kind in _CLAIM_FAULTS:
        carriers = [e for e in carriers if e is target or (e.kind is Kind.TOOL_CALL and purpose(e) is not Purpose.READ)]
    return any(run.reaches(carrier.id, target.id) for carrier in carriers)


def explains(finding: Finding, step: Ref) -> bool:
    """Return whether a fault happened at a step, or was repeated there. A claim must be the marked one."""
    sentence = step.quote if step.marks else None
    repeats = (ref for ref in finding.repeats if ref.quote == sentence or finding.kind not in _CLAIM_FAULTS)
    return any(ref.event == step.event for ref in (finding.at, *repeats))


def concerns(finding: Finding, claims: Iterable[Claim]) -> bool:
    """Return whether a finding is about any of the claims."""
    return any(_quotes(ref, claim) for claim in claims for ref in (finding.at, *finding.repeats))


def is_about_rule(finding: Finding, claim: Claim) -> bool:
    """Return whether a statement is the rule or the order that a finding follows downstream."""
    refs = filter(None, (finding.origin, *finding.hops))
    return finding.kind in _INSTRUCTION_FAULTS and any(_quotes(ref, claim) for ref in refs)


def _quotes(ref: Ref, claim: Claim) -> bool:
    """Return whether a ref is about a claim. Of a sentence's clauses, that is the marked one and its consequences."""
    statement = claim.statement
    if (ref.event, ref.quote) != (claim.event.id, statement.text):
        return False
    is_marked = not ref.marks or any(mark in statement.words for mark in ref.marks)
    return is_marked or statement.clause.opener is Cue.CONSEQUENCE
