"""Events in order, with a lane for each agent and an arrow for each handoff."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from headwater.graph.events import Event
from headwater.review.text import one_line
from headwater.tui import signs
from headwater.tui.panes.pane import Pane
from headwater.tui.typeset import Piece, cell, line

_ROOMY = 110
_ROOM_FOR_A_CLOCK = 58
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+|[0-9]+")


class Timeline(Pane):
    HEADER_LINES = 1

    def ranks(self) -> Sequence[int]:
        passing = self.scene.view.passing
        return super().ranks() if passing is None else passing

    def companion(self) -> int | None:
        origin = self.scene.view.finding and self.scene.view.finding.origin
        return bisect_left(self.ranks(), self.scene.run.rank[origin.event]) if origin else None

    def nothing(self) -> str:
        return "No event passes the filter."

    def _lanes(self, width: int) -> tuple[int, int]:
        """How many lanes fit, and the width of each. Agents beyond them share the last."""
        agents, room = len(self.scene.lanes), width * 5 // 16
        pitch = max(1, min(7 if width >= _ROOMY else 3, room // agents))
        return max(1, min(agents, room // pitch)), pitch

    def _clocked(self, width: int) -> bool:
        """Where room is short, the words come before the time, which the detail pane also gives."""
        count, pitch = self._lanes(width)
        return self.scene.timed and width - count * pitch >= _ROOM_FOR_A_CLOCK

    def header(self, width: int) -> Text:
        scene, (count, pitch) = self.scene, self._lanes(width)
        begun = list(islice(scene.lanes, min(count, scene.lanes_begun)))
        names = [(label, scene.colour(who)) for who, label in zip(begun, lane_labels(begun, pitch), strict=True)]
        if count < scene.lanes_begun:
            names[-1] = (cell("…", pitch), "muted")
        query = line(
            ("  filter ", "muted"), (one_line(scene.view.query), "accent"), (f"  {self.count():,} shown", "muted")
        )
        return line(" " * 9 * self._clocked(width), *names, query if scene.view.query else "")

    def row(self, index: int, width: int) -> Text:
        scene = self.scene
        event = scene.events[self.ranks()[index]]
        clock = f"{event.time:%H:%M:%S} " if event.time else " " * 9
        kind = cell(signs.kind(event), 13) if width >= _ROOMY else ""
        return line(
            (clock * self._clocked(width), "muted"),
            *self._lane_cells(event, width),
            signs.name_columns(scene, event, width),
            (kind, "muted"),
            signs.gist(scene, event, width),
        )

    def _lane_cells(self, event: Event, width: int) -> list[Piece]:
        scene, (count, pitch) = self.scene, self._lanes(width)
        rest = ("│".ljust(pitch) * min(count, scene.lanes_begun)).ljust(count * pitch)
        start = min(scene.lanes[event.agent], count - 1) * pitch
        end = min(scene.lanes[event.to], count - 1) * pitch if event.to in scene.lanes else start
        node, shaft, colour = signs.node(scene, event), "─" * (abs(end - start) - 1), scene.colour(event.agent)
        middle = (
            [node] if end == start else [node, (shaft + "▸", colour)] if end > start else [("◂" + shaft, colour), node]
        )
        return [(rest[: min(start, end)], "faint"), *middle, (rest[max(start, end) + 1 :], "faint")]


def lane_labels(agents: Sequence[str], pitch: int) -> list[str]:
    """Each as wide as its lane, and unlike those before it where the name allows."""
    labels: list[str] = []
    for agent in agents:
        name, room = one_line(agent), max(pitch - 1, 1 if agent.isascii() else pitch)
        options = [set_cell_size(set_cell_size(option, room), pitch) for option in _abbreviations(name, room)]
        labels.append(next((option for option in options if option not in labels), options[0]))
    return labels


def _abbreviations(name: str, room: int) -> list[str]:
    words = _WORD.findall(name)
    if cell_len(name) <= room or not name.isascii():
        return [name]
    initials = [words[0][: room // 2] + words[-1]] if words[1:] and room > 1 else []
    return [*initials, name]
