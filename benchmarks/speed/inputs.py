"""The files in the work folder: ready-made ones, or else ones that are generated on first use and kept."""

import hashlib
import multiprocessing
import shutil
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.generators import templated
from benchmarks.speed.generators.files import write_database, write_lines
from benchmarks.speed.generators.prose import Prose, sentences_in
from benchmarks.speed.generators.sessions import write_sessions
from benchmarks.speed.generators.shapes import SHAPES
from benchmarks.speed.generators.traces import write_export
from benchmarks.speed.processes import MeasurementError

SETTLING_SECONDS = 2.1  # Headwater hashes a file that is newer than this each time that it opens the file.


class Inputs:
    def __init__(self, work: Path, prose_sources: Sequence[Path]) -> None:
        self._work, self._prose_sources = work, prose_sources
        self.ready_made: set[str] = set()

    def shape(self, name: str, size: int) -> Path:
        return self._of_prose(f"{name}-{size}.jsonl", lambda path, prose: write_lines(path, SHAPES[name](prose, size)))

    def export(self, format: str, megabytes: int) -> Path:
        name = f"{format}-{megabytes}mb.jsonl"
        return self._of_prose(name, lambda path, prose: write_export(path, prose, format, megabytes))

    def sessions(self, count: int, first: int = 0) -> Path:
        name = f"sessions-{count}" + (f"-from-{first}" if first else "")
        return self._of_prose(name, lambda path, prose: write_sessions(path, prose, count, first))

    def ledger(self, events: int) -> Path:
        return self._find(f"ledger-{events}.jsonl", lambda path: write_lines(path, templated.ledger(events)))

    def one_run(self, events: int) -> Path:
        return self._find(f"onerun-{events}.jsonl", lambda path: write_lines(path, templated.ledger(events, events)))

    def database(self, ledger: Path) -> Path:
        """Return the ledger's events in SQLite. The name has the ledger's size, since a ready-made one may change."""
        return self._find(f"{ledger.stem}-{ledger.stat().st_size}.db", lambda path: write_database(path, ledger))

    @cached_property
    def _generated(self) -> Path:
        """The folder of generated files, emptied if the generators or the sources of prose have changed."""
        folder = self._work / "generated"
        code = [path.read_text() for path in sorted(Path(templated.__file__).parent.glob("*.py"))]
        version = folder / hashlib.sha256(repr((code, *self._prose_sources)).encode()).hexdigest()[:16]
        if not version.exists():
            shutil.rmtree(folder, ignore_errors=True)
            version.mkdir(parents=True)
        return version

    def _of_prose(self, name: str, write: Callable[[Path, Prose], None]) -> Path:
        return self._find(name, lambda path: write(path, self._prose()))

    def _prose(self) -> Prose:
        path = self._generated / "sentences.txt"
        if not path.exists():
            sentences = sentences_in(self._prose_sources)
            if not sentences:
                raise SystemExit("The sources of prose hold no whole English sentence.")
            path.write_text("\n".join(sentences), errors="replace")
        return Prose(path.read_text().split("\n"))

    def _find(self, name: str, write: Callable[[Path], None]) -> Path:
        """Return the ready-made or the generated file of this name, with its bytes in the system's page cache."""
        if (path := self._work / name).exists():
            self.ready_made.add(name)
        elif not (path := self._generated / name).exists():
            _generate(path, write)
        for file in files_in(path):
            with file.open("rb") as stream:
                while stream.read(1 << 20):
                    pass
        return path.resolve()


def files_in(path: Path) -> list[Path]:
    """Return the files under a folder, or the file itself."""
    return sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]


def _generate(path: Path, write: Callable[[Path], None]) -> None:
    """Write a file in a child process, since every command that is measured inherits this process's peak memory."""
    with TemporaryDirectory(dir=path.parent) as folder:
        unfinished = Path(folder, path.name)
        writer = multiprocessing.get_context("fork").Process(target=write, args=[unfinished])
        writer.start()
        writer.join()
        if writer.exitcode:
            raise MeasurementError(f"{path.name} could not be generated")
        unfinished.rename(path)
    time.sleep(SETTLING_SECONDS)
