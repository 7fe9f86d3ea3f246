"""The timeline pane: events in order, with a lane for each agent and an arrow for each handoff."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import compress, islice

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from headwater.graph.events import Event
from headwater.review.text import one_line
from headwater.tui.model.call_folds import CallFolds
from headwater.tui.panes.folding import FoldingPane
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import Piece, fixed_width, line

_LANE_SHARE = 5 / 16  # Of the pane's width; the rest is for the text.
_WIDE_LANE, _NARROW_LANE = 7, 3
_CLOCK_WIDTH = len("00:00:00 ")
_MIN_WIDE_WIDTH = 110
_MIN_WIDTH_FOR_CLOCK = 58
_KIND_WIDTH = 13
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+|[0-9]+")


class TimelinePane(FoldingPane):
    HEADER_LINES = 1

    _unfolded: tuple[CallFolds, int, Sequence[int]] | None = None  # The ranks shown, for one version of the folds.

    @property
    def folds(self) -> CallFolds:
        return self.model.timeline_folds

    def position(self, id: str) -> int:
        return self.model.run.rank[id]

    def ranks(self) -> Sequence[int]:
        if (filtered_ranks := self.model.view.filtered_ranks) is not None:
            return filtered_ranks
        folds = self.folds
        if self._unfolded is None or self._unfolded[:2] != (folds, folds.version):
            self._unfolded = folds, folds.version, list(compress(super().ranks(), folds.shown))
        return self._unfolded[2]

    def sync(self) -> None:
        if self.model.view.filtered_ranks is None:
            self.update_folds()
        super().sync()

    def action_unfold(self) -> None:
        if self.model.view.filtered_ranks is None:
            self.open_fold()

    def action_fold(self) -> None:
        if self.model.view.filtered_ranks is None:
            self.close_fold()

    def related_row(self) -> int | None:
        origin = self.model.view.finding and self.model.view.finding.origin
        return bisect_left(self.ranks(), self.model.run.rank[origin.event]) if origin else None

    def empty_text(self) -> str:
        return "No event passes the filter."

    def _lanes(self, width: int) -> tuple[int, int]:
        """Return how many lanes fit and the width of each. The agents that do not fit share the last lane."""
        agents, room = len(self.model.lanes), int(width * _LANE_SHARE)
        lane_width = max(1, min(_WIDE_LANE if width >= _MIN_WIDE_WIDTH else _NARROW_LANE, room // agents))
        return max(1, min(agents, room // lane_width)), lane_width

    def _shows_clock(self, width: int) -> bool:
        """Return whether there is room for the time, which the detail pane also gives."""
        count, lane_width = self._lanes(width)
        return self.model.has_times and width - count * lane_width >= _MIN_WIDTH_FOR_CLOCK

    def header(self, width: int) -> Text:
        model, (count, lane_width) = self.model, self._lanes(width)
        agents = list(islice(model.lanes, min(count, model.visible_lane_count)))
        names = [
            (label, model.colour(agent)) for agent, label in zip(agents, lane_labels(agents, lane_width), strict=True)
        ]
        if count < model.visible_lane_count:
            names[-1] = (fixed_width("…", lane_width), "muted")
        query = line(
            ("  filter ", "muted"), (one_line(model.view.query), "accent"), (f"  {self.count():,} shown", "muted")
        )
        return line(" " * _CLOCK_WIDTH * self._shows_clock(width), *names, query if model.view.query else "")

    def row(self, index: int, width: int) -> Text:
        model = self.model
        event = model.events[self.ranks()[index]]
        clock = f"{event.time:%H:%M:%S} " if event.time else " " * _CLOCK_WIDTH
        kind = fixed_width(symbols.kind_label(event), _KIND_WIDTH) if width >= _MIN_WIDE_WIDTH else ""
        text = line(
            (clock * self._shows_clock(width), "muted"),
            *self._lane_cells(event, width),
            symbols.name_columns(model, event, width),
            (kind, "muted"),
            symbols.event_summary(model, event, width),
        )
        return self.with_fold(text, event, width) if model.view.filtered_ranks is None else text

    def _lane_cells(self, event: Event, width: int) -> list[Piece]:
        model, (count, lane_width) = self.model, self._lanes(width)
        empty_lanes = ("│".ljust(lane_width) * min(count, model.visible_lane_count)).ljust(count * lane_width)
        start = min(model.lanes[event.agent], count - 1) * lane_width
        end = min(model.lanes[event.to], count - 1) * lane_width if event.to in model.lanes else start
        node, shaft, colour = symbols.node_symbol(model, event), "─" * (abs(end - start) - 1), model.colour(event.agent)
        middle = (
            [node] if end == start else [node, (shaft + "▸", colour)] if end > start else [("◂" + shaft, colour), node]
        )
        return [(empty_lanes[: min(start, end)], "faint"), *middle, (empty_lanes[max(start, end) + 1 :], "faint")]


def lane_labels(agents: Sequence[str], lane_width: int) -> list[str]:
    """Return a label of `lane_width` columns for each agent, distinct from the others where the name allows."""
    labels: list[str] = []
    for agent in agents:
        name, room = one_line(agent), max(lane_width - 1, 1 if agent.isascii() else lane_width)
        options = [set_cell_size(set_cell_size(option, room), lane_width) for option in _abbreviations(name, room)]
        labels.append(next((option for option in options if option not in labels), options[0]))
    return labels


def _abbreviations(name: str, room: int) -> list[str]:
    """Return the candidate labels for a name, best first."""
    words = _WORD.findall(name)
    if cell_len(name) <= room or not name.isascii():
        return [name]
    initials = [words[0][: room // 2] + words[-1]] if words[1:] and room > 1 else []
    return [*initials, name]
