"""Keep indexes in the user's cache folder. An index that may be out of date or damaged is built again."""

import hashlib
import os
import site
import sys
import time
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import orjson
from platformdirs import user_cache_path

from headwater.graph.events import Place
from headwater.loaders.options import Progress
from headwater.loaders.parts import FileState, Lasting, digest
from headwater.loaders.records import LoadReport, Loss, RecordStatus
from headwater.loaders.sources.files import BLOCK_BYTES
from headwater.loaders.sources.source import Source

_SMALLEST_BYTES = 1 << 18  # A smaller file is indexed as quickly as its index is loaded.
# A file that changed more lately than this could change again within one tick of its file system's clock.
_SETTLED_NS = 2 * 10**9
_CHECKSUM_BYTES = 4
_KEPT_SECONDS, _PRUNE_SECONDS = 30 * 24 * 3600, 60


@dataclass(slots=True)
class Index:
    """Where each run's records lie in one file. `parts.py` says what the numbers in `runs` mean."""

    runs: "dict[str, array[int]]" = field(default_factory=dict)
    lasting: dict[str, Lasting] = field(default_factory=dict)
    load_report: LoadReport = field(default_factory=LoadReport)
    resume: tuple[int, int, int] = (0, 1, 0)  # The position, line and offset from which to read a file that has grown.
    # The file's size and hash at each stage of its growth that was indexed. The last is the file as it is now.
    stages: list[tuple[int, str]] = field(default_factory=list)

    def hash_covering(self, end: int) -> str:
        """Return a hash that changes with any byte before an offset, and that later appends leave alone."""
        return self.stages[bisect_left(self.stages, (end, ""))][1]

    def drop_unused_stages(self) -> None:
        """Keep only the latest stage of a text file, and those in which some run has its last record."""
        used = {self.hash_covering(entries[-2] + entries[-1]) for entries in self.runs.values()}
        self.stages = [*(stage for stage in self.stages[:-1] if stage[1] in used), self.stages[-1]]


def is_bypassed() -> bool:
    """Return whether the user has asked that no index and no result be cached, or read from the cache."""
    return os.environ.get("HEADWATER_NO_CACHE", "") not in ("", "0")


def stamp(file: FileState) -> str | None:
    """Return what changes with a file's content, or None if the file changed too lately to rely on that."""
    is_settled = time.time_ns() - file.changed_ns > _SETTLED_NS
    return repr([file.identity, file.size, file.modified_ns, file.changed_ns]) if is_settled else None


def load_json(key: object) -> Any:
    """Return the value that was saved under a key, or None."""
    return next(load_json_lines(key), None)


def save_json(key: object, value: object) -> None:
    save_json_lines(key, [value])


def load_json_lines(key: object) -> Iterator[Any]:
    """Yield the values that were saved under a key; none if the stored file is absent or damaged."""
    if is_bypassed():
        return
    with suppress(OSError), _path_for(key).open("rb") as stream:
        size, checksum = stream.seek(-_CHECKSUM_BYTES, os.SEEK_END), 0
        stream.seek(0)
        while block := stream.read(min(BLOCK_BYTES, size - stream.tell())):
            checksum = zlib.crc32(block, checksum)
        is_whole = stream.read() == checksum.to_bytes(_CHECKSUM_BYTES)
        stream.seek(0)
        while is_whole and stream.tell() < size:
            yield orjson.loads(stream.readline())


def save_json_lines(key: object, values: Iterable[object]) -> None:
    lines = (orjson.dumps(value, default=list, option=orjson.OPT_APPEND_NEWLINE) for value in values)
    _write(_path_for(key), lines)


