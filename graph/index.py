"""Which events may hold an anchor."""

from collections import defaultdict
from collections.abc import Collection, Sequence

_SCANS = 24  # Inverting costs about as much as this many scans, and most runs are asked less.


class Index:
    def __init__(self, anchors: Sequence[Collection[str]]) -> None:
        self._anchors = anchors
        self._ranks: defaultdict[str, list[int]] = defaultdict(list)

    def __getitem__(self, anchor: str) -> Sequence[int]:
        """The ranks of those events, in order."""
        if anchor not in self._ranks and self._anchors:
            if len(self._ranks) < _SCANS:
                self._ranks[anchor] = [rank for rank, held in enumerate(self._anchors) if anchor in held]
            else:
                self._invert()
        return self._ranks.get(anchor, ())

    def _invert(self) -> None:
        self._ranks.clear()
        for rank, held in enumerate(self._anchors):
            for anchor in held:
                self._ranks[anchor].append(rank)
        self._anchors = ()
