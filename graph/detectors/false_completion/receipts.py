"""Find workers that exit with 0 against their own record."""

from collections.abc import Iterator

from headwater.graph.detectors.event_finding import event_finding
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref
from headwater.graph.run import Run
from headwater.graph.tasks.work import work_by_task


def find_false_exits(run: Run) -> Iterator[Finding]:
    """Yield a finding for each exit code 0 of a worker whose last tool failed, or that declared that it gave up."""
    for work in work_by_task(run).values() if Kind.RECEIPT in run.kinds else ():
        if not work.receipts or (receipt := work.receipts[-1]).exit_code != 0:
            continue
        if receipt.failure == "gave_up":
            yield _false_exit(run, receipt, Ref.to(work.task), "though it declared that it gave up")
        elif work.tool_uses and work.tool_uses[-1].failed and not receipt.failure:
            last = work.tool_uses[-1]
            yield _false_exit(run, receipt, Ref.to(last), f"straight after {last.tool or 'a tool'} failed")


def _false_exit(run: Run, receipt: Event, origin: Ref, reason: str) -> Finding:
    summary = f"{receipt.agent} exited with 0 (success), {reason}."
    reaches = receipt is not run.output and run.reaches(receipt.id, run.output.id)
    at = Ref.to(receipt)
    return event_finding(run, Fault.FALSE_COMPLETION, summary, Cause.TOOL_FAILURE, origin, at, reaches_output=reaches)
