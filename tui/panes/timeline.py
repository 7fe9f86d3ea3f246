"""Events in order, with a lane for each agent and an arrow for each handoff."""

from collections.abc import Sequence
from itertools import islice

from rich.cells import set_cell_size
from rich.text import Text

from headwater.graph.events import Event
from headwater.review.text import one_line
from headwater.tui import signs
from headwater.tui.panes.pane import Pane
from headwater.tui.typeset import Piece, cell, line

_ROOMY = 110


class Timeline(Pane):
    HEADER_LINES = 1

    def ranks(self) -> Sequence[int]:
        passing = self.scene.view.passing
        return super().ranks() if passing is None else passing

    def nothing(self) -> str:
        return "No event passes the filter."

    def _lanes(self, width: int) -> tuple[int, int]:
        """How many lanes fit, and the width of each. Agents beyond them share the last."""
        agents = len(self.scene.lanes)
        pitch = max(2, min(5 if width >= _ROOMY else 3, width // 4 // agents))
        return max(1, min(agents, width // 4 // pitch)), pitch

    def header(self, width: int) -> Text:
        scene, (count, pitch) = self.scene, self._lanes(width)
        names = [(one_line(who), scene.colour(who)) for who in islice(scene.lanes, count)]
        if count < len(scene.lanes):
            names[-1] = ("…", "muted")
        lanes = [(set_cell_size(set_cell_size(who, max(pitch - 1, 2 - who.isascii())), pitch), s) for who, s in names]
        query = line(
            ("filter ", "muted"), (one_line(scene.view.query), "accent"), (f"  {self.count():,} shown", "muted")
        )
        return line(" " * 9 * scene.timed, *lanes, query if scene.view.query else "")

    def row(self, index: int, width: int) -> Text:
        scene = self.scene
        event = scene.events[self.ranks()[index]]
        clock = f"{event.time:%H:%M:%S} " if event.time else " " * 9 * scene.timed
        kind = cell(event.kind.replace("_", " "), 13) if width >= _ROOMY else ""
        return line(
            (clock, "muted"),
            *self._lane_cells(event, width),
            signs.name_columns(scene, event, width),
            (kind, "muted"),
            signs.gist(scene, event, width),
        )

    def _lane_cells(self, event: Event, width: int) -> list[Piece]:
        scene, (count, pitch) = self.scene, self._lanes(width)
        rest = ("│" + " " * (pitch - 1)) * count
        start = min(scene.lanes[event.agent], count - 1) * pitch
        end = min(scene.lanes[event.to], count - 1) * pitch if event.to in scene.lanes else start
        node, shaft, colour = signs.node(scene, event), "─" * (abs(end - start) - 1), scene.colour(event.agent)
        middle = (
            [node] if end == start else [node, (shaft + "▸", colour)] if end > start else [("◂" + shaft, colour), node]
        )
        return [(rest[: min(start, end)], "faint"), *middle, (rest[max(start, end) + 1 :], "faint")]
