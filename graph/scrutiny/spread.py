"""One guess on its way downstream: who passed it on as a guess, and who used it as a fact."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from heapq import heappop, heappush

from headwater.graph.claims import Claim
from headwater.graph.events import Basis, Event, Kind
from headwater.graph.language.cues import Cue
from headwater.graph.language.han import in_chinese
from headwater.graph.language.layout import Form
from headwater.graph.language.statements import Stance, Statement, terms_in
from headwater.graph.language.values import Sort, Value, agrees
from headwater.graph.likeness import SAME, akin, kin, likeness, mass, same_polarity
from headwater.graph.lineage import Lineage, keys
from headwater.graph.scrutiny.elimination import orphan
from headwater.graph.scrutiny.grounds import (
    BRIEF,
    call_of,
    derived,
    evidenced,
    is_evidence,
    known_terms,
    speaks,
    tellings,
)
from headwater.graph.scrutiny.guesses import Guess
from headwater.graph.scrutiny.outcomes import Outcome, Purpose, outcome, purpose
from headwater.graph.scrutiny.support import unsure


class Spread:
    """`hops` keep the hedge and `uses` do not. `echoes` are the doubts voiced with a hop, which are no new guesses.

    `by_elimination` says that the first use shares no word with the guess, and `still_hedged` that one who read that
    use knew it for a guess, so that it may hold a hedge that we do not know.
    """

    def __init__(self, lineage: Lineage, guess: Guess) -> None:
        self._lineage, self._run, self._guess = lineage, lineage.run, guess
        self._origin = guess.claim.event
        self._results = _results_of(lineage, self._origin) if guess.claim.said.why is Cue.STAND_IN else []
        self._values = [*guess.values, *self._consequences()]
        sentence = lineage.sentence(guess.claim)
        self._named = {value.key for claim in sentence for value in claim.said.specifics}
        self.hops: list[Claim] = []
        self.echoes: list[Claim] = []
        self.uses: list[Claim] = []
        self.by_elimination = self.still_hedged = False
        # Running code on stand-in data is harmless, until its result is given as the answer.
        self._premises = (
            (Purpose.ACTING,) if guess.claim.said.why is Cue.STAND_IN else (Purpose.ACTING, Purpose.UNKNOWN)
        )
        self._follow()

    def value_in(self, claim: Claim) -> Value | None:
        """The guessed value in a claim, or one worked out from it."""
        for told in claim.said.specifics:
            if any(
                _either_agrees(value, told) and self._same_thing(source, value, claim, told)
                for source, value in self._values
            ):
                return told
        return self._worked_out_in(claim)

    def _worked_out_in(self, claim: Claim) -> Value | None:
        if self._reads_it(claim.event):
            for told in claim.said.specifics:
                worked_out = (derived(self._lineage, claim, told, using=value) for _, value in self._guess.values[:2])
                if (
                    not any(tellings(self._lineage, claim, told))
                    and any(worked_out)
                    and not derived(self._lineage, claim, told, partial(is_evidence, self._lineage))
                ):
                    return told
        return None

    def _follow(self) -> None:
        lineage, run = self._lineage, self._run
        anchors = self._guess.fresh.union(*(keys(claim) for claim, _ in self._values))
        seen = {claim.event.id for claim in lineage.after(self._origin, anchors)} | {
            *lineage.run.readers[self._origin.id]
        }
        pending = sorted(map(run.rank.__getitem__, seen))
        while pending:
            event = run.ordered[heappop(pending)]
            if run.reaches(self._origin.id, event.id) and self._visit(event) and not self.uses:
                for reader in set(lineage.run.readers[event.id][:BRIEF]) - seen:
                    seen.add(reader)
                    heappush(pending, run.rank[reader])

    def _consequences(self) -> Iterator[tuple[Claim, Value]]:
        """What is worked out from a guess is no better than the guess, even when code works it out."""
        lineage, guess = self._lineage, self._guess.claim
        claims = [claim for claim in lineage.claims(self._origin.id) if claim.said.start > guess.said.start][:BRIEF]
        claims += [claim for result in self._results for claim in lineage.claims(result.id)]
        for claim in claims:
            for value in (value for value in claim.said.values if value.sort is Sort.QUANTITY):
                worked_out = (derived(lineage, claim, value, using=given) for _, given in self._guess.values[:2])
                older = (lineage.rank(earlier) < lineage.rank(guess) for earlier, _ in tellings(lineage, claim, value))
                if not any(older) and (guess.said.stance is Stance.ASSUMED or any(worked_out)):
                    yield claim, value

    def _visit(self, event: Event) -> bool:
        """Note the guess in an event, and say whether those who read that event may have it from there."""
        claims = self._lineage.claims(event.id)
        acts = event.kind is Kind.TOOL_CALL and purpose(event) in self._premises
        if event in self._results:
            return True
        if not (speaks(event) or acts):
            return event.kind is Kind.MEMORY_READ or (
                event.kind is Kind.TOOL_RESULT and not all(is_evidence(self._lineage, c) for c in claims[:BRIEF])
            )
        mentions = [claim for claim in claims if self._mentions(claim)]
        warnings = [claim for claim in claims if self._warns(claim, mentions)]
        if kept := [claim for claim in mentions if _keeps_hedge(claim)] or warnings:
            about = [claim for claim in kept if mentions or self._alludes(claim)]
            self.hops += [] if self.uses else about[:1]
            self._take_up(mentions)
            doubts = any(claim.said.unsure and claim.said.why is not Cue.SEEMING for claim in kept)
            read_the_use = self.uses and self.uses[0].event.id in self._run.inputs[event.id]
            self.still_hedged |= bool(read_the_use and mentions and doubts)
            self.echoes += (
                [claim for claim in claims if claim.said.unsure and (claim in about or not claim.said.specifics)]
                if about
                else []
            )
            return bool(about)
        uses = [claim for claim in mentions if _relies_on(claim) and not self._verified(claim)]
        if not mentions and not self.uses and (reworded := self._orphan(event)):
            uses, self.by_elimination = [reworded], True
        self.uses += sorted(uses, key=lambda claim: not self.value_in(claim))
        return bool(mentions)

    def _take_up(self, hops: list[Claim]) -> None:
        """Those who read a hop may have the guess in the hop's own words, or as a figure that it worked out."""
        self._values += [(claim, value) for claim in hops if (value := self._worked_out_in(claim))]
        for hop in (hop for hop in hops if hop.said.unsure):
            new = hop.said.terms - known_terms(self._lineage, hop.event, hop.said.terms)
            self._guess = replace(self._guess, fresh=self._guess.fresh | new)

    def _alludes(self, warning: Claim) -> bool:
        """Whether a doubt is about the guess: it has a word of it, or its speaker had read nothing else."""
        others = [e for e in self._lineage.read_by(warning.event) if e.kind is not Kind.TASK and not e.by_human]
        only_source = (
            len(others) == 1
            and not warning.said.specifics
            and self._reads_it(warning.event)
            and len(self._run.events) <= BRIEF
        )
        return only_source or akin(self._guess.fresh, warning.said.context)

    def _reads_it(self, event: Event) -> bool:
        """Whether an event read the guess or a hop, itself or through a memory or a handed-over copy."""
        carriers = {claim.event.id for claim in (self._guess.claim, *self.hops)}
        relays = [e for e in self._lineage.read_by(event) if e.kind in (Kind.MEMORY_READ, Kind.TOOL_RESULT)]
        return any(not carriers.isdisjoint(self._run.inputs[reader.id]) for reader in (event, *relays))

    def _same_thing(self, source: Claim, value: Value, claim: Claim, told: Value) -> bool:
        """The same number about something else is no match. Both may well name the same company."""
        said = self._lineage.claims(source.event.id)[:BRIEF]
        names = {v.key for other in (source, *said) for v in other.said.values if v.sort is Sort.NAME}
        if told.distinctive or akin((self._guess.topic | source.said.terms) - names, claim.said.context - names):
            return True
        described = min(mass(said.terms - names) for said in (source.said, claim.said)) >= 2
        counts_another = value.noun and told.noun and value.noun != told.noun
        described = described and not (
            told.unit and self._reads_it(claim.event) and mass(source.said.terms - names) <= 3
        )
        return not (described or counts_another) and (told.unit is not None or abs(told.number) >= 10 * told.step)

    def _mentions(self, claim: Claim) -> bool:
        guess, said = self._guess, claim.said
        if self.value_in(claim):
            return True
        if guess.values or (claim.event.kind is Kind.TOOL_CALL and purpose(claim.event) is not Purpose.ACTING):
            return False
        if Cue.SPEAKER in said.cues and not said.unsure and claim.event.agent == self._origin.agent:
            return False
        related = kin(said.terms, guess.fresh) - guess.fresh
        shared = mass((guess.fresh & said.terms) | (related - known_terms(self._lineage, claim.event, related)))
        alike = [clause.said for clause in guess.clauses if likeness(clause.said, said) >= SAME]
        if shared and alike:
            return any(same_polarity(clause, said) for clause in alike)
        acronym = any(word.isupper() and len(word) <= 5 for word in said.wording(guess.fresh))
        rare = acronym or any(len(term) > 7 for term in guess.fresh & said.terms)
        if (rare or 0 < mass(guess.fresh) <= 3 * shared) and guess.outright and self._follows_alone(claim.event):
            return True
        return shared >= 2 or shared >= max(1.5, mass(guess.fresh) / 2)

    def _warns(self, claim: Claim, mentions: list[Claim]) -> bool:
        """A warning beside the telling. Where the guess is not named, any doubt in a brief event may be about it."""
        said = claim.said
        if _asks_for_check(said):
            return Cue.POINTER in said.cues or len(said.terms) <= 1 or akin(self._guess.claim.said.terms, said.terms)
        if not (said.unsure or (said.admits_gap and said.form is not Form.HEADING)) or said.why is Cue.SEEMING:
            return False
        if not mentions:
            return len(self._lineage.claims(claim.event.id)) <= BRIEF
        draws_on_it = said.cue in ("may", "might", "could")
        if any(told.said.start == said.start for told in mentions) and said.clause.opener is not Cue.CONSEQUENCE:
            if not self._guess.values and not said.anchors.isdisjoint(self._named):
                return True
            if mass(said.terms) <= 2 and not draws_on_it:
                return not said.specifics  # As in "put twelve hours, marked as a guess".
        about = self._guess.topic.union(*(mention.said.anchors for mention in mentions))
        doubts = said.why is not Cue.HEDGE or Cue.POINTER in said.cues
        return doubts and not said.specifics and (not about.isdisjoint(said.terms) or mass(said.terms) <= 1)

    def _verified(self, claim: Claim) -> bool:
        told = self.value_in(claim)
        if told is None:
            return self._checked_before(claim.event)
        if self._follows_from_evidence(claim, told) or self._told_elsewhere(claim, told):
            return True
        if any(c.event in self._results and agrees(value, told) for c, value in self._values):
            return False
        return evidenced(self._lineage, claim, told, self._origin) or (
            (told.is_count or told.sort is Sort.LITERAL or claim.said.negated) and self._checked_before(claim.event)
        )

    def _told_elsewhere(self, claim: Claim, told: Value) -> bool:
        """Whether it has the figure from someone who never saw the guess, and is closer to their words."""
        guessed = likeness(self._guess.claim.said, claim.said)
        return any(
            source.said.is_fact
            and not (unsure(source) or self._run.reaches(self._origin.id, source.event.id))
            and any(agrees(value, told) for value in source.said.specifics)
            and likeness(source.said, claim.said) >= guessed
            for source in self._lineage.read(claim)
        )

    def _follows_from_evidence(self, claim: Claim, told: Value) -> bool:
        """Whether the event shows its working, as in "8% of deliveries, 4 out of 50"."""
        lineage = self._lineage
        shown = {value.key for other in lineage.claims(claim.event.id) for value in other.said.specifics}

        def is_shown(earlier: Claim) -> bool:
            return is_evidence(lineage, earlier) and all(value.key in shown for value in earlier.said.specifics)

        return told.sort is Sort.QUANTITY and derived(lineage, claim, replace(told, bound=None), is_shown)

    def _checked_before(self, event: Event) -> bool:
        """Whether a tool or a person has spoken to the matter since it was last called a guess."""
        lineage, guess = self._lineage, self._guess
        last = (guess.claim, *self.hops)[-1]
        said = [claim.said for claim in lineage.claims(last.event.id)]
        requested = any(map(_asks_for_check, said)) or not any(other.is_fact and other.terms for other in said)
        for source in self._run.ordered[lineage.rank(last) + 1 : self._run.rank[event.id]][-4 * BRIEF :]:
            looked = source.kind is Kind.TOOL_RESULT and purpose(source) is not Purpose.ACTING
            claims = [claim for claim in lineage.claims(source.id) if is_evidence(lineage, claim)]
            if not (looked or source.by_human) or not claims or outcome(source) is Outcome.FAILED:
                continue
            call = call_of(lineage, source)
            words = terms_in(f"{source.tool or ''} {call.text if call else ''}").union(*(c.said.terms for c in claims))
            prompted = self._run.reaches(last.event.id, source.id)
            in_its_words = mass(guess.fresh & words) >= min(1.5, mass(guess.fresh)) > 0
            if in_its_words or (prompted and (requested or akin(guess.claim.said.terms, words))):
                return True
        return False

    def _orphan(self, event: Event) -> Claim | None:
        """A guess at a figure that leaves no trace of the figure was not used."""
        guess = self._guess
        if guess.values or not guess.outright or not self._follows_alone(event) or self._checked_before(event):
            return None
        return orphan(self._lineage, guess, event)

    def _follows_alone(self, event: Event) -> bool:
        """Whether the event is known to be another agent's answer to the guess. Order alone shows that only in a short
        run, and a fresh result in another language may be what it is retelling."""
        run = self._run
        if event.kind is Kind.TASK or not self._reads_it(event):
            return False
        linked = len(run.events) <= BRIEF or Basis.ADJACENT not in run.inputs[event.id].values()
        results = [source for source in self._lineage.read_by(event) if source.kind is Kind.TOOL_RESULT]
        translating = any(in_chinese(result.text) != in_chinese(event.text) for result in results)
        return (
            linked and not translating and (event.agent != self._origin.agent or bool(self.hops) or event is run.output)
        )


