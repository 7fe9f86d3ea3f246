"""The same number with another sign, rate or bound."""

import re
from collections.abc import Sequence

from headwater.graph.claims.claim import Claim, Mention
from headwater.graph.claims.differences import negation_differs
from headwater.graph.claims.similarity import same_value
from headwater.graph.detectors.drift.model import Changed, Drift
from headwater.graph.text.cues import BOUNDS, Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.layout import Form
from headwater.graph.text.statements import Statement, terms_in
from headwater.graph.text.units import MONEY
from headwater.graph.text.values import Value, ValueKind
from headwater.graph.text.word_list import WordList

_BEST_CASE_BOUNDS = en.BEST_CASE_BOUNDS + zh.BEST_CASE_BOUNDS  # Without its "up to", a best case becomes a promise.
_LIMIT_WORDS = WordList(en.LIMIT_WORDS, zh.LIMIT_WORDS)
_MINUS = re.compile(rf"(?:{en.MINUS_PATTERN}|{zh.MINUS_PATTERN}|(?<![\w°℃])(?<![\d°C] )[-−–])$")


def changed_qualifier(claim: Claim, new: Value, mentions: Sequence[Mention]) -> Drift | None:
    """Return the drift from the first earlier mention, unless any of them qualifies the number as the claim does."""
    with_rates = [(source, old) for source, old in mentions if old.per and new.per]
    drifts = [
        _dropped_sign(source, old, claim, new) or _changed_rate_or_bound(source, old, claim, new)
        for source, old in with_rates or mentions
    ]
    return drifts[0] if all(drifts) else None


def _dropped_sign(source: Claim, old: Value, claim: Claim, new: Value) -> Drift | None:
    """Return the drift in which a temperature loses its minus. Elsewhere, words such as "down" may carry the sign."""
    same_temperature = new.unit == "temperature" and old.key == new.key and new.number != 0
    if not same_temperature or Form.FIELD in (source.statement.form, claim.statement.form):
        return None
    minus = _MINUS.search(source.statement.words.partition(old.text)[0])
    before, _, after = claim.statement.words.partition(new.text)
    if not minus or _MINUS.search(before) or "below" in after:
        return None
    return Drift(source, claim, Changed.SIGN, minus[0] + old.text, new.text, new, strong_match=True)


def _changed_rate_or_bound(source: Claim, old: Value, claim: Claim, new: Value) -> Drift | None:
    before, after = source.statement, claim.statement
    if (old.bound is new.bound and old.per == new.per) or not same_value(before, old, after, new):
        return None
    if old.per and new.per and old.per != new.per:
        rates = f"{old.text} per {old.per}", f"{new.text} per {new.per}"
        return Drift(source, claim, Changed.RATE, *rates, new, strong_match=new.distinctive or new.unit == MONEY)
    if old.bound not in BOUNDS or negation_differs(before, after) or old.key != new.key:
        return None
    bound = before.cues.get(old.bound, "")
    if new.bound in BOUNDS and new.bound is not old.bound:
        # "Since it is over 24 hours" applies a limit, and "above the 8% target" compares with one. Neither restates it.
        names_the_limit = _LIMIT_WORDS.among(terms_in(after.words.partition(new.text)[2]))
        if names_the_limit or after.clause.opener is Cue.REASON or _bounds_the_subject(before, old):
            return None
        new_bound = after.cues.get(new.bound, "")
        return Drift(source, claim, Changed.BOUND, bound, new_bound, new, strong_match=new.distinctive)
    was_best_case = bound.lower().endswith(_BEST_CASE_BOUNDS) and new.kind is ValueKind.QUANTITY
    same_subject = new.unit is not None or (new.distinctive and not before.context.isdisjoint(after.context))
    if was_best_case and same_subject and _is_unqualified(after):
        return Drift(source, claim, Changed.BOUND, f"{bound} {old.text}", new.text, new)
    return None


def _bounds_the_subject(statement: Statement, value: Value) -> bool:
    """Return whether a bound only selects the subject: "trout under 28 cm must go back" sets a minimum."""
    return bool(en.BOUNDED_SUBJECT.search(statement.words.replace(value.text, "#", 1)))


def _is_unqualified(statement: Statement) -> bool:
    has_qualifier = any(cue in statement.cues for cue in (*BOUNDS, Cue.APPROXIMATE, Cue.COMPUTED))
    names_a_limit = _LIMIT_WORDS.among(statement.context)
    return statement.form is Form.PROSE and not (has_qualifier or names_a_limit or statement.unsure)
