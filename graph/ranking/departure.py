"""Finds where a run departed from what the user expected: where the right value was seen, and where it was lost."""

from collections.abc import Sequence
from dataclasses import replace

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.grounding import is_agent_text
from headwater.graph.claims.lineage import Lineage
from headwater.graph.events import Event, Kind
from headwater.graph.explanation import Departure, DepartureKind, Lead
from headwater.graph.findings import Ref
from headwater.graph.ranking.excerpt import excerpt
from headwater.graph.ranking.expectation import ExpectedResult, ExpectedValue, read_expectation
from headwater.graph.ranking.upstream import action_of, changes, labelled_answer
from headwater.graph.text.final_answer import ANY_ANSWER
from headwater.graph.text.layout import Form
from headwater.graph.text.statements import Stance, terms_in

_MAX_TRACED = 8  # How many missing values of a list are sought, since each costs a pass over the run.
_REQUEST_TERMS = 2  # A common value counts as seen only beside this many of the request's terms.
_ANSWER_CLAIMS = 3  # The only figure in a text this short is its answer.
_DENIED_SHARE = 0.5  # A change is the ruled-out one if it holds more than this share of that part's terms.


_Alternative = tuple[Claim, ExpectedValue]  # What stands in place of a wanted value, with the claim that holds it.


def find_departure(lineage: Lineage, text: str, target: Event | None) -> Departure:
    """Return how `target` departs from the expectation in `text`. With no target, the expectation picks one."""
    expectation = read_expectation(text)
    if ruled_out := _ruled_out_change(lineage, expectation, text, target):
        return ruled_out
    search = _Search(lineage, expectation)
    target = target or search.contrary_change() or lineage.run.output
    if not expectation.wanted:
        summary = "What you expected names no value to follow, and rules out no change that is on record."
        return Departure(DepartureKind.NOT_ASSESSED, summary, Ref.to(target))
    missing = search.missing_from(target)
    if not missing:
        held = ", ".join(excerpt(wanted.text) for wanted in expectation.wanted[:_MAX_TRACED])
        summary = f"{target.id} holds {held}, as you expected; the rest of its meaning is not assessed."
        return Departure(DepartureKind.PRESENT, summary, Ref.to(target))
    departures = [search.trace(wanted, target) for wanted in missing[:_MAX_TRACED]]
    clearest = min(departures, key=lambda departure: list(DepartureKind).index(departure.fate))
    left_out = f" Of {len(missing):,} missing values, only the first {_MAX_TRACED} were followed."
    return replace(clearest, summary=clearest.summary + left_out) if missing[_MAX_TRACED:] else clearest


def _ruled_out_change(
    lineage: Lineage, expectation: ExpectedResult, text: str, target: Event | None
) -> Departure | None:
    """Return the first change that a denial describes, with every id and figure that the denial names."""
    for denied in expectation.denied:
        named = {term for term in denied if any(map(str.isdigit, term))}
        for attempt, call in changes(lineage.run):
            shared = denied & attempt.terms
            names_action = not shared.isdisjoint(terms_in(action_of(attempt)))
            matches = names_action and named <= shared and len(shared) > _DENIED_SHARE * len(denied)
            if matches and (target is None or lineage.run.reaches(call.id, target.id)):
                did = f"called {attempt.tool} with {excerpt(call.text)}, though you expected {excerpt(text)}"
                lead = Lead(Ref.to(call), f"It {did}", decisive=True)
                summary = f"At {call.id}, {call.agent} {did}"
                return Departure(DepartureKind.RULED_OUT, summary, Ref.to(target or call), (), lead.ref, (lead,))
    return None


