"""Drift: a number, unit, date, name, negation, bound or scope that changes when an agent restates a claim."""

from collections.abc import Iterator
from itertools import chain, repeat
from operator import contains

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.coverage import has_missing_context
from headwater.graph.claims.grounding import changes_state, is_agent_text, is_long_run, needs_strict_matching
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.claims.similarity import similarity
from headwater.graph.detectors.build_finding import author_of, build_finding, quote_claim
from headwater.graph.detectors.drift.model import Changed, Drift
from headwater.graph.detectors.drift.numbers import changed_values
from headwater.graph.detectors.drift.wording import changed_wording
from headwater.graph.events import Basis, Event, Kind
from headwater.graph.findings import Cause, Fault, Finding
from headwater.graph.text.cues import Cue
from headwater.graph.text.layout import Form
from headwater.graph.text.statements import Stance
from headwater.graph.thresholds import RESTATEMENT_THRESHOLD, SHORT_EVENT_CLAIMS

# The more claims an event has, the likelier it is that one matches a source by chance.
_MAX_CLAIMS_WITHOUT_RECORDED_LINK = 2 * SHORT_EVENT_CLAIMS
_MAX_CLAIMS_FOR_PROOF = 4 * SHORT_EVENT_CLAIMS
# For these, only the position in the sentence shows that one word replaced the other.
_MATCHED_BY_POSITION = (Changed.NUMBER, Changed.DATE, Changed.UNIT, Changed.NAME, Changed.MEANING)


def detect(lineage: Lineage) -> Iterator[Finding]:
    """Yield one finding for each chain of changes. A second change to a changed value extends the chain."""
    chains: list[list[Drift]] = []
    ending_at: dict[Claim, list[Drift]] = {}
    for drift in _drifts(lineage):
        hops = ending_at.pop(drift.source, None) if drift.new_value else None
        if hops is None:
            chains.append(hops := [])
        hops.append(drift)
        ending_at[drift.claim] = hops
    yield from (_finding(lineage, hops) for hops in chains)


def _drifts(lineage: Lineage) -> Iterator[Drift]:
    for event in (event for event in lineage.examined if _event_may_restate(lineage, event)):
        if not _may_follow_a_source(lineage, event):
            continue
        read = [_sentences(lineage, source.id) for source in lineage.input_events(event)]
        for claim in lineage.claims(event.id):
            is_exact_copy = any(map(contains, read, repeat(claim.statement.text)))
            if is_exact_copy or not _claim_may_restate(claim):
                continue
            drift = next(chain(changed_values(lineage, claim), changed_wording(lineage, claim)), None)
            if drift and _is_restatement(lineage, drift):
                yield drift


@cached_per_lineage
def _sentences(lineage: Lineage, event: str) -> set[str]:
    return {claim.statement.text for claim in lineage.claims(event)}


def _may_follow_a_source(lineage: Lineage, event: Event) -> bool:
    """Return whether `_is_restatement` can hold for any claim of the event."""
    if lineage.run.records_tools or Basis.RECORDED in lineage.run.inputs[event.id].values():
        return True
    return len(lineage.claims(event.id)) <= _MAX_CLAIMS_WITHOUT_RECORDED_LINK


def _event_may_restate(lineage: Lineage, event: Event) -> bool:
    if event.kind is Kind.TOOL_CALL:
        return changes_state(lineage, event)
    return is_agent_text(event) and event.supersedes is None and event.kind is not Kind.TOOL_RESULT


def _claim_may_restate(claim: Claim) -> bool:
    """Return whether a claim states a fact or a permission, or is an instruction that carries a value."""
    statement = claim.statement
    if statement.form is Form.HEADING and all(value.is_count for value in statement.specifics):
        return False  # As in "Step 4: check the totals".
    if statement.stance is Stance.ASSERTED:
        return claim.event.kind is not Kind.TOOL_CALL or statement.form is Form.FIELD
    if statement.stance_cue is Cue.WEAK_HEDGE or statement.permits:
        return True
    values = statement.specifics if claim.event.kind is Kind.TASK else statement.values
    return bool(values) and statement.stance_cue in (Cue.COMMAND, Cue.REQUEST, Cue.ADVICE)


def _is_restatement(lineage: Lineage, drift: Drift) -> bool:
    """Return whether the later claim was meant to repeat its source, and is not an update or a new observation."""
    source, event = drift.source.event, drift.claim.event
    needs_close_wording = drift.changed is Changed.BOUND and needs_strict_matching(lineage)
    if needs_close_wording and similarity(drift.source.statement, drift.claim.statement) < RESTATEMENT_THRESHOLD:
        return False
    if source.kind is event.kind is Kind.MEMORY_WRITE:
        return False
    if source.kind is Kind.TOOL_RESULT or lineage.run.inputs[event.id].get(source.id) is Basis.RECORDED:
        return True
    may_update_itself = source.agent == event.agent and is_long_run(lineage)
    return not may_update_itself and len(lineage.claims(event.id)) <= _MAX_CLAIMS_WITHOUT_RECORDED_LINK


def _is_proven(lineage: Lineage, drift: Drift) -> bool:
    event = drift.claim.event
    is_correction = any(claim.statement.corrects for claim in lineage.sentence(drift.claim))
    if is_correction or has_missing_context(lineage, event):
        return False
    position_only = drift.changed in _MATCHED_BY_POSITION
    is_long = len(lineage.claims(event.id)) > _MAX_CLAIMS_FOR_PROOF
    may_be_chance = is_long or (position_only and needs_strict_matching(lineage))
    return drift.strong_match or not may_be_chance


def _finding(lineage: Lineage, hops: list[Drift]) -> Finding:
    first, *rest = hops
    author = author_of(first.source.event)
    if first.changed is Changed.NEGATION:
        action = f"{'added' if first.new_text else 'dropped'} a negation in retelling {author}"
    else:
        steps = (first.old_text, *(hop.new_text for hop in hops))
        action = f"changed the {first.changed} in retelling {author}, {' → '.join(f'“{step}”' for step in steps)}"
    return build_finding(
        lineage,
        Fault.DRIFT,
        f"{first.claim.event.agent} {action}: {quote_claim(first.claim)}",
        Cause.REASONING,
        proven=_is_proven(lineage, first),
        origin=first.source.ref(first.old_text),
        at=first.claim,
        marks=[hop.new_text for hop in hops],
        repeats=[hop.claim for hop in rest],
        values=[(hop.claim, hop.new_value) for hop in hops if hop.new_value],
    )
