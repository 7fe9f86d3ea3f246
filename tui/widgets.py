"""The three things that every screen is made of. All draw only the lines in sight."""

from itertools import islice
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from headwater.tui.keys import key
from headwater.tui.palette import console
from headwater.tui.typeset import Content, Lines, line

MOVES = [
    key("down", "down,j", "Move down", action="move(1)"),
    key("up", "up,k", "Move up", action="move(-1)"),
    key("page_down", "pagedown,ctrl+d", "A page down", action="page(1)"),
    key("page_up", "pageup,ctrl+u", "A page up", action="page(-1)"),
    key("first", "home,g", "To the top"),
    key("last", "end,G", "To the end"),
]


def clickable(text: Text, action: str) -> Text:
    text.stylize(Style(meta={"action": action}))
    return text


async def _run_clicked(widget: Widget, event: events.Click) -> None:
    if action := event.style.meta.get("action"):
        await widget.app.run_action(action, widget.screen)


def _strip(widget: Widget, text: Text, width: int, ground: str = "none") -> Strip:
    styles = console(dark=widget.app.current_theme.dark, colour=not widget.app.no_color)
    if text.cell_len > width:
        text = text.copy()
        text.truncate(width, overflow="ellipsis")
    strip = Strip(text.render(styles)).adjust_cell_length(width)
    return strip.apply_style(widget.rich_style + styles.get_style(ground))


class Banner(Widget):
    """A few lines that do not scroll."""

    ALLOW_SELECT = False

    def __init__(self, content: Content, id: str) -> None:
        super().__init__(id=id)
        self._content = content
        self._lines: list[Text] = []

    def redraw(self) -> None:
        lines = list(islice(self._content(self.size.width), self.size.height)) if self.size else []
        if lines != self._lines:
            self._lines = lines
            self.refresh()

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        return _strip(self, self._lines[y] if y < len(self._lines) else Text(), self.size.width)

    async def on_click(self, event: events.Click) -> None:
        await _run_clicked(self, event)


class Page(ScrollView, can_focus=True, inherit_bindings=False):
    """Text to read, typeset only as far as the user has scrolled."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar = [*MOVES]

    def __init__(self, content: Content, id: str) -> None:
        super().__init__(id=id)
        self._content = content
        self._rest: Lines = iter(())
        self.lines: list[Text] = []

    def redraw(self, *, from_top: bool = False) -> None:
        self._rest, self.lines = iter(self._content(self.size.width - 2) if self.size else ()), []
        if from_top:
            self.scroll_to(y=0, animate=False, immediate=True)
        self._fill(self.scroll_offset.y + 2 * self.size.height)
        self.refresh()

    def _fill(self, count: int | None) -> None:
        self.lines += islice(self._rest, count and max(count - len(self.lines), 0))
        _set_height(self, len(self.lines))

    def on_resize(self) -> None:
        self.redraw()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self._fill(round(new_value) + 3 * self.size.height)
        super().watch_scroll_y(old_value, new_value)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        return _strip(self, self.lines[y] if y < len(self.lines) else Text(), self.size.width - 1)

    async def on_click(self, event: events.Click) -> None:
        await _run_clicked(self, event)

    def action_move(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + lines, animate=False, immediate=True)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * (self.size.height - 1))

    def action_first(self) -> None:
        self.action_move(-len(self.lines))

    def action_last(self) -> None:
        self._fill(None)
        self.action_move(len(self.lines))


class Rows(ScrollView, can_focus=True, inherit_bindings=False):
    """A list of any length with a cursor. A double click runs the screen's `choose`."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar = [*MOVES]
    HEADER_LINES = 0

    cursor = 0
    on_row = True  # False while the selection is something that this list does not hold.
    pinned = False  # The user went to the end, and stays there as the list grows.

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

    def show(self, cursor: int) -> None:
        before, top = self.cursor, self.scroll_offset.y
        self.cursor = max(0, min(cursor, self.count() - 1))
        _set_height(self, self.count() + self.HEADER_LINES)
        height = self.size.height - self.HEADER_LINES
        margin = min(2, max(height - 1, 0) // 2)
        if abs(self.cursor - before) > 1 and not top <= self.cursor < top + height:
            top = self.cursor - height // 2
        top = min(max(top, self.cursor + margin + 1 - height), self.cursor - margin)
        self.scroll_to(y=max(top, 0), animate=False, immediate=True, force=True)
        self.refresh()

    def on_resize(self) -> None:
        self.show(self.cursor)

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        index = y + self.scroll_offset.y - self.HEADER_LINES
        if y < self.HEADER_LINES:
            return _strip(self, line(" ", self.header(width - 2)), width)
        if index >= self.count():
            return _strip(self, line(" ", (self.nothing() if index == 0 else "", "muted")), width)
        chosen = index == self.cursor and self.on_row
        text = line(("▌" if chosen else " ", "accent"), self.row(index, width - 2))
        return _strip(self, text, width, "none" if not chosen else "cursor" if self.has_focus else "resting")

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


def _set_height(view: ScrollView, lines: int) -> None:
    """Assigning `virtual_size` lays out the whole screen again, which costs more than all else in a key press."""
    size = Size(0, lines)
    if view.virtual_size != size:
        view.set_reactive(ScrollView.virtual_size, size)
        view.vertical_scrollbar.window_virtual_size = lines
