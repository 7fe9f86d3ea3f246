"""Changes to a number, unit, date, id or bound."""

from collections.abc import Iterator

from headwater.graph.changes import Change
from headwater.graph.claims import Claim
from headwater.graph.events import Kind
from headwater.graph.grounds import BRIEF, derived, partly_unread, tellings
from headwater.graph.language.cues import Cue
from headwater.graph.language.layout import Form
from headwater.graph.language.lexicon import term
from headwater.graph.language.statements import Stance, Statement
from headwater.graph.language.values import Sort, Value, agrees, comparable
from headwater.graph.likeness import likeness, mass, retells
from headwater.graph.lineage import Lineage

Telling = tuple[Claim, Value]

_ALIGNED = 2.0  # The evidence that two values fill the same place; see `_fit`.
_LIMITS = (Cue.AT_LEAST, Cue.AT_MOST)
_LIMITING = frozenset(
    map(term, ("limit", "allowance", "quota", "budget", "threshold", "deadline", "allow", "限额", "标准"))
)


def changed_figures(lineage: Lineage, claim: Claim) -> Iterator[Change]:
    for told in claim.said.specifics:
        read = [
            (c, v) for c in lineage.read(claim) if told.key in c.said.anchors for v in c.said.values if agrees(v, told)
        ]
        if sources := read or list(tellings(lineage, claim, told)):
            change = _requalified(claim, told, sources) or _crept(lineage, claim, told, sources)
            change = change or _misplaced(lineage, claim, told, sources)
        else:
            change = _replaced(lineage, claim, told)
        if change:
            yield change


def _replaced(lineage: Lineage, claim: Claim, told: Value) -> Change | None:
    """A value that nobody had given, in the place of one that somebody had."""
    for candidates in lineage.upstream(claim):
        pairs = [(c, v) for c in candidates if _is_retold(c) for v in c.said.specifics if _may_replace(c, v, told)]
        pairs = [(c, v) for c, v in pairs if not _kept(lineage, claim, v)]
        scored = [(_fit(c, v, claim, told) + _sole(lineage, c, pairs), c, v) for c, v in pairs]
        fit, source, value = max(scored, key=lambda found: found[0], default=(0, claim, told))
        if fit >= _ALIGNED:
            if _worked_out(lineage, claim, told, source, value):
                return None
            what = "unit" if value.key == told.key and told.measure else _NAMES[told.sort]
            proven = not partly_unread(lineage, claim.event) and not _corrects(lineage, claim)
            return Change(source, claim, what, value.text, told.text, told, proven=proven)
    return None


def _sole(lineage: Lineage, source: Claim, pairs: list[Telling]) -> float:
    """It speaks for a pair that nothing else of its kind went missing, above all from a brief message."""
    return (len({value.key for _, value in pairs}) == 1) * (1 if len(lineage.claims(source.event.id)) <= BRIEF else 0.5)


_NAMES = {Sort.QUANTITY: "number", Sort.DATE: "date", Sort.LITERAL: "name"}


def _is_retold(claim: Claim) -> bool:
    return claim.event.kind is not Kind.TOOL_CALL and claim.said.form is not Form.CODE


def _may_replace(source: Claim, value: Value, told: Value) -> bool:
    """A field may leave out its unit, but a bare number in prose is no length or price."""
    if value.key == told.key and value.sort is told.sort:
        return value.number > 1
    far = told.sort is Sort.QUANTITY and not told.amount / 20 <= value.amount <= told.amount * 20
    unlike = value.unit != told.unit and (told.is_count or far or source.said.form is Form.PROSE)
    return comparable(value, told) and (
        not unlike or (_slip(value.key, told.key) and not (value.noun or told.noun or told.per))
    )


