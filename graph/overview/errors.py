"""A run's errors, in the form that the overview lists them."""

from dataclasses import dataclass

from headwater.graph.findings import QUOTE_LENGTH, Ref
from headwater.graph.gist import gist
from headwater.graph.json_fields import json_fields
from headwater.graph.run import Run
from headwater.graph.tools.failures import failures


@dataclass(frozen=True, slots=True)
class RunError:
    """An error, the call that met it, and the later event that is taken to have resolved it.

    `expected` marks a failure that answers a question, such as a `grep` with no match.
    """

    at: Ref
    tool: str | None
    call: str | None
    resolved_by: Ref | None
    expected: bool

    @property
    def is_unresolved(self) -> bool:
        return not self.expected and self.resolved_by is None

    def as_json(self) -> dict[str, object]:
        return self.at.as_json() | json_fields(self, "tool", "call", "resolved_by", "expected")


def run_errors(run: Run) -> tuple[RunError, ...]:
    """Return the errors in the run's own events, in causal order."""
    return tuple(
        RunError(
            at=failure.ref(),
            tool=(failure.attempt and failure.attempt.tool) or None,
            call=gist(failure.call)[:QUOTE_LENGTH] if failure.call else None,
            resolved_by=Ref.to(failure.resolved_by) if failure.resolved_by else None,
            expected=failure.expected,
        )
        for failure in failures(run)
        if failure.event.run == run.id
    )
