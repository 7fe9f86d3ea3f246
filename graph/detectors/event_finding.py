"""Build the finding for a fault that lies in an event. `build_finding.py` does so for a claim."""

from collections.abc import Iterable

from headwater.graph.findings import Cause, Fault, Finding, Ref, Severity
from headwater.graph.run import Run


def event_finding(
    run: Run,
    kind: Fault,
    summary: str,
    cause: Cause,
    origin: Ref | None,
    at: Ref,
    *,
    proven: bool = True,
    reaches_output: bool | None = None,
    repeats: Iterable[Ref] = (),
) -> Finding:
    """Return the finding. By default a fault reaches the output if `at` is upstream of the output."""
    reaches_output = run.reaches(at.event, run.output.id) if reaches_output is None else reaches_output
    severity, later = Severity.of(proven=proven, reaches_output=reaches_output), tuple(repeats)
    return Finding(
        run=run.id, kind=kind, severity=severity, summary=summary, cause=cause, origin=origin, at=at, repeats=later
    )
