"""One file of evidence, as a dialect sees it.

A file goes through these steps, each of which writes a private copy only if it applies:

    original -> decompressed -> binary OTLP as JSON, or text as UTF-8 -> out of Docker's log (`path`)
             -> CSV as JSON Lines (`json_path`)

Every step keeps the line numbers, so a record's place points into the original.
"""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePath
from typing import Any, BinaryIO, NamedTuple, Self

from headwater.graph.events import Place
from headwater.loaders.options import Options
from headwater.loaders.records import LoadReport, Loss, Record, RecordStatus
from headwater.loaders.sources import sqlite
from headwater.loaders.sources.archive import ZipMember
from headwater.loaders.sources.casing import restore_case
from headwater.loaders.sources.compression import decompress
from headwater.loaders.sources.csv_table import Header, find_header, table_to_json_lines
from headwater.loaders.sources.docker_log import container_output, is_docker_log
from headwater.loaders.sources.encoding import to_text, transcode_to_utf8, without_bom
from headwater.loaders.sources.files import BLOCK_BYTES, changed_error, read_head, write_blocks
from headwater.loaders.sources.git import TrackedFile
from headwater.loaders.sources.json_scanner import SAMPLE_RECORDS, SAMPLE_STEPS, Scanner
from headwater.loaders.sources.json_values import TornObject, as_data, object_lines
from headwater.loaders.sources.otlp_protobuf import looks_like_otlp, otlp_to_json_lines
from headwater.loaders.sources.selection import Selection

_HEAD_BYTES = 1 << 16
_DOCKER_ENTRY_BYTES = 1 << 17  # An entry holds up to 16 KB of text, which escapes can make six times as long.
_SAMPLE_BYTES = 1 << 22
_NAMED_STEPS = 50 * SAMPLE_STEPS  # A file that the user named is searched further for its first record.
_COMPRESSED_SUFFIX = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_LOG_NAME = re.compile(r"[^.]*|.*\.(jsonl?|ndjson|log|txt|out|csv|tsv)\b.*", re.IGNORECASE)
_TABLE_NAME = re.compile(r".*\.(csv|tsv)\b.*", re.IGNORECASE)
_JSON_START = re.compile(rb"\s*(?:\[\s*)*\{")

Unpack = Callable[[dict[str, Any]], Iterable[dict[str, Any]]]


class Document(NamedTuple):
    """An outermost JSON object, with the records in it and the line of each."""

    value: dict[str, Any]
    items: list[tuple[dict[str, Any], int]]
    line: int
    offset: int
    length: int
    recovered: bool
    data: Callable[[], bytes]


def _read_at(stream: BinaryIO, offset: int, length: int) -> bytes:
    stream.seek(offset)
    return stream.read(length)


