"""The help screen: the keys as they are bound now, and what the symbols mean."""

from collections.abc import Mapping, Sequence
from itertools import chain

from rich.text import Text
from textual.binding import Binding

from headwater.graph.events import Basis
from headwater.tui.keys import display_keys, keys_file
from headwater.tui.screens.text import TextScreen
from headwater.tui.session import ReviewSession
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import (
    TWO_COLUMN_WIDTH,
    Lines,
    fit,
    heading,
    joined,
    line,
    two_columns,
    with_label,
    wrap,
)

_BASIS_MEANINGS = {
    Basis.RECORDED: "the source says so",
    Basis.INFERRED: "matching words or addressing suggest it",
    Basis.ADJACENT: "order alone",
}
_INTRODUCTION = (
    "The verdict is at the top, and the selected event at the foot. "
    "Walk the path back with {why}, see how far the fault spread with {impact}, and write it up with {export}."
)
_MARK_STYLES = {"?": "medium", symbols.NOTED: "yours", symbols.ROOT_CAUSE: "yours", "▸": "accent"}
_DIFF_LEGEND = "= the same   ~ a minor difference   ≠ a difference   ◆ where the runs part"
_SECTIONS_IN_FIRST_COLUMN = 3  # Makes the two columns about equally long.
_KEY_WIDTH = 13
_NAME_WIDTH = 17
_BASIS_WIDTH = 13


class HelpScreen(TextScreen):
    def __init__(
        self, session: ReviewSession, sections: Mapping[str, Sequence[Binding]], keymap: Mapping[str, str]
    ) -> None:
        super().__init__(session, ("Help", "bold"), self._lines)
        self._sections, self._user_keymap = list(sections.items()), keymap

    def _lines(self, width: int) -> Lines:
        first, rest = self._sections[:_SECTIONS_IN_FIRST_COLUMN], self._sections[_SECTIONS_IN_FIRST_COLUMN:]
        keys = {
            str(binding.id): display_keys(binding, self._user_keymap)[0]
            for _, bindings in self._sections
            for binding in bindings
        }
        yield from (*wrap(_INTRODUCTION.format_map(keys), width), Text())
        yield from two_columns(
            lambda half: chain(_finding_legend(half), self._key_lines(first, half)),
            lambda half: chain(self._key_lines(rest, half), _legend(half)),
            width,
            TWO_COLUMN_WIDTH,
        )

    def _key_lines(self, sections: Sequence[tuple[str, Sequence[Binding]]], width: int) -> Lines:
        for title, bindings in sections:
            yield heading(title, width)
            for binding in bindings:
                keys = (" ".join(display_keys(binding, self._user_keymap)), "key")
                first, *rest = with_label(keys, binding.tooltip, width - _NAME_WIDTH, _KEY_WIDTH)
                yield from (line(fit(first, width - _NAME_WIDTH + 1), (str(binding.id), "dim italic")), *rest)
            yield Text()


def _finding_legend(width: int) -> Lines:
    yield heading("Marks", width)
    for symbol, meaning in symbols.LEGEND.items():
        yield from with_label((symbol, _MARK_STYLES.get(symbol, "high")), meaning, width, 3)
    yield Text()


def _legend(width: int) -> Lines:
    yield heading("Events", width)
    kinds = [f"{symbol}\u00a0{kind}" for kind, symbol in (*symbols.KIND_SYMBOLS.items(), ("failed", symbols.FAILED))]
    yield from wrap(joined(kinds, "   "), width)
    yield Text()
    yield heading("Links", width)
    for basis, meaning in _BASIS_MEANINGS.items():
        yield from with_label((f"{symbols.HORIZONTAL_LINES[basis] * 2} {basis}", ""), meaning, width, _BASIS_WIDTH)
    yield Text()
    yield heading("Beside a good run", width)
    yield from wrap(_DIFF_LEGEND, width)
    yield Text()
    advice = f'To change a key, put its name (in italics above) in {keys_file()}, as in: why = "W"'
    yield from wrap((advice, "muted"), width)
