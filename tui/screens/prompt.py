"""One question at the foot of the screen."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widgets import Input

from headwater.review.text import printable
from headwater.tui.typeset import Lines, line, wrapped
from headwater.tui.widgets import Banner


class _LastWord(Suggester):
    def __init__(self, words: Sequence[str]) -> None:
        super().__init__(case_sensitive=True)
        self._words = [*map(printable, words)]

    async def get_suggestion(self, value: str) -> str | None:
        begun = value.rpartition(" ")[2]
        return next((value + word[len(begun) :] for word in self._words if begun and word.startswith(begun)), None)


class Prompt(ModalScreen[str]):
    """Dismissed with the answer, or with None on Escape. `words` are offered as completions; Tab calls `vary`."""

    BINDINGS: ClassVar = [Binding("escape", "dismiss", show=False), Binding("tab", "vary", show=False)]

    def __init__(
        self,
        question: str,
        advice: str,
        value: str = "",
        *,
        words: Sequence[str] = (),
        vary: Callable[[str], str] | None = None,
    ) -> None:
        super().__init__()
        self._question, self._advice, self._vary = question, advice, vary
        self._input = Input(printable(value), compact=True, suggester=_LastWord(words), select_on_focus=bool(vary))

    def action_vary(self) -> None:
        if self._vary:
            self._input.value = self._vary(self._input.value)
            self._input.action_end()
        else:
            self._input.action_cursor_right()

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Banner(lambda _: [line((self._question, "key"))], "question")
            yield self._input
            yield Banner(self._advice_lines, "advice")

    def on_mount(self) -> None:
        self.app.clear_notifications()  # They would cover the advice.
        self.set_focus(self._input)

    def _advice_lines(self, width: int) -> Lines:
        return wrapped((self._advice, "muted"), width)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self.is_active:
            self.dismiss(event.value.strip())
