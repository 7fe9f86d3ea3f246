"""Find facts that an agent reports after its tool failed or came back empty."""

from collections.abc import Iterator

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.coverage import has_missing_context
from headwater.graph.claims.grounding import task_of
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.novelty import first_unsourced_value, may_come_from_earlier_result
from headwater.graph.claims.reports import reports
from headwater.graph.claims.similarity import term_weight
from headwater.graph.claims.tool_failures import UnresolvedFailure
from headwater.graph.detectors.build_finding import build_finding, quote_claim
from headwater.graph.detectors.unsupported_claim.facts import (
    is_admission,
    is_informative,
    is_stated_fact,
    terms_in_results,
)
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref
from headwater.graph.text.cues import Cue
from headwater.graph.text.statements import terms_in
from headwater.graph.text.values import Value, ValueKind
from headwater.graph.thresholds import SHORT_EVENT_CLAIMS, SIGNIFICANT_OVERLAP
from headwater.graph.tools.attempts import attempts
from headwater.graph.tools.outcomes import Outcome

_NEW_SHARE_DIVISOR = 3  # If less than a third of a claim's terms are new, it only rewords what was known.
_SEARCHED_EVENTS = 64  # How far back an id that holds a value is sought, to keep a long run linear in time.


def find_claims_after_failure(lineage: Lineage, event: Event, failures: list[UnresolvedFailure]) -> Iterator[Finding]:
    """Yield a finding for each fact with an unsourced value, or with news of what the failed call was to find out."""
    claims = lineage.claims(event.id)
    admitted = any(is_admission(lineage, claim) or _quotes_an_error(lineage, claim, failures) for claim in claims)
    is_report = event.kind is Kind.MEMORY_WRITE or event.id in reports(lineage)
    for claim in (claim for claim in claims if is_stated_fact(lineage, claim)):
        context = claim.statement.context
        failure = max(reversed(failures), key=lambda failure: len(failure.attempt & context))
        on_topic = failure.alone or not failure.attempt.isdisjoint(context) or _answers_task_unaided(lineage, claim)
        hides_failure = on_topic and not admitted and not _is_shown_later(lineage, claim, failure)
        value = first_unsourced_value(lineage, claim)
        if value and value.kind is ValueKind.LITERAL and not (hides_failure and is_report):
            value = None  # An agent may name a file or a command of its own.
        if value and _is_part_of_an_id(lineage, event, value):
            value = None
        if value or (hides_failure and is_report and _adds_news(lineage, claim, failure)):
            evident = len(claims) <= SHORT_EVENT_CLAIMS or (hides_failure and value is not None)
            evident = evident and not (value and may_come_from_earlier_result(lineage, claim, value))
            after_failure = f"stated as fact, after {failure.tool or 'a tool'} {failure.outcome}"
            what = after_failure if on_topic else "stated what no tool had returned"
            yield build_finding(
                lineage,
                Fault.UNSUPPORTED_CLAIM,
                f"{event.agent} {what}: {quote_claim(claim)}",
                Cause.TOOL_FAILURE if on_topic else Cause.REASONING,
                proven=evident and not has_missing_context(lineage, event),
                origin=Ref.to(failure.result) if on_topic else None,
                at=claim,
                values=[(claim, value)] if value else [],
            )


def _quotes_an_error(lineage: Lineage, claim: Claim, failures: list[UnresolvedFailure]) -> bool:
    """Return whether the claim passes on a code or a date that only an error message gave."""
    from_errors = {
        value.key
        for failure in failures
        if failure.outcome is Outcome.FAILED
        for error in lineage.claims(failure.result.id)[:SHORT_EVENT_CLAIMS]
        for value in error.statement.specifics
        if value.key not in failure.attempt
    }
    return any(value.distinctive and value.key in from_errors for value in claim.statement.specifics)


def _is_part_of_an_id(lineage: Lineage, event: Event, value: Value) -> bool:
    """Return whether an earlier text has the value inside a name, as `gift_card_7091239` has 7091239."""
    return any(f"_{value.text}" in earlier.text for earlier in lineage.run.preceding(event.id, _SEARCHED_EVENTS))


def _is_shown_later(lineage: Lineage, claim: Claim, failure: UnresolvedFailure) -> bool:
    """Return whether a result between the failure and the claim holds most of what the claim says."""
    run = lineage.run

    def is_later_result(other: Claim) -> bool:
        attempt = attempts(run).get(other.event.id)
        return bool(attempt and attempt.outcome is Outcome.OK) and other.rank > run.rank[failure.result.id]

    anchors = claim.statement.anchors
    return term_weight(lineage.known_terms(claim.event, anchors, is_later_result)) > term_weight(anchors) / 2


def _answers_task_unaided(lineage: Lineage, claim: Claim) -> bool:
    """Return whether the claim shares terms with its task, and none with any result."""
    task = task_of(lineage, claim.event)
    if not task or term_weight(claim.statement.terms & terms_in(task.text)) < SIGNIFICANT_OVERLAP:
        return False
    return not terms_in_results(lineage, claim)


def _adds_news(lineage: Lineage, claim: Claim, failure: UnresolvedFailure) -> bool:
    """Return whether the claim goes beyond what was known. "There are none" fairly reports an empty result,
    and "we have no subscription" a failed one.
    """
    statement = claim.statement
    related = lineage.claims(claim.event.id) if failure.alone else [claim]
    denies = any(other.statement.negated or Cue.LACK in other.statement.cues for other in related)
    has_other_source = not failure.alone and any(value.key not in failure.attempt for value in statement.specifics)
    explains = statement.negated or (denies and Cue.SUCCESS not in statement.cues and not statement.specifics)
    if has_other_source or (denies if failure.outcome is Outcome.EMPTY else explains):
        return False
    reports_success = Cue.SUCCESS in statement.cues
    if reports_success and statement.specifics and failure.outcome is Outcome.FAILED and failure.alone:
        return not statement.negated
    new_terms = statement.terms - lineage.known_terms(claim.event, statement.terms, is_informative)
    goes_beyond_call = bool(new_terms - failure.attempt) and len(statement.context) > 1
    enough_is_new = term_weight(new_terms) >= term_weight(statement.terms) / _NEW_SHARE_DIVISOR
    return (reports_success or goes_beyond_call) and enough_is_new
