"""What the lists of a run have in common."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from headwater.graph.findings import Finding
from headwater.tui.rows import Rows
from headwater.tui.scene import Scene


class Pane(Rows):
    """By default, rows are events in the run's order."""

    def __init__(self, scene: Scene, change: Callable[..., None], id: str) -> None:
        super().__init__(id=id)
        self.scene, self._change = scene, change

    def pick(self, rank: int, finding: Finding | None = None) -> None:
        self._change(rank=rank, finding=finding)

    def look(self) -> tuple[object, ...]:
        scene, view = self.scene, self.scene.view
        return scene, scene.results, view.finding, view.trail, view.passing, view.now

    def ranks(self) -> Sequence[int]:
        return range(len(self.scene.events))

    def count(self) -> int:
        return bisect_left(self.ranks(), self.scene.elapsed)

    def sync(self) -> None:
        """Follow the scene's selection."""
        ranks, rank = self.ranks(), self.scene.view.rank
        index = bisect_left(ranks, rank)
        self.on_row = index < len(ranks) and ranks[index] == rank
        self.show(index)

    def on_resize(self) -> None:
        self.sync()

    def moved(self) -> None:
        self.pick(self.ranks()[self.cursor])
