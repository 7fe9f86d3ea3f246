"""What every screen has: a title line, a line of keys, and a way to get slow work done."""

import asyncio
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.screen import Screen

from headwater.graph.errors import HeadwaterError
from headwater.review.integrity import Status
from headwater.review.text import one_line, printable
from headwater.tui.background import Clerk
from headwater.tui.keys import key
from headwater.tui.session import Session
from headwater.tui.typeset import Piece, joined, line, spread
from headwater.tui.widgets import Banner, clickable

T = TypeVar("T")

_STATUS_STYLES = {Status.BROKEN: "high", Status.UNSEALED: "muted", Status.CONSISTENT: "good", Status.ANCHORED: "good"}


class Base(Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar = [
        key("back", "escape", "Go back", hint="back"),
        key("help", "question_mark", "Show the keys and what the marks mean", action="app.help", hint="help"),
        key("palette", "colon", "Find a command by name", action="app.command_palette"),
        key("theme", "t", "Switch between light and dark", action="app.toggle_theme"),
        key("quit", "q", "Quit", action="app.quit", hint="quit"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    def subject(self) -> Piece:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Banner(self._title, "title")
        yield from self.body()
        yield Banner(self._hints, "hints")

    def redraw(self) -> None:
        for banner in self.query_children(Banner):
            banner.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def action_back(self) -> None:
        self.app.pop_screen()

    def _title(self, width: int) -> list[Text]:
        left, state = line(("≋ headwater  ", "key"), self.subject()), self.session.integrity
        if state is None:
            return [left]
        words = one_line(state.headline, 300)
        if left.cell_len + len(words) + 2 > width:
            words = "✗ record altered" if state.status is Status.BROKEN else state.status
        return [spread(left, line((words, _STATUS_STYLES[state.status])), width)]

    def _hints(self, width: int) -> list[Text]:
        """As many of the screen's own keys as fit, and always the way out."""
        hints = {
            binding.id: clickable(
                line((self.app.get_key_display(binding), "key"), (f" {binding.description}", "muted")), binding.action
            )
            for _, binding, *_ in reversed(self.active_bindings.values())
            if binding.show and binding.id
        }
        always = joined((hints.pop(name) for name in ("back", "help", "quit") if name in hints), "  ")
        own = [*reversed(hints.values())]
        while own and joined(own, "  ").cell_len + always.cell_len + 2 > width:
            own.pop()
        return [spread(joined(own, "  "), always, width)]

    def ask(self, job: Callable[[], T], then: Callable[[T], Any], *, of: Clerk | None = None, topic: str = "") -> None:
        """Do `job` in the background and pass on its result. A new request drops any older one on the same `topic`."""

        async def wait() -> None:
            try:
                then(await asyncio.wrap_future((of or self.session.analyst).submit(job)))
            except (HeadwaterError, OSError) as error:
                self.failed(error)

        self.run_worker(wait, group=topic or "default", exclusive=bool(topic))  # type: ignore[arg-type]

    def failed(self, error: Exception) -> None:
        self.app.clear_notifications()
        self.notify(printable(str(error)), severity="error", markup=False, timeout=8)

    def tell(self, message: str, *, seconds: float = 3) -> None:
        self.app.clear_notifications()
        self.notify(printable(message), markup=False, timeout=seconds)
