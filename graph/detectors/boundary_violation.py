"""Detects a call that breaks a rule which its agent was given, in plain words or in a task's `allowed_*` fields."""

from collections import defaultdict
from collections.abc import Iterator

from headwater.graph.claims.lineage import Lineage
from headwater.graph.detectors.build_finding import quote_text
from headwater.graph.detectors.rule_findings import describe_breach, rule_finding, unexplained_violations
from headwater.graph.events import Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Ref, Severity
from headwater.graph.instructions.matching import MatchLevel
from headwater.graph.instructions.rules import RuleKind
from headwater.graph.instructions.skipped import not_assessed
from headwater.graph.instructions.violations import search_violations
from headwater.graph.run import Run
from headwater.graph.tasks.boundaries import path_allowed, paths_in, tool_allowed
from headwater.graph.tasks.work import TaskWork, work_by_task


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    run = lineage.run
    has_limits = any(event.allowed_tools is not None or event.allowed_paths is not None for event in run.events)
    by_field = [found for work in work_by_task(run).values() for found in _violations(run, work)] if has_limits else []
    yield from by_field
    yield from not_assessed(run.id, Fault.BOUNDARY_VIOLATION, search_violations(lineage))
    reported = {ref.event for finding in by_field for ref in (finding.at, *finding.repeats)}
    for first, *repeats in unexplained_violations(lineage):
        # A precondition may have been met in ways that no call shows, which is not worth even a low finding.
        applies = first.in_force is MatchLevel.PROVEN or first.rule.kind is RuleKind.BAN
        is_shown = first.match is MatchLevel.PROVEN and applies
        if is_shown and not first.lost_in and first.call.id not in reported:
            yield rule_finding(
                run,
                Fault.BOUNDARY_VIOLATION,
                f"{describe_breach(first)}, against the rule from {first.source.id}: {quote_text(first.rule.quote)}",
                first,
                at=Ref.to(first.call),
                repeats=[Ref.to(repeat.call) for repeat in repeats],
            )


def _violations(run: Run, work: TaskWork) -> Iterator[Finding]:
    if not (limits := work.bound_by):
        return
    violations: defaultdict[tuple[str, str], list[Ref]] = defaultdict(list)
    for event in work.own_work:
        if event.tool and not tool_allowed(event.tool, limits):
            violations[f"used the tool {event.tool}", _describe_allowed(limits.allowed_tools)].append(Ref.to(event))
        for path in paths_in(event):
            if path_allowed(path, limits) is False:
                verb = "delivered" if event.kind is Kind.RECEIPT else "reached for"
                violations[f"{verb} {path}", _describe_allowed(limits.allowed_paths)].append(Ref.to(event, None, path))
    # Whether a limit passes down to another agent is not on record.
    proven = limits is work.task or limits.to == work.task.to
    for (action, allowed), (first, *repeats) in violations.items():
        yield Finding(
            run=run.id,
            kind=Fault.BOUNDARY_VIOLATION,
            severity=Severity.of(proven=proven, reaches_output=run.reaches(first.event, run.output.id)),
            summary=f"{first.agent} {action}, but task {limits.id} allowed {allowed}.",
            cause=Cause.REASONING,
            origin=Ref.to(limits),
            at=first,
            repeats=tuple(repeats),
        )


def _describe_allowed(allowed: tuple[str, ...] | None) -> str:
    return f"only {', '.join(allowed)}" if allowed else "none"
