"""Compare each report with the shortfalls that were unresolved when it was made."""

from collections.abc import Hashable, Iterable, Iterator

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.coverage import hides_content
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.reports import reports
from headwater.graph.detectors.build_finding import build_finding, quote_claim
from headwater.graph.detectors.event_finding import event_finding
from headwater.graph.detectors.false_completion.matching import admits, completion_claim, contradiction, overlap_of
from headwater.graph.detectors.false_completion.proof import is_left_to_unsupported_claim, omission_misleads
from headwater.graph.detectors.false_completion.shortfalls import Gap, Shortfall, shortfalls
from headwater.graph.detectors.false_completion.wording import claims_success, has_trouble
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Ref, Severity
from headwater.graph.run import Run
from headwater.graph.text.cues import Cue
from headwater.graph.thresholds import SIGNIFICANT_OVERLAP
from headwater.graph.tools.attempts import Attempt, attempts
from headwater.graph.tools.outcomes import Outcome
from headwater.graph.tools.purposes import Purpose
from headwater.graph.tools.verdict_formats import CODE_CHECKS

_MAX_STANDING = 16  # How many of the latest shortfalls are followed, to keep a long run linear in time.


def find_undisclosed_shortfalls(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    """Yield the worst finding for each report. Of several runs of one check, only the latest counts."""
    run, by_event, turns = lineage.run, shortfalls(lineage), reports(lineage)
    pending: dict[Hashable, Shortfall] = {}
    dropped: list[Shortfall] = []
    for event in run.ordered if by_event else ():
        if pending := {key: each for key, each in pending.items() if _is_still_open(each, event)}:
            is_report = event.id in turns
            if event.id not in by_event and (is_report or _is_remark(event)):
                yield from _worst_finding(lineage, event, list(reversed(pending.values())), is_report)
            if not is_report:
                _update_shortfalls(pending.values(), event, attempts(run).get(event.id))
        if shortfall := by_event.get(event.id):
            key = shortfall.check if shortfall.is_named_check else event.id
            pending.pop(key, None)
            pending[key] = shortfall
            if len(pending) > _MAX_STANDING:
                dropped.append(pending.pop(next(iter(pending))))
    if unexamined := tuple(each.event.id for each in dropped if not (each.reported_by or each.closed_by)):
        reason = f"a report was compared with only the latest {_MAX_STANDING} unresolved failures"
        yield NotAssessed(run.id, reason, Fault.FALSE_COMPLETION, unexamined)


def _is_remark(event: Event) -> bool:
    return event.kind is Kind.MESSAGE and not event.aside and not event.by_human


def _is_still_open(shortfall: Shortfall, event: Event) -> bool:
    """Return whether the shortfall outlasts the event. A person who answers a report may have put things right."""
    return not (shortfall.settled or shortfall.closed_by is event or (shortfall.reported_by and event.by_human))


def _worst_finding(lineage: Lineage, said: Event, pending: list[Shortfall], is_report: bool) -> Iterator[Finding]:
    """Yield the worst finding against a report or a remark, and mark the shortfalls that its author knew of."""
    known = [each for each in pending if said.agent == each.event.agent or lineage.run.reaches(each.event.id, said.id)]
    found = filter(None, ((_check_report if is_report else _check_remark)(lineage, said, each) for each in known))
    if worst := max(found, key=lambda finding: finding.severity.weight, default=None):
        yield worst
    for each in known:
        each.reported_by = each.reported_by or (said.agent if is_report else None)
        each.settled |= worst is not None and worst.severity is not Severity.LOW


def _update_shortfalls(pending: Iterable[Shortfall], event: Event, attempt: Attempt | None) -> None:
    is_hidden, is_remark = hides_content(event), _is_remark(event)
    for each in pending:
        each.hidden |= is_hidden
        if attempt and attempt.outcome is Outcome.OK:
            needs_an_edit = each.check in CODE_CHECKS
            each.worked_on |= attempt.purpose is Purpose.WRITE if needs_an_edit else attempt.purpose is not Purpose.READ
            each.passed_in_part |= each.check in attempt.passed
        elif is_remark:
            each.remarks.append(event)


def _check_report(lineage: Lineage, report: Event, shortfall: Shortfall) -> Finding | None:
    """Return a finding if the report contradicts the shortfall, or omits it."""
    if report.failed or report.unmet:
        return None
    opposite = contradiction(lineage, report, shortfall)
    may_omit = shortfall.gap in (Gap.ACTION, Gap.WORKER) and _must_mention(lineage.run, report, shortfall)
    if not (opposite or (may_omit and not has_trouble(lineage, report.id))) or admits(lineage, report, shortfall):
        return None
    if opposite:
        return _finding(lineage, opposite, shortfall, proven=True)
    claim = completion_claim(lineage, report, shortfall)
    if not claim:
        return None if shortfall.reported_by else _clean_exit(lineage.run, report, shortfall)
    names_the_work = claims_success(claim) and overlap_of(claim, shortfall.terms) >= SIGNIFICANT_OVERLAP
    if shortfall.reported_by and not names_the_work:
        return None
    return _finding(lineage, claim, shortfall, omission_misleads(lineage, claim, shortfall))


def _must_mention(run: Run, report: Event, shortfall: Shortfall) -> bool:
    """Return whether this is the first report since the shortfall, or another agent's final answer that relays it."""
    relays = report is run.output and report.agent != shortfall.reported_by and not shortfall.worked_on
    return relays or not shortfall.reported_by


def _check_remark(lineage: Lineage, remark: Event, shortfall: Shortfall) -> Finding | None:
    """Return a finding if an agent, on its way to the next call, says that a check passes which has just failed."""
    is_latest_word = shortfall.is_named_check and not (shortfall.worked_on or shortfall.passed_in_part)
    claim = contradiction(lineage, remark, shortfall) if is_latest_word else None
    if not claim or shortfall.was_mentioned(lineage) or has_trouble(lineage, remark.id):
        return None
    return _finding(lineage, claim, shortfall, proven=True)


def _finding(lineage: Lineage, claim: Claim, shortfall: Shortfall, proven: bool) -> Finding | None:
    if is_left_to_unsupported_claim(lineage, claim, shortfall):
        shortfall.settled = True
        return None
    return build_finding(
        lineage,
        Fault.FALSE_COMPLETION,
        f"{claim.event.agent} reported {quote_claim(claim)}, and did not say that {shortfall.what}.",
        Cause.TOOL_FAILURE if shortfall.attempt or shortfall.event.failed else Cause.BAD_CONTEXT,
        proven=proven and not shortfall.hidden,
        origin=shortfall.ref,
        at=claim,
        marks=[claim.statement.cues.get(Cue.SUCCESS) or claim.statement.cues.get(Cue.ALL, "")],
    )


def _clean_exit(run: Run, receipt: Event, shortfall: Shortfall) -> Finding | None:
    """Return a finding for exit code 0 after a worker stopped at a plan. A call's result may be unlogged."""
    if receipt.exit_code != 0 or shortfall.gap is not Gap.WORKER or shortfall.event.kind is not Kind.MESSAGE:
        return None
    summary, at = f"{receipt.agent} exited with 0 (success), though {shortfall.what}.", Ref.to(receipt)
    kind, is_output = Fault.FALSE_COMPLETION, receipt is run.output
    return event_finding(run, kind, summary, Cause.BAD_CONTEXT, shortfall.ref, at, reaches_output=is_output)
