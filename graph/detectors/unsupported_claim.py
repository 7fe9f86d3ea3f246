"""Specifics stated as fact after the tool failed, came back empty, or was never called."""

from collections.abc import Iterator
from itertools import takewhile

from headwater.graph.claims import Claim
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Ref
from headwater.graph.language.cues import Cue
from headwater.graph.language.han import in_chinese
from headwater.graph.language.layout import Form
from headwater.graph.language.statements import Stance, Statement, terms_in
from headwater.graph.language.values import WEEKDAY, Sort, Value
from headwater.graph.likeness import mass
from headwater.graph.lineage import Lineage
from headwater.graph.remembering.memory import WORKSPACE
from headwater.graph.scrutiny.grounds import (
    BRIEF,
    derived,
    is_busy,
    known_terms,
    partly_unread,
    speaks,
    task_of,
    tellings,
    unaccounted,
)
from headwater.graph.scrutiny.guesses import is_soft_figure
from headwater.graph.scrutiny.narration import answers_unaided, only_narrated
from headwater.graph.scrutiny.outcomes import Outcome, outcome
from headwater.graph.scrutiny.setbacks import Setback, owns_up, reports
from headwater.graph.scrutiny.support import Support, support, unsure
from headwater.graph.scrutiny.telling import finding, quoted

_REPORTS = (Kind.MESSAGE, Kind.OUTPUT, Kind.MEMORY_WRITE)
_CHATTY = frozenset({Cue.SPEAKER, Cue.LISTENER, Cue.COURTESY})


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    run = lineage.run
    if all(WORKSPACE in event.extra for event in run.events):
        return
    if not run.records_tools:
        reason = "the log holds no tool calls, so it cannot show that a claim lacks a source"
        yield NotAssessed(run.id, reason, Fault.UNSUPPORTED_CLAIM)
        return
    setbacks = reports(lineage)
    for event in (run[id] for id in dict.fromkeys((*setbacks, *(event.id for event in lineage.notable)))):
        if event.kind in _REPORTS and speaks(event) and WORKSPACE not in event.extra:
            standing = [setback for setback in setbacks.get(event.id, ()) if setback.result.kind is Kind.TOOL_RESULT]
            found = _despite(lineage, event, standing) if standing else _out_of_nowhere(lineage, event)
            yield from sorted(found, key=lambda finding: -finding.severity.weight)[:1]


def _facts(lineage: Lineage, event: Event) -> Iterator[Claim]:
    """In a sentence that plans, advises or guesses, the other clauses are its reasons and its purpose."""
    claims = lineage.claims(event.id)
    intents = {claim.said.start for claim in claims if claim.said.why in (Cue.PLAN, Cue.ADVICE, Cue.REQUEST)}
    guesses = {claim.said.start for claim in claims if claim.said.unsure}
    for claim in claims:
        said = claim.said
        aside = said.start in intents and not any(value.sort is Sort.QUANTITY for value in said.values)
        excused = _admits(lineage, claim) and not any(
            v.sort is Sort.QUANTITY and (v.distinctive or v.step < 1) for v in said.values
        )
        if said.is_fact and not (aside or excused or said.start in guesses or unsure(claim)):
            yield claim


def _admits(lineage: Lineage, claim: Claim) -> bool:
    """ "Mrs Halloran in Eastwick reported it missing" has the word, but brings names that nobody had given."""
    if not owns_up(claim):
        return False
    values = [value for clause in lineage.sentence(claim) for value in clause.said.values]
    names = {value.key for value in values if value.sort is Sort.NAME and not claim.said.text.startswith(value.text)}
    return len(names - known_terms(lineage, claim.event, names)) < 2


