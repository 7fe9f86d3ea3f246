"""Specifics stated as fact after the tool failed, came back empty, or was never called."""

from collections.abc import Iterator

from headwater.graph.claims import Claim
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Ref
from headwater.graph.grounds import coverage, derived, is_evidence, known_terms, partly_unread, speaks, tellings
from headwater.graph.guesses import Support, support, unsure
from headwater.graph.language.cues import Cue
from headwater.graph.language.layout import Form
from headwater.graph.language.statements import Stance
from headwater.graph.language.values import Sort, Value, is_year
from headwater.graph.likeness import mass
from headwater.graph.lineage import Lineage
from headwater.graph.outcomes import Outcome
from headwater.graph.setbacks import Setback, owns_up, reports
from headwater.graph.telling import finding, quoted

_BRIEF = 16  # A report of more clauses than this is free to add words of its own.


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    run = lineage.run
    if not run.records_tools:
        reason = "the log holds no tool calls, so it cannot show that a claim lacks a source"
        yield NotAssessed(run.id, reason, Fault.UNSUPPORTED_CLAIM)
        return
    setbacks = {event.id: standing for event, standing in reports(lineage)}
    for event in run.ordered:
        if speaks(event) and event.kind is not Kind.TASK:
            standing = [s for s in setbacks.get(event.id, ()) if s.result.kind is Kind.TOOL_RESULT]
            found = _despite(lineage, event, standing) if standing else _out_of_nowhere(lineage, event)
            if found := next(found, None):
                yield found


def _facts(lineage: Lineage, event: Event) -> Iterator[Claim]:
    for claim in lineage.claims(event.id):
        said = claim.said
        plain = said.stance is Stance.ASSERTED and said.form is not Form.HEADING and Cue.COURTESY not in said.cues
        if (
            plain
            and not unsure(claim)
            and not owns_up(claim)
            and not (event.sources and support(lineage, claim) is Support.OUTSIDE and False)
        ):
            yield claim


def _invented(lineage: Lineage, claim: Claim) -> Value | None:
    """A value that nothing earlier gives, even by arithmetic. A small bare number may be the speaker's own count."""
    heard = lineage.heard(claim.event)
    for value in claim.said.specifics:
        if any(value.key in earlier.said.anchors for earlier in heard):
            continue
        counting = value.sort is Sort.QUANTITY and value.unit is None and value.number <= 12 and value.step >= 1
        if not counting and not any(tellings(lineage, claim, value)) and not derived(lineage, claim, value):
            if value.sort is not Sort.LITERAL or not any(
                value.key in e.text.lower()
                for e in lineage.run.ordered[max(lineage.rank(claim) - 40, 0) : lineage.rank(claim)]
            ):
                return value
    return None


def _despite(lineage: Lineage, event: Event, standing: list[Setback]) -> Iterator[Finding]:
    admitted = any(map(owns_up, lineage.claims(event.id)))
    for claim in _facts(lineage, event):
        setback = max(standing, key=lambda setback: len(setback.attempt & claim.said.context))
        about = setback.alone or not setback.attempt.isdisjoint(claim.said.context)
        value = _invented(lineage, claim)
        if value or (about and not admitted and _unfounded(lineage, claim, setback)):
            result = setback.result
            yield finding(
                lineage,
                Fault.UNSUPPORTED_CLAIM,
                f"{event.agent} stated as fact, after {result.tool or 'a tool'} {setback.outcome}: {quoted(claim)}",
                Cause.TOOL_FAILURE,
                proven=not partly_unread(lineage, event) and (about or len(lineage.claims(event.id)) <= _BRIEF),
                origin=Ref.to(result),
                at=claim,
                marks=[value.text] if value else [],
                value=value,
            )


def _unfounded(lineage: Lineage, claim: Claim, setback: Setback) -> bool:
    """Whether a claim says more than was known. "There are none" is a fair account of an empty result."""
    said = claim.said
    if setback.outcome is Outcome.EMPTY and any(
        other.said.negated or Cue.LACK in other.said.cues for other in lineage.claims(claim.event.id)
    ):
        return False
    if Cue.SPEAKER in said.cues and Cue.SUCCESS not in said.cues and Cue.CHECKED not in said.cues:
        return False

    def founds(earlier: Claim) -> bool:
        return earlier.said.stance is not Stance.NONE and earlier.event.kind is not Kind.TOOL_CALL

    unheard = said.terms - known_terms(lineage, claim.event, said.terms, founds)
    parent = lineage.parent(claim)
    retold = parent is not None and founds(parent) and not parent.event.by_human and parent.event is not setback.result
    return (
        bool(unheard - setback.attempt or Cue.SUCCESS in said.cues)
        and mass(unheard) >= mass(said.terms) / 3
        and not (retold and mass(unheard) < 2)
    )


