"""The keys as they are bound now, and what the marks mean."""

from collections.abc import Iterable, Mapping

from rich.text import Text
from textual.binding import Binding

from headwater.graph.events import Basis
from headwater.tui import signs
from headwater.tui.keys import shown
from headwater.tui.screens.sheet import Sheet
from headwater.tui.session import Session
from headwater.tui.typeset import Lines, heading, joined, labelled, line, side_by_side, wrapped

_BASES = {
    Basis.RECORDED: "the source says so",
    Basis.INFERRED: "matching words or addressing suggest it",
    Basis.ADJACENT: "order alone",
}
_TWO_COLUMNS = 150


class Help(Sheet):
    def __init__(self, session: Session, bindings: Iterable[Binding], keymap: Mapping[str, str]) -> None:
        super().__init__(session, ("Help", "bold"), self._lines)
        self._listed, self._remapped = list(bindings), keymap

    def _lines(self, width: int) -> Lines:
        if width < _TWO_COLUMNS:
            return iter([*self._keys(width), Text(), *_marks(width)])
        column = (width - 3) // 2
        return side_by_side(self._keys(column), _marks(column), width)

    def _keys(self, width: int) -> Lines:
        yield heading("Keys", width)
        for binding in self._listed:
            keys = (" ".join(shown(binding, self._remapped)), "key")
            yield from labelled(keys, line(binding.tooltip, (f"  {binding.id}", "dim italic")), width, 13)
        advice = 'To change a key, put the name in italics in keys.toml, in Headwater\'s settings folder: why = "x"'
        yield Text()
        yield from wrapped((advice, "muted"), width)


def _marks(width: int) -> Lines:
    yield heading("Marks", width)
    for sign, meaning in signs.FAULTS.items():
        yield from labelled((sign, "medium" if sign == "?" else "high"), meaning, width, 3)
    yield Text()
    yield heading("Events", width)
    kinds = [f"{sign}\u00a0{kind}" for kind, sign in (*signs.KINDS.items(), ("failed", signs.FAILED))]
    yield from wrapped(joined(kinds, "   "), width)
    yield Text()
    yield heading("Links", width)
    for basis, meaning in _BASES.items():
        yield from labelled((f"{signs.ACROSS[basis] * 2} {basis}", ""), meaning, width, 13)
