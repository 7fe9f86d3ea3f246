"""A path, an impact or the matches of a search, to step along."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from rich.text import Text

from headwater.review.text import one_line
from headwater.tui import signs
from headwater.tui.panes.pane import Pane
from headwater.tui.typeset import line, quoted
from headwater.tui.view import Stop

_LEAD_IN = 24


class TrailPane(Pane):
    HEADER_LINES = 1

    def _stops(self) -> Sequence[Stop]:
        return self.scene.view.trail.stops if self.scene.view.trail else ()

    def _rank(self, stop: Stop) -> int:
        return self.scene.run.rank[stop.ref.event]

    def count(self) -> int:
        return bisect_left(self._stops(), self.scene.elapsed, key=self._rank)

    def sync(self) -> None:
        index = bisect_left(self._stops(), self.scene.view.rank, key=self._rank)
        self.on_row = index < self.count() and self._rank(self._stops()[index]) == self.scene.view.rank
        self.show(index)

    def moved(self) -> None:
        self.pick(self._rank(self._stops()[self.cursor]))

    def header(self, width: int) -> Text:
        trail = self.scene.view.trail
        return line((one_line(trail.title, width) if trail else "", "muted"))

    def row(self, index: int, width: int) -> Text:
        scene, stop = self.scene, self._stops()[index]
        event = scene.run[stop.ref.event]
        link = signs.link(stop.link) if stop.link else " " * 11 * bool(self._stops()[-1].link)
        left = line(link, signs.name_columns(scene, event, width))
        if not stop.carries:
            return line(left, (signs.gist(scene, event, width).plain, "muted"))
        left = line(left, signs.lead_in(event))
        words = " ".join(stop.ref.quote.split())
        start = words.find(stop.ref.marks[0]) if stop.ref.marks else 0
        if start > (width - left.cell_len) // 2:
            words = "…" + words[start - min(_LEAD_IN, start) :]
        return line(left, quoted(replace(stop.ref, quote=one_line(words, width))))
