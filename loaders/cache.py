"""Keep indexes in the user's cache folder. An index that may be out of date or damaged is built again."""

import hashlib
import os
import sys
import time
import zlib
from array import array
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import orjson
from platformdirs import user_cache_path

from headwater.graph.events import Place
from headwater.loaders.options import Progress
from headwater.loaders.parts import Lasting
from headwater.loaders.records import LoadReport, Loss, RecordStatus
from headwater.loaders.sources.files import BLOCK_BYTES
from headwater.loaders.sources.source import Source

_VERSION = 3  # Raise it whenever the same file would get another index.
_SMALLEST_BYTES = 1 << 18  # A smaller file is indexed as quickly as its index is loaded.
# A file that changed more lately than this could change again within one tick of its file system's clock.
_SETTLED_NS = 2 * 10**9
_CHECKSUM_BYTES = 4
_KEPT_SECONDS = 30 * 24 * 3600


@dataclass(slots=True)
class Index:
    """Where each run's records lie in one file. `parts.py` says what the numbers in `runs` mean."""

    runs: "dict[str, array[int]]" = field(default_factory=dict)
    lasting: dict[str, Lasting] = field(default_factory=dict)
    load_report: LoadReport = field(default_factory=LoadReport)
    resume: tuple[int, int, int] = (0, 1, 0)  # The position, line and offset from which to read a file that has grown.
    origin: str = ""  # The hash of the file as it was first indexed, which an append leaves alone.


class Cache:
    """The stored index of one file.

    It is valid while the file's inode, size and times are the same, or else while the file's bytes hash the same. The
    times include the change time, which a program cannot set back as it can the modification time.
    """

    def __init__(self, source: Source, file: Path) -> None:
        self._name, self._file, stat = source.name, file, file.stat()
        self.size, self.is_current = stat.st_size, False
        self._stamp = [stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
        self._is_settled = time.time_ns() - stat.st_ctime_ns > _SETTLED_NS
        self._hash, self._hashed = hashlib.sha256(), 0
        key = repr((_VERSION, sys.byteorder, os.path.realpath(source.name), source.run))
        self._path = user_cache_path("headwater") / "index" / hashlib.sha256(key.encode()).hexdigest()[:32]
        self._is_worth_caching = self.size >= _SMALLEST_BYTES and source.name != "stdin"

    def load(self, progress: Progress) -> Index:
        """Return the index of the file, or of its start if the file has grown; otherwise an empty index."""
        header, index = self._read() if self._is_worth_caching else ({}, Index())
        if header.get("stamp") == repr(self._stamp):
            self.is_current = True
        elif header and header["size"] <= self.size and self._digest(header["size"], progress) == header["sha256"]:
            self.is_current = header["size"] == self.size
            if self.is_current and self._is_settled:
                self.save(index, progress)
        else:
            index, self._hash, self._hashed = Index(), hashlib.sha256(), 0
        if not self.is_current:
            digest = self.sha256(progress)  # Before the scan, so that an edit during it spoils the hash.
            index.origin = index.origin or digest
        return index

    def save(self, index: Index, progress: Progress) -> None:
        """Store the index. A failure to write is ignored, since it costs only time."""
        if not self._is_worth_caching:
            return
        load_report = index.load_report
        header = {
            "stamp": repr(self._stamp) if self._is_settled else None,
            "size": self.size,
            "sha256": self.sha256(progress),
            "runs": [(run, len(entries), int(index.lasting.get(run, 0))) for run, entries in index.runs.items()],
            "resume": index.resume,
            "origin": index.origin,
            "total": load_report.totals[self._name],
            "losses": [(astuple(place)[1:], astuple(loss)) for place, loss in load_report.losses.items()],
            "statuses": [(astuple(place)[1:], status) for place, status in load_report.statuses.items()],
            "notes": [(astuple(note.place)[1:], note.message) for note in load_report.notes],
        }
        temporary, checksum = self._path.with_suffix(f".{os.urandom(6).hex()}"), 0
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with temporary.open("xb") as stream:
                for block in chain([orjson.dumps(header) + b"\n"], map(bytes, index.runs.values())):
                    checksum = zlib.crc32(block, checksum)
                    stream.write(block)
                stream.write(checksum.to_bytes(_CHECKSUM_BYTES))
            temporary.replace(self._path)
            self._prune()

    def sha256(self, progress: Progress) -> str:
        return self._digest(self.size, progress)

    def _read(self) -> tuple[dict[str, Any], Index]:
        try:
            with self._path.open("rb") as stream:
                return self._parse(stream)
        except (OSError, EOFError, ValueError, TypeError, LookupError, MemoryError, OverflowError):
            return {}, Index()

    def _parse(self, stream: BinaryIO) -> tuple[dict[str, Any], Index]:
        header = orjson.loads(line := stream.readline())
        index, checksum = Index(resume=tuple(header["resume"]), origin=header["origin"]), zlib.crc32(line)
        for run, length, lasting in header["runs"]:
            index.runs[run] = entries = array("q")
            entries.fromfile(stream, length)
            checksum = zlib.crc32(entries, checksum)
            if lasting:
                index.lasting[run] = Lasting(lasting)
        if stream.read() != checksum.to_bytes(_CHECKSUM_BYTES):
            raise ValueError("the index is damaged")
        index.load_report.totals[self._name] = header["total"]
        index.load_report.losses |= {Place(self._name, *where): Loss(*loss) for where, loss in header["losses"]}
        for where, status in header["statuses"]:
            index.load_report.mark(Place(self._name, *where), RecordStatus(status))
        for where, message in header["notes"]:
            index.load_report.note(Place(self._name, *where), message)
        return header, index

    def _digest(self, size: int, progress: Progress) -> str:
        """Return the SHA-256 of the file's first `size` bytes, going on from what is already hashed."""
        with self._file.open("rb") as stream:
            stream.seek(self._hashed)
            while block := stream.read(min(BLOCK_BYTES, size - self._hashed)):
                self._hash.update(block)
                self._hashed += len(block)
                progress(f"Reading {self._name}", self._hashed, size)
        return self._hash.hexdigest()

    def _prune(self) -> None:
        for path in self._path.parent.iterdir():
            if time.time() - max(path.stat().st_atime, path.stat().st_mtime) > _KEPT_SECONDS:
                path.unlink()
