"""The steps most worth reading, best first."""

from collections.abc import Sequence

from headwater.graph.analysis import Analysis
from headwater.graph.claims import Claim
from headwater.graph.events import Event
from headwater.graph.findings import Cause, Finding, Suspect


def rank_suspects(
    analysis: Analysis, target: Event, claim: Claim | None, divergence: Finding | None, findings: Sequence[Finding]
) -> list[Suspect]:
    suspects: dict[str, Suspect] = {}
    if divergence:
        for ref in filter(None, (divergence.at, divergence.origin)):
            suspects[ref.event] = Suspect(ref, divergence.cause, (divergence.summary,), proven=True)
    for told in [claim] if claim else analysis.lineage.claims(target.id):
        first = analysis.lineage.trail(told)[0]
        if not first.event.by_human:
            reason = f"The first to say “{first.said.text}”"
            suspects.setdefault(first.event.id, Suspect(first.ref(), Cause.REASONING, (reason,)))
    return list(suspects.values())
