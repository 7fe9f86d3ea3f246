"""The guesses in a run: claims that their author was unsure of, and that nothing before them bears out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import groupby

from headwater.graph.claims import Claim
from headwater.graph.events import Confidence, Event, Kind
from headwater.graph.grounds import derived, is_evidence, known_terms, speaks, task_of, tellings
from headwater.graph.language.cues import Cue
from headwater.graph.language.layout import Form
from headwater.graph.language.statements import Stance, terms_in
from headwater.graph.language.values import Sort, Value
from headwater.graph.likeness import SAME, likeness, mass, retells, same_polarity
from headwater.graph.lineage import Lineage
from headwater.graph.outcomes import Outcome, outcome
from headwater.graph.setbacks import reports

_UNSURE = (Confidence.LOW, Confidence.MEDIUM)
_BORNE_OUT = 0.6  # The share of its words that evidence must hold, for a claim without a value.


class Support(StrEnum):
    """What a claim's declared sources come to."""

    OUTSIDE = "outside"  # A URL or a path, which we cannot open and so do not doubt.
    EVIDENCE = "evidence"  # A tool result or the user's words, which can be held against the claim.
    NONE = "none"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Guess:
    """`values` and `fresh` are the values and terms that only this guess gives. `topic` is what it is about."""

    claim: Claim
    clauses: Sequence[Claim]
    values: Sequence[tuple[Claim, Value]]
    fresh: frozenset[str]
    topic: frozenset[str]
    support: Support
    outright: bool  # Its author plainly called it unsure, and did not only soften it with a "seems".


def declared(claim: Claim) -> tuple[Confidence | None, tuple[str, ...] | None]:
    """A claim's confidence and sources: its own entry in `claims`, else its event's."""
    event = claim.event
    for entry in event.claims:
        if claim.said.words.rstrip(".。") in entry.text or entry.text.rstrip(".。") in claim.said.words:
            return entry.confidence or event.confidence, event.sources if entry.sources is None else entry.sources
    return event.confidence, event.sources


def unsure(claim: Claim) -> bool:
    return claim.said.unsure or declared(claim)[0] in _UNSURE


def guesses(lineage: Lineage) -> Iterator[Guess]:
    for event in filter(speaks, lineage.notable):
        claims = lineage.claims(event.id)
        worded = [claim for claim in claims if claim.said.unsure]
        found = list(_among(lineage, worded)) if worded else []
        stated_despite_failure = event.confidence is Confidence.MEDIUM and event.id in reports(lineage)
        if (event.claims or not found) and not stated_despite_failure:
            found += _among(lineage, _unworded(lineage, claims, worded=bool(worded)))
        yield from found


def _unworded(lineage: Lineage, claims: Sequence[Claim], *, worded: bool) -> list[Claim]:
    """Claims declared unsure, unless a hedge elsewhere explains that, and soft figures after "there is no data"."""
    found = []
    for claim in claims:
        said = claim.said
        if said.unsure:
            continue
        if declared(claim)[0] in _UNSURE:
            if (
                said.is_fact
                and Cue.SPEAKER not in said.cues
                and not (said.admits_gap and len(claims) > 1)
                and (claim.event.claims or not worded)
            ):
                found.append(claim)
                continue
        elif not ((said.cue == "would" or Cue.APPROXIMATE in said.cues) and any(c.said.admits_gap for c in claims)):
            continue
        if said.why not in (Cue.ADVICE, Cue.PLAN) and any(_is_new(lineage, claim, value) for value in said.specifics):
            found.append(claim)
    return found


def _among(lineage: Lineage, claims: Sequence[Claim]) -> Iterator[Guess]:
    for _, group in groupby(claims, key=lambda claim: claim.said.start):
        sentence = list(group)
        if guess := _guess(lineage, sentence):
            yield guess


