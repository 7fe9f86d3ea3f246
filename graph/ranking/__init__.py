"""Ranks the steps that are most worth reading."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from headwater.graph.explanation import Lead
from headwater.graph.findings import Cause, Finding, Ref, Suspect
from headwater.graph.ranking.finding_leads import from_divergence, from_findings
from headwater.graph.ranking.signals import CLAIM_SIGNAL_WEIGHTS, EVENT_SIGNAL_WEIGHTS
from headwater.graph.ranking.upstream import Upstream

_MAX_SUSPECTS = 7  # As many as a reader will go through.


def rank_suspects(
    upstream: Upstream, divergence: Finding | None, findings: Sequence[Finding], expected: Sequence[Lead] = ()
) -> list[Suspect]:
    """Return the suspects, likeliest cause first. `expected` holds the leads from what the user expected.

    Proven findings come first, and the best evidence comes before position alone. A long chat is the exception: chance
    findings and weak signs are common there, so the score alone decides.
    """
    run, proof_first = upstream.run, not upstream.is_long_chat
    proof = list(from_divergence(upstream, divergence)) if divergence else []
    leads = [
        *proof,
        *expected,
        *from_findings(upstream, [finding for finding in findings if finding is not divergence]),
    ]
    leads += (lead for lead in _signal_leads(upstream) if not (lead.position_only and proof and proof_first))
    leads_by_event: defaultdict[str, list[Lead]] = defaultdict(list)
    for lead in leads:
        if not run[lead.ref.event].by_human:
            leads_by_event[lead.ref.event].append(lead)

    def sort_key(id: str) -> tuple[object, ...]:
        own = leads_by_event[id]
        first = [
            *(proof_first and id == lead.ref.event for lead in proof),
            any(lead.decisive for lead in own),
            proof_first and any(lead.proven for lead in own),
        ]
        return *(-flag for flag in first), -sum(lead.strength for lead in own), run.rank[id]

    ranked = sorted(leads_by_event, key=sort_key)
    if proof_first:
        with_evidence = (id for id in ranked if not all(lead.position_only for lead in leads_by_event[id]))
        ranked = list(dict.fromkeys((*islice(with_evidence, 1), *ranked)))
    named = {lead.ref.event for lead in proof}  # The verdict names these, so they are listed however they score.
    listed = set(sorted(ranked, key=lambda id: id not in named)[:_MAX_SUSPECTS])
    return [_suspect(leads_by_event[id]) for id in ranked if id in listed] or [_fallback_suspect(upstream)]


def _signal_leads(upstream: Upstream) -> Iterator[Lead]:
    for signal, weight in (CLAIM_SIGNAL_WEIGHTS if upstream.ancestry else EVENT_SIGNAL_WEIGHTS).items():
        yield from (replace(lead, strength=lead.strength * weight) for lead in signal(upstream))


def _suspect(leads: list[Lead]) -> Suspect:
    """Return the suspect for one event's leads. The first is the most specific, so it gives the quote and the cause."""
    evidence = [lead for lead in leads if not lead.position_only]
    reasons = tuple(dict.fromkeys(lead.reason for lead in evidence or leads))
    return Suspect(leads[0].ref, leads[0].cause, reasons, any(lead.proven for lead in leads), not evidence)


def _fallback_suspect(upstream: Upstream) -> Suspect:
    event = next((event for event in reversed(upstream.events) if not event.by_human), upstream.target)
    cause = Cause.BAD_INPUT if event.by_human else Cause.REASONING
    return Suspect(Ref.to(event), cause, ("No earlier step gives a lead.",), position_only=True)
