"""A list to choose from, above a page about the chosen item."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult

from headwater.tui.keys import key
from headwater.tui.rows import Rows
from headwater.tui.screens.base import Base
from headwater.tui.session import Session
from headwater.tui.typeset import Content, Piece
from headwater.tui.widgets import Banner, Page

T = TypeVar("T")

_HEAD_LINES = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Menu(Generic[T]):
    """`row`, `page`, `head` and `columns` are given the width. `choose` is called once the screen has closed."""

    title: Piece
    items: Sequence[T]
    row: Callable[[T, int], Text]
    choose: Callable[[T], Any]
    page: Callable[[T, int], Iterable[Text]] | None = None
    head: Content = lambda _width: ()
    columns: Callable[[int], Text] = lambda _width: Text()
    start: Callable[[T], bool] = lambda _item: True  # The first such item is selected.
    stops: Sequence[int] = ()  # The items that are worth jumping between.
    nothing: str = "Nothing to show."


class Items(Rows):
    HEADER_LINES = 1

    def __init__(self, menu: Menu[Any]) -> None:
        super().__init__(id="items")
        self._menu = menu
        self.cursor = next((index for index, item in enumerate(menu.items) if menu.start(item)), 0)

    def look(self) -> tuple[object, ...]:
        return ()

    def count(self) -> int:
        return len(self._menu.items)

    def header(self, width: int) -> Text:
        return self._menu.columns(width)

    def row(self, index: int, width: int) -> Text:
        return self._menu.row(self._menu.items[index], width)

    def nothing(self) -> str:
        return self._menu.nothing

    def moved(self) -> None:
        for page in self.screen.query(Page):
            page.redraw(from_top=True)


class Listing(Base):
    BINDINGS: ClassVar = [
        key("choose", "enter", "Open what is selected", hint="open"),
        key("next_finding", "n", "Go to the next difference", action="skip(1)", hint="next difference"),
        key("previous_finding", "N", "Go to the previous difference", action="skip(-1)"),
        key("next_pane", "tab", "Go to the next pane", action="app.focus_next"),
    ]

    def __init__(self, session: Session, menu: Menu[Any]) -> None:
        super().__init__(session)
        self.menu, self.items = menu, Items(menu)
        self._head = Banner(lambda width: islice(menu.head(width), _HEAD_LINES), "head")

    def subject(self) -> Piece:
        return self.menu.title

    def body(self) -> ComposeResult:
        yield self._head
        yield self.items
        if (page := self.menu.page) and self.menu.items:
            yield Page(lambda width: page(self.chosen, width), "about")

    def on_mount(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        width, height = self.app.size
        head = min(sum(1 for _ in self.menu.head(width - 2)), _HEAD_LINES)
        head += bool(head and self.menu.columns(width))  # A gap above the names of the columns.
        self._head.display, self._head.styles.height = bool(head), head
        if self.menu.page:
            self.items.styles.height = min(max(len(self.menu.items), 1) + 2, (height - head) // 2)

    @property
    def chosen(self) -> Any:
        return self.menu.items[self.items.cursor]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool({"skip": self.menu.stops, "choose": self.menu.items}.get(action, True))

    def action_skip(self, direction: int) -> None:
        stops, here = self.menu.stops, self.items.cursor
        index = bisect_right(stops, here) if direction > 0 else bisect_left(stops, here) - 1
        self.items.go(stops[index % len(stops)])

    def action_choose(self) -> None:
        if self.menu.items:
            self.app.pop_screen()
            self.menu.choose(self.chosen)
