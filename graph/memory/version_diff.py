"""How a newer version of a memory differs from an older one, and which version a later statement follows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.differences import (
    has_opposites,
    is_kept,
    is_sourced,
    name_keys,
    negation_differs,
    replacements,
    subject_differs,
    substituted_terms,
)
from headwater.graph.claims.similarity import jaccard, same_polarity, similarity, term_weight
from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.statements import Stance, Statement, terms_in
from headwater.graph.text.values import Value, ValueKind, agrees
from headwater.graph.thresholds import MATCH_THRESHOLD, SIGNIFICANT_OVERLAP

_OBSOLETE = re.compile(f"{en.OBSOLETE_PATTERN}|{zh.OBSOLETE_PATTERN}", re.IGNORECASE)
_NAMING = (ValueKind.NAME, ValueKind.LITERAL)
_RARE_WORD = 9  # A stored value of this many characters is not written by chance.
_SUBJECT_TERMS = 2  # As in "Invoice INV-17".
_RECALL = re.compile(f"{en.RECALL_PATTERN}|{zh.RECALL_PATTERN}", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class MemoryChange:
    """One remembered claim, and the claim that replaced it, if any. With no `old_values`, only the words changed."""

    old: Claim
    new: Claim | None
    old_values: Sequence[Value] = ()
    new_values: Sequence[Value] = ()

    @property
    def is_negation(self) -> bool:
        return self.new is not None and negation_differs(self.old.statement, self.new.statement)

    def uses_old(self, statement: Statement) -> bool:
        """Return whether a statement follows the old version, without doubting it or calling it out of date."""
        old = self.old.statement
        hedges = statement.stance is Stance.HEDGED and not _RECALL.search(statement.cue_text)
        doubts = hedges or statement.text.endswith(("?", "？")) or _OBSOLETE.search(statement.text)
        if doubts or negation_differs(old, statement):
            return False
        if not self.old_values:
            removed = old.anchors - self.new.statement.anchors if self.new else old.anchors
            repeats_half = 2 * len(removed & statement.anchors) >= len(removed)
            stored = self.old.event.value
            quotes_value = isinstance(stored, str) and len(stored) >= _RARE_WORD and stored in statement.words
            return repeats_half and (quotes_value or similarity(old, statement) >= MATCH_THRESHOLD)
        repeated = _repeated_values(old, self.old_values, statement)
        repeats_value = any(not _is_called_former(value.text, statement) for value in repeated)
        return repeats_value and not (old.specifics and subject_differs(old, statement))

    def uses_new(self, claims: Iterable[Claim]) -> bool:
        """Return whether any of the claims follows the new version."""
        if self.new is None:
            return False
        old, new, statements = self.old.statement, self.new.statement, (claim.statement for claim in claims)
        if self.old_values:
            return any(any(_repeated_values(new, self.new_values, statement)) for statement in statements)
        added = new.anchors - old.anchors
        similar = (s for s in statements if not negation_differs(new, s) and similarity(new, s) >= MATCH_THRESHOLD)
        return any(self.is_negation or added & statement.anchors for statement in similar)


def claim_change(old: Claim, before: Sequence[Claim], after: Sequence[Claim]) -> MemoryChange | None:
    """Return how one claim changed when the version `before` was replaced by `after`, or None if it still holds."""
    statement = old.statement
    if any(claim.statement.words == statement.words for claim in after):
        return None
    unchanged = {claim.statement.words for claim in before}
    candidates = [claim for claim in after if claim.statement.words not in unchanged]
    new = max(candidates, key=lambda claim: _match_score(old, claim), default=None)
    if new and len(before) > 1 and _match_score(old, new)[0] < MATCH_THRESHOLD:
        new = None
    if new and (change := value_change(old, new, statement.specifics or statement.values)):
        return change
    if new and negation_differs(statement, new.statement):
        return MemoryChange(old, new)
    values = [value for claim in after for value in claim.statement.values]
    remembered = [value for value in statement.specifics if value.text != old.event.key]
    if remembered and all(is_kept(value, values) for value in remembered):
        return None
    removed = statement.anchors.difference(*(claim.statement.anchors for claim in after))
    if new and removed and new.statement.anchors - statement.anchors:
        return MemoryChange(old, new)
    mostly_removed = 2 * len(removed) > len(statement.anchors)
    return MemoryChange(old, None) if mostly_removed else None


def value_change(old: Claim, new: Claim, values: Sequence[Value]) -> MemoryChange | None:
    """Return the change in which `new` replaces some of `values`, as "Now net-60, up from net-30" does."""
    current = [value for value in new.statement.values if not _is_called_former(value.text, new.statement)]
    removed = [value for value in values if not is_kept(value, current)]
    added = [value for value in current if not is_sourced(value, old.statement.values)]
    if not (pairs := replacements(removed, added)):
        return None
    old_values, new_values = (list(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
    return MemoryChange(old, new, old_values, new_values)


def contradiction(old: Claim, new: Claim) -> MemoryChange | None:
    """Return the change in which `new` denies a remembered fact, or puts another name in it."""
    was, now = old.statement, new.statement
    shared = was.terms & now.terms
    if not was.is_fact or term_weight(shared) < SIGNIFICANT_OVERLAP:
        return None
    announces_change = Cue.CHANGE in now.cues or " now " in now.words or bool(_OBSOLETE.search(now.words))
    # A name that opens the statement is its subject, and another subject contradicts nothing.
    placed = zip(was.values, was.clause.places, strict=True)
    names = [value for value, place in placed if value.kind in _NAMING and place >= _SUBJECT_TERMS]
    renamed = value_change(old, new, names)
    if renamed and not negation_differs(was, now):
        named = terms_in(" ".join(value.text for value in (*renamed.old_values, *renamed.new_values)))
        has_subject = was.terms - named <= now.context and bool(was.terms - named)
        is_announced = announces_change and term_weight(shared - named) >= SIGNIFICANT_OVERLAP
        return renamed if has_subject or is_announced else None
    if similarity(was, now) < MATCH_THRESHOLD or any(not is_kept(value, now.values) for value in was.specifics):
        return None
    opposed = has_opposites(was.terms - shared, now.terms - shared)
    if negation_differs(was, now):
        is_denied = not (opposed or same_polarity(was, now) or any(substituted_terms(was, now)))
    else:
        is_denied = opposed and not subject_differs(was, now)
    return MemoryChange(old, new) if is_denied else None


def _repeated_values(source: Statement, values: Sequence[Value], statement: Statement) -> Iterator[Value]:
    """Yield the values of `statement` that repeat one of `values`. A common number must describe the same thing."""
    similar = similarity(source, statement) >= MATCH_THRESHOLD and not any(substituted_terms(source, statement))
    related = similar or bool((source.context & statement.context) - (name_keys(source) & name_keys(statement)))
    for new in statement.values:
        counts_another = new.noun is not None and new.unit is None and new.noun not in source.context
        counts_the_same = new.noun is not None and any(old.noun == new.noun for old in values)
        same_thing = counts_the_same or (related and not counts_another)
        if any(agrees(old, new) and (old.distinctive or same_thing) for old in values):
            yield new


def _is_called_former(text: str, statement: Statement) -> bool:
    """Return whether a statement gives `text` as a former value: "was net-30", "from net-30 to net-60"."""
    value = rf"\s*(?:[a-z]+[ -])?{re.escape(text)}"
    former = f"(?:{en.FORMERLY_PATTERN}|{zh.FORMERLY_PATTERN}){value}"
    moved = f"(?:{en.FROM_PATTERN}|{zh.FROM_PATTERN}){value}.{{0,16}}?(?:{en.TO_PATTERN}|{zh.TO_PATTERN})"
    return bool(re.search(f"{former}|{moved}", statement.text, re.IGNORECASE))


def _match_score(old: Claim, new: Claim) -> tuple[float, int]:
    """Return the similarity, with or without the values, which may have changed; then the number of shared terms."""
    before, after = old.statement.terms, new.statement.terms
    return max(similarity(old.statement, new.statement), jaccard(before, after)), len(before & after)
