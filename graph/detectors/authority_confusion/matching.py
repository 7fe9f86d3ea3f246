"""Recognise a guess in a later claim, by its values or by its words."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from headwater.graph.claims.claim import Claim, Mention
from headwater.graph.claims.differences import name_keys
from headwater.graph.claims.grounding import (
    changes_state,
    earlier_mentions,
    is_derived,
    is_evidence,
    is_long_run,
    possible_matches,
)
from headwater.graph.claims.guesses import Guess, terms_after_hedge, terms_without_hedge
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.claims.similarity import (
    SHORT_PREFIX,
    is_similar,
    same_polarity,
    shared_prefixes,
    shares_prefix,
    term_weight,
)
from headwater.graph.events import Basis, Event, Kind
from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.layout import Form
from headwater.graph.text.statements import Stance, Statement
from headwater.graph.text.values import WEEKDAY, Value, ValueKind, agrees
from headwater.graph.text.word_list import WordList
from headwater.graph.thresholds import RECENT_EVENTS, SHORT_EVENT_CLAIMS, SIGNIFICANT_OVERLAP
from headwater.graph.tools.purposes import Purpose, purpose

_EXPLANATION_WORDS = WordList(en.EXPLANATION_WORDS, zh.EXPLANATION_WORDS)

_RELAY_KINDS = (Kind.MEMORY_READ, Kind.TOOL_RESULT)

_CERTAIN_OVERLAP = 2  # This weight of a guess's new terms identifies the guess in any downstream claim.
_REPLY_SHARE = 1 / 3  # In a direct reply, a third of the new terms is enough.
_DESCRIBED_WEIGHT = 2  # From this weight of terms, a claim says what its number is about.
_TERSE_WEIGHT = 3  # Up to this weight, a guess says so little that a reader has to describe the number anew.
_MAX_GUESSED_OPERANDS = 2  # Each further guessed value makes a chance result likelier.


class GuessMatcher:
    """Recognises one guess, in its own words and in those of the agents that passed it on.

    `hops` are the claims that passed it on as a guess. `new_terms` and `values` grow with what those claims add.
    `results` are the results of code that ran on placeholder data.
    """

    def __init__(self, lineage: Lineage, guess: Guess) -> None:
        self.lineage, self.guess, self.origin = lineage, guess, guess.claim.event
        self.results = _placeholder_results(lineage, guess)
        self.new_terms = guess.new_terms
        self.values = [*guess.values, *_calculated_values(lineage, guess, self.results)]
        self.hops: list[Claim] = []
        self._guessed_terms = terms_after_hedge(guess.claim)
        self._guessed_terms -= _EXPLANATION_WORDS.among(self._guessed_terms)
        # A mention with no new term holds the question, or all the terms of a clause, and so its longest.
        longest = (max(terms_without_hedge(c.statement), key=len, default="") for c in guess.clauses)
        self._prefixes = {term[:SHORT_PREFIX] for term in (*self.new_terms, *guess.question, *longest)}

    @property
    def last_hop(self) -> Claim:
        """Return the latest claim that passed the guess on, or else the guess itself."""
        return self.hops[-1] if self.hops else self.guess.claim

    def learn_from(self, mentions: list[Claim]) -> None:
        """Add the terms and derived values of claims that passed the guess on, since readers may use those instead."""
        self.values += [(claim, value) for claim in mentions if (value := self._derived_value_in(claim))]
        for hop in (hop for hop in mentions if hop.statement.unsure):
            self.new_terms |= hop.statement.terms - self.lineage.known_terms(hop.event, hop.statement.terms)
            self._prefixes |= {term[:SHORT_PREFIX] for term in self.new_terms}

    def mentions_in(self, event: Event) -> list[Claim]:
        """Return the event's claims that mention the guess. Only those with a value or a related term are tested."""
        lineage, guess = self.lineage, self.guess
        figures = lineage.mentions(event.id) if self.values else []
        if figures and not self.is_read_by(event, RECENT_EVENTS):  # Only a reader can have calculated with the guess.
            figures = [figure for _, value in self.values for figure in possible_matches(figures, value)]
        candidates = {claim for claim, _ in figures}
        if not guess.values:
            by_prefix = _claims_by_prefix(lineage, event.id)
            candidates.update(*[by_prefix[prefix] for prefix in self._prefixes if prefix in by_prefix])
        return sorted(filter(self.is_in, candidates), key=lambda claim: claim.position)

    def is_in(self, claim: Claim) -> bool:
        """Return whether the claim mentions the guess. A guess at a value is recognised by the value alone."""
        if self.values and self.value_in(claim):
            return True
        if self.guess.values or (claim.event.kind is Kind.TOOL_CALL and not changes_state(self.lineage, claim.event)):
            return False
        return self._matches_terms(claim)

    def value_in(self, claim: Claim) -> Value | None:
        """Return the guessed value in the claim, or a value that was calculated from it."""
        for candidate in claim.statement.specifics:
            for source, value in possible_matches(self.values, candidate):
                if agrees(value, candidate) and self._is_same_quantity(source, value, claim, candidate):
                    return candidate
        return self._derived_value_in(claim)

    def is_read_by(self, event: Event, latest: int | None = None) -> bool:
        """Return whether the event read the guess or a hop, directly or through a memory or a tool's result.

        If `latest` is given, only that many of the event's inputs count.
        """
        given = _events_given_to(self.lineage, event.id, latest)
        has_read = self.origin.id in given or any(hop.event.id in given for hop in self.hops)
        return has_read or self.briefs_on_own_guess(event)

    def briefs_on_own_guess(self, event: Event) -> bool:
        """Return whether the guesser gives a task. An agent knows its own words, though the log may show no link."""
        return event.agent == self.origin.agent and event.kind is Kind.TASK

    def is_answered_by(self, event: Event) -> bool:
        """Return whether the event hands the guess on, or replies to it. Order shows that only in a short run."""
        run = self.lineage.run
        if self.briefs_on_own_guess(event):
            return True
        if event.kind is Kind.TASK or not self.is_read_by(event):
            return False
        linked = not is_long_run(self.lineage) or Basis.ADJACENT not in run.inputs[event.id].values()
        by_another = event.agent != self.origin.agent or self.origin.kind is Kind.TOOL_RESULT
        return linked and (by_another or bool(self.hops) or event is run.output)

    def is_plainly_in(self, claim: Claim) -> bool:
        """Return whether a fact has a guessed name, settles the guess's question, or is in the guesser's own brief."""
        statement, guess = claim.statement, self.guess
        guessed = statement.terms & guess.new_terms & (self._guessed_terms or guess.new_terms)
        if not (statement.is_fact and (guessed or guess.question)):
            return False
        has_name = not guessed.isdisjoint(name_keys(guess.claim.statement) & name_keys(statement))
        settles_question = term_weight(guess.question & statement.terms) >= _CERTAIN_OVERLAP
        is_premise = bool(guessed) and self.briefs_on_own_guess(claim.event)
        return has_name or is_premise or (settles_question and self.is_answered_by(claim.event))

    def _matches_terms(self, claim: Claim) -> bool:
        statement, new_terms = claim.statement, self.new_terms
        if self.guess.explicit and self.is_plainly_in(claim):
            return True
        point = self._guessed_terms | (new_terms - self.guess.new_terms)
        if not self._guessed_terms.isdisjoint(new_terms) and not shares_prefix(point, statement.terms):
            return False  # It has the subject of the guess, and nothing of what was guessed.
        related = shared_prefixes(statement.terms, new_terms) - new_terms
        related -= related and self.lineage.known_terms(claim.event, related)
        shared = term_weight((new_terms & statement.terms) | related)
        clauses = (clause.statement for clause in self.guess.clauses)
        if shared and (similar := [clause for clause in clauses if is_similar(clause, statement)]):
            return any(same_polarity(clause, statement) for clause in similar)
        if self.guess.explicit:
            enough_in_a_reply = shared >= min(SIGNIFICANT_OVERLAP, _REPLY_SHARE * term_weight(new_terms)) > 0
            if enough_in_a_reply and self.is_answered_by(claim.event):
                return True
            if statement.is_fact and self.is_contained_in(statement) and self.is_read_by(claim.event):
                return True
        return shared >= _CERTAIN_OVERLAP or shared >= max(SIGNIFICANT_OVERLAP, term_weight(new_terms) / 2)

    def is_contained_in(self, statement: Statement) -> bool:
        """Return whether the statement holds every term of one of the guess's clauses."""
        guessed = (clause.statement for clause in self.guess.clauses if same_polarity(clause.statement, statement))
        return any(frozenset() < terms_without_hedge(clause) <= statement.terms for clause in guessed)

    def _is_same_quantity(self, source: Claim, value: Value, claim: Claim, candidate: Value) -> bool:
        """Return whether two equal numbers are about the same thing."""
        count_and_measure = (value.noun and candidate.unit) or (value.unit and candidate.noun)
        if count_and_measure and not candidate.distinctive:
            return False  # 16 streams and 16 minutes.
        beside = self.lineage.claims(source.event.id)[:SHORT_EVENT_CLAIMS]
        names = {v.key for other in (source, *beside) for v in other.statement.values if v.kind is ValueKind.NAME}
        topic = (self.guess.topic | source.statement.terms) - names  # Unrelated claims may name the same company.
        if candidate.distinctive or shares_prefix(topic, claim.statement.context - names):
            return True
        if (label := source.statement.word_before(value)) and label == claim.statement.word_before(candidate):
            return True  # Both say "Ward 9".
        source_weight, claim_weight = (term_weight(one.statement.terms - names) for one in (source, claim))
        replies_to_terse_guess = candidate.unit and source_weight <= _TERSE_WEIGHT and self.is_read_by(claim.event)
        described_differently = min(source_weight, claim_weight) >= _DESCRIBED_WEIGHT and not replies_to_terse_guess
        return not described_differently and (candidate.unit is not None or candidate.has_two_digits)

    def _derived_value_in(self, claim: Claim) -> Value | None:
        """Return a value of the claim that follows from the guess, and not from evidence alone."""
        lineage, guessed = self.lineage, self.guess.values[:_MAX_GUESSED_OPERANDS]
        if not (guessed and claim.statement.specifics and self.is_read_by(claim.event, RECENT_EVENTS)):
            return None
        for candidate in _unmentioned_values(lineage, claim):
            from_the_guess = any(is_derived(lineage, claim, candidate, using=value) for _, value in guessed)
            if from_the_guess and not is_derived(lineage, claim, candidate, partial(is_evidence, lineage)):
                return candidate
        return None


