"""Find workers that exit with 0 against their own record."""

from collections.abc import Iterator

from headwater.graph.events import Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref, Severity
from headwater.graph.run import Run
from headwater.graph.tasks.work import work_by_task


def find_false_exits(run: Run) -> Iterator[Finding]:
    """Yield a finding for each exit code 0 of a worker whose last tool failed, or that declared that it gave up."""
    for work in work_by_task(run).values() if Kind.RECEIPT in run.kinds else ():
        if not work.receipts or (receipt := work.receipts[-1]).exit_code != 0:
            continue
        if receipt.failure == "gave_up":
            origin, reason = work.task, "though it declared that it gave up"
        elif work.tool_uses and work.tool_uses[-1].failed and not receipt.failure:
            origin, reason = work.tool_uses[-1], f"straight after {work.tool_uses[-1].tool or 'a tool'} failed"
        else:
            continue
        reaches = receipt is not run.output and run.reaches(receipt.id, run.output.id)
        yield Finding(
            run=run.id,
            kind=Fault.FALSE_COMPLETION,
            severity=Severity.of(proven=True, reaches_output=reaches),
            summary=f"{receipt.agent} exited with 0 (success), {reason}.",
            cause=Cause.TOOL_FAILURE,
            origin=Ref.to(origin),
            at=Ref.to(receipt),
        )
