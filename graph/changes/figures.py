"""A number, unit, date or id in the place of another."""

import re
from collections.abc import Iterator, Sequence

from headwater.graph.changes import Change, Telling
from headwater.graph.changes.creep import crept
from headwater.graph.changes.qualifiers import requalified
from headwater.graph.claims import Claim
from headwater.graph.events import Kind
from headwater.graph.language.cues import Cue
from headwater.graph.language.layout import Form
from headwater.graph.language.units import MONEY
from headwater.graph.language.values import DAY, Sort, Value, agrees, comparable
from headwater.graph.likeness import mass
from headwater.graph.lineage import Lineage, remembered
from headwater.graph.scrutiny.grounds import BRIEF, derived, is_busy, tellings, written_before

_FITS, _PLAINLY_FITS = 2, 3.5  # See `_fit`.
_PLACE_IN_CODE = re.compile(r"\.[a-z]+:[0-9]+$")
_WHAT = {Sort.QUANTITY: "number", Sort.DATE: "date", Sort.LITERAL: "name"}


def changed_figures(lineage: Lineage, claim: Claim) -> Iterator[Change]:
    for told in claim.said.specifics:
        holders = (source for source in lineage.read(claim) if told.key in source.said.anchors)
        read = [(source, value) for source in holders for value in source.said.values if agrees(value, told)]
        if not read and (change := _in_another_unit(lineage, claim, told) or _mistaken_for(lineage, claim, told)):
            pass
        elif sources := read or list(tellings(lineage, claim, told)):
            first_hand = any(source.event.kind is Kind.TOOL_RESULT or source.event.by_human for source, _ in sources)
            change = requalified(claim, told, sources) or _misplaced(lineage, claim, told, sources)
            change = change or (None if first_hand else crept(lineage, claim, told))
        else:
            change = _replaced(lineage, claim, told)
        if change:
            yield change


def _in_another_unit(lineage: Lineage, claim: Claim, told: Value) -> Change | None:
    """The number that was read, with another unit, where no one had given it that unit."""
    if not told.measure or any(value.measure for _, value in tellings(lineage, claim, told)):
        return None
    change = _replaced(lineage, claim, told) if any(told.key in c.said.anchors for c in lineage.read(claim)) else None
    return change if change and change.what == "unit" and change.plain else None


def _mistaken_for(lineage: Lineage, claim: Claim, told: Value) -> Change | None:
    """An id that differs by a slip from the one that was read, and that others had used for something else."""
    if told.sort is not Sort.LITERAL:
        return None

    def shared(other: Claim) -> float:
        figures = {value.key for value in other.said.specifics if value.distinctive and value.sort is not Sort.LITERAL}
        return mass(other.said.terms & claim.said.terms) + 2 * len(figures & claim.said.anchors)

    if any(shared(other) >= 2 for other, _ in tellings(lineage, claim, told)):
        return None
    for source in (source for source in lineage.read(claim) if _is_retold(source) and shared(source) >= 2):
        for value in (value for value in source.said.specifics if _may_replace(source, value, told)):
            if _is_slip(value, told) and not _is_kept(lineage, claim.event.id, value):
                return Change(source, claim, "name", value.text, told.text, told, plain=True)
    return None


def _replaced(lineage: Lineage, claim: Claim, told: Value) -> Change | None:
    """A value that nobody had given, in the place of one that somebody had and that the event leaves out."""
    for sources in lineage.upstream(claim):
        pairs = [(c, v) for c in filter(_is_retold, sources) for v in c.said.specifics if _may_replace(c, v, told)]
        gone = [(source, value) for source, value in pairs if not _is_kept(lineage, claim.event.id, value)]
        scored = ((_fit(*pair, claim, told) + _is_alone(lineage, pair[0], gone), *pair) for pair in gone)
        fit, source, value = max(scored, key=lambda found: found[0], default=(0, claim, told))
        if fit >= _FITS:
            mistyped = told.distinctive and value.key != told.key and sorted(value.key) == sorted(told.key)
            plain = fit >= _PLAINLY_FITS or mistyped or (value.key == told.key and value.unit == told.unit)
            what = "unit" if value.key == told.key else _WHAT[told.sort]
            change = Change(source, claim, what, value.text, told.text, told, plain=plain)
            if is_busy(lineage) and not plain and derived(lineage, claim, told):
                return None
            return None if value.key != told.key and _worked_out(lineage, source, value, claim, told) else change
    return None


@remembered
def _is_kept(lineage: Lineage, event: str, value: Value) -> bool:
    return any(agrees(value, kept) for claim in lineage.claims(event) for kept in claim.said.specifics)


def _is_retold(claim: Claim) -> bool:
    return claim.event.kind is not Kind.TOOL_CALL and claim.said.form is not Form.CODE


