"""The first events of a large ledger, to show while it is indexed."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event
from headwater.loaders.ledger import Ledger
from headwater.loaders.options import Options
from headwater.loaders.reading import LARGE_BYTES
from headwater.loaders.sources.files import read_head

_HEAD_BYTES = 1 << 17  # A few screens of events.
_SEEN_FILES = 5000  # A folder with no more than `LARGE_BYTES` of logs among so many files is taken for small.


def preview_events(name: str | os.PathLike[str]) -> list[Event]:
    """Return the events at the start of a large file of JSON text, or of the first log in a large folder."""
    with suppress(OSError, HeadwaterError), TemporaryDirectory(prefix="headwater-") as folder:
        if (path := _first_file(Path(name))) and (head := read_head(path, _HEAD_BYTES)).lstrip()[:1] in b"{[":
            (start := Path(folder, path.name)).write_bytes(head)
            with closing(Ledger([str(start)], Options())) as ledger:
                events = [event for run in ledger.parts for event in ledger.events(run)]
            is_format1 = "native" in ledger.formats.values()  # Its runs are shown interleaved, as the file has them.
            return sorted(events, key=lambda event: event.position) if is_format1 else events
    return []


def _first_file(path: Path) -> Path | None:
    """Return the file to preview, or None if the input is so small that it is open before a preview is seen."""
    first, size = None, 0
    for file in [path] if path.is_file() else _logs_in(path):
        first, size = first or file, size + file.stat().st_size
        if size >= LARGE_BYTES:
            return first
    return None


def _logs_in(folder: Path) -> Iterator[Path]:
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in sorted(names))
    logs = (file for file in islice(files, _SEEN_FILES) if file.suffix == ".jsonl")
    return (file for file in logs if file.is_file() and not file.is_symlink())