class _Search:
    """Looks for the values of one expectation in one run."""

    def __init__(self, lineage: Lineage, expectation: ExpectedResult) -> None:
        self.lineage, self.run, self.expectation = lineage, lineage.run, expectation
        request = next((event for event in self.run.events if event.kind is Kind.TASK), None)
        claims = lineage.claims(request.id) if request else ()
        self.request_terms = frozenset().union(*(claim.statement.terms for claim in claims))

    def contrary_change(self) -> Event | None:
        """Return the change on the expectation's topic that has another value in place of a wanted one."""
        topic = self.expectation.topic
        on_topic = [(len(topic & attempt.terms), call) for attempt, call in changes(self.run)]
        closest = max((shared for shared, _ in on_topic), default=0)
        calls = [call for shared, call in on_topic if shared == closest > 0]
        if calls and all(map(self.missing_from, calls)):
            return next(
                (call for call in calls if any(self._alternative(w, call) for w in self.missing_from(call))), None
            )
        return None

    def missing_from(self, event: Event) -> list[ExpectedValue]:
        claims = self._statement_of(event)
        return [w for w in self.expectation.wanted if not any(w.is_in(claim.statement) for claim in claims)]

    def _statement_of(self, event: Event) -> Sequence[Claim]:
        """Return the claims to hold against the expectation: for a bare answer, those of the labelled answer."""
        labelled = None if self.expectation.topic else labelled_answer(self.lineage, event)
        return self.lineage.sentence(labelled[0]) if labelled else self.lineage.claims(event.id)

    def trace(self, wanted: ExpectedValue, target: Event) -> Departure:
        """Return where a value that `target` lacks was last seen, and the step that then replaced or dropped it."""
        if not (wanted.value or self.expectation.topic) and wanted.terms <= self.request_terms:
            summary = f"{excerpt(wanted.text)} is in the request itself, so a mention of it shows nothing."
            return Departure(DepartureKind.NOT_ASSESSED, summary, Ref.to(target))
        earlier = self.run.upstream(target.id)
        sightings = [claim for event in earlier if (claim := self._claim_with_value(wanted, event))]
        alternative = self._alternative(wanted, target)
        end = alternative[0].ref(alternative[1].text) if alternative else Ref.to(target)
        if not sightings:
            return self._not_seen(wanted, [*earlier, target], alternative, end)
        last = sightings[-1]
        seen = tuple(dict.fromkeys(claim.ref(wanted.text) for claim in (sightings[0], last)))
        later = [event for event in earlier if self.run.reaches(last.event.id, event.id) and event is not last.event]
        steps = [*filter(_is_agent_step, later), target]
        reader = target if last.event.by_human else next(s for s in steps if s is target or is_agent_text(s))
        had = f"{excerpt(wanted.text)} was at {last.event.id}, in {excerpt(last.statement.text, wanted.text)}"
        leads = []
        if alternative:
            value, claim = alternative[1], self._first_mention(alternative, steps)
            put = f"gave {excerpt(value.text)} in its place: {excerpt(claim.statement.text, value.text)}"
            if (
                asked := self._first_mention(alternative, [event for event in later if event.by_human])
            ) is not alternative[0]:
                put += f". The user gave that value too, at {asked.event.id}."
            saw_it = claim.event.agent == reader.agent or self.run.rank[claim.event.id] <= self.run.rank[reader.id]
            leads.append(Lead(claim.ref(value.text), f"{had}. This step {put}", decisive=saw_it))
            if saw_it:
                summary = f"{had}. At {claim.event.id}, {claim.event.agent} {put}"
                return Departure(DepartureKind.REPLACED, summary, end, seen, leads[0].ref, tuple(leads))
        left_out = f"left it out, and no later step on the way to {target.id} has it."
        left_out = "left it out." if reader is target else left_out
        lead = Lead(Ref.to(reader), f"{had}. This step {left_out}", decisive=True)
        summary = f"{had}. At {reader.id}, {reader.agent} {left_out}"
        return Departure(DepartureKind.DROPPED, summary, end, seen, lead.ref, (lead, *leads))

    def _not_seen(
        self, wanted: ExpectedValue, events: Sequence[Event], alternative: _Alternative | None, end: Ref
    ) -> Departure:
        summary = f"{excerpt(wanted.text)} was not found in {end.event}, nor on this subject in any step before it."
        if not alternative:
            return Departure(DepartureKind.NOT_SEEN, summary, end)
        value = alternative[1]
        claim = self._first_mention(alternative, events if value.is_rare else list(filter(_is_agent_step, events)))
        reason = f"It is the first to give {excerpt(value.text)}, where you expected {excerpt(wanted.text)}"
        reason += f": {excerpt(claim.statement.text, value.text)}"
        lead = Lead(claim.ref(value.text), reason, decisive=bool(self.expectation.topic))
        summary += f" In its place is {excerpt(value.text)}, first given at {claim.event.id}."
        return Departure(DepartureKind.NOT_SEEN, summary, end, leads=(lead,))

    def _claim_with_value(self, wanted: ExpectedValue, event: Event) -> Claim | None:
        """Return a claim that gives the wanted value, unless that is likely to be chance."""
        claims = self.lineage.claims(event.id)
        found = [claim for claim in claims if wanted.is_in(claim.statement)]
        if not found or len(claims) == 1:
            return next(iter(found), None)
        if event.kind is Kind.CONFIG and not wanted.value:  # A system prompt lists every option, and chooses none.
            return None
        if wanted.value and wanted.value.is_count and not self.expectation.topic:  # Steps and pages are numbered too.
            return next((claim for claim in found if self._counts_what_was_asked(wanted, claim)), None)
        return next(filter(self._is_on_topic, found), found[0] if wanted.is_rare else None)

    def _counts_what_was_asked(self, wanted: ExpectedValue, claim: Claim) -> bool:
        nouns = {value.noun for value in claim.statement.specifics if wanted.value and value.key == wanted.value.key}
        return not self.request_terms.isdisjoint(nouns) or bool(ANY_ANSWER.search(claim.statement.text))

    def _is_on_topic(self, claim: Claim) -> bool:
        terms = claim.statement.context | claim.statement.anchors
        if topic := self.expectation.topic:
            return not topic.isdisjoint(terms)
        return len(self.request_terms & terms) >= _REQUEST_TERMS

    def _alternative(self, wanted: ExpectedValue, event: Event) -> _Alternative | None:
        """Return the value that an event gives in place of the wanted one, if the words beside it say so."""
        topic, claims = self.expectation.topic, self._statement_of(event)
        alternatives = [
            (claim, value)
            for claim in claims
            if claim.statement.stance is not Stance.NONE or event.kind is Kind.TOOL_CALL
            if claim.statement.form is not Form.HEADING and (value := wanted.alternative_in(claim.statement, topic))
            if not any(other.is_in(claim.statement) for other in self.expectation.wanted)
        ]
        if len({value.text for _, value in alternatives}) == 1:
            claim = alternatives[0][0]
            is_answer = not topic and (len(claims) <= _ANSWER_CLAIMS or self._is_on_topic(claim))
            if is_answer or event.kind is Kind.TOOL_CALL:
                return alternatives[0]
        best = max(alternatives, key=lambda alternative: len(topic & alternative[0].statement.context), default=None)
        return best if best and not topic.isdisjoint(best[0].statement.context) else None

    def _first_mention(self, alternative: _Alternative, events: Sequence[Event]) -> Claim:
        """Return the first claim in the events that gives the alternative value, or else its own claim."""
        own, value = alternative
        claims = (claim for event in events if event is not own.event for claim in self.lineage.claims(event.id))
        return next((c for c in claims if value.is_in(c.statement) and (value.is_rare or self._is_on_topic(c))), own)


def _is_agent_step(event: Event) -> bool:
    return is_agent_text(event) or event.kind is Kind.TOOL_CALL
