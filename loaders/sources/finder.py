"""From the paths that the user named to the files that they hold."""

import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from headwater.graph.errors import HeadwaterError
from headwater.loaders.options import Options
from headwater.loaders.records import Account
from headwater.loaders.sources.git import Repository, Tracked
from headwater.loaders.sources.source import Source


class Finder:
    """Private copies live in a temporary folder until `close`, never beside the evidence."""

    def __init__(self, account: Account, options: Options) -> None:
        self._account, self._options = account, options
        self._scratch = tempfile.TemporaryDirectory(prefix="headwater-")
        self._numbers = count()

    def close(self) -> None:
        self._scratch.cleanup()

    def find(self, name: str) -> Iterator[Source]:
        path = Path(name)
        if name == "-":
            yield self._source("stdin", self._keep(sys.stdin.buffer.read()))
        elif not path.exists():
            raise HeadwaterError(f"{name} does not exist.")
        elif not path.is_dir():
            yield self._source(name, path)
        elif repository := Repository.at(path):
            yield from self._committed(repository)
        else:
            yield from (self._source(str(file), file) for file in sorted(path.rglob("*")) if file.is_file())

    def _committed(self, repository: Repository) -> Iterator[Source]:
        commit = repository.commit(self._options.rev or "HEAD")
        files = repository.files(commit)
        for path, content in zip(files, repository.blobs(files.values()), strict=True):
            yield self._source(f"{repository.name}/{path}", self._keep(content), Tracked(repository, commit, path))

    def _source(self, name: str, path: Path, tracked: Tracked | None = None) -> Source:
        return Source(name, path, self._private_path(), self._account, self._options, tracked)

    def _keep(self, content: bytes) -> Path:
        path = self._private_path()
        path.write_bytes(content)
        return path

    def _private_path(self) -> Path:
        return Path(self._scratch.name, str(next(self._numbers)))
