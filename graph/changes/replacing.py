"""A value that nobody had given, in the place of one that somebody had."""

import re
from collections.abc import Sequence

from headwater.graph.changes import Change, Telling
from headwater.graph.changes.slips import WHAT, is_kept, is_retold, is_slip, may_replace
from headwater.graph.claims import Claim
from headwater.graph.events import Kind
from headwater.graph.language.cues import Cue
from headwater.graph.language.units import MONEY
from headwater.graph.language.values import CLOCK, DAY, WEEKDAY, Sort, Value
from headwater.graph.likeness import mass
from headwater.graph.lineage import Lineage
from headwater.graph.scrutiny.grounds import BRIEF, derived, is_busy, written_before

_FITS, _PLAINLY_FITS = 2, 3.5  # See `_fit`.
_MOVED = re.compile(r"\b(?:now|new|after|with|then|will|would)\b|[现現新后後]", re.IGNORECASE)


def replaced(lineage: Lineage, claim: Claim, told: Value) -> Change | None:
    """The old value must be one that the event leaves out."""
    for sources in lineage.upstream(claim):
        pairs = [(c, v) for c in filter(is_retold, sources) for v in c.said.specifics if may_replace(c, v, told)]
        gone = [(source, value) for source, value in pairs if not is_kept(lineage, claim.event.id, value)]
        scored = ((_fit(*pair, claim, told) + _is_alone(lineage, pair[0], gone), *pair) for pair in gone)
        fit, source, value = max(scored, key=lambda found: found[0], default=(0, claim, told))
        if fit >= _FITS:
            mistyped = told.distinctive and value.key != told.key and sorted(value.key) == sorted(told.key)
            plain = fit >= _PLAINLY_FITS or mistyped or (value.key == told.key and value.unit == told.unit)
            what = "unit" if value.key == told.key else WHAT[told.sort]
            change = Change(source, claim, what, value.text, told.text, told, plain=plain)
            if is_busy(lineage) and not plain and derived(lineage, claim, told):
                return None
            return None if value.key != told.key and _worked_out(lineage, source, value, claim, told) else change
    return None


def _fit(source: Claim, value: Value, claim: Claim, told: Value) -> float:
    """How much speaks for two values filling one place, counted in words that stand beside both."""
    beside_both = set(source.said.near(value)).intersection(claim.said.near(told))
    other_values = {v.key for v in source.said.specifics if v.distinctive and v.key != told.key} & claim.said.anchors
    beside = min(mass(beside_both) + len(other_values), 2)
    around = min(mass((source.said.context & claim.said.context) - beside_both), 2) / 2
    if told.sort is Sort.LITERAL:
        return 1.5 * (beside + around > 0 and is_slip(value, told)) + (beside == 2)
    if value.key == told.key and told.unit == CLOCK and _days(claim) - _days(source) and _days(source):
        return 0  # The same hour on another day.
    if value.key == told.key:
        return beside + around + 1 + told.distinctive / 2
    counted = value.noun is not None and value.noun == told.noun
    measured = value.unit == told.unit and (told.unit is not None or told.is_year)
    swapped = sorted(value.key) == sorted(told.key)
    slip = 2 if swapped and told.distinctive else is_slip(value, told) * (1 if len(told.key) > 1 else 0.5)
    unlike = not (counted or measured or swapped) and (abs(told.number) < 10 or bool(value.noun and told.noun))
    return beside + around + counted + 0.75 * measured + slip - unlike


def _days(claim: Claim) -> set[str]:
    return {value.key for value in claim.said.values if value.unit in (DAY, WEEKDAY)}


def _is_alone(lineage: Lineage, source: Claim, gone: Sequence[Telling]) -> float:
    """It speaks for a pair that nothing else of its kind went missing, above all from a brief message."""
    if is_busy(lineage) or any(value.key != gone[0][1].key for _, value in gone):
        return 0
    return 1 if len(lineage.claims(source.event.id)) <= BRIEF else 0.5


def _worked_out(lineage: Lineage, source: Claim, value: Value, claim: Claim, told: Value) -> bool:
    """From the old value, or else, unless it looks like a slip, called a total or one sum away from a few others."""
    if written_before(lineage, claim, told):
        return True
    if _only_copies(lineage, source, claim):
        return derived(lineage, claim, told, lambda other: other.event is claim.event or other is source)
    if is_slip(value, told):  # Among all of a run's figures, some sum would give any slip.
        at_hand = {claim.event.id, source.event.id, *lineage.run.inputs[claim.event.id]}
        old = None if Cue.COMPUTED in claim.said.cues and Cue.COMPUTED not in source.said.cues else value
        from_the_old = derived(lineage, claim, told, lambda other: other.event.id in at_hand, using=old)
        own = [v for other in lineage.claims(claim.event.id)[:BRIEF] for v in other.said.specifics if v.unit]
        at_its_own_rate = told.unit == MONEY and any(derived(lineage, claim, told, using=v) for v in own[:2] if v.per)
        return from_the_old or at_its_own_rate or derived(lineage, claim, told, lambda o: o.event is claim.event)
    if derived(lineage, claim, told, using=value):
        return True
    heard = lineage.heard(claim.event)
    if Cue.COMPUTED in claim.said.cues and not (Cue.COMPUTED in source.said.cues and source in heard):
        return True
    few = sum(len(other.said.specifics) for other in heard) <= BRIEF // 2
    return few and _fit(source, value, claim, told) < 3 and derived(lineage, claim, told)


def _only_copies(lineage: Lineage, source: Claim, claim: Claim) -> bool:
    """The same words again, with no sign of a sum and no news in between that could have moved the figure."""
    was, now = source.said, claim.said
    if mass(was.terms & now.terms) < max(3, 0.75 * mass(was.terms), 0.6 * mass(now.terms)) or _MOVED.search(now.text):
        return False
    since = (c for c in lineage.heard(claim.event) if lineage.rank(c) > lineage.rank(source))
    news = (c for c in since if c.event.by_human or (c.event.kind is Kind.TOOL_RESULT and now.terms & c.said.context))
    return Cue.COMPUTED not in now.cues and not any(news)
