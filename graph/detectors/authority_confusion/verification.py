"""Decide whether a guess had been checked by the time that it was stated as a fact."""

import re

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.grounding import call_of, changes_state, is_evidence, is_evidenced
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.claims.similarity import shares_prefix, term_weight
from headwater.graph.detectors.authority_confusion.matching import GuessMatcher
from headwater.graph.events import Event, Kind
from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.statements import Stance, Statement, terms_in
from headwater.graph.text.values import ValueKind, agrees
from headwater.graph.thresholds import SIGNIFICANT_OVERLAP
from headwater.graph.tools.outcomes import Outcome, outcome
from headwater.graph.tools.purposes import Purpose, purpose

_APPROVAL = re.compile(rf"\W*(?:{en.APPROVAL}|{zh.APPROVAL})", re.IGNORECASE)
_SEARCHED_EVENTS = 64  # How many events between a guess and its use are searched for a check, to keep time linear.
_APPROVAL_EVENTS = 16  # A person's "yes" that comes later than this answers something else.


def was_verified(matcher: GuessMatcher, claim: Claim) -> bool:
    """Return whether the guess was approved, checked or confirmed by evidence before the claim used it."""
    used = matcher.value_in(claim)
    if used is None:
        return was_checked_before(matcher, claim.event)
    if _was_approved(matcher, claim.event):
        return True
    if any(source.event in matcher.results and agrees(value, used) for source, value in matcher.values):
        return False  # The result that holds the value came from placeholder data.
    if is_evidenced(matcher.lineage, claim, used, matcher.origin):
        return True
    # A check can confirm these without repeating the value.
    needs_no_figure = used.is_count or used.kind is ValueKind.LITERAL or claim.statement.negated
    return needs_no_figure and was_checked_before(matcher, claim.event)


def was_checked_before(matcher: GuessMatcher, event: Event) -> bool:
    """Return whether a tool or a person addressed the guess between its last hop and the event."""
    lineage, run, new_terms = matcher.lineage, matcher.lineage.run, matcher.new_terms
    last = matcher.last_hop
    beside = [claim.statement for claim in lineage.claims(last.event.id)]
    # If the message asks for a check, or states nothing else, any look-up that it leads to is about the guess.
    requested = any(map(_asks_for_check, beside)) or not any(other.is_fact and other.terms for other in beside)

    for source in run.between(last.event.id, event.id)[-_SEARCHED_EVENTS:]:
        if (words := _terms_of_check(lineage, source.id)) is None:
            continue
        overlaps = term_weight(new_terms & words) >= min(SIGNIFICANT_OVERLAP, term_weight(new_terms)) > 0
        on_subject = requested or shares_prefix(matcher.guess.claim.statement.terms, words)
        # A framework's task for the next agent is logged as the user's, who wrote it before the guess was made.
        is_next_task = source.kind is Kind.TASK and source.to not in (None, last.event.agent)
        was_prompted = run.reaches(last.event.id, source.id)
        if (was_prompted and (overlaps or (on_subject and not is_next_task))) or frozenset() < new_terms <= words:
            return True
    return False


def is_too_far_to_verify(matcher: GuessMatcher, event: Event) -> bool:
    """Return whether `was_checked_before` leaves out some of the events since the guess's last hop."""
    return matcher.lineage.run.rank[event.id] - matcher.last_hop.rank - 1 > _SEARCHED_EVENTS


@cached_per_lineage
def _terms_of_check(lineage: Lineage, event: str) -> frozenset[str] | None:
    """Return the terms of a look-up and its call, or of a person's message; None if the event can check nothing."""
    source = lineage.run[event]
    is_lookup = source.kind is Kind.TOOL_RESULT and purpose(source) is not Purpose.WRITE
    if not (is_lookup or source.by_human) or outcome(source) is Outcome.FAILED:
        return None
    if not (claims := [claim for claim in lineage.claims(event) if is_evidence(lineage, claim)]):
        return None
    call = call_of(lineage, source)
    return terms_in(f"{source.tool or ''} {call.text if call else ''}").union(*(c.statement.terms for c in claims))


def _asks_for_check(statement: Statement) -> bool:
    ordered = statement.stance is Stance.NONE and Cue.COMMAND in statement.cues
    return ordered and not statement.negated and (Cue.CHECK in statement.cues or Cue.RETRIEVE in statement.cues)


def was_followed_up(matcher: GuessMatcher, use: Claim) -> bool:
    """Return whether the guess led to a look-up on its subject upstream of the use, whatever the look-up returned."""
    lineage, run = matcher.lineage, matcher.lineage.run
    between = run.between(matcher.origin.id, use.event.id)[:_SEARCHED_EVENTS]
    calls = (e for e in between if e.kind is Kind.TOOL_CALL and not changes_state(lineage, e))

    subject = matcher.guess.claim.statement.context | use.statement.terms

    def is_about_guess(call: Event) -> bool:
        if not matcher.is_read_by(call):
            return any(value.key in call.text.lower() for _, value in matcher.values if value.kind is ValueKind.LITERAL)
        by_either_party = call.agent in (matcher.origin.agent, use.event.agent)
        texts = (call.tool or "", call.text, *(run[id].text for id in run.readers[call.id][:1]))
        return by_either_party or shares_prefix(subject, terms_in(" ".join(texts)))

    return any(run.reaches(call.id, use.event.id) and is_about_guess(call) for call in calls)


def _was_approved(matcher: GuessMatcher, event: Event) -> bool:
    """Return whether a person read the guess and said yes."""
    since = matcher.lineage.run.between(matcher.origin.id, event.id)[:_APPROVAL_EVENTS]
    return any(reply.by_human and _APPROVAL.match(reply.text) and matcher.is_read_by(reply) for reply in since)
