"""Detects a successful receipt whose artifacts are missing, empty or not those asked for. It reads no files."""

import hashlib
import posixpath
from collections.abc import Iterator

from headwater.graph.claims.lineage import Lineage
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref, Severity
from headwater.graph.tasks.briefs import deliverable_files
from headwater.graph.tasks.work import work_by_task

_EMPTY_FILE_SHA256 = hashlib.sha256().hexdigest()


def detect(lineage: Lineage) -> Iterator[Finding]:
    run = lineage.run
    if Kind.RECEIPT not in run.kinds:
        return
    tasks = {receipt.id: work.task for work in work_by_task(run).values() for receipt in work.receipts}
    for receipt in (e for e in run.events if e.kind is Kind.RECEIPT and e.exit_code == 0 and not e.failed):
        task = tasks.get(receipt.id)
        if problems := list(_problems(receipt, task)):
            summary = f"{receipt.agent} ended in success, but {'; '.join(text for text, _ in problems)}."
            yield mismatch_finding(receipt, task, summary, proven=any(proven for _, proven in problems))


def mismatch_finding(
    receipt: Event, task: Event | None, summary: str, *, proven: bool = True, quote: str | None = None
) -> Finding:
    return Finding(
        run=receipt.run,
        kind=Fault.ARTIFACT_MISMATCH,
        severity=Severity.MEDIUM if proven else Severity.LOW,
        summary=summary,
        cause=Cause.REASONING,
        origin=Ref.to(task) if task else None,
        at=Ref.to(receipt, quote),
    )


def _problems(receipt: Event, task: Event | None) -> Iterator[tuple[str, bool]]:
    """Yield each problem, and whether it is proven: an empty file may be meant, and a named file may be an input."""
    absent = receipt.gate.missing_artifacts
    yield from ((f"{path} was not there", True) for path in absent)
    if receipt.artifacts is None:
        return
    files = deliverable_files(task and task.brief and task.brief.deliverable)
    expected = {posixpath.basename(name): name for name, is_output in files.items() if is_output}
    delivered = {posixpath.basename(str(artifact.path)): artifact for artifact in receipt.artifacts}
    all_empty = all(artifact.bytes == 0 for artifact in receipt.artifacts)
    for artifact in receipt.artifacts:
        empty = artifact.bytes == 0
        if empty and (all_empty or posixpath.basename(str(artifact.path)) in expected):
            yield f"{artifact.path} is empty", True
        elif artifact.sha256 and artifact.bytes is not None and (artifact.sha256 == _EMPTY_FILE_SHA256) != empty:
            yield f"the size and the SHA-256 of {artifact.path} cannot both be right", True
    if expected and not absent and not expected.keys() & delivered.keys():
        yield f"the deliverable names {', '.join(expected.values())}, which the receipt does not list", not delivered
