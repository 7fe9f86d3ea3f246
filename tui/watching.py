"""Whether the evidence has changed on disk, for --follow."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from headwater.review.case import PathLike

_NOT_WALKED = {"objects", "node_modules", ".venv"}  # A new git commit shows in the refs.


class Watch:
    def __init__(self, paths: Sequence[PathLike]) -> None:
        self._paths = [*map(Path, paths)]
        self._seen: dict[Path, tuple[int, int]] = {}

    @property
    def empty(self) -> bool:
        return all(path.is_file() and not path.stat().st_size for path in self._paths)

    def changed(self) -> bool:
        """Since it was last asked."""
        before, self._seen = self._seen, {}
        for file in self._files():
            with suppress(OSError):
                status = file.stat()
                self._seen[file] = status.st_size, status.st_mtime_ns
        return self._seen != before

    def _files(self) -> Iterator[Path]:
        """SQLite grows in its write-ahead log, and a transcript's sub-agents in a folder of the same name."""
        for path in self._paths:
            yield from (path, Path(f"{path}-wal"))
            for folder, inner, names in os.walk(path if path.is_dir() else path.parent / path.stem):
                inner[:] = set(inner) - _NOT_WALKED
                yield from (Path(folder, name) for name in names)
