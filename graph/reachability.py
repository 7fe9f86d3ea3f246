"""An index that tells whether one node of a DAG is upstream of another.

`networkx.has_path` searches the graph on each call, and the detectors ask once for every pair of matching claims.
"""

from bisect import bisect_right

from headwater.graph import lazy_networkx as nx

Intervals = tuple[int, ...]  # The start and the stop of each half-open interval, in turn.


class ReachabilityIndex:
    """Interval labelling: when nodes are numbered depth first, a node's ancestors form a few intervals.

    The graph's nodes must be in topological order. A query takes near-constant time, and the index near-linear space.
    """

    def __init__(self, graph: "nx.DiGraph[str]") -> None:
        self._intervals: dict[str, Intervals] = {}
        stack = list(graph)
        while stack:
            if (node := stack.pop()) in self._intervals:
                continue
            sources = list(graph.predecessors(node))
            if unlabelled := [source for source in sources if source not in self._intervals]:
                stack += node, *reversed(unlabelled)
            else:
                self._label(node, _union([self._intervals[source] for source in sources]))

    def _label(self, node: str, ancestors: Intervals) -> None:
        number = len(self._intervals)
        extends_last = ancestors[-1:] == (number,)
        self._intervals[node] = (*ancestors[:-1], number + 1) if extends_last else (*ancestors, number, number + 1)

    def reaches(self, source: str, target: str) -> bool:
        number = self._intervals[source][-1] - 1  # A node is numbered after all its ancestors.
        return bisect_right(self._intervals[target], number) % 2 == 1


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