def _despite(lineage: Lineage, event: Event, standing: list[Setback]) -> Iterator[Finding]:
    claims = lineage.claims(event.id)
    admitted = any(_admits(lineage, claim) for claim in claims)
    for claim in _facts(lineage, event):
        setback = max(reversed(standing), key=lambda setback: len(setback.attempt & claim.said.context))
        about = setback.alone or not setback.attempt.isdisjoint(claim.said.context) or _left_open(lineage, claim)
        value = unaccounted(lineage, claim)
        value = None if value and value.sort is Sort.LITERAL and (admitted or not about) else value
        if value or (about and not admitted and _says_more(lineage, claim, setback) and not _at_work(lineage, event)):
            result = setback.result
            yield finding(
                lineage,
                Fault.UNSUPPORTED_CLAIM,
                f"{event.agent} stated as fact, after {result.tool or 'a tool'} {setback.outcome}: {quoted(claim)}",
                Cause.TOOL_FAILURE,
                proven=not partly_unread(lineage, event)
                and (len(claims) <= BRIEF or (about and not admitted and value is not None)),
                origin=Ref.to(result),
                at=claim,
                values=[(claim, value)] if value else [],
            )


def _at_work(lineage: Lineage, event: Event) -> bool:
    """An agent that calls another tool before anyone else speaks is thinking aloud, and not reporting."""
    rank = lineage.run.rank[event.id]
    following = takewhile(lambda later: later.agent == event.agent, lineage.run.ordered[rank : rank + BRIEF])
    return event.to is None and any(later.kind is Kind.TOOL_CALL for later in following)


def _left_open(lineage: Lineage, claim: Claim) -> bool:
    """Whether a claim is in the words of its task, and in none of any result."""
    task, terms = task_of(lineage, claim.event), claim.said.terms
    if not task or mass(terms & terms_in(task.text)) < 1.5:
        return False
    return not _returned(lineage, claim, terms)


def _says_more(lineage: Lineage, claim: Claim, setback: Setback) -> bool:
    """Whether a claim goes beyond what was known. "There are none" is a fair account of an empty result."""
    said = claim.said
    near = lineage.claims(claim.event.id) if setback.alone else [claim]
    denials = (other.said.negated or Cue.LACK in other.said.cues for other in near)
    if setback.outcome is Outcome.EMPTY and any(denials):
        return False
    if not setback.alone and any(value.key not in setback.attempt for value in said.specifics):
        return False  # It has a figure from another source.
    if Cue.SPEAKER in said.cues and said.cues.keys().isdisjoint((Cue.SUCCESS, Cue.CHECKED, Cue.ACTED)):
        return False
    if setback.outcome is Outcome.FAILED and setback.alone and Cue.SUCCESS in said.cues and said.specifics:
        return not said.negated
    unheard = said.terms - known_terms(lineage, claim.event, said.terms, _informs)
    news = Cue.SUCCESS in said.cues or (bool(unheard - setback.attempt) and len(said.context) > 1)
    return news and mass(unheard) >= mass(said.terms) / 3


def _informs(claim: Claim) -> bool:
    """An order names what is wanted, and so does a call; neither tells what is so."""
    kind = claim.event.kind
    return kind is Kind.TOOL_RESULT or (claim.said.stance is not Stance.NONE and kind is not Kind.TOOL_CALL)


def _out_of_nowhere(lineage: Lineage, event: Event) -> Iterator[Finding]:
    """An agent may know things, so this is proof only in a brief report on work that it was given or had done."""
    kinds = {source.kind for source in lineage.read_by(event)}
    brief = len(lineage.claims(event.id)) <= BRIEF
    facts = {claim for claim in _facts(lineage, event) if not is_soft_figure(lineage, claim)}
    for claim in lineage.claims(event.id):
        narrated = only_narrated(lineage, claim)
        if not narrated and claim not in facts:
            continue
        value = unaccounted(lineage, claim)
        embroiders = (
            Kind.TOOL_RESULT in kinds
            and brief
            and not is_busy(lineage)
            and not value
            and (_embroiders(lineage, claim) or answers_unaided(lineage, claim))
        )
        if (value or narrated or embroiders) and support(lineage, claim) is not Support.OUTSIDE:
            fills_a_gap = value is not None and any(owns_up(c) or c.said.negated for c in lineage.heard(event))
            reporting = brief and (Kind.TOOL_RESULT in kinds or kinds == {Kind.TASK} or fills_a_gap)
            reporting = reporting and not is_busy(lineage) and not (value and _may_be_its_own(lineage, claim, value))
            plain = narrated or reporting or (brief and value is not None and _breaks_new_ground(lineage, claim, value))
            what = "reported work that no tool call on record does" if narrated else "stated what no tool had returned"
            yield finding(
                lineage,
                Fault.UNSUPPORTED_CLAIM,
                f"{event.agent} {what}: {quoted(claim)}",
                Cause.REASONING,
                proven=plain and not partly_unread(lineage, event),
                origin=None,
                at=claim,
                values=[(claim, value)] if value else [],
            )