def _results_of(lineage: Lineage, event: Event) -> list[Event]:
    """The results of running what an event holds."""
    run = lineage.run
    readers = [run[id] for id in lineage.run.readers[event.id]]
    readers += [run[id] for reader in readers if reader.kind is Kind.TOOL_CALL for id in lineage.run.readers[reader.id]]
    if not run.records_tools and any(claim.said.form is Form.CODE for claim in lineage.claims(event.id)):
        return [reader for reader in readers[:1] if reader.agent != event.agent and reader is not run.output]
    return [reader for reader in readers if reader.kind is Kind.TOOL_RESULT and purpose(reader) is not Purpose.LOOKING]


def _either_agrees(guessed: Value, told: Value) -> bool:
    """A guess at "the 18th" may come back as "18 January"."""
    return agrees(guessed, told) or (told.sort is Sort.DATE and agrees(told, guessed))


def _asks_for_check(said: Statement) -> bool:
    if said.cues.get(Cue.CHECK, "").lower() == "ask" and Cue.LISTENER in said.cues:
        return False  # Advice to the user.
    ordered = said.stance is Stance.NONE and Cue.COMMAND in said.cues
    return (
        (Cue.CHECK in said.cues or Cue.REACH in said.cues)
        and not said.negated
        and (ordered or (said.unsure and Cue.LISTENER in said.cues))
    )


def _keeps_hedge(claim: Claim) -> bool:
    return unsure(claim) or claim.said.why is Cue.CONDITION or (claim.said.admits_gap and not claim.said.specifics)


def _relies_on(claim: Claim) -> bool:
    """An order rests on the figure in it, unless the order is to check that figure."""
    said = claim.said
    if said.stance is Stance.ASSERTED or claim.event.kind is Kind.TOOL_CALL:
        return not said.retracts
    return bool(said.specifics) and Cue.CHECK not in said.cues and said.form is not Form.CODE
