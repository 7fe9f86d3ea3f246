"""One question at the foot of the screen."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.suggester import SuggestFromList
from textual.widgets import Input

from headwater.review.text import printable
from headwater.tui.typeset import Lines, line, wrapped
from headwater.tui.widgets import Banner


class Prompt(ModalScreen[str]):
    """Dismissed with the answer, or with None on Escape."""

    BINDINGS: ClassVar = [Binding("escape", "dismiss", show=False)]

    def __init__(self, question: str, advice: str, value: str = "", suggestions: Sequence[str] = ()) -> None:
        super().__init__()
        self._question, self._advice = question, advice
        self._input = Input(printable(value), compact=True, suggester=SuggestFromList(map(printable, suggestions)))

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Banner(lambda _: [line((self._question, "key"))], "question")
            yield self._input
            yield Banner(self._advice_lines, "advice")

    def on_mount(self) -> None:
        self.set_focus(self._input)

    def _advice_lines(self, width: int) -> Lines:
        return wrapped((self._advice, "muted"), width)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self.is_active:
            self.dismiss(event.value.strip())
