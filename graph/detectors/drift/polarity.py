"""A negation that is dropped or added, or a word that turns into its opposite."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.differences import has_opposites, is_sourced, negation_differs, opposites_of
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.similarity import similarity, term_weight
from headwater.graph.detectors.drift.model import Changed, Drift
from headwater.graph.detectors.drift.positions import (
    STRONG_POSITION_SCORE,
    best_position_score,
    position_score,
    shares_neighbour,
)
from headwater.graph.text.cues import BOUNDS, Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.layout import Form
from headwater.graph.text.lexicon import OPPOSITES
from headwater.graph.text.statements import Statement
from headwater.graph.text.values import ValueKind

_MIN_NEGATION_SCORE = 1.75  # One neighbouring word, or pair of Chinese characters, in two similar clauses.
_MIN_OPPOSITE_SCORE = 2  # When a shared value or neighbour ties the two clauses together; 1 more otherwise.
_NEGATED_TERMS = 4  # A negation rarely governs more terms than this.
_NEGATED_HEAD_TERMS = 2  # The first of those, which carry the meaning.
_NEGATIVE_CUES = frozenset(
    {Cue.NEGATION, Cue.LACK, Cue.GAP, Cue.FAILURE, Cue.UNDONE, Cue.AT_MOST, Cue.ONLY, Cue.CHANGE, Cue.ERROR}
)


def changed_negations(lineage: Lineage, sources: Sequence[Claim], claim: Claim) -> Iterator[Drift]:
    """Yield a drift for each source that has a term in the same position, but with or without a negation."""
    after = claim.statement
    if not any(negation_differs(source.statement, after) for source in sources):
        return
    # As in "no record of it, in the wiki or in the code", where the negation carries over the comma.
    continues_clause = after.clause.opener is Cue.PAUSE and after.clause.tokens[0].word in en.CONTINUING_WORDS
    # As in "it came from the seller, not head office", which disagrees openly.
    is_contrast = after.clause.opener is Cue.PAUSE and after.clause.tokens[0].word == "not"
    if is_contrast or (continues_clause and not after.negated):
        return
    for source in sources:
        before = source.statement
        if negation_differs(before, after) and not after.admits_gap:
            term = _contradicted_term(before, after)
            if term and _is_best_source(lineage, sources, source, claim, term):
                negations = before.cues.get(Cue.NEGATION, ""), after.cues.get(Cue.NEGATION, "")
                yield Drift(source, claim, Changed.NEGATION, *negations)


def _contradicted_term(before: Statement, after: Statement) -> str | None:
    """Return the first term that one statement negates, if the other statement affirms that term."""
    negative, positive = (before, after) if before.negated else (after, before)
    negated = negative.clause.denied[:_NEGATED_TERMS]
    if not negated or negated[0] not in positive.terms or _negation_only_selects(negative):
        return None
    if en.PENDING_CONDITION.search(positive.words):
        return None  # "Once it is set" does not say that it is set.
    if not negative.specifics and _labels_a_figure(positive, negated[-1]):
        return None
    ours, theirs = before.specifics, after.specifics
    # What holds above a limit does not hold up to it.
    is_converse = any(a.key == b.key and {a.bound, b.bound} == set(BOUNDS) for a in ours for b in theirs)
    values_differ = ours and theirs and not any(is_sourced(value, ours) for value in theirs)
    if is_converse or values_differ:
        return None
    if positive.form is Form.FIELD and positive.clause.tokens[-1].word not in en.TRUE_WORDS + zh.TRUE_WORDS:
        return None  # A field's name affirms nothing.
    if negative.form is Form.FIELD and "_" in positive.words:
        return None
    affirms_half = 2 * term_weight(positive.terms.intersection(negated)) >= term_weight(negated)
    return negated[0] if affirms_half and not _is_implicitly_negative(positive, negative) else None


def _labels_a_figure(statement: Statement, term: str) -> bool:
    """Return whether the term is part of a figure's label. "An alarm level of 4.5" reports no alarm."""
    pairs = pairwise(statement.clause.tokens)
    return bool(statement.specifics) and any(term in token.terms and following.terms for token, following in pairs)


