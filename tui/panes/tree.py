"""The delegation tree pane: which agent assigned which task."""

from bisect import bisect_left
from collections.abc import Sequence

from rich.text import Text

from headwater.graph.events import Basis
from headwater.tui.model.call_folds import CallFolds
from headwater.tui.panes.folding import FoldingPane
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import line


class TreePane(FoldingPane):
    _rows: Sequence[int] = ()
    _rows_for: tuple[object, ...] = ()

    @property
    def folds(self) -> CallFolds:
        return self.model.tree_folds

    def position(self, id: str) -> int:
        return self.model.outline.nodes[self.model.run.rank[id]]

    def cache_key(self) -> tuple[object, ...]:
        return *super().cache_key(), self.model.outline.version

    def count(self) -> int:
        return len(self._rows)

    def sync(self) -> None:
        outline, visible_count = self.model.outline, self.model.visible_count
        node = outline.nodes[self.model.view.rank]
        outline.reveal(outline.parent(node))
        self.update_folds()
        shown, key = self.folds.shown, (outline, outline.version, self.folds.version, visible_count)
        if key != self._rows_for:
            self._rows = [row for row in outline.rows if shown[row] and outline.ranks[row] < visible_count]
            self._rows_for = key
        self.show(bisect_left(self._rows, node))

    def cursor_moved(self) -> None:
        self.select(self.model.outline.ranks[self._rows[self.cursor]])

    def row(self, index: int, width: int) -> Text:
        model, outline, node = self.model, self.model.outline, self._rows[index]
        event = model.events[outline.ranks[node]]
        depth, max_indent = outline.depths[node], max(width // 6, 2)
        basis = event.parent.basis if event.parent else Basis.RECORDED
        indent = "│ " * (depth - 1) if depth <= max_indent else f"{depth:>{2 * max_indent - 3}} "
        fold = (
            symbols.node_symbol(model, event)
            if not outline.has_children(node)
            else "▾"
            if node in outline.unfolded
            else "▸"
        )
        symbol = symbols.event_flag(model, event)
        text = line(
            (indent, "faint"),
            (f"{symbols.VERTICAL_LINES[basis]} " if depth else "", "faint" if basis is Basis.RECORDED else "muted"),
            fold,
            line(" ", symbol) if symbol[0] not in (" ", fold[0]) else "",
            " ",
            symbols.event_with_recipient(model, event),
            (f" ({basis})" if basis is not Basis.RECORDED and outline.has_children(node) else "", "muted"),
            "  ",
            symbols.event_summary(model, event, width),
        )
        return self.with_fold(text, event, width)

    def action_unfold(self) -> None:
        if not self.open_fold():
            self.model.outline.reveal(self._rows[self.cursor])
            self.sync()

    def action_fold(self) -> None:
        outline, node = self.model.outline, self._rows[self.cursor]
        if node in outline.unfolded:
            outline.fold(node)
            self.sync()
        elif not self.close_fold() and (parent := outline.parent(node)) is not None:
            self.select(outline.ranks[parent])