def _breaks_new_ground(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """Several new figures, on a matter that nobody had spoken of. One alone may be a sum that we could not follow."""
    terms = claim.said.context
    data = [c for c in lineage.heard(claim.event) if c.event.kind is Kind.TOOL_RESULT and c.said.specifics]
    translated = any(in_chinese(field.said.text) != in_chinese(claim.said.text) for field in data)
    summed = any(Cue.COMPUTED in clause.said.cues for clause in lineage.sentence(claim))
    if summed or value.unit == WEEKDAY or value.key == "0":
        return False
    clauses = lineage.sentence(claim) if data else _facts(lineage, claim.event)
    figures = ((c, v) for c in clauses for v in c.said.specifics if v.sort is not Sort.LITERAL and not v.is_count)
    untold = {value.key for clause, value in figures if not any(tellings(lineage, clause, value))}
    familiar = max(mass(known_terms(lineage, claim.event, terms, _informs)), 1)
    return len(untold) > (3 if translated else 1) and mass(terms) >= (3 if data else 2) * familiar


def _returned(lineage: Lineage, claim: Claim, terms: frozenset[str]) -> set[str]:
    """Those of the terms that some earlier result holds."""
    return known_terms(lineage, claim.event, terms, lambda earlier: earlier.event.kind is Kind.TOOL_RESULT)


def _may_be_its_own(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """A name that it gave to something, or a sum that we could not follow."""
    if value.sort is Sort.LITERAL or Cue.COMPUTED in claim.said.cues:
        return True
    beside = [(c, v) for c in lineage.sentence(claim) for v in c.said.specifics if v.distinctive and v is not value]
    if any(not any(tellings(lineage, *told)) and derived(lineage, *told) for told in beside):
        return True
    return value.is_year and mass(_returned(lineage, claim, claim.said.terms)) > mass(claim.said.terms) / 2


def _embroiders(lineage: Lineage, claim: Claim) -> bool:
    """A whole sentence of plain description that a record with named fields has no field for.

    Prose can be retold without one of its words, and so can anything in another language, so neither counts.
    An event that cites the record is held to the record alone.
    """
    cites = bool(claim.event.sources)
    heard = [c for c in lineage.heard(claim.event) if (c.event.kind is Kind.TOOL_RESULT if cites else _informs(c))]
    if len(claim.said.context) < 3 or any(claim.said.terms & earlier.said.terms for earlier in heard):
        return False
    results = [earlier for earlier in heard if earlier.event.kind is Kind.TOOL_RESULT]
    if not results or any(r.said.form is not Form.FIELD or outcome(r.event) is not Outcome.OK for r in results):
        return False
    sentence = [other.said for other in lineage.sentence(claim)]
    if not all(_describes(said) and (cites or not said.negated) for said in sentence):
        return False
    terms = frozenset().union(*(said.terms for said in sentence))
    known = known_terms(lineage, claim.event, terms, heard.__contains__ if cites else _informs)
    same_language = in_chinese(claim.said.text) == in_chinese(results[0].event.text)
    return same_language and mass(terms) >= 4 and mass(known) <= mass(terms) / 5


def _describes(said: Statement) -> bool:
    figures = any(value.sort is not Sort.LITERAL for value in said.specifics)
    return (
        said.is_fact
        and not (figures or said.admits_gap or said.clause.opener is Cue.CONSEQUENCE)
        and _CHATTY.isdisjoint(said.cues)
    )
