"""Records, and the load report, which says what became of each record and file."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from dataclasses import astuple, dataclass, field, replace
from enum import StrEnum
from typing import Any

from headwater.graph.events import Diagnostic, Place

_LISTED_FIELDS = 12  # More names than this make a warning too long to read.
_LISTED_WARNINGS = 3  # So few like warnings are clearer one by one, each with its place.
_VARYING_WORDS = re.compile(r"""(?<!\w)'.*'|".*"|\S*\d\S*""")  # Quoted values, numbers and ids.


@dataclass(frozen=True, slots=True)
class Record:
    """One JSON object or table row, as plain data."""

    value: dict[str, Any]
    place: Place


class RecordStatus(StrEnum):
    PARSED = "parsed"
    MERGED = "merged"  # Its content is in another record's event.
    RECOVERED = "recovered"  # Whole, but taken from a damaged stretch.
    SKIPPED = "skipped"  # Valid, but no event: bookkeeping, a banner.
    REJECTED = "rejected"


_FOLDED = (RecordStatus.MERGED, RecordStatus.SKIPPED)


@dataclass(frozen=True, slots=True)
class Loss:
    """How much could not be read at one place: in records where they can be counted, and otherwise in bytes."""

    records: int = 0
    bytes: int = 0


ONE_RECORD = Loss(records=1)
TORN_END = Loss()  # A writer that is interrupted always leaves one, so a torn last record is not counted as lost.


@dataclass(slots=True)
class LoadReport:
    """What was read and what was not. Adding an entry twice changes nothing, so a run can be loaded again."""

    totals: dict[str, int] = field(default_factory=dict)  # The number of whole records in each file.
    sizes: dict[str, int] = field(default_factory=dict)  # The unpacked bytes of each file that should hold events.
    statuses: dict[Place, RecordStatus] = field(default_factory=dict)
    losses: dict[Place, Loss] = field(default_factory=dict)  # A rejected place that is not here is one record.
    notes: dict[Diagnostic, None] = field(default_factory=dict)
    unread_fields: dict[tuple[str, str], None] = field(default_factory=dict)  # Pairs of a file and a field's name.
    skipped_files: dict[str, str] = field(default_factory=dict)
    folded: dict[str, tuple[int, int]] = field(default_factory=dict)  # See `fold_statuses`.

    def note(self, place: Place, message: str) -> None:
        self.notes[Diagnostic(place, message)] = None

    def mark(self, place: Place, status: RecordStatus, message: str | None = None) -> None:
        self.statuses[place] = status
        if message:
            self.note(place, message)

    def reject(self, place: Place, message: str, loss: Loss) -> None:
        """Mark a damaged stretch that is not exactly one record."""
        self.mark(place, RecordStatus.REJECTED, message)
        self.losses[place] = loss

    def note_unread(self, path: str, names: Iterable[str]) -> None:
        """Add to the fields of a file whose content was passed over. All of them share one warning."""
        self.unread_fields |= {(path, name): None for name in names}

    def update(self, other: "LoadReport") -> None:
        self.totals |= other.totals
        self.sizes |= other.sizes
        self.statuses |= other.statuses
        self.losses |= other.losses
        self.notes |= other.notes
        self.unread_fields |= other.unread_fields
        self.skipped_files |= other.skipped_files
        self.folded |= other.folded

    def fold_statuses(self, name: str, kept: Container[Place]) -> None:
        """Replace the merged and the skipped records by their two counts under a name, which take far less memory."""
        counts = Counter[RecordStatus]()
        for place, status in list(self.statuses.items()):
            if status in _FOLDED and place.position is not None and place not in kept:
                counts[self.statuses.pop(place)] += 1
        self.folded[name] = (counts[RecordStatus.MERGED], counts[RecordStatus.SKIPPED])

    @property
    def folded_total(self) -> tuple[int, int]:
        counts = list(self.folded.values())
        return sum(merged for merged, _ in counts), sum(skipped for _, skipped in counts)

    def as_data(self) -> dict[str, Any]:
        """Return the report as JSON data, from which `from_data` restores it."""
        return {
            "counts": (self.totals, self.sizes, self.skipped_files, self.folded),
            "statuses": [(astuple(place), status) for place, status in self.statuses.items()],
            "losses": [(astuple(place), astuple(loss)) for place, loss in self.losses.items()],
            "notes": [(astuple(note.place), note.message) for note in self.notes],
            "unread_fields": list(self.unread_fields),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "LoadReport":
        totals, sizes, skipped_files, folded = map(dict, data["counts"])
        return cls(
            totals=totals,
            sizes=sizes,
            statuses={Place(*place): RecordStatus(status) for place, status in data["statuses"]},
            losses={Place(*place): Loss(*loss) for place, loss in data["losses"]},
            notes={Diagnostic(Place(*place), message): None for place, message in data["notes"]},
            unread_fields=dict.fromkeys(data["unread_fields"]),
            skipped_files=skipped_files,
            folded={name: (merged, skipped) for name, (merged, skipped) in folded.items()},
        )

    def about(self, path: str) -> "LoadReport":
        """Return the statuses, losses and notes of one file."""
        return LoadReport(
            statuses={place: status for place, status in self.statuses.items() if place.path == path},
            losses={place: loss for place, loss in self.losses.items() if place.path == path},
            notes={note: None for note in self.notes if note.place.path == path},
        )

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Return all warnings by file and line, so that the order is the same with any number of processes."""
        notes = [*self.notes, *self._unread_warnings()]
        return sorted(notes, key=lambda note: (note.place.path, note.place.line or note.place.row or 0, note.message))

    def _unread_warnings(self) -> Iterable[Diagnostic]:
        names_by_path = defaultdict(list)
        for path, name in sorted(self.unread_fields):
            names_by_path[path].append(f"`{name}`")
        for path, names in names_by_path.items():
            listed = join_some(names, _LISTED_FIELDS)
            yield Diagnostic(Place(path), f"the content of {listed} was not analysed")

    @property
    def tally(self) -> dict[RecordStatus, int]:
        """Return the count of each status. A whole record is parsed unless marked; other text counts once a line."""
        statuses = dict(self.statuses)  # Another thread may be adding to them.
        counts = Counter(statuses.values())
        counts[RecordStatus.PARSED] += sum(self.totals.values()) - sum(place.position is not None for place in statuses)
        for status, count in zip(_FOLDED, self.folded_total, strict=True):
            counts[status] += count
            counts[RecordStatus.PARSED] -= count
        return {status: counts[status] for status in RecordStatus}

    @property
    def unreadable_share(self) -> float:
        """Return the fraction of the input that could not be read, with each file weighted by its size."""
        rejected = (place for place, status in dict(self.statuses).items() if status is RecordStatus.REJECTED)
        lost_bytes, lost_records, uncounted_records = Counter[str](), Counter[str](), Counter[str]()
        for place, loss in (dict.fromkeys(rejected, ONE_RECORD) | self.losses).items():
            lost_bytes[place.path] += loss.bytes
            lost_records[place.path] += loss.records
            if place.position is None:
                uncounted_records[place.path] += loss.records
        lost = 0.0
        for path, size in self.sizes.items():
            records = self.totals.get(path, 0) + uncounted_records[path]
            lost_in_file = lost_bytes[path] + size * lost_records[path] / max(records, 1)
            lost += size if path in self.skipped_files else min(size, lost_in_file)
        return lost / max(sum(self.sizes.values()), 1)

    def as_json(self) -> dict[str, object]:
        return {
            "diagnostics": [diagnostic.as_json() for diagnostic in self.diagnostics],
            "records": self.tally,
            "skipped_files": [{"path": path, "reason": reason} for path, reason in self.skipped_files.items()],
        }


def fold_similar(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return the warnings, with a file's many that differ only in place and values reduced to one with a count."""
    groups = defaultdict(list)
    for diagnostic in diagnostics:
        groups[diagnostic.place.path, _VARYING_WORDS.sub("", diagnostic.message)].append(diagnostic)
    folded = []
    for first, *others in groups.values():
        if len(others) < _LISTED_WARNINGS:
            folded += [first, *others]
        else:
            folded.append(replace(first, message=f"{first.message} (and {len(others):,} more like it in this file)"))
    return folded


def join_some(names: Iterable[str], limit: int) -> str:
    """Return the distinct names joined by commas, with a count in place of those past the limit."""
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:limit]) + (f" and {len(distinct) - limit} more" if len(distinct) > limit else "")
