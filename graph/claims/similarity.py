"""Measures of whether two statements are about the same thing."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from math import sqrt

from headwater.graph.text.cues import Cue
from headwater.graph.text.statements import Statement
from headwater.graph.text.values import Value, ValueKind, agrees
from headwater.graph.thresholds import MATCH_THRESHOLD, NEGATION_SCOPE

_VALUE_WEIGHT, _BIGRAM_WEIGHT = 1.5, 0.75  # Of a value and of a pair of Chinese characters, where a word weighs 1.
_FIRST_CHINESE_CHARACTER = "\u3400"
_PREFIX = 5  # Enough letters to tell most roots apart. A word one letter shorter is a root in itself.
SHORT_PREFIX = _PREFIX - 1  # Any two terms that `shared_prefixes` matches have this many letters in common.


def term_weight(terms: Collection[str]) -> float:
    """Return about how many words the terms amount to."""
    if "".join(terms).isascii():
        return len(terms)
    return sum([1 if term < _FIRST_CHINESE_CHARACTER else _BIGRAM_WEIGHT for term in terms])


def similarity(earlier: Statement, later: Statement) -> float:
    """Return a score from 0 to 1: the cosine of the two statements' weighted terms and values."""
    ours, theirs = earlier.specifics, later.specifics
    shared = term_weight(earlier.terms & later.terms)
    if ours and theirs:
        shared += _VALUE_WEIGHT * len({new for new in theirs for old in ours if same_value(earlier, old, later, new)})
    if not shared:
        return 0
    our_size = term_weight(earlier.terms) + _VALUE_WEIGHT * len(ours)
    their_size = term_weight(later.terms) + _VALUE_WEIGHT * len(theirs)
    is_enough = shared >= _VALUE_WEIGHT or (shared >= our_size and shared >= their_size)
    return min(shared / sqrt(our_size * their_size), 1) if is_enough else 0


def is_similar(earlier: Statement, later: Statement) -> bool:
    """Return whether the `similarity` shows that two statements are about the same thing. A bound rules out most."""
    our_values, their_values = _VALUE_WEIGHT * len(earlier.specifics), _VALUE_WEIGHT * len(later.specifics)
    most_shared = len(earlier.terms & later.terms) + (our_values and their_values)
    if not most_shared:
        return False
    our_least = _BIGRAM_WEIGHT * len(earlier.terms) + our_values
    their_least = _BIGRAM_WEIGHT * len(later.terms) + their_values
    may_match = most_shared / sqrt(our_least * their_least) >= MATCH_THRESHOLD
    return may_match and similarity(earlier, later) >= MATCH_THRESHOLD


def jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def shared_prefixes(ours: Iterable[str], theirs: Iterable[str]) -> set[str]:
    """Return those of `ours` that share a root with one of `theirs`, as "clear" and "clearance" do."""
    prefixes, stubs = _prefixes(frozenset(theirs))
    short = SHORT_PREFIX
    return {t for t in ours if t[:_PREFIX] in prefixes or t[:short] in (stubs if len(t) == short else prefixes)}


@lru_cache(maxsize=4096)
def _prefixes(terms: frozenset[str]) -> tuple[set[str], set[str]]:
    """Return the terms' prefixes, and the same one letter shorter."""
    return {term[:_PREFIX] for term in terms}, {term[:SHORT_PREFIX] for term in terms}


def shares_prefix(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    return bool(shared_prefixes(ours, theirs))


def same_polarity(a: Statement, b: Statement) -> bool:
    """Return whether both statements negate the terms that they share, or neither does."""
    if not (a.clause.denied or b.clause.denied):
        return True
    if Cue.LACK in a.cues or Cue.LACK in b.cues:
        return True  # The polarity of a word such as "asbestos-free" is not known.
    shared = a.terms & b.terms
    return shared.isdisjoint(a.clause.denied[:NEGATION_SCOPE]) == shared.isdisjoint(b.clause.denied[:NEGATION_SCOPE])


def same_value(earlier: Statement, source: Value, later: Statement, restated: Value) -> bool:
    """Return whether two values agree and are about one thing. A common number needs a unit or word for that."""
    if not agrees(source, restated):
        return False
    if restated.kind is not ValueKind.QUANTITY or not earlier.context.isdisjoint(later.context):
        return True
    if source.noun and restated.noun:
        return source.distinctive
    same_unit = source.unit is not None and source.unit == restated.unit
    return source.distinctive or same_unit or not (earlier.terms and later.terms)