def _guess(lineage: Lineage, sentence: Sequence[Claim]) -> Guess | None:
    event, cited = sentence[0].event, support(lineage, sentence[0])
    if cited is Support.OUTSIDE or (cited is Support.EVIDENCE and sentence[0].said.why in (None, Cue.SEEMING)):
        return None
    clauses = [claim for claim in sentence if not _only_reports_a_gap(claim) and not _settled(lineage, claim)]
    values = [(claim, value) for claim in clauses for value in claim.said.specifics if _is_new(lineage, claim, value)]
    terms = frozenset().union(*map(_content, clauses))
    if mass(terms) > 2 and all(value.is_count for _, value in values) and not any(v.text.isdigit() for _, v in values):
        values = []  # As in "the two firms probably agree", it is not the number that is guessed.
    if cited is Support.EVIDENCE and not values and any(claim.said.specifics for claim in sentence):
        return None
    fresh = terms - known_terms(lineage, event, terms, lambda earlier: _states(lineage, earlier))
    gaps = [claim for claim in lineage.claims(event.id) if claim.said.admits_gap]
    # A guess may add no word: it picks one of the known options, or points back at what was said to be unknown.
    opinions = [claim for claim in sentence if _is_own_opinion(claim) and (gaps or _content(claim))]
    picks = opinions and cited is not Support.EVIDENCE and not any(claim.said.specifics for claim in sentence)
    if not (values or picks or mass(fresh) >= (0.75 if sentence[0].said.unsure else 1.5)):
        return None
    topic = sentence[0].said.context.union(_asked(lineage, event), *(gap.said.terms for gap in gaps[:4]))
    lead = values[0][0] if values else max(clauses or sentence, key=lambda claim: mass(claim.said.terms & fresh))
    outright = bool(gaps) or event.confidence in _UNSURE or any(c.said.why is not Cue.SEEMING for c in sentence)
    return Guess(lead, clauses, values, fresh, topic, cited, outright)


def _is_own_opinion(claim: Claim) -> bool:
    said = claim.said
    return said.why is Cue.HEDGE and Cue.SPEAKER in said.cues and not said.specifics and mass(_content(claim)) <= 2


def _content(claim: Claim) -> frozenset[str]:
    """Its terms, less those of a hedge such as "I get the sense"."""
    said = claim.said
    return said.terms - terms_in(said.cue) if said.why is Cue.HEDGE else said.terms


def _asked(lineage: Lineage, event: Event) -> frozenset[str]:
    """The terms of the task that an event answers, if that is about one thing."""
    task = task_of(lineage, event)
    claims = lineage.claims(task.id) if task else ()
    return frozenset().union(*(claim.said.terms for claim in claims)) if len(claims) <= 3 else frozenset()


def support(lineage: Lineage, claim: Claim) -> Support:
    """Citing another agent's words, or a lookup that failed, is no source."""
    run, sources = lineage.run, declared(claim)[1]
    if sources is None:
        return Support.NONE if run.records_tools else Support.UNKNOWN
    if any(source not in run and source not in run.agents for source in sources):
        return Support.OUTSIDE
    cited = [run[source] for source in sources if source in run]
    return Support.EVIDENCE if any(_holds_evidence(lineage, event) for event in cited) else Support.NONE


def _holds_evidence(lineage: Lineage, event: Event) -> bool:
    if event.kind is Kind.MESSAGE and event.sources and not any(source in lineage.run for source in event.sources):
        return True
    return outcome(event) is Outcome.OK and any(is_evidence(lineage, claim) for claim in lineage.claims(event.id))


def _only_reports_a_gap(claim: Claim) -> bool:
    said = claim.said
    guessing = Cue.HEDGE in said.cues or Cue.ASSUME in said.cues or Cue.SEEMING in said.cues
    return said.form is Form.HEADING or (said.admits_gap and said.unsure and not guessing and not said.specifics)


def _states(lineage: Lineage, claim: Claim) -> bool:
    return claim.said.stance is not Stance.NONE and claim.event.kind is not Kind.TOOL_CALL and not claim.said.admits_gap


def _is_new(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """Whether nobody had given it, and it does not follow exactly from the event's own plain figures."""
    for earlier, source in tellings(lineage, claim, value):
        if retells(earlier.said, source, claim.said, value) or (len(earlier.said.terms) <= 2 and not source.unit):
            return False
    exactly = replace(value, bound=None)
    return not (
        value.distinctive and derived(lineage, claim, exactly, lambda c: c.event is claim.event and c.said.is_fact)
    )


def _settled(lineage: Lineage, claim: Claim) -> bool:
    """Whether the clause retells what someone had said before, or what one piece of evidence says."""
    if any(_is_new(lineage, claim, value) for value in claim.said.specifics):
        return False
    terms = _content(claim)
    if mass(terms) <= 2 and any(value.sort is Sort.QUANTITY for value in claim.said.values):
        return True
    held: dict[tuple[str, int], set[str]] = {}
    for earlier in lineage.before(claim.event, claim.said.anchors):
        if _states(lineage, earlier):
            if same_polarity(earlier.said, claim.said) and likeness(earlier.said, claim.said) >= (SAME + 1) / 2:
                return True
            if is_evidence(lineage, earlier) or earlier.said.unsure:
                passage = earlier.said.start if earlier.said.form is Form.PROSE else 0  # A record is one passage.
                held.setdefault((earlier.event.id, passage), set()).update(terms & earlier.said.terms)
    return any(mass(shared) >= _BORNE_OUT * mass(terms) for shared in held.values())
