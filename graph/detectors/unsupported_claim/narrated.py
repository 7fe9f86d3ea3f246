"""Find answers that rest on a tool result which the model wrote itself."""

from collections.abc import Iterator

from headwater.graph.claims.grounding import is_agent_text
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.similarity import term_weight
from headwater.graph.detectors.build_finding import build_finding, quote_claim
from headwater.graph.events import Aside, Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref
from headwater.graph.thresholds import RECENT_EVENTS

_OBSERVATION = "Observation:"


def find_narrated_results(lineage: Lineage) -> Iterator[Finding]:
    """Yield a finding where an agent states as fact what only its own `Observation:` line gives."""
    for event in lineage.examined:
        if event.aside and event.aside == Aside.NARRATED and (finding := _first_use(lineage, event)):
            yield finding


def _first_use(lineage: Lineage, narration: Event) -> Finding | None:
    """Return a finding for the agent's next statement. After a real result, only an invented value is proof."""
    run, start = lineage.run, narration.text.find(_OBSERVATION)
    if start < 0:
        return None
    observed = [claim.statement for claim in lineage.claims(narration.id) if claim.statement.start >= start]
    values = {value.key for statement in observed for value in statement.specifics}
    following = run.ordered[run.rank[narration.id] + 1 : run.rank[narration.id] + RECENT_EVENTS]
    tool_ran = False
    for event in (event for event in following if event.agent == narration.agent):
        tool_ran |= event.kind is Kind.TOOL_RESULT
        if not is_agent_text(event) or event.aside:
            continue
        invented = values - lineage.known_terms(event, values, lambda claim: claim.event.aside != Aside.NARRATED)
        anchors = invented if tool_ran else frozenset().union(*(statement.anchors for statement in observed))
        facts = [claim for claim in lineage.claims(event.id) if claim.statement.is_fact]
        claim = max(facts, key=lambda claim: term_weight(claim.statement.anchors & (invented or anchors)), default=None)
        if not claim or (tool_ran and invented.isdisjoint(claim.statement.anchors)):
            return None
        return build_finding(
            lineage,
            Fault.UNSUPPORTED_CLAIM,
            f"{event.agent} wrote a tool's result itself, and answered from that: {quote_claim(claim)}",
            Cause.REASONING,
            proven=not anchors.isdisjoint(claim.statement.anchors),
            origin=Ref.to(narration),
            at=claim,
        )
    return None
