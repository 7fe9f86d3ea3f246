"""Records, and the account of what became of each."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from headwater.graph.events import Diagnostic, Place


@dataclass(frozen=True, slots=True)
class Record:
    """One JSON object or table row, as plain data."""

    value: dict[str, Any]
    place: Place


class Fate(StrEnum):
    PARSED = "parsed"
    MERGED = "merged"  # What it holds is in another record's event.
    RECOVERED = "recovered"  # Whole, but taken from a damaged stretch.
    SKIPPED = "skipped"  # Sound, but no event: bookkeeping, a banner.
    REJECTED = "rejected"


@dataclass(slots=True)
class Account:
    """Noting the same thing twice changes nothing, so a run can be loaded again, or in another process."""

    totals: dict[str, int] = field(default_factory=dict)
    fates: dict[Place, Fate] = field(default_factory=dict)
    notes: dict[Diagnostic, None] = field(default_factory=dict)
    skipped_files: dict[str, str] = field(default_factory=dict)

    def note(self, place: Place, message: str) -> None:
        self.notes[Diagnostic(place, message)] = None

    def mark(self, place: Place, fate: Fate, message: str | None = None) -> None:
        self.fates[place] = fate
        if message:
            self.note(place, message)

    def absorb(self, other: "Account") -> None:
        self.totals |= other.totals
        self.fates |= other.fates
        self.notes |= other.notes
        self.skipped_files |= other.skipped_files

    def about(self, path: str) -> "Account":
        fates = {place: fate for place, fate in self.fates.items() if place.path == path}
        return Account(fates=fates, notes={note: None for note in self.notes if note.place.path == path})

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """In the order of the files, however the work was shared out."""
        return sorted(self.notes, key=lambda n: (n.place.path, n.place.line or n.place.row or 0, n.message))

    @property
    def tally(self) -> dict[Fate, int]:
        """Whole records have a position, and are parsed unless marked. A stretch that is none counts once a line."""
        fates = dict(self.fates)  # Another thread may be adding to them.
        counts = Counter(fates.values())
        counts[Fate.PARSED] += sum(self.totals.values()) - sum(place.position is not None for place in fates)
        return {fate: counts[fate] for fate in Fate}

    def as_json(self) -> dict[str, object]:
        return {
            "diagnostics": [diagnostic.as_json() for diagnostic in self.diagnostics],
            "records": self.tally,
            "skipped_files": [{"path": path, "reason": reason} for path, reason in self.skipped_files.items()],
        }
