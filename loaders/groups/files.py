"""Group transcripts, of which each file lies within one session, and remember what is known of each file."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from headwater.loaders import cache
from headwater.loaders.disjoint_sets import DisjointSets
from headwater.loaders.groups.group import Contents, Group, ReadEvents, one_run
from headwater.loaders.parts import FileState, Part, digest
from headwater.loaders.records import LoadReport
from headwater.loaders.sources.files import read_blocks
from headwater.loaders.sources.source import Source


class FileKeys(NamedTuple):
    """What a dialect can tell of a file without building its events."""

    keys: Sequence[str]  # Files that share a key are read together. A needless key costs only time.
    runs: Sequence[str] | None = ()  # The runs that the file may give; None if only reading it can tell.
    has_events: bool = False  # Whether the file is sure to give an event.
    rank: int = 0  # The runs of files with a lower rank are listed first.


class _FileSummary(NamedTuple):
    keys: FileKeys
    sha256: str
    lines: int


class FileCatalogue:
    """The format and the keys of each file under some paths, cached for as long as the file is unchanged."""

    def __init__(self, paths: Sequence[str], options: object) -> None:
        self._key = ("files", [(path, os.path.realpath(path)) for path in paths], options)
        self._stored: dict[str, Any] = cache.load_json(self._key) or {"files": {}, "contents": {}}
        self._current: dict[str, Any] = {"files": {}, "contents": {}}
        self._described: dict[str, _FileSummary] = {}
        self._states: dict[str, FileState] = {}

    @property
    def has_files(self) -> bool:
        return bool(self._stored["files"])

    def format_of(self, source: Source) -> str | None:
        """Return the format of a file that is as it was last time, without opening it."""
        stamp, format, described = self._stored["files"].get(source.name, (None, None, None))
        if stamp is None or stamp != self._stamp(source):
            return None
        source.assume_plain()
        self._current["files"][source.name] = self._stored["files"][source.name]
        if described:
            self._described[source.name] = _FileSummary(FileKeys(*described[0]), *described[1:])
        return str(format)

    def add(
        self, source: Source, format: str, file_keys: Callable[[Source], FileKeys] | None, *, may_cache: bool
    ) -> None:
        """Record a file's format, and its keys if it is a transcript."""
        stamp, stored = self._stamp(source), None
        if file_keys:
            keys, sha256, lines = self._described[source.name] = _describe(source, file_keys)
            stored = [list(keys), sha256, lines]
        if may_cache and source.is_plain:
            self._current["files"][source.name] = [stamp, format, stored]

    def _stamp(self, source: Source) -> str | None:
        self._states[source.name] = state = FileState.of(source.original)
        return cache.stamp(state)

    def save(self) -> None:
        if self._current != self._stored:
            cache.save_json(self._key, self._current)

    def parts(self, format: str, read: ReadEvents, sources: Sequence[Source], load_report: LoadReport) -> list[Part]:
        """Return a part for each run of some transcripts, all of which were added or recognised."""
        ranked: list[tuple[tuple[int, int], Part]] = []
        order = {source.name: (self._described[source.name].keys.rank, at) for at, source in enumerate(sources)}
        for members in self._groups(sources):
            files = {source.name: self._described[source.name] for source in members}
            fingerprint = digest(format, *((name, file.sha256) for name, file in files.items()))
            views = tuple((source.view(LoadReport()), None) for source in members)
            group = Group(format, read, views, fingerprint, [self._states[name] for name in files])
            load_report.totals |= {name: file.lines for name, file in files.items()}  # Until the files are read.
            for part in group.parts(self._contents(group, list(files.values())), load_report):
                naming = [name for name, file in files.items() if part.run in (file.keys.runs or ())]
                ranked.append((min(order[name] for name in naming or files), part))
        return [part for _, part in sorted(ranked, key=lambda pair: pair[0])]

    def _groups(self, sources: Sequence[Source]) -> Iterable[list[Source]]:
        joined = DisjointSets[Hashable]()
        for source in sources:
            keys = self._described[source.name].keys
            joined.union(source, *keys.keys, *keys.runs or ())
        groups = defaultdict(list)
        for source in sources:
            groups[joined[source]].append(source)
        return groups.values()

    def _contents(self, group: Group, files: list[_FileSummary]) -> Contents:
        runs = {run for file in files for run in file.keys.runs or ()}
        all_are_named = all(file.keys.runs is not None for file in files)
        if len(runs) == 1 and all_are_named and any(file.keys.has_events for file in files):
            return one_run(runs.pop(), records=sum(file.lines for file in files))
        contents: Contents = self._stored["contents"].get(group.fingerprint) or group.contents()
        if not any(file.has_changed() for file in group.files):
            self._current["contents"][group.fingerprint] = contents
        return contents


def _describe(source: Source, file_keys: Callable[[Source], FileKeys]) -> _FileSummary:
    hashed, lines = hashlib.sha256(), 0
    for block in read_blocks(source.path):
        hashed.update(block)
        lines += block.count(b"\n")
    view = source.view(LoadReport(), keep_sample=True)
    return _FileSummary(file_keys(view), hashed.hexdigest(), max(lines, 1))


def holds(source: Source, word: bytes) -> bool:
    """Return whether a file has a word anywhere in its text, which is far quicker to tell than its records are."""
    return any(word in block for block in _overlapping(read_blocks(source.path), len(word)))


def _overlapping(blocks: Iterable[bytes], overlap: int) -> Iterator[bytes]:
    tail = b""
    for block in blocks:
        yield tail + block[:overlap]
        yield block
        tail = block[-overlap:]
