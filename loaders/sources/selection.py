"""Some of the records of a file of JSON text, by where they lie."""

from array import array
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain


@dataclass(frozen=True, slots=True)
class Selection:
    entries: "array[int]"  # A position, line, offset and length for each record, in the file's order.
    recovered: Sequence[tuple[int, int]] = ()  # The position and line of those that were taken from damaged text.

    WIDTH = 4

    @classmethod
    def of(cls, pieces: "Sequence[array[int]]", recovered: Collection[int | None]) -> "Selection":
        """Return the selection of all the pieces' entries. `recovered` holds positions in the whole file."""
        entries = pieces[0]
        if len(pieces) > 1:
            rows = (piece[at : at + cls.WIDTH] for piece in pieces for at in range(0, len(piece), cls.WIDTH))
            entries = array("q", chain.from_iterable(sorted(rows)))
        places = zip(entries[:: cls.WIDTH], entries[1 :: cls.WIDTH], strict=True) if recovered else ()
        return cls(entries, tuple(place for place in places if place[0] in recovered))

    def __len__(self) -> int:
        return len(self.entries) // self.WIDTH