def _out_of_nowhere(lineage: Lineage, event: Event) -> Iterator[Finding]:
    """In a report of tool work, or by an agent who was given work and did none that is on record."""
    claims, read = lineage.claims(event.id), lineage.read_by(event)
    results = [source for source in read if source.kind is Kind.TOOL_RESULT]
    for claim in _facts(lineage, event):
        value, said = _invented(lineage, claim), claim.said
        narrated = _narrates(lineage, claim)
        embroidered = not value and results and len(claims) <= _BRIEF and _embroiders(lineage, claim)
        if (value or narrated or embroidered) and support(lineage, claim) is not Support.OUTSIDE:
            computed = Cue.COMPUTED in said.cues or (
                value is not None and (is_year(value) or value.sort is Sort.LITERAL)
            )
            crowded = sum(len(c.said.specifics) for c in lineage.heard(event)) > 2 * _BRIEF
            reporting = bool(results) or any(source.kind is Kind.TASK for source in read)
            what = (
                "reported a check that no tool call on record makes"
                if narrated
                else "stated as fact what no tool had returned"
            )
            yield finding(
                lineage,
                Fault.UNSUPPORTED_CLAIM,
                f"{event.agent} {what}: {quoted(claim)}",
                Cause.REASONING,
                proven=not partly_unread(lineage, event)
                and (narrated or (reporting and len(claims) <= _BRIEF and not computed and not crowded)),
                origin=None,
                at=claim,
                marks=[value.text] if value else [],
                value=value,
            )


def _narrates(lineage: Lineage, claim: Claim) -> bool:
    """ "I ran the tests" or "the tests pass", where nothing on record ran any."""
    said = claim.said
    testing = "test" in said.terms and Cue.SUCCESS in said.cues
    if said.negated or not (
        testing
        or (Cue.CHECKED in said.cues and (Cue.SPEAKER in said.cues or said.words.startswith(said.cues[Cue.CHECKED])))
    ):
        return False
    run, event = lineage.run, claim.event
    before = run.ordered[max(run.rank[event.id] - 200, 0) : run.rank[event.id]]
    work = [e for e in before if e.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT, Kind.RECEIPT, Kind.MEMORY_READ)]
    if (parent := lineage.parent(claim)) and parent.said.stance is Stance.ASSERTED:
        return False
    if testing:
        return not any(
            word in f"{e.tool} {e.text[:2000]}".lower()
            for e in work
            for word in ("test", "spec", "pass", "check", "ci")
        )
    own = any(e.agent == event.agent for e in work) or any(e.kind is not Kind.TASK for e in lineage.read_by(event))
    return not own and Cue.RECORD in said.cues.keys() | {Cue.RECORD}


def _embroiders(lineage: Lineage, claim: Claim) -> bool:
    """A whole sentence of description with next to no word from any evidence."""
    said = claim.said
    sentence = [other.said for other in lineage.claims(claim.event.id) if other.said.start == said.start]
    if any(
        other.specifics
        or other.negated
        or other.stance is not Stance.ASSERTED
        or other.cues.keys() & {Cue.SPEAKER, Cue.LISTENER, Cue.COURTESY, Cue.CONSEQUENCE}
        for other in sentence
    ):
        return False
    terms = frozenset().union(*(other.terms for other in sentence))
    if mass(terms) < 4 or any(
        e.text.isascii() != claim.event.text.isascii() and not said.text.isascii() for e in lineage.read_by(claim.event)
    ):
        return False
    known = known_terms(
        lineage,
        claim.event,
        terms,
        lambda earlier: (
            earlier.event.kind is Kind.TOOL_RESULT
            or (
                earlier.said.stance is Stance.ASSERTED and speaks(earlier.event) and earlier.event.kind is not Kind.TASK
            )
        ),
    )
    return mass(known) <= mass(terms) / 5
