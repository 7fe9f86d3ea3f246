"""Writing a file whole or not at all, and never over evidence."""

import os
import re
import secrets
from collections.abc import Iterable
from pathlib import Path

from headwater.graph.errors import HeadwaterError

_SIDE_FILES = ("", "-wal", "-shm", "-journal")
_OUR_OWN = re.compile(rb'"headwater_(report|case)"|<!-- Headwater report -->|<testsuites name="Headwater"')


def refuse_evidence(target: Path, named: Iterable[Path], read: Iterable[Path]) -> None:
    """`named` are the paths that the user gave, and `read` the files that were read as ledgers.

    In a named folder every file counts as evidence, whether it was understood or not, unless Headwater wrote it.
    """
    named, real = list(named), Path(os.path.realpath(target))
    files = (Path(os.path.realpath(path)) for path in (*named, *read))
    taken = any(_same(real, Path(f"{file}{side}")) for file in files for side in _SIDE_FILES)
    if taken or any(_held_by(folder, real) for folder in named if folder.is_dir()):
        raise HeadwaterError(f"{target} is part of the evidence, which is never written to; choose another name.")


def save(target: Path, content: bytes) -> None:
    real = Path(os.path.realpath(target))
    draft = real.with_name(f".headwater-{secrets.token_hex(6)}.tmp")
    try:
        if target.exists() and not target.is_file():  # A pipe or a terminal cannot be replaced.
            target.write_bytes(content)
            return
        try:
            with draft.open("xb") as stream:
                if real.exists():
                    draft.chmod(real.stat().st_mode)
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise HeadwaterError(f"{target} cannot be written: {error.strerror}.") from error


def append(target: Path, content: bytes) -> None:
    try:
        with target.open("ab") as stream:
            stream.write(content)
    except OSError as error:
        raise HeadwaterError(f"{target} cannot be written: {error.strerror}.") from error


def _same(one: Path, other: Path) -> bool:
    try:
        return one == other or one.samefile(other)
    except OSError:
        return False


def _held_by(folder: Path, real: Path) -> bool:
    folder = Path(os.path.realpath(folder))
    if real.is_relative_to(folder / ".git"):
        return True
    if not real.is_file():
        return False
    linked = real.stat().st_nlink > 1 and any(_same(real, file) for file in folder.rglob("*"))
    if not linked and not real.is_relative_to(folder):
        return False
    with real.open("rb") as stream:
        return not _OUR_OWN.search(stream.read(200))
