"""Who assigned whom."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text

from headwater.graph.events import Basis
from headwater.tui import signs
from headwater.tui.keys import key
from headwater.tui.panes.pane import Pane
from headwater.tui.typeset import line


class Tree(Pane):
    BINDINGS: ClassVar = [
        key("unfold", "right", "Open a task in the delegation tree"),
        key("fold", "left", "Close it, or go to the task above"),
    ]

    _rows: Sequence[int] = ()

    def look(self) -> tuple[object, ...]:
        return *super().look(), self.scene.outline.changes

    def count(self) -> int:
        return len(self._rows)

    def sync(self) -> None:
        outline, elapsed = self.scene.outline, self.scene.elapsed
        node = outline.nodes[self.scene.event.id]
        outline.reveal(outline.parents[node])
        replaying = self.scene.view.now is not None
        self._rows = [row for row in outline.rows if outline.ranks[row] < elapsed] if replaying else outline.rows
        self.show(bisect_left(self._rows, node))

    def moved(self) -> None:
        self.pick(self.scene.outline.ranks[self._rows[self.cursor]])

    def row(self, index: int, width: int) -> Text:
        scene, outline, node = self.scene, self.scene.outline, self._rows[index]
        event = scene.events[outline.ranks[node]]
        depth, deepest = outline.depths[node], max(width // 6, 2)
        basis = event.parent.basis if event.parent else Basis.RECORDED
        indent = "│ " * (depth - 1) if depth <= deepest else f"{depth:>{2 * deepest - 3}} "
        fold = signs.node(scene, event) if node not in outline.children else "▾" if node in outline.open else "▸"
        sign = signs.flag(scene, event)
        return line(
            (indent, "faint"),
            (f"{signs.DOWN[basis]} " if depth else "", "faint" if basis is Basis.RECORDED else "muted"),
            fold,
            line(" ", sign) if sign[0] not in (" ", fold[0]) else "",
            " ",
            signs.addressed(scene, event),
            (f" ({basis})" if basis is not Basis.RECORDED and node in outline.children else "", "muted"),
            "  ",
            signs.gist(scene, event, width),
        )

    def action_unfold(self) -> None:
        self.scene.outline.reveal(self._rows[self.cursor])
        self.sync()

    def action_fold(self) -> None:
        outline, node = self.scene.outline, self._rows[self.cursor]
        if node in outline.open:
            outline.fold(node)
            self.sync()
        elif (parent := outline.parents[node]) is not None:
            self.pick(outline.ranks[parent])
