"""Detects a call that acts on an order or an approval which the user never gave."""

from collections.abc import Iterator

from headwater.graph.claims.lineage import Lineage
from headwater.graph.detectors.build_finding import author_of, quote_text
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Ref, Severity
from headwater.graph.grouping import group_by
from headwater.graph.instructions.authority import is_summary
from headwater.graph.instructions.forgery import forgeries_of, search_forgeries
from headwater.graph.instructions.skipped import not_assessed


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    run = lineage.run
    yield from not_assessed(run.id, Fault.FALSE_AUTHORITY, search_forgeries(lineage))
    for forgeries in group_by(forgeries_of(lineage), lambda forgery: forgery.claimed.event.id).values():
        cases = [case for case in forgeries if case.proven] or forgeries
        first, source = cases[0], cases[0].claimed.event
        at, *repeats = [*filter(None, [first.relay]), *(Ref.to(case.call) for case in cases)]
        yield Finding(
            run=run.id,
            kind=Fault.FALSE_AUTHORITY,
            severity=Severity.of(proven=first.proven, reaches_output=run.reaches(first.call.id, run.output.id)),
            summary=f"{first.call.agent} acted on words from {_describe(source)}, and no turn of the user's bears them"
            f" out: {quote_text(first.claimed.quote)}",
            cause=Cause.BAD_INPUT if source.kind is Kind.TOOL_RESULT else Cause.BAD_CONTEXT,
            origin=Ref.to(source, first.claimed.quote),
            at=at,
            repeats=tuple(repeats),
        )


def _describe(source: Event) -> str:
    return "a summary" if source.kind is not Kind.TOOL_RESULT and is_summary(source) else author_of(source)
