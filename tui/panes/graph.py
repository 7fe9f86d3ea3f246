"""The causal graph pane. Each edge is drawn in the style of its basis, which is also named if there is room."""

from bisect import bisect_left
from itertools import islice, pairwise

from rich.text import Text

from headwater.graph.events import Basis, Event
from headwater.graph.explanation import Why
from headwater.tui.panes.base import RunPane
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import fixed_width, joined, line, short_id

_NAMED_INPUTS = 8  # No more fit in the column.
_MIN_WIDTH_FOR_BASIS_NAMES = 100
_MAX_INPUTS_WIDTH = 34
_NARROW_INPUTS_WIDTH = 9
_INPUT_ID_WIDTH = 7


class GraphPane(RunPane):
    HEADER_LINES = 1

    _why: Why | None = None
    _path: dict[int, int]  # Maps the rank of each step of the path to the next step's.

    def sync(self) -> None:
        why, rank = self.model.why, self.model.run.rank
        if why is not self._why:
            self._why, self._path = why, dict(pairwise(rank[step.ref.event] for step in why.path)) if why else {}
        super().sync()

    def header(self, width: int) -> Text:
        bases = [(f"{symbols.HORIZONTAL_LINES[basis] * 2} {basis}", "muted") for basis in Basis]
        return joined([*bases, ("━━ the path", "path")], "   ")

    def row(self, index: int, width: int) -> Text:
        model, event = self.model, self.model.events[index]
        read = fixed_width(
            self._inputs(event, name_basis=width >= _MIN_WIDTH_FOR_BASIS_NAMES),
            min(width // 5, _MAX_INPUTS_WIDTH) if width >= _MIN_WIDTH_FOR_BASIS_NAMES else _NARROW_INPUTS_WIDTH,
        )
        rest = line(
            symbols.name_columns(model, event, width), (read, "muted"), " ", symbols.event_summary(model, event, width)
        )
        filtered_ranks = model.view.filtered_ranks
        is_filtered_out = (
            filtered_ranks is not None
            and index not in filtered_ranks[(at := bisect_left(filtered_ranks, index)) : at + 1]
        )
        if is_filtered_out:
            rest = line((rest.plain, "faint"))
        return line(*self._graph_cells(index), rest)

    def _inputs(self, event: Event, *, name_basis: bool) -> str:
        """Return the ids that an event read, grouped by basis."""
        by_basis: dict[Basis, list[str]] = {}
        for id, basis in islice(self.model.run.inputs[event.id].items(), _NAMED_INPUTS):
            by_basis.setdefault(basis, []).append(short_id(id, _INPUT_ID_WIDTH))
        return " ".join(
            f"{basis if name_basis else symbols.HORIZONTAL_LINES[basis]} {' '.join(ids)}"
            for basis, ids in by_basis.items()
        )

    def _graph_cells(self, rank: int) -> list[tuple[str, str]]:
        """Return the character and style of each cell in the graph part of a row."""
        model, graph_row = self.model, self.model.graph_layout.row(rank)
        inputs, own_column = model.run.inputs[model.events[rank].id], graph_row.column
        cells = [(" ", "")] * (2 * model.graph_layout.columns)
        incoming = []
        for column, source in enumerate(graph_row.above):
            if source is not None and model.events[source].id in inputs:
                incoming.append((column, source))
            elif source is not None:
                cells[2 * column] = self._rail_cell(source, rank)
        for column, source in sorted(incoming, key=lambda edge: -abs(edge[0] - own_column)):
            on_path = self._next_on_path(source) == rank
            style = "path" if on_path else model.colour(model.events[source].agent)
            stroke = "━" if on_path else symbols.HORIZONTAL_LINES[inputs[model.events[source].id]]
            crossed = cells[2 * column][0] != " "
            for x in range(2 * min(column, own_column) + 1, 2 * max(column, own_column)):
                if cells[x][0] != "┃":  # Only the path interrupts a stroke, or it would look dashed, as if inferred.
                    cells[x] = (stroke, style)
            continues = source in graph_row.below
            corners = "┼┴" if crossed else "├╰" if column < own_column else "┤╯"
            cells[2 * column] = (corners[not continues], style)
        cells[2 * own_column] = symbols.node_symbol(model, model.events[rank])
        return cells

    def _next_on_path(self, source: int) -> int:
        return self._path.get(source, -1) if self._why else -1

    def _rail_cell(self, source: int, rank: int) -> tuple[str, str]:
        """Return the cell of a rail that passes a row, drawn with the basis of the next edge that leaves it."""
        model, readers = self.model, self.model.readers(source)
        event, step = model.events[source], self._next_on_path(source)
        if step > rank and event.id in model.run.inputs[model.events[step].id]:
            return "┃", "path"
        reader = model.events[readers[bisect_left(readers, rank)]]
        return symbols.VERTICAL_LINES[model.run.inputs[reader.id][event.id]], model.colour(event.agent)
