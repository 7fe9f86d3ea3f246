"""An inverted index from anchors to claims, so that no claim is compared with all others."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from headwater.graph.claims.claim import Claim
from headwater.graph.text.values import key_of

# Limits that keep a long run linear in time.
_NEAREST_EARLIER = 12  # How many earlier claims with an anchor are compared.
_NEAREST_LATER = 2 * _NEAREST_EARLIER  # A claim has one source, but may be repeated many times.

_RANK, _POSITION = attrgetter("rank"), attrgetter("position")


class AnchorIndex:
    """The claims that hold each anchor. The claims must be given in the run's order."""

    def __init__(self, claims: Iterable[Claim]) -> None:
        self._holders: defaultdict[str, list[Claim]] = defaultdict(list)
        for claim in claims:
            for anchor in index_keys(claim) if claim.statement.specifics else claim.statement.anchors:
                self._holders[anchor].append(claim)

    def has_before(self, rank: int, anchor: str) -> bool:
        return anchor in self._holders and self._holders[anchor][0].rank < rank

    def holders_before(self, rank: int, anchor: str) -> list[Claim]:
        """Return the nearest claims before the rank that hold the anchor, then the first of all, perhaps again."""
        holders = self._holders.get(anchor)
        if not holders or holders[0].rank >= rank:
            return []
        end = bisect_left(holders, rank, key=_RANK)
        return [*holders[end - _NEAREST_EARLIER : end], holders[0]] if end > _NEAREST_EARLIER else holders[:end]

    def before(self, rank: int, anchors: Iterable[str]) -> list[Claim]:
        """Return the `holders_before` of all the anchors, the latest event first."""
        found: set[Claim] = set()
        for anchor in anchors:
            found.update(self.holders_before(rank, anchor))
        return sorted(sorted(found, key=_POSITION), key=_RANK, reverse=True)

    def after(self, rank: int, anchors: Iterable[str]) -> list[Claim]:
        """Return the nearest later claims with one of the anchors, and the last of all, the earliest first."""
        found: set[Claim] = set()
        for holders in filter(None, map(self._holders.get, anchors)):
            start = bisect_right(holders, rank, key=_RANK)
            last = max(start, len(holders) - _NEAREST_EARLIER)
            found.update(holders[start : start + _NEAREST_LATER], holders[last:])
        return sorted(sorted(found, key=_POSITION), key=_RANK)


def index_keys(claim: Claim) -> frozenset[str]:
    """Return the claim's anchors, with each quantity in its base unit too, so that "3 weeks" finds "21 days"."""
    statement = claim.statement
    converted = [key_of(value.amount) for value in statement.specifics if value.measure]
    return statement.anchors.union(converted) if converted else statement.anchors
