"""What every screen has: a title line, a line of keys, and a way to get slow work done."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.screen import Screen
from textual.worker import Worker

from headwater.graph.errors import HeadwaterError
from headwater.review.text import printable
from headwater.tui.background import Clerk
from headwater.tui.keys import command, key, named
from headwater.tui.screens.frame import foot_line, hint, title_line
from headwater.tui.session import Session
from headwater.tui.typeset import Piece, progress_bar
from headwater.tui.widgets import Banner

T = TypeVar("T")

LEDGER_KEYS = [
    command("account", "l", "Integrity, the fate of every record, diagnostics", "account.show", hint="ledger"),
    command("patterns", "p", "What goes wrong again and again across the runs", "patterns.show", hint="patterns"),
    command("protocol", "P", "Each agent against the memory protocol", "protocol.show"),
]

_PATIENCE_SECONDS = 0.15
_QUESTIONS = ("screen", "trail")  # The topics whose answers move the user.


class RunWanted(Message):
    def __init__(self, run: str, event: str | None) -> None:
        super().__init__()
        self.run, self.event = run, event


class Base(Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar = [
        key("back", "escape", "Go back, or stop waiting for an answer", action="cancel_or_back", hint="back"),
        key("help", "question_mark", "Show the keys and what the marks mean", action="app.help", hint="help"),
        key("palette", "colon", "Find a command by name", action="app.command_palette"),
        key("theme", "t", "Switch between light and dark", action="app.toggle_theme"),
        key("quit", "q", "Quit", action="app.quit", hint="quit"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._doing: Text | None = None
        self._foot = Banner(self._hints, "hints")

    def subject(self) -> Piece:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Banner(self._title, "title")
        yield from self.body()
        yield self._foot

    def redraw(self) -> None:
        for banner in self.query_children(Banner):
            banner.redraw()

    def redraw_all(self) -> None:
        for screen in self.app.screen_stack:
            if isinstance(screen, Base):
                screen.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def action_cancel_or_back(self) -> None:
        """Or an answer that is no longer wanted would take the screen when it came."""
        if not self._questions():
            self.action_back()
        for worker in self._questions():
            worker.cancel()

    def _questions(self) -> list[Worker[Any]]:
        return [
            each for each in self.workers if each.node is self and each.group in _QUESTIONS and not each.is_finished
        ]

    def action_back(self) -> None:
        self.app.pop_screen()

    def action_do(self, name: str) -> None:
        module, function = name.split(".")
        getattr(import_module(f"headwater.tui.commands.{module}"), function)(self)

    def open(self, screen: Screen[None]) -> None:
        """Unless the user has gone elsewhere while it was prepared."""
        if self.is_active:
            self.app.push_screen(screen)

    def open_run(self, run: str, event: str | None = None) -> None:
        self.app.post_message(RunWanted(run, event))

    @cached_property
    def keys(self) -> dict[str | None, str]:
        """Each action's key as the user has it, by the action's name."""
        return {binding.id: self.app.get_key_display(binding) for binding in self._declared()}

    def _declared(self) -> list[Binding]:
        return [binding for screen in type(self).__mro__ for binding in named(vars(screen).get("BINDINGS", ()))]

    def way_back(self) -> str:
        """Where the key for going back leads, or nothing if it leads nowhere."""
        return "back"

    def _title(self, width: int) -> list[Text]:
        return [title_line(self.session, self.subject(), width)]

    def _hints(self, width: int) -> list[Text]:
        active = {binding.id for _, binding, *_ in self.active_bindings.values()}
        back = "cancel" if self._doing and self._questions() else self.way_back()
        hints = {
            binding.id: hint(self.keys[binding.id], words, binding.action)
            for binding in self._declared()
            if binding.show and binding.id in active
            if (words := back if binding.id == "back" else binding.description)
        }
        ways_out = [hints.pop(name) for name in ("back", "help", "quit") if name in hints]
        return [foot_line([self._doing] if self._doing else [*hints.values()], ways_out, width)]

    def ask(
        self,
        job: Callable[[], T],
        then: Callable[[T], Any],
        *,
        of: Clerk | None = None,
        topic: str = "",
        doing: str = "",
    ) -> None:
        """Do `job` in the background and pass on its result. A new request drops any older one on the same `topic`.

        If it takes a noticeable time, the foot of the screen says what it is `doing`.
        """

        async def wait() -> None:
            result = asyncio.wrap_future(future)
            try:
                then(await (self._showing(doing, result) if doing else result))
            except Exception as error:
                self.failed(error)
            finally:
                result.cancel()

        future = (of or self.session.analyst).submit(job)
        self.run_worker(wait, group=topic or "default", exclusive=bool(topic))  # type: ignore[arg-type]

    async def _showing(self, doing: str, result: "asyncio.Future[T]") -> T:
        before = self.session.progress
        try:
            while not (await asyncio.wait([result], timeout=_PATIENCE_SECONDS))[0]:
                _, done, total = progress = self.session.progress
                self._doing = progress_bar(doing, done, 0 if progress is before else total)
                self._foot.redraw()
        finally:
            self._doing = None
            self._foot.redraw()
        return result.result()

    def failed(self, error: Exception) -> None:
        """A fault in one analysis leaves the rest of the review usable."""
        expected = isinstance(error, HeadwaterError | OSError)
        message = str(error) if expected else f"That failed through a bug in Headwater: {error!r}"
        self.app.clear_notifications()
        self.notify(printable(message), severity="error", markup=False, timeout=8)

    def tell(self, message: str, *, seconds: float = 3) -> None:
        self.app.clear_notifications()
        self.notify(printable(message), markup=False, timeout=seconds)
