"""Whether the record proves that a report which passes over a shortfall misleads, and in this way."""

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.claims.novelty import first_unsourced_value
from headwater.graph.detectors.false_completion.matching import overlap_of
from headwater.graph.detectors.false_completion.shortfalls import NAMED_CHECKS, Gap, Shortfall
from headwater.graph.detectors.false_completion.wording import claims_all, claims_pass, claims_success
from headwater.graph.events import Kind
from headwater.graph.text.values import ValueKind
from headwater.graph.thresholds import RECENT_EVENTS, SHORT_EVENT_CLAIMS, SIGNIFICANT_OVERLAP
from headwater.graph.tools.attempts import attempts
from headwater.graph.tools.outcomes import Outcome
from headwater.graph.tools.purposes import Purpose
from headwater.graph.tools.verdicts import Check

_MAX_GENERIC_TERMS = 3  # A claim this short, such as "All done", covers all the work, including what failed.


def omission_misleads(lineage: Lineage, claim: Claim, shortfall: Shortfall) -> bool:
    """Return whether the claim covers the work that fell short, and nothing since could have made up for that."""
    if shortfall.passed_in_part or shortfall.check is Check.LINT:
        return False
    is_generic = claims_success(claim) and len(claim.statement.terms) <= _MAX_GENERIC_TERMS
    overlap = overlap_of(claim, shortfall.terms)
    if not shortfall.attempt:
        sources = (e for e in lineage.input_events(claim.event) if e.kind is not Kind.TASK)
        has_other_source = any(e.agent not in (shortfall.event.agent, claim.event.agent) for e in sources)
        is_long = len(lineage.claims(claim.event.id)) > SHORT_EVENT_CLAIMS
        works_on = is_long and claim.event.agent == shortfall.event.agent
        covers_it = is_generic or claims_all(claim) or (overlap > 0 and claims_success(claim))
        return (covers_it or not has_other_source) and not works_on
    if shortfall.worked_on and (overlap < SIGNIFICANT_OVERLAP or shortfall.was_mentioned(lineage)):
        return False
    if shortfall.is_named_check and shortfall.was_mentioned(lineage):
        return False  # The agent judged the failure on the way, for instance as older than its change.
    is_last_word = shortfall.is_named_check and not shortfall.worked_on
    return is_last_word or not _is_about_other_work(lineage, claim, shortfall)


def _is_about_other_work(lineage: Lineage, claim: Claim, shortfall: Shortfall) -> bool:
    """Return whether a call that succeeded matches the claim better than the call that failed."""
    run = lineage.run
    recent = filter(None, (attempts(run).get(event.id) for event in run.preceding(claim.event.id, RECENT_EVENTS)))
    others = (each for each in recent if each.outcome is Outcome.OK and each.purpose is not Purpose.READ)
    own = overlap_of(claim, shortfall.terms)
    return any(0 < overlap_of(claim, other.terms) >= own for other in others if other is not shortfall.attempt)


def is_left_to_unsupported_claim(lineage: Lineage, claim: Claim, shortfall: Shortfall) -> bool:
    """Return whether the report gives details in place of a result that never came."""
    attempt = shortfall.attempt
    if not attempt or shortfall.gap is Gap.UNREAD:
        return False
    gave_a_verdict = attempt.failed_verdict and attempt.failed_verdict.check in (*NAMED_CHECKS, Check.BATCH)
    if gave_a_verdict:
        return False
    is_only_call = attempt.result.agent not in _agents_with_results(lineage)
    may_be_lookup = attempt.purpose is Purpose.UNKNOWN and not (attempt.programs or attempt.checks)
    unsourced = (first_unsourced_value(lineage, other) for other in lineage.claims(claim.event.id))
    if (is_only_call or may_be_lookup) and any(unsourced):
        return True
    if is_only_call:
        return bool(claim.statement.specifics) or not claims_success(claim)
    invented = first_unsourced_value(lineage, claim)
    return bool(invented and invented.kind is ValueKind.QUANTITY) and not claims_pass(claim, shortfall.check)


@cached_per_lineage
def _agents_with_results(lineage: Lineage) -> set[str]:
    return {each.result.agent for each in attempts(lineage.run).values() if each.outcome is Outcome.OK}
