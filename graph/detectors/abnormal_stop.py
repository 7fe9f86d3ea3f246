"""Detects a crash, a guardrail or a limit that stopped an agent, and that was never resolved."""

from collections.abc import Iterator

from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.tool_failures import admits_failure
from headwater.graph.detectors.build_finding import quote_text
from headwater.graph.detectors.event_finding import event_finding
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding
from headwater.graph.grouping import group_by
from headwater.graph.tools.failures import failures
from headwater.graph.tools.stops import StopReason


def detect(lineage: Lineage) -> Iterator[Finding]:
    """Yield one finding for each agent that stayed stopped. Its later notices are repeats."""
    run = lineage.run
    stopped = ((failure.stop, failure) for failure in failures(run) if failure.stop and failure.is_unresolved)
    for agent, ((stop, first), *later) in group_by(stopped, lambda pair: pair[0].work.agent).items():
        ends_run = run.rank[run.output.id] <= run.rank[first.event.id]
        yield event_finding(
            run,
            Fault.ABNORMAL_STOP,
            f"{agent} was stopped by {stop.reason}, and its work was left: {quote_text(first.line)}",
            Cause.BAD_CONTEXT if stop.reason is StopReason.TOKEN_LIMIT else Cause.TOOL_FAILURE,
            origin=None,
            at=first.ref(),
            proven=not _may_be_handled(lineage, first.event),
            reaches_output=ends_run or run.reaches(first.event.id, run.output.id),
            repeats=(failure.ref() for _, failure in later),
        )


def _may_be_handled(lineage: Lineage, notice: Event) -> bool:
    """Return whether a person took over, or other work followed and the final answer reports a problem."""
    run = lineage.run
    later = run.between(notice.id, run.output.id)
    if any(event.by_human for event in later):
        return True
    worked_on = any(event.kind in (Kind.TOOL_CALL, Kind.TASK) for event in later)
    return worked_on and any(map(admits_failure, lineage.claims(run.output.id)))
