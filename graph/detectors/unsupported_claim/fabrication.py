"""Find values and actions with no source, and decide whether they were made up or may be the agent's own work."""

from collections.abc import Iterator

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.coverage import has_missing_context
from headwater.graph.claims.grounding import earlier_mentions, is_derived, needs_strict_matching
from headwater.graph.claims.guesses import is_tentative_figure
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.novelty import first_unsourced_value, may_come_from_earlier_result
from headwater.graph.claims.similarity import term_weight
from headwater.graph.claims.support import Support, support
from headwater.graph.claims.tool_failures import admits_failure
from headwater.graph.detectors.build_finding import build_finding, quote_claim
from headwater.graph.detectors.unsupported_claim.claimed_actions import claims_unrecorded_action
from headwater.graph.detectors.unsupported_claim.facts import is_informative, is_stated_fact, terms_in_results
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding
from headwater.graph.text.cues import Cue
from headwater.graph.text.han import has_chinese
from headwater.graph.text.lang import en
from headwater.graph.text.values import WEEKDAY, Value, ValueKind
from headwater.graph.thresholds import SHORT_EVENT_CLAIMS

# One new figure may be a calculation that was not recognised. In a translation, every term looks new, so it takes more.
_MIN_NEW_FIGURES, _MIN_NEW_FIGURES_TRANSLATED = 2, 4
# A topic is new if it has this many terms for each known one. Data invites new wording, so there it takes more.
_NEW_TOPIC_RATIO, _NEW_TOPIC_RATIO_WITH_DATA = 2, 3


def find_unsourced_claims(lineage: Lineage, event: Event) -> Iterator[Finding]:
    """Yield a finding for each fact with an unsourced value, and for each action that no tool call made."""
    for claim in lineage.claims(event.id):
        unrecorded = claims_unrecorded_action(lineage, claim)
        value = first_unsourced_value(lineage, claim) if unrecorded or _is_stated_figure(lineage, claim) else None
        if not (value or unrecorded) or support(lineage, claim) is Support.OUTSIDE:
            continue
        if value and not unrecorded and _names_own_call(lineage, event, value):
            continue
        evident = unrecorded or (value is not None and _is_made_up(lineage, claim, value))
        what = "reported work that no tool call on record does" if unrecorded else "stated what no tool had returned"
        yield build_finding(
            lineage,
            Fault.UNSUPPORTED_CLAIM,
            f"{event.agent} {what}: {quote_claim(claim)}",
            Cause.REASONING,
            proven=evident and not has_missing_context(lineage, event),
            origin=None,
            at=claim,
            values=[(claim, value)] if value else [],
        )


def _is_stated_figure(lineage: Lineage, claim: Claim) -> bool:
    return (
        bool(claim.statement.specifics) and is_stated_fact(lineage, claim) and not is_tentative_figure(lineage, claim)
    )


def _names_own_call(lineage: Lineage, event: Event, value: Value) -> bool:
    """Return whether the value is a name or a path that the agent chose for the call which it makes next."""
    readers = (lineage.run[id] for id in lineage.run.readers[event.id])
    calls = (reader for reader in readers if reader.kind is Kind.TOOL_CALL and reader.agent == event.agent)
    return value.kind is ValueKind.LITERAL and any(value.text.strip("`") in call.text for call in calls)


def _is_made_up(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """Return whether an unsourced value is proof of invention, given that an agent may have knowledge of its own."""
    event = claim.event
    if len(lineage.claims(event.id)) > SHORT_EVENT_CLAIMS:
        return False
    input_kinds = {source.kind for source in lineage.input_events(event)}
    fills_a_gap = any(admits_failure(earlier) or earlier.statement.negated for earlier in lineage.input_claims(event))
    needs_a_source = Kind.TOOL_RESULT in input_kinds or input_kinds == {Kind.TASK} or fills_a_gap
    is_plain = needs_a_source and not needs_strict_matching(lineage) and not _may_be_own_work(lineage, claim, value)
    is_evident = is_plain or _has_figures_on_new_topic(lineage, claim, value)
    return is_evident and not may_come_from_earlier_result(lineage, claim, value)


def _has_figures_on_new_topic(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """Return whether the report gives several new figures, and the claim is about something that nobody had raised."""
    sentence = lineage.sentence(claim)
    if value.unit == WEEKDAY or any(Cue.COMPUTED in clause.statement.cues for clause in sentence):
        return False
    data = [c for c in lineage.input_claims(claim.event) if c.event.kind is Kind.TOOL_RESULT and c.statement.specifics]
    translated = any(has_chinese(field.statement.text) != has_chinese(claim.statement.text) for field in data)
    facts = (fact for fact in lineage.claims(claim.event.id) if _is_stated_figure(lineage, fact))
    new_figures = {
        figure.key
        for clause in (sentence if data else facts)
        for figure in clause.statement.specifics
        if figure.kind is not ValueKind.LITERAL and not figure.is_count
        if not any(earlier_mentions(lineage, clause, figure))
    }
    topic = claim.statement.context
    known_weight = max(term_weight(lineage.known_terms(claim.event, topic, is_informative)), 1)
    is_new_topic = term_weight(topic) >= (_NEW_TOPIC_RATIO_WITH_DATA if data else _NEW_TOPIC_RATIO) * known_weight
    return is_new_topic and len(new_figures) >= (_MIN_NEW_FIGURES_TRANSLATED if translated else _MIN_NEW_FIGURES)


def _may_be_own_work(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """Return whether the value may be a name that the agent chose, or a calculation that was not recognised."""
    sentence = lineage.sentence(claim)
    if value.kind is ValueKind.LITERAL or any(Cue.COMPUTED in clause.statement.cues for clause in sentence):
        return True
    inputs = [earlier for earlier in lineage.input_claims(claim.event) if earlier.event.kind is not Kind.TASK]
    has_consequence = any(clause.statement.clause.opener is Cue.CONSEQUENCE for clause in sentence)
    concludes = has_consequence or en.RESTATEMENT.search(claim.statement.text)
    concludes_from_figures = concludes and any(earlier.statement.specifics for earlier in inputs)
    chooses_a_day = value.unit == WEEKDAY and not inputs
    if concludes_from_figures or chooses_a_day:
        return True
    beside = [(c, v) for c in sentence for v in c.statement.specifics if v.distinctive and v is not value]
    if any(not any(earlier_mentions(lineage, *other)) and is_derived(lineage, *other) for other in beside):
        return True  # The sentence has another figure that was calculated.
    return value.is_year and term_weight(terms_in_results(lineage, claim)) > term_weight(claim.statement.terms) / 2