def _kept(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """Whether the event gives the old value as well, so that the new one is something more."""
    return any(agrees(value, told) for other in lineage.claims(claim.event.id) for told in other.said.values)


def _fit(source: Claim, value: Value, claim: Claim, told: Value) -> float:
    """How much speaks for two values filling one place: the words beside them, their units, and their digits."""
    ours, theirs = set(source.said.near(value)), set(claim.said.near(told))
    labels = {v.key for v in source.said.specifics if v is not value and v.distinctive} & claim.said.anchors - {
        told.key
    }
    beside = min(mass(ours & theirs) + len(labels), 2)
    around = min(mass((source.said.context & claim.said.context) - (ours & theirs)), 2) / 2
    if told.sort is Sort.LITERAL:
        return 2 * (beside + around > 0) * _slip(value.key, told.key) + (beside == 2) - 0.5
    if value.key == told.key:
        return beside + around + 1 + told.distinctive / 2
    counted = value.noun is not None and value.noun == told.noun
    measured = value.unit == told.unit and (told.unit is not None or told.is_year)
    if not (counted or measured) and (abs(told.number) < 10 or (value.noun and told.noun)):
        beside -= 1
    return beside + around + counted + measured * 0.75 + _slip(value.key, told.key) * (0.5 + (len(told.key) > 1) / 2)


def _slip(was: str, became: str) -> bool:
    """Two characters swapped, one wrong, one more or fewer, or the decimal point moved."""
    a, b = (text.replace(".", "") for text in (was, became))
    if a.strip("0") == b.strip("0") or (len(a) > 1 and sorted(a) == sorted(b)):
        return True
    if len(a) == len(b):
        return len(a) > 2 and sum(x != y for x, y in zip(a, b, strict=True)) == 1
    short, long = sorted((a, b), key=len)
    return len(short) > 1 and any(long[:cut] + long[cut + 1 :] == short for cut in range(len(long)))


def _worked_out(lineage: Lineage, claim: Claim, told: Value, source: Claim, value: Value) -> bool:
    if value.key == told.key:
        return False
    computed = Cue.COMPUTED in claim.said.cues and not (
        Cue.COMPUTED in source.said.cues and source in lineage.heard(claim.event)
    )
    if computed and not _slip(value.key, told.key):
        return True
    if derived(lineage, claim, told, using=value):
        return True

    # A slip is the likelier story than some other sum.
    few = sum(len(other.said.specifics) for other in lineage.heard(claim.event)) <= BRIEF // 2
    return (
        few
        and not _slip(value.key, told.key)
        and _fit(source, value, claim, told) < 3
        and derived(lineage, claim, told)
    )


def _corrects(lineage: Lineage, claim: Claim) -> bool:
    return any(other.said.corrects for other in lineage.claims(claim.event.id) if other.said.start == claim.said.start)


def _requalified(claim: Claim, told: Value, sources: list[Telling]) -> Change | None:
    """The same number, but as another bound or for another period."""
    changes = [_requalifies(source, value, claim, told) for source, value in sources]
    return changes[0] if all(changes) else None


def _requalifies(source: Claim, value: Value, claim: Claim, told: Value) -> Change | None:
    if (value.bound is told.bound and value.per == told.per) or not retells(source.said, value, claim.said, told):
        return None
    if value.per and told.per and value.per != told.per:
        return Change(source, claim, "rate", f"{value.text} per {value.per}", f"{told.text} per {told.per}", told)
    if value.bound not in _LIMITS or source.said.negated != claim.said.negated or value.key != told.key:
        return None
    was = source.said.cues.get(value.bound, "")
    if told.bound in _LIMITS and told.bound is not value.bound:
        return Change(source, claim, "bound", was, claim.said.cues.get(told.bound, ""), told)
    if was.lower() in ("up to", "最高", "最多") and _unbounded(claim.said) and likeness(source.said, claim.said) > 0.6:
        return Change(source, claim, "bound", f"{was} {value.text}", told.text, told)
    return None


def _unbounded(said: Statement) -> bool:
    limited = any(cue in said.cues for cue in _LIMITS) or not _LIMITING.isdisjoint(said.context)
    return not limited and said.stance is Stance.ASSERTED and said.form is Form.PROSE


def _crept(lineage: Lineage, claim: Claim, told: Value, sources: list[Telling]) -> Change | None:
    """Roundings that each pass, and that together leave the first figure behind."""
    if told.sort is not Sort.QUANTITY or any(c.event.kind is Kind.TOOL_RESULT or c.event.by_human for c, _ in sources):
        return None
    steps = [(claim, told)]
    while earlier := _rounded_from(lineage, *steps[-1]):
        if not agrees(earlier[1], told) and all(agrees(earlier[1], value) for _, value in steps[1:]):
            exact = (pair for pair in (*steps[1:], earlier) if pair[1].key == earlier[1].key)
            source, value = next(exact)
            through = tuple(reversed(steps[1 : steps.index((source, value)) if (source, value) in steps else None]))
            return Change(source, claim, "number", value.text, told.text, told, through)
        steps.append(earlier)
    return None


def _rounded_from(lineage: Lineage, claim: Claim, told: Value) -> Telling | None:
    parent = lineage.parent(claim) if told.step >= abs(told.number) / 100 else None
    agreeing = [value for value in parent.said.values if agrees(value, told)] if parent else []
    return (parent, agreeing[0]) if parent and agreeing and agreeing[0].sort is Sort.QUANTITY else None


def _misplaced(lineage: Lineage, claim: Claim, told: Value, sources: list[Telling]) -> Change | None:
    """A value that was given, but for something else, in the place of the one that was given for this."""
    near = claim.said.terms
    if any(not near.isdisjoint(c.said.terms) or not c.said.terms for c, _ in sources) or told.sort is Sort.LITERAL:
        return None
    if any(not near.isdisjoint(c.said.terms) for c, _ in tellings(lineage, claim, told)):
        return None
    for source in filter(_is_retold, lineage.read(claim)):
        values = source.said.specifics
        if (
            len(values) == 1 == len(claim.said.specifics)
            and values[0].unit == told.unit
            and comparable(values[0], told)
        ):
            shared = mass(source.said.terms & near)
            if shared >= max(2, 0.6 * mass(near), 0.6 * mass(source.said.terms)) and not derived(
                lineage, claim, told, using=values[0]
            ):
                return Change(source, claim, _NAMES[told.sort], values[0].text, told.text, told)
    return None
