"""Audits one task in four steps: brief, boundary, exit code, artifacts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from headwater.graph.analysis import Analysis
from headwater.graph.detectors.artifact_mismatch import mismatch_finding
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Artifact, Event
from headwater.graph.findings import Fault, Finding, Ref
from headwater.graph.json_fields import json_fields
from headwater.graph.run import Run
from headwater.graph.tasks.boundaries import path_allowed, paths_in
from headwater.graph.tasks.briefs import BRIEF_PARTS, exit_code_meaning, missing_parts, part_names
from headwater.graph.tasks.work import TaskWork, work_by_task


class AuditResult(StrEnum):
    OK = "ok"
    FAULT = "fault"
    NOT_ASSESSED = "not-assessed"


_NO_RECEIPT = AuditResult.NOT_ASSESSED, "No receipt is on record."
DiskCheck = Callable[[Artifact], tuple[AuditResult, str]]  # Compares an artifact with the file on disk, and says how.


@dataclass(frozen=True, slots=True)
class AuditStep:
    """One step's result. `facts` are ledger text, and `events` are the ids that the result rests on."""

    name: str
    result: AuditResult
    summary: str
    facts: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    def as_json(self) -> dict[str, object]:
        findings = {"findings": [finding.id for finding in self.findings], "events": list(self.events)}
        return {"step": self.name} | json_fields(self, "result", "summary", "facts") | findings


@dataclass(frozen=True, slots=True)
class Audit:
    run: str
    task: Ref
    worker: str | None
    steps: tuple[AuditStep, AuditStep, AuditStep, AuditStep]

    @property
    def findings(self) -> list[Finding]:
        return [finding for step in self.steps for finding in step.findings]

    def as_json(self) -> dict[str, object]:
        return json_fields(self, "run", "task", "worker", "steps", "findings")


def audit(analysis: Analysis, event: str, check_disk: DiskCheck | None = None) -> Audit:
    """Return the audit of the task with the id `event`, or of the task that the event ran under."""
    run = analysis.run
    by_task, parent = work_by_task(run), run.parent(event)
    containing = (work for work in by_task.values() if event in _ids(*work.tool_uses, *work.receipts))
    work = by_task.get(event) or (by_task.get(parent.id) if parent else None) or next(containing, None)
    if not work:
        raise HeadwaterError(f"{event} is not a task, and ran under none; `headwater events` lists the tasks.")
    children = (e for e in run.events if e.parent and e.parent.event == work.task.id and e.id not in by_task)
    own_ids = set(_ids(work.task, *work.tool_uses, *work.receipts, *children))
    own_findings = [f for f in analysis.findings if own_ids & {ref.event for ref in (f.at, f.origin) if ref}]

    def with_findings(step: AuditStep, kind: Fault) -> AuditStep:
        found = (*(finding for finding in own_findings if finding.kind is kind), *step.findings)
        return replace(step, result=AuditResult.FAULT, summary=found[0].summary, findings=found) if found else step

    no_artifacts = AuditStep("artifacts", *_NO_RECEIPT)
    steps = (
        with_findings(_brief(work.task), Fault.INCOMPLETE_BRIEF),
        with_findings(_boundary(work), Fault.BOUNDARY_VIOLATION),
        with_findings(_exit_code(work.receipts), Fault.FALSE_COMPLETION),
        with_findings(_artifacts(run, work, check_disk), Fault.ARTIFACT_MISMATCH) if work.receipts else no_artifacts,
    )
    return Audit(run.id, Ref.to(work.task), work.task.to, steps)


def _ids(*events: Event) -> tuple[str, ...]:
    return tuple(event.id for event in events)


def _brief(task: Event) -> AuditStep:
    missing = missing_parts(task)
    parts = {part: "missing" if part in missing else getattr(task.brief, part, None) for part in BRIEF_PARTS}
    facts = [f"{part_names([part])}: {text}" for part, text in parts.items() if text]
    if task.brief:
        verdict = AuditResult.OK, "All five parts are there."
    elif pointer := task.gate.brief_pointer:
        verdict = AuditResult.NOT_ASSESSED, f"The record only points to the brief, at {pointer}."
    elif task.text.strip():
        verdict = AuditResult.NOT_ASSESSED, "The brief is free text, so its five parts cannot be checked."
    else:
        verdict = AuditResult.NOT_ASSESSED, "No brief is on record."
    return AuditStep("brief", *verdict, tuple(facts), _ids(task))


