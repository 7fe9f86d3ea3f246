"""How newer words differ from a remembered statement, and whether a third statement sides with the old one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from headwater.graph.claims import Claim
from headwater.graph.language.statements import Stance, Statement
from headwater.graph.language.values import Sort, Value
from headwater.graph.likeness import SAME, anchors, likeness

_FORMERLY = (
    r"\b(?:from|was|were|previously|formerly|replac(?:es|ing)|not|no longer|instead of|used to be)\b"
    "|[由从從]|原[为為]|原[来來本]是|不再是"
)


@dataclass(frozen=True, slots=True)
class Change:
    """`gone` are the anchors that only the old statement has, and `fresh` those that took their place."""

    old: Claim
    new: Claim | None
    gone: frozenset[str]
    fresh: frozenset[str]
    in_values: bool

    def ignored_by(self, said: Statement) -> bool:
        """Whether a statement tells the old version as a fact."""
        if said.stance in (Stance.HEDGED, Stance.ASSUMED) or said.text.rstrip().endswith(("?", "？")):
            return False
        if said.negated != self.old.said.negated:
            return False
        kept = self.gone & anchors(said)
        return bool(kept) if self.in_values else 2 * len(kept) >= len(self.gone) and not self.noticed_in([said])

    def noticed_in(self, told: Sequence[Statement]) -> bool:
        """Whether these statements know of the new version."""
        if self.in_values:
            return any(self.fresh & anchors(said) for said in told)
        new = self.new.said if self.new else None
        return new is not None and any(likeness(new, said) > max(SAME, likeness(self.old.said, said)) for said in told)


def change(old: Claim, before: Sequence[Claim], after: Sequence[Claim]) -> Change | None:
    """What became of one statement when the text `before` was replaced by `after`; None if it still stands."""
    known = frozenset(anchor for claim in before for anchor in anchors(claim.said))
    untouched = {claim.said.text for claim in before if claim is not old}
    candidates = [claim for claim in after if claim.said.text not in untouched]
    new = max(candidates, key=lambda claim: _closeness(old.said, claim.said), default=None)
    if new is None or (len(before) > 1 and likeness(old.said, new.said) < SAME):
        gone = anchors(old.said) - {anchor for claim in after for anchor in anchors(claim.said)}
        return Change(old, None, gone, frozenset(), in_values=False) if 2 * len(gone) > len(anchors(old.said)) else None
    if found := conflict(old, new):
        return found
    gone, fresh = anchors(old.said) - anchors(new.said), anchors(new.said) - known
    flipped = old.said.negated != new.said.negated
    return Change(old, new, gone, fresh, in_values=False) if flipped or (gone and fresh) else None


def conflict(old: Claim, new: Claim) -> Change | None:
    """Where two statements give different values of one sort. "Now net-60, up from net-30" is such a pair."""
    fresh = _only_in(new.said, old.said)
    gone = _only_in(old.said, new.said) or [value for value in old.said.values if _is_left_behind(value, new.said)]
    pairs = [(a, b) for a in gone for b in fresh if (a.sort, a.unit) == (b.sort, b.unit)]
    if not pairs:
        return None
    return Change(old, new, frozenset(a.key for a, _ in pairs), frozenset(b.key for _, b in pairs), in_values=True)


def names_in(claims: Sequence[Claim]) -> set[str]:
    return {value.text.casefold() for claim in claims for value in claim.said.values if value.sort is Sort.NAME}


def _only_in(said: Statement, other: Statement) -> list[Value]:
    keys = {value.key for value in other.values}
    return [value for value in said.values if value.key not in keys]


def _is_left_behind(value: Value, said: Statement) -> bool:
    """Whether a statement names a value only as the one that used to hold."""
    return bool(re.search(rf"(?:{_FORMERLY})\s*(?:[a-z]+[ -])?{re.escape(value.text)}", said.text, re.IGNORECASE))


def _closeness(old: Statement, new: Statement) -> tuple[float, int]:
    return likeness(old, new), len(anchors(old) & anchors(new))
