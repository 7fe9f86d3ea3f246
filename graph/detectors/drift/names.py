"""One name in the place of another: a new name, or that of someone else in the same source."""

from collections.abc import Iterator, Sequence

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.differences import names_in
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.similarity import same_polarity
from headwater.graph.detectors.drift.model import Changed, Drift
from headwater.graph.detectors.drift.positions import (
    STRONG_POSITION_SCORE,
    best_position_score,
    position_score,
    rest_of_name,
)
from headwater.graph.text.lang import en
from headwater.graph.text.layout import Form
from headwater.graph.text.statements import Statement
from headwater.graph.text.values import Value

_SUPPORTING_TERMS = 3  # A source that shares the name and two more terms supports the claim's use of the name.
_MIN_SHARED_SHARE = 1 / 3  # Of the shorter statement. Sentences on one subject share less.
_MIN_PREFIX = 4  # Shorter prefixes are common to unrelated names.


def changed_names(lineage: Lineage, sources: Sequence[Claim], claim: Claim) -> Iterator[Drift]:
    after = claim.statement
    for new in names_in(after) if len(after.values) > len(after.specifics) else ():
        shared_terms = (after.terms & source.statement.terms for source in sources)
        if any(new.key in terms and len(terms) >= _SUPPORTING_TERMS for terms in shared_terms):
            continue
        is_known = bool(lineage.known_terms(claim.event, [new.key]))
        for source in (source for source in sources if _may_be_retold(source.statement, after)):
            before = source.statement
            if new.key in before.terms or (is_known and len(before.terms - after.terms) > 1):
                continue  # A known name replaces another only in a copy of the source.
            if not same_polarity(before, after):
                continue
            for old in (name for name in names_in(before) if name.key not in after.context):
                score = position_score(before, old.key, after, new.key)
                score += bool(rest_of_name(before, old.key) & rest_of_name(after, new.key))
                is_best = score > 0 and score > best_position_score(sources, new.key, after)
                if is_best and _replaces(lineage, source, old, claim, new, score):
                    strong = score >= STRONG_POSITION_SCORE
                    yield Drift(source, claim, Changed.NAME, old.text, new.text, new, strong_match=strong)


def _replaces(lineage: Lineage, source: Claim, old: Value, claim: Claim, new: Value, score: float) -> bool:
    """Return whether `new` replaces `old`. A name that the run has not used before needs a lower score."""
    if _may_be_same_name(old.text, new.text) or _event_mentions(lineage, claim, old):
        return False
    if not (is_proper_name(lineage, source, old) and is_proper_name(lineage, claim, new)):
        return False
    if not lineage.known_terms(claim.event, [new.key]):
        return score >= STRONG_POSITION_SCORE or (score >= 1 and _retells(source.statement, claim.statement))
    before = source.statement
    says_the_same = before.form is Form.PROSE and before.terms - {old.key} <= claim.statement.terms
    return says_the_same and score >= STRONG_POSITION_SCORE and _event_mentions(lineage, source, new)


def _may_be_retold(before: Statement, after: Statement) -> bool:
    """Return whether two statements have enough in common for `_replaces`. Two of the score's points are bonuses."""
    return len(before.anchors & after.anchors) >= STRONG_POSITION_SCORE - 2 or _retells(before, after)


def _retells(before: Statement, after: Statement) -> bool:
    """Return whether two statements share more than a name or a word, so that one may be the other retold."""
    return len(before.terms & after.terms) >= _MIN_SHARED_SHARE * min(len(before.terms), len(after.terms))


def _event_mentions(lineage: Lineage, claim: Claim, name: Value) -> bool:
    return any(name.key in other.statement.terms for other in lineage.claims(claim.event.id))


def is_proper_name(lineage: Lineage, claim: Claim, name: Value) -> bool:
    """Return whether a word is capitalised, here or elsewhere in the run, other than for opening a sentence."""
    if not _opens_sentence(claim.statement, name) or rest_of_name(claim.statement, name.key):
        return True
    others = (other.statement for other in lineage.around(claim.event, [name.key]))
    return any(same.key == name.key and not _opens_sentence(one, same) for one in others for same in names_in(one))


def _opens_sentence(statement: Statement, name: Value) -> bool:
    prefix = statement.text.partition(name.text)[0].rstrip("*_\"'“( ")
    is_first = not prefix or (prefix[-1] in ":|-–—." and not prefix.endswith(en.HONORIFICS))
    return is_first and name.text.istitle() and statement.form is not Form.FIELD


def _may_be_same_name(one: str, other: str) -> bool:
    """Return whether one name may abbreviate or inflect the other, as "NY" does "York" and "Indian" does "India"."""
    short, long = sorted((one, other), key=len)
    is_abbreviation = short.isupper() and not long.isupper()
    return is_abbreviation or long.lower().startswith(short.lower()[: max(_MIN_PREFIX, len(short) - 1)])
