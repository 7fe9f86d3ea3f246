"""Decompress gzip, bzip2, xz and zstd files, within the size limits."""

import lzma
import sys
import zlib
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from headwater.graph.events import Place
from headwater.loaders.records import LoadReport, Loss
from headwater.loaders.sources import limits
from headwater.loaders.sources.files import Unreadable, read_head, write_blocks

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ZSTD_MODULE = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"

_MODULES = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma", ZSTD_MAGIC: ZSTD_MODULE}
_READ_BYTES = 1 << 16  # Small, because the block in which damage is met is lost.


def decompress(name: str, path: Path, target: Path, load_report: LoadReport) -> Path:
    """Return `path` if the file is not compressed, and otherwise `target`, with the content written there."""
    head = read_head(path)
    for magic, module in _MODULES.items():
        if head.startswith(magic):
            with path.open("rb") as packed:
                return write_blocks(target, decompress_blocks(name, packed, module, load_report))
    return path


def check_unpacked_size(name: str, unpacked: int, packed: int) -> None:
    """Raise Unreadable if the packed bytes unpack to more than the limits allow."""
    limit = min(limits.UNPACKED_BYTES, max(limits.RECORD_BYTES, packed * limits.UNPACKED_RATIO))
    if unpacked > limit:
        raise Unreadable(name, f"it unpacks to more than the limit of {limit >> 20:,} MB; unpack it yourself first")


def decompress_blocks(name: str, packed: BinaryIO, module_name: str, load_report: LoadReport) -> Iterator[bytes]:
    """Yield the content up to any damage. The limit is checked as the input is read, so a bomb is refused early."""
    module, size = import_module(module_name), 0
    try:
        with module.open(packed) as stream:
            while block := stream.read1(_READ_BYTES):
                size += len(block)
                check_unpacked_size(name, size, packed.tell())
                yield block
    except (EOFError, OSError, zlib.error, lzma.LZMAError, getattr(module, "ZstdError", OSError)) as error:
        damage = "is cut short" if isinstance(error, EOFError) else f"is damaged ({error})"
        if not size:
            raise Unreadable(name, f"the compressed data {damage}") from error
        # The rest is taken to unpack at the same ratio. A file that is only cut short has no rest.
        consumed = packed.tell()
        lost = size * (packed.seek(0, 2) - consumed) // consumed
        message = f"the compressed data {damage}; its first {size:,} bytes were read"
        load_report.reject(Place(name), message, Loss(bytes=lost))
