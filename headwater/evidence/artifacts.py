"""Describes a file well enough to tell later whether it has changed."""

import hashlib
from pathlib import Path

from headwater.evidence.secrets import redact
from headwater.graph.events import Artifact
from headwater.loaders.sources.encoding import to_text

_FIRST_LINE_LENGTH = 200  # Enough to recognise a file. A minified one is a single line.
_READ_BYTES = 1 << 16  # More than is kept, so that a secret is masked before the line is cut.


def describe_artifact(file: Path, name: str) -> Artifact:
    """Return a file's size, first line and SHA-256. A binary file has no first line."""
    with file.open("rb") as stream:
        head = stream.readline(_READ_BYTES)
        stream.seek(0)
        sha256, size = hashlib.file_digest(stream, "sha256").hexdigest(), stream.tell()
    line = redact(to_text(head).rstrip("\r\n"))[0]
    shown = line if len(line) <= _FIRST_LINE_LENGTH else line[:_FIRST_LINE_LENGTH] + "…"
    return Artifact(name, size, None if b"\0" in head else shown, sha256)
