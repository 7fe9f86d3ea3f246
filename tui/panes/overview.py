"""The overview pane: the whole run on one page, where each row leads to its event."""

from collections.abc import Callable, Sequence
from heapq import nsmallest
from typing import ClassVar, NamedTuple

from rich.text import Text

from headwater.tui.bindings import FOLD_KEYS
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.panes.base import RunPane
from headwater.tui.widgets.overview_sections import LABEL_WIDTH, OverviewRow, Section, overview_sections
from headwater.tui.widgets.styled_text import fit, line, short_id

_MARGIN_WIDTH = 10  # At the right, for an event's id or the number of folded rows.
_LINES_PER_SPACED_SECTION = 2.8  # With fewer lines than this for each section, there is no gap between sections.


class _PageLine(NamedTuple):
    """A line of the page. `row` is None for the gap above a section."""

    section: Section
    row: OverviewRow | None
    hidden: int = 0  # On a section's summary: how many of its rows are folded away.

    @property
    def is_summary(self) -> bool:
        return self.row is self.section.summary


class OverviewPane(RunPane):
    """Every section's summary fits the pane, and the lines that are left go to the sections' first rows."""

    BINDINGS: ClassVar = [*FOLD_KEYS]

    def __init__(self, model: RunViewModel, change: Callable[..., None], id: str) -> None:
        super().__init__(model, change, id)
        self._unfolded: frozenset[str] = frozenset()
        self._lines: list[_PageLine] = []
        self._laid_out_for: tuple[object, ...] = ()
        self._event_at_cursor: str | None = None  # What stays selected on a row that has no event.

    def cache_key(self) -> tuple[object, ...]:
        return (self._lines,)

    def count(self) -> int:
        return len(self._lines)

    def empty_text(self) -> str:
        return "The run could not be summed up." if self.model.overview_failed else "Summing up the run…"

    def sync(self) -> None:
        key = (self.model.overview, self.size, self._unfolded)
        if key != self._laid_out_for:
            place = self._place()
            self._lines, self._laid_out_for = self._lay_out(), key
            self.cursor = self._index_of(*place) if place else 0
        self.show(self.cursor)
        row = self._lines[self.cursor].row if self._lines else None
        self.cursor_visible = row is not None and (row.event or self._event_at_cursor) == self.model.event.id

    def _place(self) -> tuple[str, int] | None:
        """Return the cursor's section, and how many lines the cursor is below that section's summary."""
        if not self._lines:
            return None
        label = self._lines[self.cursor].section.label
        return label, self.cursor - self._index_of(label, 0)

    def _index_of(self, label: str, offset: int) -> int:
        indices = [index for index, each in enumerate(self._lines) if each.row and each.section.label == label]
        return indices[max(min(offset, len(indices) - 1), 0)] if indices else 0

    def _lay_out(self) -> list[_PageLine]:
        if not self.model.overview or not self.size:
            return []
        text_width = self.size.width - LABEL_WIDTH - _MARGIN_WIDTH - 3  # The cursor, a space and the scroll bar.
        sections = overview_sections(self.model.overview, text_width, self.model.colour)
        spaced = self.size.height >= _LINES_PER_SPACED_SECTION * len(sections)
        gaps = {section.label for section in sections[1:] if spaced and section.starts_group}
        lines: list[_PageLine] = []
        for section, count in zip(sections, _share_lines(sections, self.size.height - len(gaps)), strict=True):
            rows = section.rows if section.label in self._unfolded else section.rows[:count]
            lines += [_PageLine(section, None)] * (section.label in gaps)
            lines.append(_PageLine(section, section.summary, len(section.rows) - len(rows)))
            lines += (_PageLine(section, row) for row in rows)
        return lines

    def row(self, index: int, width: int) -> Text:
        section, row, hidden = each = self._lines[index]
        if row is None:
            return Text()
        text, margin = row.draw(), (short_id(row.event or "", _MARGIN_WIDTH - 1), "muted")
        if section.is_prose:
            is_cut = row is not (section.rows or [row])[-1] and self._lines[index + 1].section is not section
            text, margin = line(text, ("…" * is_cut, "muted")), margin if each.is_summary else ("", "")
        elif each.is_summary and section.rows:
            is_unfolded = section.label in self._unfolded
            folded = "▸ list" if hidden == len(section.rows) else f"▸ {hidden:,} more"
            margin = (folded if hidden else "▾" if is_unfolded else "", "accent")
        label = (section.label if each.is_summary else "").ljust(LABEL_WIDTH)
        room = max(width - LABEL_WIDTH - max(len(margin[0]), 1) - 1, 1)
        return line((label, "key"), fit(text, room), " ", margin)

    def move_to(self, index: int) -> None:
        if 0 <= index < self.count() and self._lines[index].row is None:
            index += 1 if index > self.cursor else -1
        super().move_to(index)

    def cursor_moved(self) -> None:
        row, model = self._lines[self.cursor].row, self.model
        self._event_at_cursor = model.event.id
        if row and row.event:
            self.select(model.run.rank[row.event])

    def toggle_at_cursor(self) -> bool:
        """Unfold or fold the list whose summary the cursor is on. Return False if there is none."""
        each = self._lines[self.cursor] if self._lines and self.cursor_visible else None
        if each is None or not each.is_summary or each.section.is_prose:
            return False
        if each.hidden:
            self.action_unfold()
        elif each.section.label in self._unfolded:
            self.action_fold()
        else:
            return each.section.summary.event is None
        return True

    def action_unfold(self) -> None:
        if place := self._place():
            self._unfolded |= {place[0]}
            self.sync()

    def action_fold(self) -> None:
        if place := self._place():
            self.move_to(self._index_of(place[0], 0))
            self._unfolded -= {place[0]}
            self.sync()


def _share_lines(sections: Sequence[Section], height: int) -> list[int]:
    """Return how many rows of each section fit, with the spare lines shared in proportion to the sections' weights."""
    spare = max(height - len(sections), 0)
    claims = (
        ((row + 1) / section.weight, index)
        for index, section in enumerate(sections)
        for row in range(min(len(section.rows), spare))
    )
    granted = [index for _, index in nsmallest(spare, claims)]
    return [granted.count(index) for index in range(len(sections))]
