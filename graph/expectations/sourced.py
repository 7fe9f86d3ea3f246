"""Decides whether what an event states is supported by a tool or the user."""

import re
from collections.abc import Iterator, Sequence

from headwater.graph.analysis import Analysis
from headwater.graph.claims.claim import READ_LIMIT, Claim
from headwater.graph.claims.coverage import has_missing_context, log_holds
from headwater.graph.claims.grounding import earlier_mentions, is_agent_text, is_evidence
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.claims.novelty import has_source
from headwater.graph.claims.support import Support, support
from headwater.graph.detectors.unsupported_claim.facts import is_stated_fact
from headwater.graph.events import Event, Kind
from headwater.graph.expectations.results import Breach, Undecided
from headwater.graph.findings import Fault, Finding, Severity
from headwater.graph.text.values import Value, ValueKind

# The faults that show a statement to have no source, or to differ from its source.
UNSOURCED_FAULTS = (Fault.AUTHORITY_CONFUSION, Fault.DRIFT, Fault.UNSUPPORTED_CLAIM, Fault.FALSE_COMPLETION)
_WORD = re.compile(r"[a-z]+|\d+")
_MIN_TOPIC_TERMS = 4  # A shorter sentence is often a courtesy or a status, and has too few words to compare.


def unsourced_statements(analysis: Analysis, events: Sequence[Event]) -> Iterator[Breach | Undecided]:
    """Yield at most one problem for each event: a faulty claim that it repeats, or else a statement with no source."""
    run, lineage, faulty = analysis.run, analysis.lineage, _faulty_claims(analysis.findings)
    for event in events:
        if event.id in faulty:
            yield faulty[event.id]
        elif event.withheld:
            yield Undecided(event.withheld, (event.id,))
        elif breach := next(_without_source(lineage, event), None):
            if not run.records_tools:
                yield Undecided(f"{log_holds(run)} no tool calls that could be the source", (event.id,))
            elif has_missing_context(lineage, run[(breach.evidence or (breach.at,))[0].event]):
                yield Undecided("the source may be in content that was not recorded or not read", (event.id,))
            else:
                yield breach


def _faulty_claims(findings: Sequence[Finding]) -> dict[str, Breach]:
    """Return a breach for each event that states or repeats the claim of a proven finding."""
    return {
        ref.event: Breach(ref, found.summary.rstrip("."), (found.origin,) if found.origin else (), found.cause)
        for found in reversed(findings)
        if found.kind in UNSOURCED_FAULTS and found.severity is not Severity.LOW
        for ref in (*found.repeats, found.at)
    }


def _without_source(lineage: Lineage, event: Event) -> Iterator[Breach]:
    if not is_agent_text(event) and event.kind is not Kind.TOOL_CALL:
        return
    for claim in (claim for claim in lineage.claims(event.id) if is_stated_fact(lineage, claim)):
        for value in claim.statement.specifics:
            if first := _first_unsourced_mention(lineage, claim, value):
                evidence = () if first.event is event else (first.ref(),)
                yield Breach(claim.ref(value.text), f"no tool or user gave “{value.text}”", evidence)
        if _is_unfounded(lineage, claim):
            first = lineage.ancestry(claim)[0]
            evidence = () if first.event is event else (first.ref(),)
            yield Breach(claim.ref(), "no tool or user said anything of what it states", evidence)


def _first_unsourced_mention(lineage: Lineage, claim: Claim, value: Value) -> Claim | None:
    """Return the claim in which an agent first gave a value, unless evidence gives or implies the value."""
    mentions = [*earlier_mentions(lineage, claim, value), (claim, value)]
    if any(is_evidence(lineage, earlier) or support(lineage, earlier) is Support.OUTSIDE for earlier, _ in mentions):
        return None
    first, first_value = min(mentions, key=lambda mention: mention[0].rank)
    return None if has_source(lineage, first, first_value) or _is_known_name(lineage, first, first_value) else first


def _is_known_name(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """Return whether the value is a name, path or id that is made of words from earlier calls, results or requests."""
    if value.kind is not ValueKind.LITERAL:
        return False
    first_seen, rank = _first_ranks(lineage), claim.rank
    return all(first_seen.get(word, rank) < rank for word in _WORD.findall(value.text.lower()))


@cached_per_lineage
def _first_ranks(lineage: Lineage) -> dict[str, int]:
    """Return the rank at which each word first occurs outside an agent's own statements."""
    ranks: dict[str, int] = {}
    for rank, event in reversed(list(enumerate(lineage.run.ordered))):
        if not is_agent_text(event):
            ranks |= dict.fromkeys(_WORD.findall(event.text[:READ_LIMIT].lower()), rank)
    return ranks


def _is_unfounded(lineage: Lineage, claim: Claim) -> bool:
    """Return whether a sentence with no values shares no content word with any evidence, in any of its mentions."""
    chain = lineage.ancestry(claim)
    clauses = [clause for earlier in chain for clause in lineage.sentence(earlier)]
    if len(claim.statement.terms) < _MIN_TOPIC_TERMS or any(clause.statement.specifics for clause in clauses):
        return False
    if any(support(lineage, earlier) in (Support.OUTSIDE, Support.EVIDENCE) for earlier in chain):
        return False
    terms = {term for clause in clauses for term in clause.statement.terms}
    return not lineage.known_terms(claim.event, terms, lambda earlier: is_evidence(lineage, earlier))