@cache
def program_fingerprint() -> str:
    """Return a hash that changes with Headwater's files, with Python, and whenever a package is installed or removed.

    The version number would not do, since an editable install changes without one.
    """
    paths = [*_source_files(Path(__file__).parent.parent), *site.getsitepackages(), site.getusersitepackages()]
    stats = ((path, os.stat(path)) for path in sorted(paths) if os.path.exists(path))  # noqa: PTH110, PTH116
    return digest(sys.version, [(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in stats])


def _source_files(package: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(package, followlinks=True):  # An editable install has linked folders.
        subfolders[:] = (name for name in subfolders if name not in ("__pycache__", "sample_ledgers"))
        yield from (f"{folder}{os.sep}{name}" for name in names)


def _path_for(key: object) -> Path:
    return user_cache_path("headwater") / "index" / digest(program_fingerprint(), sys.byteorder, key)


def _write(path: Path, blocks: Iterable[bytes]) -> None:
    """Store blocks with their checksum. A failure to write is ignored, since it costs only time."""
    if is_bypassed():
        return
    temporary, checksum = path.with_suffix(f".{os.urandom(6).hex()}"), 0
    with suppress(OSError, orjson.JSONEncodeError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with temporary.open("xb") as stream:
            for block in blocks:
                checksum = zlib.crc32(block, checksum)
                stream.write(block)
            stream.write(checksum.to_bytes(_CHECKSUM_BYTES))
        temporary.replace(path)
        _prune(path.parent, int(time.time() // _PRUNE_SECONDS))


@cache
def _prune(folder: Path, _period: int) -> None:
    """Remove the files that have long been out of use, once in each period."""
    for path in folder.iterdir():
        if time.time() - max(path.stat().st_atime, path.stat().st_mtime) > _KEPT_SECONDS:
            path.unlink()


class Cache:
    """The stored index of one file. It is valid while the file has the same `stamp`, or else the same hash."""

    def __init__(self, source: Source, file: FileState, format: str | None = None, *, by_stamp: bool = False) -> None:
        """`format` is given for a file of traces, which is worth caching however small it is.

        With `by_stamp`, a file that has a stamp is not hashed, and so any change means a new index.
        """
        self._name, self._file, self._stamp = source.name, file, stamp(file)
        self.size, self.is_current = file.size, False
        self._hash, self._hashed = hashlib.sha256(), 0
        self._is_hashed = not (by_stamp and self._stamp)
        dialect = format and (format, source.name)
        self._path = _path_for((os.path.realpath(source.name), source.run, dialect))
        is_cacheable = source.name != "stdin" and not is_bypassed()
        self._is_worth_caching = is_cacheable and bool(format or self.size >= _SMALLEST_BYTES)

    def load(self, progress: Progress) -> Index:
        """Return the index of the file, or of its start if the file has grown; otherwise an empty index."""
        header, index = self._read() if self._is_worth_caching else ({}, Index())
        if self._stamp and header.get("stamp") == self._stamp:
            self.is_current = True
        elif (
            header
            and self._is_hashed
            and header["size"] <= self.size
            and self._digest(header["size"], progress) == header["sha256"]
        ):
            self.is_current = header["size"] == self.size
            if self.is_current and self._stamp:
                self.save(index)
        else:
            index, self._hash, self._hashed = Index(), hashlib.sha256(), 0
        if not self.is_current:
            index.stages.append((self.size, self._identity(progress)))
        return index

    def save(self, index: Index) -> None:
        if not self._is_worth_caching or self._file.has_changed():
            return
        load_report = index.load_report
        header = {
            "stamp": self._stamp,
            "size": self.size,
            "sha256": index.stages[-1][1],
            "runs": [(run, len(entries), int(index.lasting.get(run, 0))) for run, entries in index.runs.items()],
            "resume": index.resume,
            "stages": index.stages,
            "total": load_report.totals[self._name],
            "losses": [(astuple(place)[1:], astuple(loss)) for place, loss in load_report.losses.items()],
            "statuses": [(astuple(place)[1:], status) for place, status in load_report.statuses.items()],
            "notes": [(astuple(note.place)[1:], note.message) for note in load_report.notes],
        }
        _write(self._path, chain([orjson.dumps(header) + b"\n"], map(bytes, index.runs.values())))

    def _identity(self, progress: Progress) -> str:
        """Return the file's hash, or its stamp where that is enough."""
        return self._digest(self.size, progress) if self._is_hashed else str(self._stamp)

    def _read(self) -> tuple[dict[str, Any], Index]:
        try:
            with self._path.open("rb") as stream:
                return self._parse(stream)
        except (OSError, EOFError, ValueError, TypeError, LookupError, MemoryError, OverflowError):
            return {}, Index()

    def _parse(self, stream: BinaryIO) -> tuple[dict[str, Any], Index]:
        header = orjson.loads(line := stream.readline())
        index = Index(resume=tuple(header["resume"]), stages=list(map(tuple, header["stages"])))
        checksum = zlib.crc32(line)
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
        with self._file.path.open("rb") as stream:
            stream.seek(self._hashed)
            while block := stream.read(min(BLOCK_BYTES, size - self._hashed)):
                self._hash.update(block)
                self._hashed += len(block)
                progress(f"Reading {self._name}", self._hashed, size)
        return self._hash.hexdigest()
