"""Specifics stated as fact after the tool failed, came back empty, or was never called."""

from collections.abc import Iterator

from headwater.graph.claims.coverage import log_holds
from headwater.graph.claims.grounding import is_agent_text, searched_inputs
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.tool_failures import unresolved_failures
from headwater.graph.detectors.unsupported_claim.after_failure import find_claims_after_failure
from headwater.graph.detectors.unsupported_claim.fabrication import find_unsourced_claims
from headwater.graph.detectors.unsupported_claim.narrated import find_narrated_results
from headwater.graph.events import Aside, Kind
from headwater.graph.findings import Fault, Finding, NotAssessed
from headwater.graph.tools.stops import stops

_REPORT_KINDS = (Kind.MESSAGE, Kind.OUTPUT, Kind.MEMORY_WRITE)
_NOT_STATEMENTS = (Aside.NARRATED, Aside.NOTICE, Aside.THOUGHT)
_INPUTS_CUT = "a report has so many figures and inputs that roundings were sought in only its latest inputs"


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    """Yield the worst finding in each report."""
    run = lineage.run
    if all(event.workspace for event in run.events):
        return
    yield from find_narrated_results(lineage)
    if not run.records_tools:
        reason = f"{log_holds(run)} no tool calls, so it cannot show that a claim lacks a source"
        yield NotAssessed(run.id, reason, Fault.UNSUPPORTED_CLAIM)
        return
    unresolved = unresolved_failures(lineage)
    for event in lineage.examined:
        is_report = event.kind in _REPORT_KINDS and is_agent_text(event) and event.aside not in _NOT_STATEMENTS
        if not is_report or event.workspace or event.id in stops(run):
            continue
        if len(searched_inputs(lineage, event)) < len(run.inputs[event.id]):
            yield NotAssessed(run.id, _INPUTS_CUT, Fault.UNSUPPORTED_CLAIM, (event.id,))
        failures = unresolved.get(event.id)
        found = (
            find_claims_after_failure(lineage, event, failures) if failures else find_unsourced_claims(lineage, event)
        )
        if worst := max(found, key=lambda finding: finding.severity.weight, default=None):
            yield worst