def _may_replace(source: Claim, value: Value, told: Value) -> bool:
    """A field may leave out its unit, but a bare number in prose is no length or price."""
    if told.is_count and not told.text[0].isdigit() and (value.noun != told.noun or not (told.noun or told.unit)):
        return False  # The speaker's own count, as in "two buckets".
    if told.sort is Sort.LITERAL and _PLACE_IN_CODE.search(told.key):
        return False  # A program prints the same warning from many places.
    if value.key == told.key and value.sort is told.sort:
        return value.number > 1 and (source.said.form is not Form.FIELD or value.unit == told.unit)
    if not comparable(value, told) or told.sort is not Sort.QUANTITY:
        return comparable(value, told) or (value.is_year != told.is_year and sorted(value.key) == sorted(told.key))
    if value.bound and told.bound and abs(value.number - told.number) == 1:
        return False  # More than 50 is at least 51.
    near = told.amount / 20 <= value.amount <= told.amount * 20
    if near and (value.unit == told.unit or (source.said.form is not Form.PROSE and not told.is_count)):
        return True
    if value.unit == told.unit:
        return _is_slip(value, told)
    return sorted(value.key) == sorted(told.key) and not (value.noun or told.noun or told.per)


def _fit(source: Claim, value: Value, claim: Claim, told: Value) -> float:
    """How much speaks for two values filling one place, counted in words that stand beside both."""
    beside_both = set(source.said.near(value)).intersection(claim.said.near(told))
    other_values = {v.key for v in source.said.specifics if v.distinctive and v.key != told.key} & claim.said.anchors
    beside = min(mass(beside_both) + len(other_values), 2)
    around = min(mass((source.said.context & claim.said.context) - beside_both), 2) / 2
    if told.sort is Sort.LITERAL:
        return 1.5 * (beside + around > 0 and _is_slip(value, told)) + (beside == 2)
    if value.key == told.key:
        return beside + around + 1 + told.distinctive / 2
    counted = value.noun is not None and value.noun == told.noun
    measured = value.unit == told.unit and (told.unit is not None or told.is_year)
    swapped = sorted(value.key) == sorted(told.key)
    slip = 2 if swapped and told.distinctive else _is_slip(value, told) * (1 if len(told.key) > 1 else 0.5)
    unlike = not (counted or measured or swapped) and (abs(told.number) < 10 or bool(value.noun and told.noun))
    return beside + around + counted + 0.75 * measured + slip - unlike


def _is_alone(lineage: Lineage, source: Claim, gone: Sequence[Telling]) -> float:
    """It speaks for a pair that nothing else of its kind went missing, above all from a brief message."""
    if is_busy(lineage) or any(value.key != gone[0][1].key for _, value in gone):
        return 0
    return 1 if len(lineage.claims(source.event.id)) <= BRIEF else 0.5


def _is_slip(value: Value, told: Value) -> bool:
    """Two characters swapped, one wrong, one more or fewer, the decimal point moved, or another month."""
    if value.unit == told.unit == DAY and value.date[2] == told.date[2] > 0:
        return True
    short, long = sorted((value.key.replace(".", ""), told.key.replace(".", "")), key=len)
    if short.strip("0") == long.strip("0") or (len(short) > 1 and sorted(short) == sorted(long)):
        return True
    if len(short) == len(long):
        return len(short) > 2 and sum(a != b for a, b in zip(short, long, strict=True)) == 1
    return len(short) > 1 and any(long[:cut] + long[cut + 1 :] == short for cut in range(len(long)))


def _worked_out(lineage: Lineage, source: Claim, value: Value, claim: Claim, told: Value) -> bool:
    """From the old value, or else, unless it looks like a slip, called a total or one sum away from a few others."""
    if written_before(lineage, claim, told):
        return True
    if _is_slip(value, told):  # Among all of a run's figures, some sum would give any slip.
        at_hand = {claim.event.id, source.event.id, *lineage.run.inputs[claim.event.id]}
        from_the_old = derived(lineage, claim, told, lambda other: other.event.id in at_hand, using=value)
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


def _misplaced(lineage: Lineage, claim: Claim, told: Value, sources: Sequence[Telling]) -> Change | None:
    """A value that was given, but for something else, in the place of the one that was given for this."""
    terms = claim.said.terms

    def is_about_this(telling: Telling) -> bool:
        return not terms.isdisjoint(telling[0].said.terms) or not telling[0].said.terms

    if told.sort is Sort.LITERAL or told.is_count or len(claim.said.specifics) > 1 or any(map(is_about_this, sources)):
        return None
    for source in filter(_is_retold, lineage.read(claim)):
        value, *others = source.said.specifics or [told]
        same_words = mass(source.said.terms & terms) >= max(2, 0.6 * mass(terms), 0.6 * mass(source.said.terms))
        if same_words and value is not told and not others and value.unit == told.unit and comparable(value, told):
            explained = any(map(is_about_this, tellings(lineage, claim, told))) or derived(
                lineage, claim, told, using=value
            )
            return None if explained else Change(source, claim, _WHAT[told.sort], value.text, told.text, told)
    return None
