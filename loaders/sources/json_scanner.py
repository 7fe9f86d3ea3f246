"""Find the JSON objects in text, with their places: one a line, pretty-printed, in an array, or among damage."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, BinaryIO

import orjson

from headwater.graph.events import Place
from headwater.loaders.records import LoadReport, Loss, RecordStatus
from headwater.loaders.sources import limits
from headwater.loaders.sources.cursor import STEP_BYTES, Cursor
from headwater.loaders.sources.encoding import report_invalid_utf8
from headwater.loaders.sources.json_values import (
    LimitExceeded,
    TornObject,
    decode,
    decode_torn,
    is_exact,
    unclosed_brackets,
)

# An object; its line, offset and length; and whether it was recovered from damage. A plain tuple, for speed.
ScannedObject = tuple[dict[str, Any], int, int, int, bool]

SAMPLE_RECORDS = 50
SAMPLE_STEPS = 4000  # Lines, or stretches of a line, that hold no record: past these a sample gives up.

_FAST_LINE_BYTES = 1 << 23  # A collector's batch of spans fits. A longer line takes the slow path.
_LINE_BYTES = 1 << 20
_PEEK_BYTES = 64  # Enough to see the next key or bracket past ordinary white space.
_NEWLINE = ord("\n")
_OBJECT_START = re.compile(rb'\{[ \t\r]*(?:"|\n|\Z)')
# What may lie between records. The last are the marks of DOS, of JSON text sequences, and of files joined by `cat`.
_SEPARATORS = b" \t\r\n,[]\x1a\x1e\xef\xbb\xbf"
_TRAILING_COMMA = re.compile(rb",\s*[]}]\Z")
_RECORD_FRAGMENT = re.compile(rb"""["']\s*:|^\s*[{"]|\}[\s,\]]*$""")
_UTF16_TEXT = re.compile(rb"(?:[ -~]\0){4}")
_TORN = "a torn record, or one that is not JSON"
_TORN_END = "a torn record: the file ends inside it"


@dataclass(frozen=True, slots=True)
class _TornRecord:
    """A record that could not be read. It parses as far as `valid_end`, and what follows may still be part of it."""

    line: int
    start: int
    valid_end: int
    unclosed: frozenset[int] = frozenset()  # The offsets of its brackets that are never closed.
    first_key: bytes = b""


_NOT_TORN = _TornRecord(0, 0, 0)


def scan(stream: BinaryIO, name: str, load_report: LoadReport) -> Iterator[ScannedObject]:
    """Yield the whole objects."""
    return (found for found in Scanner(stream, name, load_report) if not isinstance(found[0], TornObject))


class Scanner(Cursor):
    """Yields the whole objects, and what is left of each torn one as a `TornObject`. All else goes in the load report.

    With `for_index` it yields no torn objects and parses with orjson alone; `decode` lists what that gets wrong.
    """

    def __init__(
        self, stream: BinaryIO, name: str, load_report: LoadReport, *, for_index: bool = False, steps: int = sys.maxsize
    ) -> None:
        super().__init__(stream)
        self._name, self._load_report, self._for_index, self._steps_left = name, load_report, for_index, steps
        self._record_indent = 0  # The column at which the latest record opened.
        self._torn: _TornRecord | None = None  # The torn record that the cursor may still be inside.
        self._torn_to_yield: _TornRecord | None = None
        self._last_marked_line = self._last_damaged_line = 0
        self._lost_bytes = 0  # Since the start of the damage on `_last_damaged_line`.
        self._in_torn_end = False

    def __iter__(self) -> Iterator[ScannedObject]:
        while self.offset < self.end and self._steps_left:
            if self.offset == self._line_start and not self._torn:
                yield from self._valid_lines()
            if self.offset < self.end:
                self._steps_left -= 1
                yield from self._step()
        yield from self._rest_of_torn(self.end)

    def _valid_lines(self) -> Iterator[ScannedObject]:
        """Yield objects for as long as each line is exactly one. This is the fast path."""
        offset, number, end, for_index = self.offset, self.line, self.end, self._for_index
        readline, parse = self._stream.readline, orjson.loads
        longest = min(_FAST_LINE_BYTES, limits.RECORD_BYTES)
        self._stream.seek(offset)
        with suppress(ValueError):
            while type(value := parse(line := readline(longest))) is dict and line[-1] == _NEWLINE:
                if offset + (length := len(line)) > end:
                    break
                yield value if for_index or is_exact(value, line) else decode(line), number, offset, length, False
                offset += length
                number += 1
                self._record_indent = 0
        self.resume(offset, number)

    def _step(self) -> Iterator[ScannedObject]:
        """Go past one stretch of a line that holds no object, or past one object."""
        data = self._read(self.offset, STEP_BYTES, line=True)
        object_start = _OBJECT_START.search(data)
        if gap := data[: object_start.start() if object_start else None]:
            self._skip_gap(gap)
            return
        if self._torn and self.offset in self._torn.unclosed:
            if self._is_outside_torn():
                self._reject(_TORN)
            self._enter_object()
            return
        try:
            data, extent = self._object_at(self.offset)
            value = decode(data) if extent.is_whole else None
        except ValueError as error:
            self._skip_refused(error)
            return
        if value is None:
            yield from self._start_torn(data)
        elif self._is_record(value, len(data)):
            yield from self._rest_of_torn(self.offset)
            if extent.repeats_a_key and b"\n" in data:
                self._reject("this record repeats a field, so it may be pieces of two; the last value was read")
            yield self._accept(value, data)
            self._advance(data)
        else:
            self._skip(data)

    def _accept(self, value: dict[str, Any], data: bytes) -> ScannedObject:
        within_torn = self.offset < (self._torn or _NOT_TORN).valid_end
        recovered = self._last_damaged_line == self.line or bool(self._prefix) or within_torn
        if self._is_outside_torn():
            self._torn, self._record_indent = None, self._indent_here
        report_invalid_utf8(data, self._place, self._load_report)
        self._steps_left += 1
        self._prefix = b""
        return value, self.line, self.offset, len(data), recovered or self._torn is not None

    def _skip_gap(self, gap: bytes) -> None:
        """Go past text that holds no object, marking it as damage or as a banner."""
        text = gap.replace(b"\0", b"").strip(_SEPARATORS)
        if _UTF16_TEXT.search(gap):
            self._reject("this line is UTF-16, in a file that is read as UTF-8; save the whole file in one encoding")
            text = b""
        elif b"\0" in gap and not (gap == b"\0" and self._last_damaged_line):  # As ends a UTF-16 line break.
            self._reject("a block of NUL bytes, as a crash leaves; whatever was written there is lost")
        if text and not self._torn:
            line_is_known = gap.endswith(b"\n") or self._last_damaged_line == self.line
            if line_is_known and _RECORD_FRAGMENT.search(text):
                self._reject("part of a record, or something that is not JSON")
                self._torn = _TornRecord(self.line, self.offset, self.offset)
            else:
                self._mark_banner()
        elif text and self._is_new_damage(gap):
            self._reject("not a whole JSON object")
        self._prefix = text or self._prefix
        self._skip(gap)

    def _is_new_damage(self, gap: bytes) -> bool:
        """Return whether a line after a torn record is damage of its own, and not the rest of that record."""
        assert self._torn
        indent = len(gap) - len(gap.lstrip(b" \t"))
        opens_line = self.offset == self._line_start and self.line > self._torn.line
        return opens_line and indent <= self._record_indent and bool(gap.strip(_SEPARATORS + b"}"))

    def _mark_banner(self) -> None:
        """Mark a line as skipped. Consecutive lines share one warning."""
        if self._last_marked_line != self.line:
            follows_another = self._last_marked_line == self.line - 1 > 0
            message = None if follows_another else "skipped text that is not a JSON object"
            self._load_report.mark(self._place, RecordStatus.SKIPPED, message)
            self._last_marked_line = self.line

    def _start_torn(self, valid: bytes) -> Iterator[ScannedObject]:
        unclosed = frozenset(self.offset + offset for offset in unclosed_brackets(valid)[0])
        first_key = valid.partition(b":")[0][1:].strip()
        torn = _TornRecord(self.line, self.offset, self.offset + len(valid), unclosed, first_key)
        if self._is_outside_torn():
            yield from self._rest_of_torn(self.offset)
            self._torn_to_yield, self._record_indent = torn, self._indent_here
        if self._is_outside_torn() or not self._prefix:
            self._reject(self._cause_of_tear(valid))
        self._torn = torn
        self._enter_object()

    def _cause_of_tear(self, valid: bytes) -> str:
        end = self.offset + len(valid)
        if end >= self.end:
            return _TORN_END
        if _TRAILING_COMMA.search(valid[-_PEEK_BYTES:] + self._read(end, 1)):
            return "a record with a comma before a closing bracket, which JSON does not allow"
        return _TORN

    def _enter_object(self) -> None:
        """Step inside a torn object, since a whole record may lie there."""
        self._prefix = b"{"
        self._skip(b"{")

    def _skip_refused(self, error: ValueError) -> None:
        """Go on to the next line that could open a record, after the place where a limit was met."""
        self._reject(f"this record {error}" if isinstance(error, LimitExceeded) else _TORN)
        limit_offset, indent = self.offset + getattr(error, "offset", 0), self._indent_here
        self._torn, self._record_indent = _TornRecord(self.line, self.offset, self.offset), indent
        while data := self._read(self.offset, _LINE_BYTES, line=True):
            if limit_offset < self.offset == self._line_start and data[: indent + 1].lstrip() == b"{":
                return
            self._skip(data)
        self.offset = self.end

    def _is_outside_torn(self) -> bool:
        """Return whether an object here is no part of a torn record: it opens a later line, and is no further in."""
        if not self._torn:
            return True
        return not self._prefix and self.line > self._torn.line and self._column <= self._record_indent

    def _is_record(self, value: dict[str, Any], length: int) -> bool:
        """Return whether the object here is a record, and not just a piece of a banner or of a torn record."""
        if self._is_outside_torn() and not self._prefix:
            return True
        torn, end = self._torn or _NOT_TORN, self.offset + length
        is_nested = end <= torn.valid_end
        ends_line = self._read(end, _PEEK_BYTES).lstrip(b" \t\r")[:1] in b"\n{\0"
        opens_like_torn = self._read(self.offset + 1, _PEEK_BYTES).lstrip().startswith(torn.first_key)
        interrupts_torn = not is_nested and self.line == torn.line and self.offset <= torn.valid_end
        if ends_line and interrupts_torn:
            return True
        if usual := self._usual_keys:
            has_most_usual_keys = 2 * len(usual & value.keys()) > len(usual)
            return has_most_usual_keys and (not is_nested or ends_line or opens_like_torn)
        return not is_nested or (ends_line and opens_like_torn)

    @cached_property
    def _usual_keys(self) -> set[str]:
        """Return the keys that most of the file's first undamaged records have."""
        scanner = Scanner(self._stream, self._name, LoadReport(), steps=SAMPLE_STEPS)
        scanner._usual_keys = set()
        records = [value for value, *_, recovered in islice(scanner, SAMPLE_RECORDS) if not recovered]
        counts = Counter(key for value in records for key in value)
        return {key for key, count in counts.items() if 2 * count > len(records)}

    def _rest_of_torn(self, until: int) -> Iterator[ScannedObject]:
        """Yield what is left of the last torn record, now that its end is known."""
        torn, self._torn_to_yield = self._torn_to_yield, None
        if torn and not self._for_index:
            data = self._read(torn.start, min(torn.valid_end, until) - torn.start)
            if value := decode_torn(data):
                yield value, torn.line, torn.start, len(data), True

    def _reject(self, message: str) -> None:
        """Mark this line as damaged."""
        if self._last_damaged_line != self.line:
            self._lost_bytes = 0
        self._load_report.reject(self._place, message, Loss(bytes=self._lost_bytes))
        self._in_torn_end = self._in_torn_end or message == _TORN_END
        self._last_damaged_line = self._last_marked_line = self.line

    def _skip(self, data: bytes) -> None:
        """Go past bytes that are no record, and count them as lost if they are part of damage."""
        is_damage = self._torn or self._last_damaged_line == self.line
        if is_damage and not self._in_torn_end:
            self._lost_bytes += len(data)
            self._load_report.losses[Place(self._name, line=self._last_damaged_line)] = Loss(bytes=self._lost_bytes)
        self._advance(data)

    @property
    def _indent_here(self) -> int:
        return 0 if self._prefix else self._column

    @property
    def _place(self) -> Place:
        return Place(self._name, line=self.line)
