"""The data flow in rails, with the basis of every edge drawn and, given room, spelled out."""

from bisect import bisect_left
from itertools import islice, pairwise

from rich.text import Text

from headwater.graph.events import Basis, Event
from headwater.graph.why import Why
from headwater.tui import signs
from headwater.tui.panes.pane import Pane
from headwater.tui.typeset import cell, joined, line, short_id

_NAMED_INPUTS = 8
_ROOMY = 100


class Graph(Pane):
    HEADER_LINES = 1

    _why: Why | None = None
    _path: dict[int, int]  # Each step of the path, and the next.

    def sync(self) -> None:
        why, rank = self.scene.why, self.scene.run.rank
        if why is not self._why:
            self._why, self._path = why, dict(pairwise(rank[step.ref.event] for step in why.path)) if why else {}
        super().sync()

    def header(self, width: int) -> Text:
        bases = [(f"{signs.ACROSS[basis] * 2} {basis}", "muted") for basis in Basis]
        return joined([*bases, ("━━ the path", "path")], "   ")

    def row(self, index: int, width: int) -> Text:
        scene, event = self.scene, self.scene.events[index]
        read = cell(self._inputs(event, roomy=width >= _ROOMY), min(width // 5, 34) if width >= _ROOMY else 9)
        rest = line(signs.name_columns(scene, event, width), (read, "muted"), " ", signs.gist(scene, event, width))
        passing = scene.view.passing
        if passing is not None and index not in passing[(at := bisect_left(passing, index)) : at + 1]:
            rest = line((rest.plain, "faint"))
        return line(*self._rails(index), rest)

    def _inputs(self, event: Event, *, roomy: bool) -> str:
        by_basis: dict[Basis, list[str]] = {}
        for id, basis in islice(self.scene.run.inputs[event.id].items(), _NAMED_INPUTS):
            by_basis.setdefault(basis, []).append(short_id(id, 7))
        return " ".join(f"{b if roomy else signs.ACROSS[b]} {' '.join(ids)}" for b, ids in by_basis.items())

    def _rails(self, rank: int) -> list[tuple[str, str]]:
        scene, junction = self.scene, self.scene.junctions[rank]
        inputs, home = scene.run.inputs[scene.events[rank].id], junction.column
        cells = [(" ", "")] * (2 * scene.rails)
        taps = []
        for column, source in enumerate(junction.above):
            if source is not None and scene.events[source].id in inputs:
                taps.append((column, source))
            elif source is not None:
                cells[2 * column] = self._passing_rail(source, rank)
        for column, source in sorted(taps, key=lambda tap: -abs(tap[0] - home)):
            on_path = self._next_on_path(source) == rank
            style = "path" if on_path else scene.colour(scene.events[source].agent)
            stroke = "━" if on_path else signs.ACROSS[inputs[scene.events[source].id]]
            crossed = cells[2 * column][0] != " "
            for x in range(2 * min(column, home) + 1, 2 * max(column, home)):
                if cells[x][0] != "┃":  # A stroke that gave way to every rail would look dashed, and so inferred.
                    cells[x] = (stroke, style)
            goes_on = source in junction.below
            corners = "┼┴" if crossed else "├╰" if column < home else "┤╯"
            cells[2 * column] = (corners[not goes_on], style)
        cells[2 * home] = signs.node(scene, scene.events[rank])
        return cells

    def _next_on_path(self, source: int) -> int:
        return self._path.get(source, -1) if self._why else -1

    def _passing_rail(self, source: int, rank: int) -> tuple[str, str]:
        """A rail is drawn with the basis of the next edge that leaves it."""
        scene, readers = self.scene, self.scene.readers[source]
        event, step = scene.events[source], self._next_on_path(source)
        if step > rank and event.id in scene.run.inputs[scene.events[step].id]:
            return "┃", "path"
        reader = scene.events[readers[bisect_left(readers, rank)]]
        return signs.DOWN[scene.run.inputs[reader.id][event.id]], scene.colour(event.agent)