def _negation_only_selects(statement: Statement) -> bool:
    """Return whether a negation selects a case and asserts nothing: "journals that are not open", "without the fee"."""
    tokens = statement.clause.tokens
    words = [token.word for token in tokens]
    index = next(index for index, token in enumerate(tokens) if Cue.NEGATION in token.cues)
    compares_cases = words[index] == "without" and len(statement.specifics) > 1
    opens_with_case = words[0] == "without" and statement.clause.opener is None
    is_label = words[0] == "not" and ":" in words
    in_relative_clause = not en.RELATIVE_PRONOUNS.isdisjoint(words[1:index][-2:])
    return compares_cases or opens_with_case or is_label or in_relative_clause


def _is_implicitly_negative(statement: Statement, other: Statement) -> bool:
    """Return whether `statement` has a zero, or a word that `other` lacks and that works as a negation."""
    shared = {token.word for token in other.clause.tokens}
    own = (token for token in statement.clause.tokens if token.word not in shared)
    own_cues = {cue for token in own if other.terms.isdisjoint(token.terms) for cue in token.cues}
    has_opposite = has_opposites(statement.terms - other.terms, other.terms)
    return has_opposite or "0" in statement.anchors or not _NEGATIVE_CUES.isdisjoint(own_cues)


def _is_best_source(lineage: Lineage, sources: Sequence[Claim], source: Claim, claim: Claim, term: str) -> bool:
    """Return whether no agreeing source matches as well, and the claim's event has no faithful restatement."""
    before, after = source.statement, claim.statement
    if after.negated and any(term in other.statement.clause.denied[:_NEGATED_HEAD_TERMS] for other in sources):
        return False
    denied = set(after.clause.denied[:_NEGATED_HEAD_TERMS])
    if any(denied.intersection(other.statement.clause.denied) for other in lineage.sentence(source)):
        return False  # "Taxi, no receipt" is the source of "no taxi receipt".
    agreeing = [other for other in sources if after.negated == _is_implicitly_negative(other.statement, after)]
    rivals = (other.statement for other in agreeing if after.negated or term in other.statement.terms)
    if any(similarity(rival, after) > similarity(before, after) for rival in rivals):
        return False
    faithful = (other for other in lineage.claims(claim.event.id) if not negation_differs(before, other.statement))
    score = position_score(before, term, after, term)
    if score < _MIN_NEGATION_SCORE:
        return False
    return score > max(best_position_score(agreeing, term, after), best_position_score(faithful, term, before))


def opposite_words(lineage: Lineage, sources: Sequence[Claim], claim: Claim) -> Iterator[Drift]:
    """Yield a drift for each term of the claim that stands where a source has its opposite."""
    after = claim.statement
    for new in filter(OPPOSITES.__contains__, after.clause.order):
        for source in sources:
            before = source.statement
            if before.terms.isdisjoint(OPPOSITES[new]) or new in before.terms or negation_differs(before, after):
                continue
            for old in (term for term in opposites_of(new, before.terms) if term not in after.context):
                score = position_score(before, old, after, new)
                faithful = best_position_score(lineage.claims(claim.event.id), old, before)
                is_best = score > max(faithful, best_position_score(sources, new, after))
                if is_best and _is_same_subject(before, old, after, new, score):
                    words = before.wording({old})[0], after.wording({new})[0]
                    yield Drift(source, claim, Changed.MEANING, *words, strong_match=score >= STRONG_POSITION_SCORE)


def _is_same_subject(before: Statement, old: str, after: Statement, new: str, score: float) -> bool:
    """Return whether two opposites describe one thing, unlike in "240 before the discount" and "180 after"."""
    dates = min(sum(value.kind is ValueKind.DATE for value in one.specifics) for one in (before, after))
    if dates > 1 or (before.specifics and before.form is Form.FIELD):
        return False  # The word only labels a value, as "expires" does, or may belong to either date.
    if before.specifics and after.specifics:
        return score >= _MIN_OPPOSITE_SCORE and all(is_sourced(value, before.specifics) for value in after.specifics)
    return score >= _MIN_OPPOSITE_SCORE + (not shares_neighbour(before, old, after, new))
