"""Select the claims that a report offers as facts, and look up which of their terms were already known."""

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.support import is_unsure
from headwater.graph.claims.tool_failures import admits_failure
from headwater.graph.events import Kind
from headwater.graph.text.cues import Cue
from headwater.graph.text.statements import Stance
from headwater.graph.text.values import ValueKind

_INTENT_CUES = (Cue.PLAN, Cue.ADVICE, Cue.REQUEST)
_MAX_NEW_NAMES = 1  # An admission may name one new thing, such as the service that failed.


def is_stated_fact(lineage: Lineage, claim: Claim) -> bool:
    """Return whether the claim is a fact, and no admission or reason given for a plan, advice or a guess."""
    statement, sentence = claim.statement, [clause.statement for clause in lineage.sentence(claim)]
    if not statement.is_fact or any(clause.unsure for clause in sentence) or is_unsure(claim):
        return False
    quantities = [value for value in statement.specifics if value.kind is ValueKind.QUANTITY]
    only_explains_intent = not quantities and any(clause.stance_cue in _INTENT_CUES for clause in sentence)
    has_precise_figure = any(value.distinctive or value.step < 1 for value in quantities)
    return not only_explains_intent and (has_precise_figure or not is_admission(lineage, claim))


def is_admission(lineage: Lineage, claim: Claim) -> bool:
    """Return whether the claim admits a failure. "Mrs Halloran in Eastwick reported it missing" only has the word."""
    if not admits_failure(claim):
        return False
    values = (value for clause in lineage.sentence(claim) for value in clause.statement.values)
    names = {v.key for v in values if v.kind is ValueKind.NAME and not claim.statement.text.startswith(v.text)}
    return len(names - lineage.known_terms(claim.event, names)) <= _MAX_NEW_NAMES


def terms_in_results(lineage: Lineage, claim: Claim) -> set[str]:
    """Return the claim's terms that some earlier tool result holds."""
    return lineage.known_terms(claim.event, claim.statement.terms, lambda c: c.event.kind is Kind.TOOL_RESULT)


def is_informative(claim: Claim) -> bool:
    """Return whether the claim is a result or a statement. Instructions and tool calls state nothing."""
    kind = claim.event.kind
    return kind is Kind.TOOL_RESULT or (claim.statement.stance is not Stance.NONE and kind is not Kind.TOOL_CALL)
