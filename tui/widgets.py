"""Text on the screen, of which only the lines in sight are drawn."""

from itertools import islice
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from headwater.tui.keys import key
from headwater.tui.palette import console
from headwater.tui.typeset import Content, Lines, fitted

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


class Typeset(Widget):
    ALLOW_SELECT = False

    def render_lines(self, crop: Region) -> list[Strip]:
        """The styles are looked up once a frame, since that costs as much as drawing a line."""
        self._palette = console(dark=self.app.current_theme.dark, colour=not self.app.no_color)
        self._ground = self.rich_style
        return super().render_lines(crop)

    def strip(self, text: Text, width: int, ground: str = "none") -> Strip:
        if text.cell_len > width:
            text = fitted(text, width)
        base = self._ground + self._palette.get_style(ground)
        segments = [Segment(words, base + style if style else base) for words, style, _ in text.render(self._palette)]
        return Strip([*segments, Segment(" " * (width - text.cell_len), base)], width)


class Banner(Typeset):
    """A few lines that do not scroll."""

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
        return self.strip(self._lines[y] if y < len(self._lines) else Text(), self.size.width)

    async def on_click(self, event: events.Click) -> None:
        await _run_clicked(self, event)


class Page(Typeset, ScrollView, can_focus=True, inherit_bindings=False):
    """Text to read, typeset only as far as the user has scrolled."""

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
        self._fill(self.scroll_offset.y + self.size.height * 3 // 2)
        self.refresh()

    def _fill(self, count: int | None) -> None:
        self.lines += islice(self._rest, count and max(count - len(self.lines), 0))
        set_height(self, len(self.lines))

    def on_resize(self) -> None:
        self.redraw()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self._fill(round(new_value) + 3 * self.size.height)
        super().watch_scroll_y(old_value, new_value)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        return self.strip(self.lines[y] if y < len(self.lines) else Text(), self.size.width - 1)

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


def set_height(view: ScrollView, lines: int) -> None:
    """Assigning `virtual_size` lays out the whole screen again, which costs more than all else in a key press."""
    size = Size(0, lines)
    if view.virtual_size != size:
        view.set_reactive(ScrollView.virtual_size, size)
        view.vertical_scrollbar.window_virtual_size = lines
