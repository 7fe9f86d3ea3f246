"""The delegation tree as a list of rows that can be folded."""

from array import array
from bisect import bisect_left
from collections.abc import Iterator

from headwater.graph.run import Run

_MAX_UNFOLDED_EVENTS = 200  # A larger tree starts folded, as an overview.
_ROOT = -1  # The parent of an event under no task. As an index it is the last entry, which stands for the whole run.


class TreeOutline:
    """The visible rows of the tree. Nodes are numbered depth first, so `rows` is sorted and a subtree is a slice.

    `nodes` gives the node of each rank, and `ranks` and `depths` describe each node. They are arrays, since a second
    networkx graph would add a third to the memory of a long run.
    """

    def __init__(self, run: Run) -> None:
        count = len(run.ordered)
        tasks = array("l", (run.rank[task.id] if (task := run.parent(e.id)) else _ROOT for e in run.ordered))
        sizes = array("l", [1]) * (count + 1)  # Of each rank's subtree. A task ranks before all that ran under it.
        for rank in reversed(range(count)):
            sizes[tasks[rank]] += sizes[rank]
        self.nodes, self.ranks, self.depths, next_child = (array("l", [0]) * (count + 1) for _ in range(4))
        for rank, task_rank in enumerate(tasks):
            self.nodes[rank] = node = next_child[task_rank]
            next_child[task_rank] += sizes[rank]
            next_child[rank] = node + 1
            self.ranks[node] = rank
            self.depths[node] = 0 if task_rank == _ROOT else self.depths[self.nodes[task_rank]] + 1
        del self.ranks[count:]
        self._tasks, self._sizes = tasks, sizes
        self.version = 0
        starts_unfolded = count <= _MAX_UNFOLDED_EVENTS
        self.unfolded = set(filter(self.has_children, range(count))) if starts_unfolded else set()
        self.rows = list(range(count) if starts_unfolded else self._siblings(0, count))

    def parent(self, node: int) -> int | None:
        task_rank = self._tasks[self.ranks[node]]
        return None if task_rank == _ROOT else self.nodes[task_rank]

    def has_children(self, node: int) -> bool:
        return self._end(node) > node + 1

    def _end(self, node: int) -> int:
        """Return the first node after a node's subtree."""
        return node + self._sizes[self.ranks[node]]

    def _siblings(self, node: int, end: int) -> Iterator[int]:
        while node < end:
            yield node
            node = self._end(node)

    def reveal(self, node: int | None) -> None:
        """Unfold a node and all its ancestors."""
        before = len(self.rows)
        while node is not None and node not in self.unfolded:
            if self.has_children(node):
                self.unfolded.add(node)
                self.rows += self._siblings(node + 1, self._end(node))
            node = self.parent(node)
        if len(self.rows) > before:
            self.rows.sort()
            self.version += 1

    def fold(self, node: int) -> None:
        """Fold a node and all its descendants."""
        inside = slice(bisect_left(self.rows, node + 1), bisect_left(self.rows, self._end(node)))
        self.unfolded.difference_update([node], self.rows[inside])
        del self.rows[inside]
        self.version += 1
