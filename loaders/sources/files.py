"""Read and write files in blocks."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from headwater.graph.errors import HeadwaterError
from headwater.loaders.sources import limits

BLOCK_BYTES = 1 << 20
_SIGNATURE_BYTES = 256  # Enough for any magic number, and for the header of a git bundle.


class Unreadable(HeadwaterError):
    """One file cannot be read. If there are other files it is skipped, and `reason` says why."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(f"{name} cannot be read: {reason}.")
        self.reason = reason


def changed_error(name: str) -> HeadwaterError:
    return HeadwaterError(f"{name} was changed while it was being read; open it again.")


def reason_for(error: Exception) -> str:
    """Return why a file was skipped, as a clause without the file's name."""
    if isinstance(error, Unreadable):
        return error.reason
    return error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error).rstrip(".")


def read_head(path: Path, size: int = _SIGNATURE_BYTES) -> bytes:
    with path.open("rb") as stream:
        return stream.read(size)


def stream_blocks(stream: IO[bytes], size: int = BLOCK_BYTES) -> Iterator[bytes]:
    return iter(lambda: stream.read(size), b"")


def pipe_blocks(name: str, stream: IO[bytes]) -> Iterator[bytes]:
    """Yield a pipe's bytes as they arrive. Raise Unreadable at a line past the limit, since a pipe may never end."""
    read, line_bytes = getattr(stream, "read1", stream.read), 0
    while block := read(BLOCK_BYTES):
        line_bytes = len(block) - block.rindex(b"\n") - 1 if b"\n" in block else line_bytes + len(block)
        if line_bytes > limits.RECORD_BYTES:
            raise Unreadable(name, f"a line is longer than the limit of {limits.RECORD_BYTES >> 20} MB")
        yield block


def read_blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        yield from stream_blocks(stream)


def write_blocks(path: Path, blocks: Iterable[bytes]) -> Path:
    """Write a file and return its path. On an error no partial file is left."""
    try:
        with path.open("wb") as stream:
            stream.writelines(blocks)
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return path
