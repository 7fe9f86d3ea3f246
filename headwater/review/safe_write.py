"""Writes files atomically, and never over evidence."""

import os
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from headwater.graph.errors import HeadwaterError
from headwater.loaders.ledger import Ledger

# How the files that Headwater writes begin.
CASE_FILE_HEADER = re.compile(rb'\{\s*"headwater_case"')
_REPORT_HEADER = re.compile(
    rb'\{\s*"headwater_report"|# Headwater expectations'
    rb'|(<[!?].*)?\s*(<!-- Headwater report -->|<testsuites name="Headwater")'
)
_HEADER_BYTES = 200  # Enough to recognise a file that Headwater wrote.

_SIDE_FILES = ("", "-wal", "-shm", "-journal")


def refuse_evidence(
    target: Path, evidence_paths: Sequence[str], ledger: Ledger, replaceable: re.Pattern[bytes] = _REPORT_HEADER
) -> None:
    """Raise HeadwaterError if `target` is evidence.

    Every file in a named folder counts, understood or not, unless it begins like `replaceable`.
    """
    real = _real_path(target)
    paths = [_real_path("/dev/stdin" if name == "-" else name) for name in evidence_paths]
    files = [*paths, *(_real_path(source.original) for source in ledger.sources.values())]
    is_evidence_file = any(_is_same_file(real, Path(f"{file}{side}")) for file in files for side in _SIDE_FILES)
    if is_evidence_file or any(_is_evidence_in(folder, real, replaceable) for folder in paths if folder.is_dir()):
        raise HeadwaterError(f"{target} is part of the evidence, which is never written to; choose another name.")


def write_atomically(target: Path, content: bytes) -> None:
    with _reporting_errors(target):
        if target.exists() and not target.is_file():  # A pipe or a terminal cannot be replaced.
            target.write_bytes(content)
        else:
            with draft_of(target) as draft:
                draft.write_bytes(content)


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """Yield an empty file to fill. It replaces `target`, with the same permissions, only if the block succeeds."""
    real = _real_path(target)
    draft = real.with_name(f".headwater-{secrets.token_hex(6)}.tmp")
    with _reporting_errors(target):
        replaced = real.stat() if real.exists() else None
        draft.touch(0o666 if replaced is None else 0o600, exist_ok=False)
        try:
            yield draft
            with draft.open("rb+") as stream:
                os.fsync(stream.fileno())
            if replaced is not None:
                with suppress(OSError):  # A file that a group shares must stay the group's.
                    os.chown(draft, -1, replaced.st_gid)
                draft.chmod(replaced.st_mode)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)


def append(target: Path, content: bytes) -> None:
    with _reporting_errors(target), target.open("ab") as stream:
        stream.write(content)


@contextmanager
def _reporting_errors(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HeadwaterError(f"{target} cannot be written: {error.strerror}.") from error


def _real_path(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one == other or one.samefile(other)
    except OSError:
        return False


def _is_evidence_in(folder: Path, real: Path, replaceable: re.Pattern[bytes]) -> bool:
    """Return whether the path `real` is in the folder's git data, or is a file of the folder that must be kept."""
    is_bare_repository = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
    if real.is_relative_to(folder if is_bare_repository else folder / ".git"):
        return True
    if not real.is_file():
        return False
    with real.open("rb") as stream:
        if replaceable.match(stream.read(_HEADER_BYTES)):
            return False
    return real.is_relative_to(folder) or any(_is_same_file(real, file) for file in folder.rglob("*"))
