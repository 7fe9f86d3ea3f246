"""The keys as they are bound now, and what the marks mean."""

from collections.abc import Mapping, Sequence
from itertools import chain

from rich.text import Text
from textual.binding import Binding

from headwater.graph.events import Basis
from headwater.tui import signs
from headwater.tui.keys import keys_file, shown
from headwater.tui.screens.sheet import Sheet
from headwater.tui.session import Session
from headwater.tui.typeset import TWO_PAGES, Lines, columns, fitted, heading, joined, labelled, line, wrapped

_BASES = {
    Basis.RECORDED: "the source says so",
    Basis.INFERRED: "matching words or addressing suggest it",
    Basis.ADJACENT: "order alone",
}
_GIST = (
    "The verdict is at the top, and the selected event at the foot. "
    "Walk the path back with {why}, see how far the fault spread with {impact}, and write it up with {export}."
)
_COMPARED = "= the same   ~ a minor difference   ≠ a difference   ◆ where the runs part"
_FIRST_COLUMN = 3
_KEY_WIDTH = 13
_NAME_WIDTH = 17


class Help(Sheet):
    def __init__(self, session: Session, sections: Mapping[str, Sequence[Binding]], keymap: Mapping[str, str]) -> None:
        super().__init__(session, ("Help", "bold"), self._lines)
        self._sections, self._remapped = list(sections.items()), keymap

    def _lines(self, width: int) -> Lines:
        first, rest = self._sections[:_FIRST_COLUMN], self._sections[_FIRST_COLUMN:]
        keys = {str(b.id): shown(b, self._remapped)[0] for _, bindings in self._sections for b in bindings}
        yield from (*wrapped(_GIST.format_map(keys), width), Text())
        yield from columns(
            lambda half: chain(_marks(half), self._keys(first, half)),
            lambda half: chain(self._keys(rest, half), _legend(half)),
            width,
            TWO_PAGES,
        )

    def _keys(self, sections: Sequence[tuple[str, Sequence[Binding]]], width: int) -> Lines:
        for title, bindings in sections:
            yield heading(title, width)
            for binding in bindings:
                keys = (" ".join(shown(binding, self._remapped)), "key")
                first, *rest = labelled(keys, binding.tooltip, width - _NAME_WIDTH, _KEY_WIDTH)
                yield from (line(fitted(first, width - _NAME_WIDTH + 1), (str(binding.id), "dim italic")), *rest)
            yield Text()


def _marks(width: int) -> Lines:
    yield heading("Marks", width)
    for sign, meaning in signs.FAULTS.items():
        style = "medium" if sign == "?" else "yours" if sign in (signs.NOTED, signs.ROOT) else "high"
        yield from labelled((sign, style), meaning, width, 3)
    yield Text()


def _legend(width: int) -> Lines:
    yield heading("Events", width)
    kinds = [f"{sign}\u00a0{kind}" for kind, sign in (*signs.KINDS.items(), ("failed", signs.FAILED))]
    yield from wrapped(joined(kinds, "   "), width)
    yield Text()
    yield heading("Links", width)
    for basis, meaning in _BASES.items():
        yield from labelled((f"{signs.ACROSS[basis] * 2} {basis}", ""), meaning, width, 13)
    yield Text()
    yield heading("Beside a good run", width)
    yield from wrapped(_COMPARED, width)
    yield Text()
    advice = f'To change a key, put its name (in italics above) in {keys_file()}, as in: why = "W"'
    yield from wrapped((advice, "muted"), width)
