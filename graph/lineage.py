"""Which earlier claim each claim retells."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum

from headwater.graph.claims import Claim, claims_of
from headwater.graph.events import Kind
from headwater.graph.likeness import SAME, anchors, likeness
from headwater.graph.run import Run


class Support(StrEnum):
    EVIDENCE = "evidence"  # A tool result or the user's words, upstream.
    DECLARED = "declared"
    NONE = "none"
    UNKNOWN = "unknown"


class Lineage:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._claims = {event.id: claims_of(event) for event in run.ordered}
        self._parent: dict[Claim, Claim] = {}
        self._children: defaultdict[Claim, list[Claim]] = defaultdict(list)
        index: defaultdict[str, list[Claim]] = defaultdict(list)
        for id, claims in self._claims.items():
            for claim in claims:
                near = dict.fromkeys(c for anchor in sorted(anchors(claim.said)) for c in index[anchor][-8:])
                scored = [(likeness(c.said, claim.said), c) for c in near if run.reaches(c.event.id, id)]
                score, best = max(scored, key=lambda pair: (pair[0], run.rank[pair[1].event.id]), default=(0, claim))
                if score >= SAME:
                    self._parent[claim] = best
                    self._children[best].append(claim)
            for claim in claims:
                for anchor in anchors(claim.said):
                    index[anchor].append(claim)

    def claims(self, event: str) -> Sequence[Claim]:
        return self._claims[event]

    def parent(self, claim: Claim) -> Claim | None:
        return self._parent.get(claim)

    def trail(self, claim: Claim) -> list[Claim]:
        """Every telling from the first to this one."""
        trail = [claim]
        while parent := self.parent(trail[-1]):
            trail.append(parent)
        return trail[::-1]

    def retellings(self, claim: Claim) -> list[Claim]:
        """Everything that descends from a claim, in the run's order."""
        found = [claim]
        for told in found:
            found += self._children.get(told, ())
        return sorted(found[1:], key=lambda told: self.run.rank[told.event.id])

    def support(self, claim: Claim) -> Support:
        trail = self.trail(claim)
        if any(told.event.kind is Kind.TOOL_RESULT or told.event.by_human for told in trail):
            return Support.EVIDENCE
        if trail[0].event.sources:
            return Support.DECLARED
        return Support.NONE if self.run.records_tools or trail[0].event.sources == () else Support.UNKNOWN
