"""Infer that a guess was used in other words, because nothing else in the run explains those words."""

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.guesses import Guess
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.similarity import term_weight
from headwater.graph.events import Event, Kind
from headwater.graph.text.cues import Cue
from headwater.graph.text.statements import Stance
from headwater.graph.text.values import ValueKind
from headwater.graph.thresholds import SHORT_EVENT_CLAIMS, SIGNIFICANT_OVERLAP

_MIN_NEW_SHARE = 0.6  # The share of a clause's terms that must be new, for it to have no other explanation.
_MIN_NEW_BESIDE_FIGURE = 3  # A clause with a figure needs this many new terms, as fewer may only relabel the figure.
_MIN_NEW_IN_EVENT = 2  # One new term in a whole event is just a choice of words.


def find_paraphrased_use(lineage: Lineage, guess: Guess, reader: Event) -> Claim | None:
    """Return the claim that only the guess explains, in a short event that read the guess and voices no doubt."""
    claims = lineage.claims(reader.id)
    either_is_long = max(len(claims), len(lineage.claims(guess.claim.event.id))) > SHORT_EVENT_CLAIMS
    if reader.kind is Kind.TOOL_CALL or either_is_long:
        return None
    if any(Cue.ASIDE in clause.statement.cues for clause in lineage.sentence(guess.claim)):
        return None

    def explains(earlier: Claim) -> bool:
        statement = earlier.statement
        says_unknown = statement.admits_gap and statement.negated
        states = statement.stance is Stance.ASSERTED and not says_unknown
        return states and earlier.event.kind is not Kind.TOOL_CALL and earlier not in guess.clauses

    new_weights: dict[Claim, float] = {}
    since = [c for c in lineage.input_claims(reader) if c.rank > guess.claim.rank]
    result_terms = frozenset().union(*(c.statement.terms for c in since if c.event.kind is Kind.TOOL_RESULT))
    for claim in claims:
        echoes_result = term_weight(claim.statement.context & result_terms) >= SIGNIFICANT_OVERLAP
        if not _may_rely_on_a_guess(claim) or (echoes_result and reader.kind is not Kind.TASK):
            continue
        terms = claim.statement.terms
        has_figure = any(v.kind is not ValueKind.LITERAL and not v.is_count for v in claim.statement.specifics)
        new = term_weight(terms - lineage.known_terms(reader, terms, None if has_figure else explains))
        mostly_new = new >= _MIN_NEW_SHARE * term_weight(terms) > 0
        if mostly_new and (not has_figure or new >= _MIN_NEW_BESIDE_FIGURE):
            new_weights[claim] = new
    if sum(new_weights.values()) < _MIN_NEW_IN_EVENT:
        return None
    facts = [claim for claim in new_weights if claim.statement.stance_cue is not Cue.COMMAND]
    return max(facts, key=lambda c: new_weights[c] + term_weight(c.statement.terms & guess.topic), default=None)


def _may_rely_on_a_guess(claim: Claim) -> bool:
    statement = claim.statement
    commits = statement.is_fact or statement.stance_cue is Cue.COMMAND
    return commits and Cue.SPEAKER not in statement.cues
