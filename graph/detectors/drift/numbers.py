"""Changes to a number, unit, date or id."""

import re
from collections.abc import Iterator

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.differences import is_kept, is_transposition, is_typo
from headwater.graph.claims.grounding import earlier_mentions, needs_strict_matching
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.claims.similarity import term_weight
from headwater.graph.detectors.drift.derived_values import is_calculated, is_result_for_target
from headwater.graph.detectors.drift.model import Changed, Drift
from headwater.graph.detectors.drift.qualifiers import changed_qualifier
from headwater.graph.events import Kind
from headwater.graph.text.layout import Form
from headwater.graph.text.values import Value, ValueKind, agrees, comparable
from headwater.graph.thresholds import SHORT_EVENT_CLAIMS

# A match score counts the evidence that two values fill the same slot. One shared neighbouring word is worth 1.
_MIN_SCORE = 2  # One piece of evidence alone is often chance.
_STRONG_SCORE = 3.5  # Enough for proof in a long run.
_MAX_WORD_SCORE = 2  # Shared words alone never make a strong match.
_WEAK_EVIDENCE = 0.5  # The worth of a hint that often occurs by chance.
_SAME_UNIT_SCORE = 0.75  # Less than a word, since a text has few units.
_ID_TYPO_SCORE = 1.5  # Ids of one series look alike, so a typo needs one more hint.
_TRANSPOSITION_SCORE = 2  # A distinctive number's digits rarely recur by chance.

_MAX_RATIO = 20  # Quantities further apart than this factor measure different things, unless one is a typo.
_SOURCE_LOCATION = re.compile(r"\.[a-z]+:[0-9]+$")
_CHANGED = {ValueKind.QUANTITY: Changed.NUMBER, ValueKind.DATE: Changed.DATE, ValueKind.LITERAL: Changed.NAME}


def changed_values(lineage: Lineage, claim: Claim) -> Iterator[Drift]:
    return filter(None, (_changed_value(lineage, claim, new) for new in claim.statement.specifics))


def _changed_value(lineage: Lineage, claim: Claim, new: Value) -> Drift | None:
    same_key = [source for source in lineage.input_candidates(claim) if new.key in source.statement.anchors]
    in_inputs = [(source, old) for source in same_key for old in source.statement.values if agrees(old, new)]
    mentions = in_inputs or list(earlier_mentions(lineage, claim, new))
    if not mentions:
        return _replaced_value(lineage, claim, new)
    unit_is_new = new.measure and not any(old.measure for _, old in mentions)
    if same_key and not in_inputs and unit_is_new:
        drift = _replaced_value(lineage, claim, new)
        if drift and drift.changed is Changed.UNIT and drift.strong_match:
            return drift
    return changed_qualifier(claim, new, mentions)


def _replaced_value(lineage: Lineage, claim: Claim, new: Value) -> Drift | None:
    """Return the drift in which `new` takes the place of an upstream value that the claim's event leaves out."""
    for sources in lineage.upstream(claim, with_figures=True):
        dropped = [
            (source, old)
            for source in sources
            if source.statement.specifics
            if source.event.kind is not Kind.TOOL_CALL and source.statement.form is not Form.CODE
            for old in source.statement.specifics
            if _may_replace(source, old, new) and not _event_keeps(lineage, claim.event.id, old)
        ]
        if not dropped:
            continue
        only_one = len({old.key for _, old in dropped}) == 1
        scored = ((_match_score(source, old, claim, new), source, old) for source, old in dropped)
        match, source, old = max(scored, key=lambda found: found[0])
        score = match + only_one * _only_candidate_bonus(lineage, source)
        if score < _MIN_SCORE:
            continue
        if old.key == new.key:
            strong = score >= _STRONG_SCORE or old.unit == new.unit
            return Drift(source, claim, Changed.UNIT, old.text, new.text, new, strong_match=strong)
        mistyped = new.distinctive and is_transposition(old, new)
        if not mistyped and is_result_for_target(lineage, source, old, claim, new):
            return None
        if is_calculated(lineage, source, old, claim, new, match):
            return None
        strong = score >= _STRONG_SCORE or mistyped
        return Drift(source, claim, _CHANGED[new.kind], old.text, new.text, new, strong_match=strong)
    return None


def _may_replace(source: Claim, old: Value, new: Value) -> bool:
    """Return whether `new` could be a wrong copy of `old`. A field may omit its unit, but prose may not."""
    if old.kind is not new.kind:
        return False
    counts_the_same = old.noun == new.noun and bool(new.noun or new.unit)
    if new.is_count and not new.text[0].isdigit() and not counts_the_same:
        return False  # The speaker's own count, as in "two buckets".
    if new.kind is ValueKind.LITERAL and _SOURCE_LOCATION.search(new.key):
        return False  # A program prints the same warning from many places.
    form = source.statement.form
    if old.key == new.key:
        return old.number > 1 and (form is not Form.FIELD or old.unit == new.unit)
    if not (is_comparable := comparable(old, new)) or new.kind is not ValueKind.QUANTITY:
        return is_comparable
    similar_size = new.amount / _MAX_RATIO <= old.amount <= new.amount * _MAX_RATIO
    if old.unit == new.unit:
        return similar_size or is_typo(old, new)
    return similar_size and form is not Form.PROSE and not new.is_count


@cached_per_lineage
def _event_keeps(lineage: Lineage, event: str, old: Value) -> bool:
    return is_kept(old, (value for claim in lineage.claims(event) for value in claim.statement.specifics))


def _match_score(source: Claim, old: Value, claim: Claim, new: Value) -> float:
    """Return the evidence that two values fill the same slot, counted in words that stand beside both."""
    before, after = source.statement, claim.statement
    neighbours = set(before.near(old)).intersection(after.near(new))
    other_values = {value.key for value in before.specifics if value.distinctive and value.key != new.key}
    nearby = min(term_weight(neighbours) + len(other_values & after.anchors), _MAX_WORD_SCORE)
    in_sentence = min(term_weight((before.context & after.context) - neighbours), _MAX_WORD_SCORE)
    words = nearby + _WEAK_EVIDENCE * in_sentence
    if new.kind is ValueKind.LITERAL:
        return _ID_TYPO_SCORE * (words > 0 and is_typo(old, new)) + (nearby == _MAX_WORD_SCORE)
    if old.key == new.key:
        return words + 1 + _WEAK_EVIDENCE * new.distinctive
    same_noun = old.noun is not None and old.noun == new.noun
    same_unit = old.unit == new.unit and (new.unit is not None or new.is_year)
    if new.distinctive and is_transposition(old, new):
        typo: float = _TRANSPOSITION_SCORE
    else:
        typo = is_typo(old, new) * (1 if len(new.key) > 1 else _WEAK_EVIDENCE)
    return words + same_noun + _SAME_UNIT_SCORE * same_unit + typo


def _only_candidate_bonus(lineage: Lineage, source: Claim) -> float:
    """Return a score bonus for the only value of its type that was dropped."""
    if needs_strict_matching(lineage):
        return 0
    return 1 if len(lineage.claims(source.event.id)) <= SHORT_EVENT_CLAIMS else _WEAK_EVIDENCE
