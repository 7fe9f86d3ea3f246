"""An index that tells whether one node of a DAG is upstream of another.

`networkx.has_path` searches the graph on each call, and the detectors ask once for every pair of matching claims.
"""

from bisect import bisect_right
from collections.abc import Mapping

from headwater.graph import lazy_networkx as nx

Intervals = tuple[int, ...]  # The start and the stop of each half-open interval, in turn.


class ReachabilityIndex:
    """Interval labelling: when nodes are numbered depth first, a node's ancestors form a few intervals.

    `rank` gives each node's place in a topological order. A query takes near-constant time, and the index near-linear
    space.
    """

    def __init__(self, graph: "nx.DiGraph[str]", rank: Mapping[str, int]) -> None:
        intervals: list[Intervals] = [()] * len(rank)
        self._intervals = intervals
        stack, number = list(rank), 0
        while stack:
            if intervals[rank[node := stack.pop()]]:
                continue
            sources = list(graph.predecessors(node))
            if unlabelled := [source for source in sources if not intervals[rank[source]]]:
                stack += node, *reversed(unlabelled)
                continue
            ancestors = _union([intervals[rank[source]] for source in sources])
            extends_last = ancestors[-1:] == (number,)
            intervals[rank[node]] = (*ancestors[:-1], number + 1) if extends_last else (*ancestors, number, number + 1)
            number += 1

    def reaches(self, source_rank: int, target_rank: int) -> bool:
        number = self._intervals[source_rank][-1] - 1  # A node is numbered after all its ancestors.
        return bisect_right(self._intervals[target_rank], number) % 2 == 1


def _union(labels: list[Intervals]) -> Intervals:
    if len(labels) == 1:
        return labels[0]
    merged: list[int] = []
    for start, stop in sorted(pair for label in labels for pair in zip(label[::2], label[1::2], strict=True)):
        if not merged or start > merged[-1]:
            merged += start, stop
        elif stop > merged[-1]:
            merged[-1] = stop
    return tuple(merged)
