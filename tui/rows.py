"""A list of any length, of which only the rows in sight are drawn."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.scroll_view import ScrollView
from textual.strip import Strip

from headwater.tui.typeset import line
from headwater.tui.widgets import MOVES, Typeset, set_height

_KEPT_ROWS = 500


class Rows(Typeset, ScrollView, can_focus=True, inherit_bindings=False):
    """A list of any length with a cursor. A double click runs the screen's `choose`."""

    BINDINGS: ClassVar = [*MOVES]
    HEADER_LINES = 0

    cursor = 0
    on_row = True  # False while the selection is something that this list does not hold.
    pinned = False  # The user went to the end, and stays there as the list grows.

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._drawn: dict[tuple[int, str], Strip] = {}
        self._drawn_for: tuple[object, ...] = ()

    def look(self) -> tuple[object, ...]:
        """What the rows depend on. They are drawn again only once one of these is another object."""
        return (object(),)

    def count(self) -> int:
        raise NotImplementedError

    def row(self, index: int, width: int) -> Text:
        raise NotImplementedError

    def header(self, width: int) -> Text:
        return Text()

    def nothing(self) -> str:
        return "Nothing to show."

    def moved(self) -> None:
        """The user put the cursor on another row."""

    def companion(self) -> int | None:
        """An earlier row that is worth seeing together with the cursor's."""
        return None

    def show(self, cursor: int, *, centred: bool = False) -> None:
        before, top = self.cursor, self.scroll_offset.y
        self.cursor = max(0, min(cursor, self.count() - 1))
        set_height(self, self.count() + self.HEADER_LINES)
        height = self.size.height - self.HEADER_LINES
        margin = min(2, max(height - 1, 0) // 2)
        if centred or (abs(self.cursor - before) > 1 and not top <= self.cursor < top + height):
            top, companion = self.cursor - height // 2, self.companion()
            if companion is not None and self.cursor + margin - height < companion < top:
                top = companion
        top = min(max(top, self.cursor + margin + 1 - height), self.cursor - margin)
        self.scroll_to(y=max(top, 0), animate=False, immediate=True, force=True)
        self.refresh()

    def on_resize(self) -> None:
        self.show(self.cursor, centred=True)

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._width = self.scrollable_content_region.width
        look = (*self.look(), self.app.theme, self._width)
        if len(self._drawn) > _KEPT_ROWS or not _same(look, self._drawn_for):
            self._drawn, self._drawn_for = {}, look
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        width = self._width
        index = y + self.scroll_offset.y - self.HEADER_LINES
        if y < self.HEADER_LINES:
            return self.strip(line(" ", self.header(width - 2)), width)
        if index >= self.count():
            return self.strip(line(" ", (self.nothing() if index == 0 else "", "muted")), width)
        chosen = index == self.cursor and self.on_row
        ground = "none" if not chosen else "cursor" if self.has_focus else "resting"
        if (index, ground) not in self._drawn:
            text = line(("▌" if chosen else " ", "accent"), self.row(index, width - 2))
            self._drawn[index, ground] = self.strip(text, width, ground)
        return self._drawn[index, ground]

    async def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y >= self.HEADER_LINES:
            index = offset.y + self.scroll_offset.y - self.HEADER_LINES
            if event.chain > 1:
                await self.app.run_action("choose", self.screen)
            elif index < self.count():
                self.go(index)

    def go(self, index: int) -> None:
        if self.count():
            self.on_row, self.pinned = True, False
            self.show(index)
            self.moved()

    def action_move(self, rows: int) -> None:
        self.go(self.cursor + (rows if self.on_row else min(rows, 0)))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * (self.size.height - 1))

    def action_first(self) -> None:
        self.go(0)

    def action_last(self) -> None:
        self.go(self.count())
        self.pinned = True


def _same(these: tuple[object, ...], those: tuple[object, ...]) -> bool:
    """Numbers by value and all else by identity, since comparing two long lists would take too long."""
    pairs = zip(these, those, strict=False)
    return len(these) == len(those) and all(a is b or (isinstance(a, int | str) and a == b) for a, b in pairs)
