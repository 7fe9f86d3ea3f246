"""Checks a hash chain record by record, from the lines of a file or the rows of a table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from headwater.evidence import chain
from headwater.evidence.anchor import Anchor
from headwater.evidence.chain import ChainHead, Fields
from headwater.evidence.rows import from_row
from headwater.graph.events import Diagnostic, Place
from headwater.loaders.sources.json_values import decode

_EDITED = "the record was changed: it does not match its hash"
_REPLACED = "the next record does not follow from this one: one of the two was replaced, with a new hash"
_MAX_PROBLEMS = 1000  # Bounds the memory for a ledger in which every record is wrong.


@dataclass(slots=True)
class ChainChecker:
    """Collects a chain's problems. Checking resumes after a bad record, so that one change is one problem."""

    name: str
    anchor: Anchor | None = None
    head: ChainHead = field(default_factory=ChainHead)
    records: int = 0
    torn: bool = False
    problems: list[Diagnostic] = field(default_factory=list)
    unlisted: int = 0
    _previous_place: Place | None = None
    _previous_was_bad: bool = False  # Then the next record's link cannot be checked.
    _first_reformatted: Place | None = None
    _reached_anchor: bool = False

    def check_lines(self, lines: Iterable[bytes]) -> None:
        number = 0
        for number, line in enumerate(lines, 1):
            place = Place(self.name, number - 1, number)
            if not self.head.sealed and is_torn(line, self.head):
                self.torn = True
            else:
                self._check_link(place, *self._parse_line(line, place))
            if not line.endswith(b"\n"):
                break  # A live writer may yet add the rest, which must not be taken for a line.
        if self._first_reformatted:
            self._add_problem(
                self._first_reformatted, "the bytes were changed, as by reformatting, though the values are the same"
            )
        self._check_tail(Place(self.name, line=number + 1 - self.torn))

    def check_rows(self, rows: Iterable[tuple[int, Mapping[str, Any]]]) -> None:
        for position, (rowid, row) in enumerate(rows):
            place = Place(self.name, position, position + 1, "events", rowid)
            try:
                record = from_row(row)
            except ValueError as error:
                self._check_link(place, {}, f"the record was changed: {error}")
            else:
                self._check_link(place, record, None if chain.digest(record) == record.get("hash") else _EDITED)
        self._check_tail(Place(self.name, line=self.records + 1, table="events"))

    def _parse_line(self, line: bytes, place: Place) -> tuple[Fields, str | None]:
        """Return a line's record, and a problem if the line does not match its hash."""
        try:
            if chain.line_matches_hash(line):
                return decode(line), None
            record = chain.parse(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            return {}, "the line is not a record as the recorder writes it"
        if chain.digest(record) != record.get("hash"):
            return record, _EDITED
        lacks_only_newline = not line.endswith(b"\n") and chain.line_matches_hash(line + b"\n")
        is_left_by_crash = lacks_only_newline and record.get("kind") != "seal"
        if not is_left_by_crash:
            self._first_reformatted = self._first_reformatted or place
        return record, None

    def _check_link(self, place: Place, record: Fields, problem: str | None) -> None:
        """Check that a record follows from the previous one and agrees with the anchor."""
        self.records += 1
        if record and not chain.has_links(record):
            problem = "the record is not chained: it was inserted, or its seq, prev or hash was removed"
        if problem:
            self._add_problem(place, problem)
            self._previous_was_bad = True
            return
        anchored_hash = self.anchor.hash if self.anchor and record["seq"] == self.anchor.seq else None
        if not self._previous_was_bad and (problem := self._order_problem(record)):
            self._add_problem(place, problem)
        elif anchored_hash not in (None, record["hash"]):
            self._add_problem(place, "the record is not the anchored one: the chain was rewritten, here or earlier")
        elif not self._previous_was_bad and record["prev"] != self.head.hash:
            self._report_broken_link(place)
        self.head, self._previous_place, self._previous_was_bad = ChainHead.at(record), place, False
        self._reached_anchor |= anchored_hash is not None

    def _order_problem(self, record: Fields) -> str | None:
        seq, expected = record["seq"], self.head.seq + 1
        if seq > expected:
            return f"record {expected} should be here, not record {seq}: records were removed or moved"
        if seq < expected:
            return f"record {expected} should be here, not record {seq}: records were repeated or moved"
        return "the record was added after the seal" if self.head.sealed else None

    def _report_broken_link(self, place: Place) -> None:
        """Report the previous record as replaced. If both its links are broken, its own predecessor is cleared."""
        suspect = self._previous_place or place
        last = self.problems[-1] if self.problems else None
        follows_last_problem = last and (suspect.line or 0) - (last.place.line or 0) <= 1
        if last and follows_last_problem and last.message == _REPLACED:
            self.problems.pop()
        self._add_problem(suspect, _REPLACED)

    def _check_tail(self, end: Place) -> None:
        """Report a cut tail. A chain that skips the anchored record already has a problem at that place."""
        if self.anchor and not self._reached_anchor and max(self.records, self.head.seq) < self.anchor.seq:
            self._add_problem(end, f"the tail was cut: the anchor covers {self.anchor.seq} records, not {self.records}")

    def _add_problem(self, place: Place, message: str) -> None:
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(Diagnostic(place, message))
        else:
            self.unlisted += 1


def is_torn(line: bytes, head: ChainHead) -> bool:
    """Return whether a line is the unfinished record after `head`, as a writer that died would leave it."""
    expected_start = b'{"seq":%d,' % (head.seq + 1)
    if line.endswith(b"\n") or not expected_start.startswith(line[: len(expected_start)]):
        return False
    end = line.rfind(b',"hash":"') + chain.HASH_SUFFIX_LENGTH
    return not chain.line_matches_hash(line[:end] + b"\n")
