"""The delegation tree as a list of rows that can be folded."""

from bisect import bisect_left

from headwater.graph import lazy_networkx as nx
from headwater.graph.run import Run

_MAX_UNFOLDED_EVENTS = 200  # A larger tree starts folded, as an overview.


class TreeOutline:
    """The visible rows of the tree. Nodes are numbered depth first, so `rows` is sorted and a subtree is a slice."""

    def __init__(self, run: Run) -> None:
        forest = run.delegation
        roots = [id for id, parent_count in forest.in_degree() if not parent_count]
        ids = [id for root in roots for id in nx.dfs_preorder_nodes(forest, root)]
        self.nodes = {id: node for node, id in enumerate(ids)}
        self.ranks = [run.rank[id] for id in ids]
        self.parents = [next((self.nodes[task] for task in forest.predecessors(id)), None) for id in ids]
        self.depths: list[int] = []
        self.children: dict[int | None, list[int]] = {}
        for node, parent in enumerate(self.parents):
            self.depths.append(0 if parent is None else self.depths[parent] + 1)
            self.children.setdefault(parent, []).append(node)
        self.version = 0
        starts_unfolded = len(self.ranks) <= _MAX_UNFOLDED_EVENTS
        self.unfolded = {node for node in self.children if node is not None} if starts_unfolded else set()
        self.rows = list(range(len(self.ranks)) if starts_unfolded else self.children[None])

    def reveal(self, node: int | None) -> None:
        """Unfold a node and all its ancestors."""
        before = len(self.rows)
        while node is not None and node not in self.unfolded:
            if node in self.children:
                self.unfolded.add(node)
                self.rows += self.children[node]
            node = self.parents[node]
        if len(self.rows) > before:
            self.rows.sort()
            self.version += 1

    def fold(self, node: int) -> None:
        """Fold a node and all its descendants."""
        last = node
        while last in self.children:
            last = self.children[last][-1]
        inside = slice(bisect_left(self.rows, node + 1), bisect_left(self.rows, last + 1))
        self.unfolded.difference_update([node], self.rows[inside])
        del self.rows[inside]
        self.version += 1
