"""A tool or a path that the task did not allow."""

import json
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase

from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref, Severity
from headwater.graph.jobs import Job, jobs
from headwater.graph.lineage import Lineage
from headwater.graph.run import Run

_PATH_ARGUMENTS = frozenset(
    ("path", "paths", "file", "files", "filepath", "filename", "dir", "directory", "folder", "notebookpath")
) | {f"{role}{noun}" for role in ("input", "output", "source", "target", "dest") for noun in ("path", "file", "dir")}


def detect(lineage: Lineage) -> Iterator[Finding]:
    run = lineage.run
    if any(event.allowed_tools is not None or event.allowed_paths is not None for event in run.events):
        for job in jobs(run).values():
            yield from _violations(run, job)


def _violations(run: Run, job: Job) -> Iterator[Finding]:
    if not (limits := job.bound_by):
        return
    steps: defaultdict[str, list[Ref]] = defaultdict(list)
    for event in own_work(job):
        if event.tool and limits.allowed_tools is not None and not _tool_allowed(event.tool, limits.allowed_tools):
            steps[f"used the tool {event.tool}, but {_only(limits.allowed_tools)}"].append(Ref.to(event))
        for path in paths_in(event):
            if path_allowed(path, limits) is False:
                deed = "delivered" if event.kind is Kind.RECEIPT else "reached for"
                steps[f"{deed} {path}, but {_only(limits.allowed_paths or ())}"].append(Ref.to(event, None, path))
    # Whether a limit passes down to another agent is not on record.
    proven = limits is job.task or limits.to == job.task.to
    for step, (first, *repeats) in steps.items():
        yield Finding(
            run=run.id,
            kind=Fault.BOUNDARY_VIOLATION,
            severity=Severity.of(proven=proven, reaches_output=run.reaches(first.event, run.output.id)),
            summary=f"{first.agent} {step} by task {limits.id}.",
            cause=Cause.REASONING,
            origin=Ref.to(limits),
            at=first,
            repeats=tuple(repeats),
        )


def own_work(job: Job) -> list[Event]:
    """The worker's tool calls and receipts. A result stands in for a call that is not on record."""
    uses = [event for event in job.tool_uses if job.task.to in (None, event.agent)]
    called = {event.tool for event in uses if event.kind is Kind.TOOL_CALL}
    return [*(event for event in uses if event.kind is Kind.TOOL_CALL or event.tool not in called), *job.receipts]


def paths_in(event: Event) -> list[str]:
    """A receipt's artifacts, and a call's arguments that are named as paths. Shell commands are not interpreted."""
    paths = [str(artifact.path) for artifact in event.artifacts or ()]
    if event.kind is Kind.TOOL_CALL and event.text.lstrip().startswith("{"):
        try:
            arguments = json.loads(event.text)
        except (ValueError, RecursionError):
            arguments = {}
        folder = arguments.get("directory") or arguments.get("dir") or arguments.get("folder")
        for name, value in arguments.items():
            if (name := name.lower().replace("_", "")) in _PATH_ARGUMENTS:
                inside = folder if name == "filename" and isinstance(folder, str) else ""
                values = value if isinstance(value, list) else [value]
                paths += [posixpath.join(inside, v) for v in values if isinstance(v, str) and v and "://" not in v]
    return list(dict.fromkeys(paths))


def path_allowed(path: str, task: Event) -> bool | None:
    """None if the record cannot tell, as when one path is absolute and the working folder is unknown."""
    if task.allowed_paths is None:
        return None
    folder = str(task.extra.get("cwd") or "")
    path, doubt = _normal(folder, path), False
    for pattern in (_normal(folder, allowed) for allowed in task.allowed_paths):
        if _is_absolute(path) == _is_absolute(pattern):
            if _within(path, pattern):
                return True
        else:
            doubt |= _is_absolute(pattern) or pattern == "." or _within(path, f"*/{pattern}")
    return None if doubt else False


def _normal(folder: str, path: str) -> str:
    path = path.replace("\\", "/")
    return posixpath.normpath(path if _is_absolute(path) else posixpath.join(folder, path))


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "~")) or path[1:3] == ":/"


def _within(path: str, pattern: str) -> bool:
    if path.split("/")[0] == ".." and not pattern.startswith(".."):
        return False
    if pattern in (".", path) or path.startswith(pattern.rstrip("/") + "/"):
        return True
    forms = {pattern, pattern.replace("**/", ""), pattern.removesuffix("/**").removesuffix("/*")}
    return any(fnmatchcase(path, form) for form in (*forms, f"{pattern}/*"))


def _tool_allowed(tool: str, allowed: tuple[str, ...]) -> bool:
    """`Bash(git:*)` allows some uses of Bash; which ones is not judged."""
    return any(fnmatchcase(tool.casefold(), name.partition("(")[0].strip().casefold()) for name in allowed)


def _only(allowed: tuple[str, ...]) -> str:
    return f"was allowed only {', '.join(allowed)}" if allowed else "was allowed none"
