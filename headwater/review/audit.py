"""The four-step audit of one task, with its artifacts read from disk under a root that the user names."""

import os
from functools import partial
from pathlib import Path

from headwater.evidence.artifacts import describe_artifact
from headwater.graph.audit import Audit, AuditResult, AuditStep
from headwater.graph.audit import audit as trace_back
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Artifact
from headwater.review.base_case import BaseCase, PathLike

__all__ = ["Audit", "AuditResult", "AuditStep", "audit"]


def audit(case: BaseCase, task: str, run: str | None = None, root: PathLike | None = None) -> Audit:
    """Return the audit of a task, or of the task that an event ran under. Without `root`, no artifact is opened."""
    if root is not None and not Path(root).is_dir():
        raise HeadwaterError(f"The root {root} is not a folder.")
    check_artifact = None if root is None else partial(_check_artifact, Path(root).resolve())
    return trace_back(case.analysis(run, task), task, check_artifact)


def _check_artifact(root: Path, recorded: Artifact) -> tuple[AuditResult, str]:
    """Return how a recorded artifact compares with the file under `root`, with a phrase that explains the result."""
    try:
        file = Path(os.path.realpath(root / str(recorded.path)))
        if not file.is_relative_to(root):
            return AuditResult.NOT_ASSESSED, "leads outside the root, so it was not read"
        if not file.exists():
            return AuditResult.FAULT, "is not on disk"
        if recorded == Artifact(recorded.path):
            return AuditResult.NOT_ASSESSED, "is on disk, but the receipt has nothing to compare it with"
        if not file.is_file():
            return AuditResult.NOT_ASSESSED if file.is_dir() else AuditResult.FAULT, "is not a regular file"
        differences = _differences(recorded, describe_artifact(file, recorded.path))
    except (OSError, ValueError) as error:
        return AuditResult.NOT_ASSESSED, f"cannot be read: {getattr(error, 'strerror', error)}"
    return (
        (AuditResult.FAULT, f"has {' and '.join(differences)}")
        if differences
        else (AuditResult.OK, "is the same on disk")
    )


def _differences(recorded: Artifact, on_disk: Artifact) -> list[str]:
    differences = []
    if recorded.bytes is not None and str(recorded.bytes) != str(on_disk.bytes):
        differences.append(f"{on_disk.bytes} bytes, not {recorded.bytes}")
    if recorded.first_line is not None and on_disk.first_line is not None:
        recorded_line, current_line = (str(line).strip() for line in (recorded.first_line, on_disk.first_line))
        if not (_is_same_line(recorded_line, current_line) or _is_same_line(current_line, recorded_line)):
            differences.append(f"the first line “{current_line}”, not “{recorded_line}”")
    if recorded.sha256 and not str(on_disk.sha256).startswith(str(recorded.sha256).lower().removeprefix("sha256:")):
        differences.append("another SHA-256")
    return differences


def _is_same_line(shown: str, line: str) -> bool:
    """Return whether `shown` matches `line`, as far as `shown` was not cut or masked."""
    visible = shown.partition("[REDACTED")[0].removesuffix("…")
    return line == shown or (visible != shown and line.startswith(visible))