def _boundary(work: TaskWork) -> AuditStep:
    limits, steps = work.bound_by or work.task, work.own_work
    tools = list(dict.fromkeys(event.tool for event in steps if event.tool))
    paths = list(dict.fromkeys(path for event in steps for path in paths_in(event)))
    lists = {"allowed tools": limits.allowed_tools, "allowed paths": limits.allowed_paths}
    lists |= {"tools used": tuple(tools) or None, "paths touched": tuple(paths) or None}
    facts = [f"{name}: {'not recorded' if v is None else ', '.join(v) or 'none'}" for name, v in lists.items()]
    if snapshot := work.task.gate.boundary_snapshot:
        facts.insert(0, f"snapshot: {snapshot}")
    unsure = [path for path in paths if limits.allowed_paths is not None and path_allowed(path, limits) is None]
    checked = {"tools": tools and limits.allowed_tools is not None, "paths": paths and limits.allowed_paths is not None}
    if not work.bound_by:
        verdict = AuditResult.NOT_ASSESSED, "No allowed tools or paths are on record."
    elif unsure:
        verdict = AuditResult.NOT_ASSESSED, f"Without the working folder, {unsure[0]} cannot be placed."
    elif names := [name for name, done in checked.items() if done]:
        verdict = AuditResult.OK, f"The {' and '.join(names)} on record were allowed."
    else:
        verdict = AuditResult.NOT_ASSESSED, "Nothing that the worker did is on record to hold against the boundary."
    return AuditStep("boundary", *verdict, tuple(facts), _ids(limits, *steps))


def _exit_code(receipts: Sequence[Event]) -> AuditStep:
    facts = []
    for receipt in receipts:
        code = "not recorded" if receipt.exit_code is None else _with_meaning(receipt.exit_code)
        facts.append(f"{receipt.id}: exit code {code}, failure declared: {receipt.failure or 'none'}")
        facts += [f"{receipt.id}: unmet: {requirement}" for requirement in receipt.unmet]
    verdict = _receipt_verdict(receipts[-1]) if receipts else _NO_RECEIPT
    return AuditStep("exit-code", *verdict, tuple(facts), _ids(*receipts))


def _with_meaning(exit_code: int) -> str:
    return f"{exit_code} ({exit_code_meaning(exit_code)})"


def _receipt_verdict(receipt: Event) -> tuple[AuditResult, str]:
    implied = "an error" if receipt.status == "error" else "unmet requirements" if receipt.unmet else None
    declared = receipt.failure or implied
    if receipt.exit_code:
        declaration = f"declared {declared}" if declared else "declared nothing"
        return AuditResult.FAULT, f"It ended with {_with_meaning(receipt.exit_code)}, and {declaration}."
    if declared:
        code = "No exit code is on record" if receipt.exit_code is None else "The exit code says success"
        return AuditResult.FAULT, f"{code}, but the worker declared {declared}."
    if receipt.exit_code is None:
        return AuditResult.NOT_ASSESSED, "The receipt has no exit code."
    return AuditResult.OK, "It ended with 0 (success), and declared no failure."


def _artifacts(run: Run, work: TaskWork, check_disk: DiskCheck | None) -> AuditStep:
    receipt, findings = work.receipts[-1], []
    artifacts, absent = receipt.artifacts or (), receipt.gate.missing_artifacts
    later = run.ordered[run.rank[receipt.id] + 1 :]
    on_disk = list(_disk_results(artifacts, check_disk, later)) if check_disk else []
    facts = (*map(_describe, artifacts), *(f"{path}: not there" for path in absent), *(detail for _, detail in on_disk))
    if wrong := [detail for result, detail in on_disk if result is AuditResult.FAULT]:
        summary = f"The disk does not bear out the receipt of {receipt.agent}: {'; '.join(wrong)}."
        quote = ", ".join(str(artifact.path) for artifact in artifacts)
        findings.append(mismatch_finding(receipt, work.task, summary, quote=quote))
    if absent:
        verdict = AuditResult.FAULT, f"The receipt notes that {', '.join(absent)} was not there."
    elif not artifacts:
        verdict = AuditResult.NOT_ASSESSED, "The receipt points to no artifact."
    elif not check_disk:
        verdict = AuditResult.NOT_ASSESSED, "The files were not read; name the folder that holds them with --root."
    elif unread := [detail for result, detail in on_disk if result is AuditResult.NOT_ASSESSED]:
        verdict = AuditResult.NOT_ASSESSED, f"{unread[0]}."
    else:
        verdict = AuditResult.OK, "The files on disk are those on the receipt."
    return AuditStep("artifacts", *verdict, facts, _ids(receipt), tuple(findings))


def _disk_results(
    artifacts: Sequence[Artifact], check_disk: DiskCheck, later: Sequence[Event]
) -> Iterator[tuple[AuditResult, str]]:
    """Yield how each artifact compares with the disk. A file that a later task rewrote is not assessed."""
    rewritten = {artifact.path: (receipt, artifact) for receipt in later for artifact in receipt.artifacts or ()}
    for artifact in artifacts:
        result, detail = check_disk(artifact)
        receipt, newer = rewritten.get(artifact.path, (None, artifact))
        if result is AuditResult.FAULT and receipt and newer != artifact:
            result, detail = AuditResult.NOT_ASSESSED, f"was written again later, as {receipt.id} records"
        yield result, f"{artifact.path} {detail}"


def _describe(artifact: Artifact) -> str:
    size = None if artifact.bytes is None else f"{artifact.bytes} bytes"
    line = artifact.first_line and f"first line “{artifact.first_line}”"
    return ", ".join(filter(None, (str(artifact.path), size, line, artifact.sha256 and f"SHA-256 {artifact.sha256}")))
