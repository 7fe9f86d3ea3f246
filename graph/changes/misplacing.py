"""A value that was given for one thing, and is told of another."""

from collections.abc import Sequence

from headwater.graph.changes import Change, Telling
from headwater.graph.changes.slips import WHAT, is_kept, is_retold, is_slip, may_replace
from headwater.graph.claims import Claim
from headwater.graph.language.values import Sort, Value, comparable
from headwater.graph.likeness import mass
from headwater.graph.lineage import Lineage
from headwater.graph.scrutiny.grounds import derived, tellings


def misplaced(lineage: Lineage, claim: Claim, told: Value, sources: Sequence[Telling]) -> Change | None:
    terms = claim.said.terms

    def is_about_this(telling: Telling) -> bool:
        return not terms.isdisjoint(telling[0].said.terms) or not telling[0].said.terms

    if told.sort is Sort.LITERAL or told.is_count or len(claim.said.specifics) > 1 or any(map(is_about_this, sources)):
        return None
    for source in filter(is_retold, lineage.read(claim)):
        value, *others = source.said.specifics or [told]
        same_words = mass(source.said.terms & terms) >= max(2, 0.6 * mass(terms), 0.6 * mass(source.said.terms))
        if same_words and value is not told and not others and value.unit == told.unit and comparable(value, told):
            explained = any(map(is_about_this, tellings(lineage, claim, told))) or derived(
                lineage, claim, told, using=value
            )
            return None if explained else Change(source, claim, WHAT[told.sort], value.text, told.text, told)
    return None


def mistaken_for(lineage: Lineage, claim: Claim, told: Value, sources: Sequence[Telling]) -> Change | None:
    """An id that differs by a slip from the one that was read, and that others had used for something else."""
    if told.sort is not Sort.LITERAL:
        return None

    def shared(other: Claim) -> float:
        figures = {value.key for value in other.said.specifics if value.distinctive and value.sort is not Sort.LITERAL}
        return mass(other.said.terms & claim.said.terms) + 2 * len(figures & claim.said.anchors)

    if any(shared(other) >= 2 for other, _ in sources):
        return None
    for source in (source for source in lineage.read(claim) if is_retold(source) and shared(source) >= 2):
        for value in (value for value in source.said.specifics if may_replace(source, value, told)):
            if is_slip(value, told) and not is_kept(lineage, claim.event.id, value):
                return Change(source, claim, "name", value.text, told.text, told, plain=True)
    return None
