"""The detectors' findings as leads."""

from collections.abc import Iterator, Sequence

from headwater.graph.explanation import Lead
from headwater.graph.findings import Cause, Fault, Finding, Severity
from headwater.graph.ranking.divergence import harms_run
from headwater.graph.ranking.excerpt import excerpt
from headwater.graph.ranking.upstream import Upstream
from headwater.graph.tools.outcomes import Outcome, outcome

_STRENGTH = 0.5  # Half of a strong signal's. A proven finding is put first whatever its strength.
_LONG_CHAT_STRENGTH = 0.1  # Among pasted pages and logs, most findings are beside the point.
_STOP_STRENGTH = 2  # A crash or a limit is on record, however much else the run holds.
_ORIGIN_ROLES = {
    Fault.AUTHORITY_CONFUSION: "The guess that {} treats as fact",
    Fault.DRIFT: "The last faithful telling, before {} changes it",
    Fault.UNSUPPORTED_CLAIM: "All that {} had to go on",
    Fault.TRUNCATED_HANDOFF: "What was sent, of which {} holds only a part",
    Fault.FALSE_COMPLETION: "What the report at {} is held against",
    Fault.LOST_INSTRUCTION: "The rule as it was given, before {} lost it",
    Fault.FALSE_AUTHORITY: "The order or approval that {} takes for the user's",
    Fault.LOOP: "The first time round, which {} repeats",
}


def from_divergence(upstream: Upstream, divergence: Finding) -> Iterator[Lead]:
    """Yield a proven lead at the divergence, and an unproven one at its origin, which may be blameless."""
    yield Lead(divergence.at, divergence.summary, divergence.cause, _weight(upstream, divergence), proven=True)
    if (origin := divergence.origin) and origin.event in upstream.ids:
        role = _ORIGIN_ROLES.get(divergence.kind, "What {} is judged against").format(divergence.at.event)
        if outcome(upstream.run[origin.event]) is not Outcome.OK:
            cause = Cause.TOOL_FAILURE
        else:
            cause = Cause.REASONING if divergence.kind is Fault.AUTHORITY_CONFUSION else divergence.cause
        reason = f"{role}: {excerpt(origin.quote)}" if origin.quote else f"{role}."
        yield Lead(origin, reason, cause, _weight(upstream, divergence))


def from_findings(upstream: Upstream, findings: Sequence[Finding]) -> Iterator[Lead]:
    """Yield a lead for the worst finding on each event, so that a long event is not blamed for its length."""
    ancestry = {(ancestor.event.id, ancestor.statement.text) for ancestor in upstream.ancestry}
    worst: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: -finding.severity.weight):
        at = finding.at
        counts = upstream.covers(upstream.run[at.event]) if harms_run(finding) else at.event in upstream.ids
        if (at.event, at.quote) in ancestry if ancestry else counts:
            worst.setdefault(at.event, finding)
    for finding in worst.values():
        proven = finding.severity is not Severity.LOW
        if proven or not upstream.is_long_chat:
            yield Lead(finding.at, finding.summary, finding.cause, _weight(upstream, finding), proven)


def _weight(upstream: Upstream, finding: Finding) -> float:
    if finding.kind is Fault.ABNORMAL_STOP and finding.severity is not Severity.LOW:
        return _STOP_STRENGTH
    return _LONG_CHAT_STRENGTH if upstream.is_long_chat else _STRENGTH