@cached_per_lineage
def _claims_by_prefix(lineage: Lineage, event: str) -> dict[str, list[Claim]]:
    """Return, for each short prefix, the event's claims that have a term with that prefix."""
    holders = defaultdict(list)
    for claim in lineage.claims(event):
        for term in claim.statement.terms:
            holders[term[:SHORT_PREFIX]].append(claim)
    return holders


@cached_per_lineage
def _events_given_to(lineage: Lineage, event: str, latest: int | None) -> set[str]:
    """Return the ids of an event's latest inputs, and of the inputs of the memories and results among those."""
    inputs = lineage.input_events(lineage.run[event])[:latest]
    relays = (source for source in inputs if source.kind in _RELAY_KINDS)
    return {source.id for source in inputs}.union(*(lineage.run.inputs[relay.id] for relay in relays))


@cached_per_lineage
def _unmentioned_values(lineage: Lineage, claim: Claim) -> list[Value]:
    """Return the claim's values that no earlier claim gives, other than counts and weekdays."""
    values = (value for value in claim.statement.specifics if not value.is_count and value.unit != WEEKDAY)
    return [value for value in values if not any(earlier_mentions(lineage, claim, value))]


def _calculated_values(lineage: Lineage, guess: Guess, results: list[Event]) -> Iterator[Mention]:
    """Yield the new numbers that rest on the guess: in the rest of its event, or in the results of code run on it."""
    origin = guess.claim
    later = [claim for claim in lineage.claims(origin.event.id) if claim.statement.start > origin.statement.start]
    for claim in (*later[:SHORT_EVENT_CLAIMS], *(claim for result in results for claim in lineage.claims(result.id))):
        for value in (value for value in claim.statement.values if value.kind is ValueKind.QUANTITY):
            is_new = all(c.rank >= origin.rank for c, _ in earlier_mentions(lineage, claim, value))
            derived = (is_derived(lineage, claim, value, using=v) for _, v in guess.values[:_MAX_GUESSED_OPERANDS])
            if is_new and (origin.statement.stance is Stance.ASSUMED or any(derived)):
                yield claim, value


def _placeholder_results(lineage: Lineage, guess: Guess) -> list[Event]:
    """Return the results of the code that holds placeholder data, or of calls that take its figures."""
    if guess.claim.statement.stance_cue is not Cue.PLACEHOLDER:
        return []
    run, event = lineage.run, guess.claim.event
    has_code = any(claim.statement.form is Form.CODE for claim in lineage.claims(event.id))
    readers = [run[id] for id in run.readers[event.id]]
    if has_code and not run.records_tools:
        return [reader for reader in readers[:1] if reader.agent != event.agent and reader is not run.output]
    calls = [reader for reader in readers if reader.kind is Kind.TOOL_CALL]
    if guess.values and not has_code:
        calls = [call for call in calls if any(value.text in call.text for _, value in guess.values)]
    readers += [run[id] for call in calls for id in run.readers[call.id]]
    return [reader for reader in readers if reader.kind is Kind.TOOL_RESULT and purpose(reader) is not Purpose.READ]
