"""A guess with no source that a later step takes for a fact, with no check between."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from headwater.graph.claims import Claim
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Severity
from headwater.graph.grounds import call_of, coverage, derived, evidenced, is_evidence, speaks, tellings
from headwater.graph.guesses import Guess, Support, guesses, unsure
from headwater.graph.language.cues import Cue
from headwater.graph.language.layout import Form
from headwater.graph.language.statements import Stance
from headwater.graph.language.values import Sort, Value, agrees
from headwater.graph.likeness import SAME, likeness, mass, retells
from headwater.graph.lineage import Lineage, keys
from headwater.graph.outcomes import Outcome, Purpose, outcome, purpose
from headwater.graph.telling import finding, quoted

_BRIEF = 16  # In an event of more clauses than this, there is too much else that a sentence could come from.


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    told: set[Claim] = set()
    unknown = []
    for guess in guesses(lineage):
        if guess.claim in told:
            continue
        spread = _Spread(lineage, guess)
        spread.follow()
        told.update(spread.hops)
        if not spread.uses or spread.uses[0] in told:
            continue
        told.update(spread.uses)
        if guess.support is Support.UNKNOWN and not guess.claim.said.unsure:
            unknown.append(guess.claim.event.id)
        else:
            yield spread.finding()
    if unknown:
        reason = "claims of low or medium confidence were reused, but the log holds neither their sources nor any tool"
        yield NotAssessed(lineage.run.id, reason, Fault.AUTHORITY_CONFUSION, tuple(dict.fromkeys(unknown)))


@dataclass(slots=True)
class _Spread:
    """One guess on its way downstream. `hops` keep the hedge, and `uses` do not."""

    lineage: Lineage
    guess: Guess
    hops: list[Claim] = field(default_factory=list)
    uses: list[Claim] = field(default_factory=list)
    values: list[tuple[Claim, Value]] = field(default_factory=list)
    by_elimination: bool = False
    by_value: bool = False

    def follow(self) -> None:
        lineage, run, origin = self.lineage, self.lineage.run, self.guess.claim.event
        self.values = [*self.guess.values, *self._consequences()]
        anchors = self.guess.fresh.union(*(keys(claim) for claim, _ in self.values))
        pending = {claim.event.id for claim in self.lineage.after(origin, anchors)} | set(lineage.readers[origin.id])
        done = set()
        while pending:
            event = run[min(pending, key=run.rank.__getitem__)]
            pending.remove(event.id)
            done.add(event.id)
            if run.reaches(origin.id, event.id) and self._visit(event) and not self.uses:
                pending |= set(lineage.readers[event.id]) - done

    def _consequences(self) -> Iterator[tuple[Claim, Value]]:
        """What is worked out from an assumption is no better than the assumption, even when code works it out."""
        lineage, guess = self.lineage, self.guess
        origin, assumed = guess.claim.event, guess.claim.said.stance is Stance.ASSUMED
        claims = [claim for claim in lineage.claims(origin.id) if claim.said.start > guess.claim.said.start]
        if guess.claim.said.why is Cue.STAND_IN:
            claims += [claim for result in _results_of(lineage, origin) for claim in lineage.claims(result.id)]
        for claim in claims:
            for value in claim.said.specifics:
                worked_out = any(derived(lineage, claim, value, using=given) for _, given in guess.values[:2])
                if value.sort is Sort.QUANTITY and (worked_out or assumed):
                    sources = [earlier for earlier, _ in tellings(lineage, claim, value)]
                    if all(lineage.rank(source) >= lineage.run.rank[origin.id] for source in sources):
                        yield claim, value

    def _visit(self, event: Event) -> bool:
        """Whether the guess is in the event, hedged or not."""
        claims = self.lineage.claims(event.id)
        acts = event.kind is Kind.TOOL_CALL and purpose(event) is not Purpose.LOOKING
        if not (speaks(event) or acts):
            return not event.by_human and (
                event.kind is Kind.MEMORY_READ
                or self.guess.claim.said.why is Cue.STAND_IN
                or _hands_over(self.lineage, event)
            )
        mentions = [claim for claim in claims if self._mentions(claim)]
        caveats = [claim for claim in claims if self._is_caveat(claim, alone=not mentions)]
        if kept := [claim for claim in mentions if _keeps_hedge(claim)] or caveats:
            self.hops += [] if self.uses else kept[:1]
            return True
        uses = [claim for claim in mentions if _relies_on(claim) and not self._verified(claim)]
        if not mentions and not acts and not self.uses and (orphan := self._orphan(event)):
            uses, self.by_elimination = [orphan], True
        if uses and not self.uses:
            self.by_value = any(self._value_in(claim) for claim in uses)
        self.uses += sorted(uses, key=lambda claim: not self._value_in(claim))
        return bool(mentions or uses)

    def _value_in(self, claim: Claim) -> Value | None:
        for told in claim.said.specifics:
            if any(
                agrees(value, told) and self._same_thing(source, value, claim, told) for source, value in self.values
            ):
                return told
        if claim.event.id in self.lineage.readers[self.guess.claim.event.id] and len(self.guess.values) <= 2:
            for told in (told for told in claim.said.specifics if not any(tellings(self.lineage, claim, told))):
                if any(derived(self.lineage, claim, told, bool, value) for _, value in self.guess.values):
                    return told
        return None

    def _same_thing(self, source: Claim, value: Value, claim: Claim, told: Value) -> bool:
        names = {v.key for c in (source, claim) for v in c.said.values if v.sort is Sort.NAME}
        topic = {term[:4] for term in (self.guess.topic | _asked(self.lineage, source.event)) - names}
        if not topic.isdisjoint(term[:4] for term in claim.said.context - names):
            return True
        described = min(mass(said.terms - names) for said in (source.said, claim.said)) >= 2
        if value.noun and told.noun and value.noun != told.noun and value.noun != source.said.clause.order[-1:]:
            return told.distinctive
        return told.distinctive or (not described and (told.unit is not None or abs(told.number) >= 10 * told.step))

    def _mentions(self, claim: Claim) -> bool:
        if self._value_in(claim):
            return True
        if self.guess.values or (claim.event.kind is Kind.TOOL_CALL and purpose(claim.event) is not Purpose.ACTING):
            return False
        shared = mass(self.guess.fresh & claim.said.terms)
        alike = [clause for clause in self.guess.clauses if likeness(clause.said, claim.said) >= SAME]
        if shared and alike:
            return any(clause.said.negated == claim.said.negated for clause in alike)
        return shared >= max(2, mass(self.guess.fresh) / 2)

    def _is_caveat(self, claim: Claim, *, alone: bool) -> bool:
        """A warning elsewhere in the event. Where the guess is not named, any doubt may be about it."""
        said = claim.said
        if not (said.unsure or said.admits_gap) or said.why is Cue.SEEMING:
            return False
        if alone:
            return len(self.lineage.claims(claim.event.id)) <= _BRIEF
        about = self.guess.topic.union(*(keys(source) for source, _ in self.values))
        doubting = said.why in (Cue.DOUBT, Cue.ASSUME, Cue.STAND_IN) or said.admits_gap or Cue.POINTER in said.cues
        return doubting and (not about.isdisjoint(said.anchors) or mass(said.context) <= 2) and not said.specifics

    def _verified(self, claim: Claim) -> bool:
        if told := self._value_in(claim):
            made_up = self.guess.claim.said.why is Cue.STAND_IN and any(
                told.key == v.key for c, v in self.values if c.event.kind is Kind.TOOL_RESULT
            )
            return not made_up and evidenced(self.lineage, claim, told)
        return self._checked_before(claim.event, (self.guess.topic & claim.said.context) | self.guess.fresh)

    def _checked_before(self, event: Event, terms: frozenset[str]) -> bool:
        """Whether something was found out since the guess, by someone who knew of it or in its own words."""
        lineage, origin = self.lineage, self.guess.claim.event
        since = [c for c in lineage.before(event, terms) if lineage.rank(c) > lineage.run.rank[origin.id]]
        for claim in since:
            if claim.event.kind is Kind.TOOL_CALL and purpose(claim.event) is not Purpose.ACTING:
                results = [lineage.run[id] for id in lineage.readers[claim.event.id]]
                prompted = lineage.run.reaches(origin.id, claim.event.id) or claim.said.terms & self.guess.fresh
                if prompted and any(e.kind is Kind.TOOL_RESULT and outcome(e) is Outcome.OK for e in results):
                    return True
            elif (
                is_evidence(lineage, claim)
                and outcome(claim.event) is Outcome.OK
                and claim.said.terms & self.guess.fresh
            ):
                return True
        return False

    def _orphan(self, event: Event) -> Claim | None:
        """A wholly reworded guess: a plain statement, straight after it, that nothing else accounts for."""
        lineage, guess = self.lineage, self.guess
        read, carriers = lineage.read_by(event), {claim.event.id for claim in (guess.claim, *self.hops)}
        read += [
            source for e in read if e.kind in (Kind.MEMORY_READ, Kind.TOOL_RESULT) for source in lineage.read_by(e)
        ]
        if guess.values or not guess.outright or carriers.isdisjoint(e.id for e in read):
            return None
        if max(len(lineage.claims(e.id)) for e in (event, guess.claim.event)) > _BRIEF:
            return None
        origin = guess.claim.event
        if any(
            e.kind is Kind.TOOL_RESULT
            and call_of(lineage, e)
            and lineage.run.reaches(origin.id, e.id)
            and outcome(e) is Outcome.OK
            for e in read
        ):
            return None
        if self._checked_before(event, guess.topic):
            return None

        def other(earlier: Claim) -> bool:
            return (
                earlier.said.stance is not Stance.NONE and not unsure(earlier) and not earlier.said.admits_gap
                if earlier.event.id in carriers and earlier.said.unsure or earlier in guess.clauses
                else earlier.said.stance is not Stance.NONE
                and not earlier.said.admits_gap
                and not earlier.said.unsure
                and earlier.event.kind is not Kind.TOOL_CALL
            )

        scored = [
            (mass(claim.said.terms) * (1 - share) + 2 * mass(claim.said.terms & guess.topic), claim)
            for claim in lineage.claims(event.id)
            if _states_a_fact(claim) and (share := coverage(lineage, claim, other)) <= 0.4
        ]
        score, best = max(scored, key=lambda pair: pair[0], default=(0, None))
        return best if score >= 2 else None

    def finding(self) -> Finding:
        guess, use = self.guess.claim, self.uses[0]
        long = max(len(self.lineage.claims(claim.event.id)) for claim in (guess, use)) > 2 * _BRIEF
        proven = not long or (self.by_value and self.lineage.run.records_tools and self.guess.outright)
        noun = "an assumption" if guess.said.stance is Stance.ASSUMED else "a guess"
        whose = (
            f"{noun} by {guess.event.agent}" if guess.event.agent != use.event.agent else f"its own {noun.split()[1]}"
        )
        if self.by_elimination:
            summary = f"{use.event.agent} stated as fact what only {whose} accounts for (the link is inferred)"
        else:
            summary = f"{use.event.agent} {'acted on' if use.event.kind is Kind.TOOL_CALL else 'took'} {whose}"
            summary += " without a check" if use.event.kind is Kind.TOOL_CALL else " for a fact"
        return finding(
            self.lineage,
            Fault.AUTHORITY_CONFUSION,
            f"{summary}: {quoted(use)}",
            Cause.BAD_CONTEXT,
            proven=proven,
            origin=guess.ref(guess.said.cue),
            hops=[hop.ref(hop.said.cue) for hop in self.hops if self.lineage.run.reaches(hop.event.id, use.event.id)],
            at=use,
            marks=[told.text] if (told := self._value_in(use)) else use.said.wording(self.guess.fresh),
            repeats=self.uses[1:],
        )


def _results_of(lineage: Lineage, event: Event) -> list[Event]:
    """The results of running what an event holds."""
    run = lineage.run
    readers = [run[id] for id in lineage.readers[event.id]]
    readers += [run[id] for reader in readers if reader.kind is Kind.TOOL_CALL for id in lineage.readers[reader.id]]
    return [reader for reader in readers if reader.kind is Kind.TOOL_RESULT and purpose(reader) is not Purpose.LOOKING]


def _hands_over(lineage: Lineage, event: Event) -> bool:
    return any(lineage.parent(claim) for claim in lineage.claims(event.id)[:_BRIEF])


def _asked(lineage: Lineage, event: Event) -> frozenset[str]:
    task = lineage.run.parent(event.id) or next((e for e in lineage.run.events[:1] if e.kind is Kind.TASK), None)
    claims: Sequence[Claim] = lineage.claims(task.id) if task else ()
    return frozenset().union(*(claim.said.terms for claim in claims)) if len(claims) <= 3 else frozenset()


def _keeps_hedge(claim: Claim) -> bool:
    return unsure(claim) or claim.said.why is Cue.CONDITION or (claim.said.admits_gap and not claim.said.specifics)


def _relies_on(claim: Claim) -> bool:
    """An order rests on the figure in it, unless the order is to check that figure."""
    said = claim.said
    if said.stance is Stance.ASSERTED or claim.event.kind is Kind.TOOL_CALL:
        return Cue.CHANGE not in said.cues or not said.negated
    return bool(said.specifics) and Cue.CHECK not in said.cues and said.form is not Form.CODE


def _states_a_fact(claim: Claim) -> bool:
    said = claim.said
    chatty = Cue.COURTESY in said.cues or Cue.SPEAKER in said.cues
    return said.stance is Stance.ASSERTED and said.form is not Form.HEADING and not chatty