class Source:
    """`name` is shown to the user, and `original` holds the evidence's own bytes.

    A record that a source returns counts as skipped, unless an event has its place or the dialect marks that place in
    `load_report`.
    """

    def __init__(
        self,
        name: str,
        original: Path,
        scratch: Path,
        load_report: LoadReport,
        options: Options,
        tracked: TrackedFile | None,
    ) -> None:
        self.name = name
        self.original = original
        self.scratch = scratch  # A free name in a private folder.
        self.load_report = load_report
        self.options = options
        self.tracked = tracked
        self.member: ZipMember | None = None
        self.run = PurePath(_COMPRESSED_SUFFIX.sub("", name)).stem  # For events that name no run.
        self.named = False  # By the user, as opposed to found in a folder, a zip file or a repository.
        self.record_places: set[Place] = set()
        self.selection: Selection | None = None  # Set in a view of some of the records.
        self._restores_case = False
        self._table_report = LoadReport()  # Held back until records are read, since a dialect may read the text.

    @cached_property
    def path(self) -> Path:
        """Return the file that holds the content as a database or as UTF-8 text."""
        name, load_report, private = self.name, self.load_report, self.scratch.with_suffix
        path = decompress(name, self.original, private(".unpacked"), load_report)
        head = read_head(path, _HEAD_BYTES)
        if head.startswith(sqlite.MAGIC):
            return path
        if looks_like_otlp(head):
            return write_blocks(private(".otlp"), otlp_to_json_lines(name, path, load_report))
        path = transcode_to_utf8(name, path, private(".utf8"), load_report)
        if is_docker_log(read_head(path, _DOCKER_ENTRY_BYTES)):
            return write_blocks(private(".output"), container_output(name, path, load_report))
        return path

    @property
    def was_transcoded(self) -> bool:
        """Return whether the text was in another encoding than UTF-8."""
        return self.path == self.scratch.with_suffix(".utf8")

    @property
    def size(self) -> int:
        """Return the size in bytes of `path`, else of `original` if that is not unpacked, or 0 if it is unreadable."""
        try:
            return int(vars(self).get("path", self.original).stat().st_size)
        except OSError:
            return 0

    @cached_property
    def json_path(self) -> Path:
        """Return the file in which the JSON objects lie. It differs from `path` only for CSV."""
        if header := self._csv_header:
            rows = table_to_json_lines(self.name, self.path, header, self._table_report)
            return write_blocks(self.scratch.with_suffix(".rows"), rows)
        return self.path

    @cached_property
    def _csv_header(self) -> Header | None:
        if self.database or not self._may_be_log or _JSON_START.match(self.head):
            return None
        return find_header(to_text(self.head), expected=bool(_TABLE_NAME.fullmatch(self.name)))

    @property
    def _may_be_log(self) -> bool:
        """Return whether to search the file for records. Prose and code in a folder may only quote some."""
        return self.named or bool(_LOG_NAME.fullmatch(PurePath(self.name).name)) or self.head.lstrip()[:1] in b"{["

    @cached_property
    def head(self) -> bytes:
        return without_bom(read_head(self.path, _HEAD_BYTES))

    @cached_property
    def database(self) -> sqlite.Database | None:
        return sqlite.Database(self.name, self.path, self.scratch) if self.head.startswith(sqlite.MAGIC) else None

    @property
    def tables(self) -> dict[str, list[str]]:
        """Return each table's columns; empty for text."""
        return self.database.tables if self.database else {}

    @cached_property
    def sample(self) -> list[dict[str, Any]]:
        """Return the first JSON objects or CSV rows, to detect a dialect by; empty for a database."""
        if self.database or not self._may_be_log:
            return []
        sample: list[dict[str, Any]] = []
        with self.json_path.open("rb") as stream:
            scanner = Scanner(stream, self.name, LoadReport(), steps=_NAMED_STEPS if self.named else SAMPLE_STEPS)
            for value, _, offset, *_ in islice(scanner, SAMPLE_RECORDS):
                sample.append(self.respell(value))
                if offset > _SAMPLE_BYTES:
                    break
        return sample

    def set_restores_case(self, wanted: bool) -> None:
        """Choose whether the sample and the records get their field names in the frameworks' own letter case."""
        self._restores_case = wanted
        vars(self).pop("sample", None)

    @cached_property
    def sha256(self) -> str:
        with self.original.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    def text(self) -> str:
        """Return the whole file, with every kind of line break as a line feed."""
        return to_text(self.path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")

    def report_table_damage(self) -> None:
        """Add the CSV rows that could not be read to the load report. Whoever reads all of `json_path` calls this."""
        if self.json_path != self.path:
            self.load_report.update(self._table_report)

    def records(self, unpack: Unpack | None = None) -> list[Record]:
        """Return the JSON objects, or those that `unpack` picks from inside each, such as a document's messages.

        `unpack` is also given what is left of a torn document, and the whole records in that count as recovered.
        """
        if self.selection:
            return self._selected_records(self.selection)
        if self.database:
            return []
        records: list[Record] = []
        for document in self.documents(unpack):
            for item, line in document.items:
                records.append(self.record(item, Place(self.name, len(records), line)))
                if document.recovered:
                    self.load_report.statuses.setdefault(records[-1].place, RecordStatus.RECOVERED)
        return records

    def documents(
        self, unpack: Unpack | None, start: tuple[int, int] = (0, 1), end: int | None = None
    ) -> Iterator[Document]:
        """Yield the outermost JSON objects one at a time, from an offset and its line up to the offset `end`."""
        self.report_table_damage()
        recovered_bytes: dict[Place, int] = {}
        with self.json_path.open("rb", buffering=BLOCK_BYTES) as stream, self.json_path.open("rb") as second_stream:
            scanner = Scanner(stream, self.name, self.load_report)
            scanner.resume(*start)
            scanner.end = end or scanner.end
            for value, line, offset, length, recovered in scanner:
                value, read = self.respell(value), partial(_read_at, second_stream, offset, length)
                items, lines = [value] if unpack is None else list(unpack(value)), {}
                if any(item is not value for item in items) and b"\n" in (data := read().rstrip()):
                    lines = object_lines(data, value, line)
                whole = [(item, lines.get(id(item), line)) for item in items if not isinstance(item, TornObject)]
                if whole and isinstance(value, TornObject):
                    recovered_bytes[Place(self.name, line=line)] = length
                yield Document(value, whole, line, offset, length, recovered, read)
        losses = self.load_report.losses
        for place in recovered_bytes.keys() & losses.keys():
            losses[place] = Loss(bytes=max(losses[place].bytes - recovered_bytes[place], 0))

    def _selected_records(self, selection: Selection) -> list[Record]:
        for position, line in selection.recovered:
            self.load_report.mark(Place(self.name, position, line), RecordStatus.RECOVERED)
        positions, lines = (selection.entries[field :: Selection.WIDTH] for field in (0, 1))
        located = zip(self.selected_values(), positions, lines, strict=True)
        return [self.record(value, Place(self.name, position, line)) for value, position, line in located]

    def selected_values(self) -> Iterator[dict[str, Any]]:
        assert self.selection is not None
        offsets, lengths = (self.selection.entries[field :: Selection.WIDTH] for field in (2, 3))
        with self.json_path.open("rb", buffering=0) as stream:
            for offset, length in zip(offsets, lengths, strict=True):
                if not isinstance(value := as_data(without_bom(_read_at(stream, offset, length))), dict):
                    raise changed_error(self.name)
                yield self.respell(value)

    def respell(self, value: dict[str, Any]) -> dict[str, Any]:
        """Return an object, with its field names changed in place to the frameworks' letter case if that was chosen."""
        return restore_case(value) if self._restores_case else value

    def view(self, load_report: LoadReport, selection: Selection | None = None, *, keep_sample: bool = False) -> Self:
        """Return a copy that has its own load report and, with a selection, only those records."""
        view = copy(self)
        view.load_report, view.selection, view.record_places = load_report, selection, set()
        if not keep_sample:
            view.forget_sample()
        return view

    def forget_sample(self) -> None:
        """Free the memory of `head` and `sample`. They are read again if they are needed."""
        for name in ("head", "sample"):
            vars(self).pop(name, None)

    @property
    def is_plain(self) -> bool:
        """Return whether the file itself is the JSON text, with its field names as they are read."""
        return self.json_path == self.original and not self.database and not self._restores_case

    def assume_plain(self) -> None:
        """Set `is_plain` without reading the file, because it was plain when it was last opened."""
        vars(self).update(path=self.original, json_path=self.original, database=None)

    def rows(self, table: str) -> Iterator[Record]:
        for position, (row, value) in enumerate(self.readable_rows(table)):
            yield self.record(value, Place(self.name, position, table=table, row=row))

    def readable_rows(self, table: str, columns: str = "*") -> Iterator[tuple[int, sqlite.Row]]:
        """Return the rows that can be read, with their rowids. Damage goes in the load report."""

        def reject(row: int, message: str, loss: Loss) -> None:
            self.load_report.reject(Place(self.name, table=table, row=row), message, loss)

        return self.database.rows(table, columns, reject) if self.database else iter(())

    def record(self, value: dict[str, Any], place: Place) -> Record:
        """Return a record, and count it. A dialect of plain text calls this for the records that it cuts itself."""
        self.record_places.add(place)
        return Record(value, place)
