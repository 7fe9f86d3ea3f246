"""Build the finding for a faulty claim: find who repeated the claim, and set the severity from that."""

from collections.abc import Sequence

from headwater.graph.claims.anchor_index import index_keys
from headwater.graph.claims.claim import Claim, Mention, text_of
from headwater.graph.claims.differences import is_sourced
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.similarity import same_polarity, same_value, similarity, term_weight
from headwater.graph.claims.support import UNSURE_CONFIDENCE
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref, Severity
from headwater.graph.run import Run
from headwater.graph.text.cues import Cue
from headwater.graph.text.values import Value
from headwater.graph.thresholds import MATCH_THRESHOLD, SHORT_EVENT_CLAIMS

_QUOTE_CHARACTERS = 160  # Two lines of a terminal.
_QUOTE_SOURCE_CHARACTERS = 4 * _QUOTE_CHARACTERS  # Enough to fill a quote once runs of white space are collapsed.
_MAX_HEDGE_DISTANCE = 1000  # Characters. A hedge that is further from a claim is about something else.
_REWORDING_WEIGHT = 2  # A reader that has this many of a claim's own new terms is repeating the claim.


def quote_claim(claim: Claim) -> str:
    """Return the claim's sentence in quotation marks, or only its clause if the sentence is long."""
    text = claim.statement.text if len(claim.statement.text) <= _QUOTE_CHARACTERS else claim.statement.words
    return quote_text(text)


def quote_text(text: str) -> str:
    """Return the text on one line, shortened and in quotation marks."""
    text = " ".join(text[:_QUOTE_SOURCE_CHARACTERS].split())
    return f"“{text}”" if len(text) <= _QUOTE_CHARACTERS else f"“{text[: _QUOTE_CHARACTERS - 1]}…”"


def quote_with_hedge(lineage: Lineage, claim: Claim) -> Ref:
    """Return a reference to an unsure claim, whose quote extends to the heading or remark that holds the hedge."""
    statement = claim.statement
    cue = statement.cue_text
    holders = (other.statement for other in lineage.claims(claim.event.id) if cue in other.statement.words)
    nearest = (
        statement if cue in statement.text else min(holders, key=lambda s: abs(s.start - statement.start), default=None)
    )
    if nearest is None or abs(nearest.start - statement.start) > _MAX_HEDGE_DISTANCE:
        return claim.ref(cue)
    first, last = sorted((nearest, statement), key=lambda one: one.start)
    quote = first.text if first.start == last.start else text_of(claim.event)[first.start : last.start + len(last.text)]
    return Ref.to(claim.event, quote, cue if cue in quote else nearest.text)


def author_of(event: Event) -> str:
    return f"the result of {event.tool or 'a tool'}" if event.kind is Kind.TOOL_RESULT else event.agent


def quotes_show_fault(run: Run, finding: Finding) -> bool:
    """Return whether the quotes of a changed claim differ, and a hedge that is said to be lost is in the first.

    The same words are a fault only if the first of them were declared unsure, which is shown beside the quote.
    """
    origin = finding.origin
    if origin is None or finding.kind not in (Fault.DRIFT, Fault.AUTHORITY_CONFUSION):
        return True
    quotes_differ = origin.quote.casefold().split() != finding.at.quote.casefold().split()
    if finding.kind is Fault.DRIFT:
        return quotes_differ
    event = run[origin.event]
    levels = {event.confidence, *(claim.confidence for claim in event.claims)}
    declared_unsure = not levels.isdisjoint(UNSURE_CONFIDENCE)
    return all(mark in origin.quote for mark in origin.marks) and (quotes_differ or declared_unsure)


def build_finding(
    lineage: Lineage,
    kind: Fault,
    summary: str,
    cause: Cause,
    *,
    proven: bool,
    origin: Ref | None,
    at: Claim,
    marks: Sequence[str] = (),
    hops: Sequence[Ref] = (),
    repeats: Sequence[Claim] = (),
    values: Sequence[Mention] = (),
) -> Finding:
    """Return the finding for the claim `at`.

    If `values` are given, the fault is in those alone, and only later claims that hold them count as repeats.
    """
    run, marks = lineage.run, marks or [value.text for _, value in values]
    carried = [later for claim, value in values for later in repeats_of_value(lineage, claim, value)]
    later = [*repeats, *(carried if values else _repeats_of_claim(lineage, at))]
    later = sorted(dict.fromkeys(claim for claim in later if claim.event is not at.event), key=lambda claim: claim.rank)
    acted = any(claim.event.kind is Kind.TOOL_CALL for claim in (at, *later))
    reaches_output = any(claim.event is run.output for claim in (at, *later))
    harmless = proven and not (acted or reaches_output) and _was_corrected(lineage, at)
    call_feeds_output = at.event.kind is Kind.TOOL_CALL and run.reaches(at.event.id, run.output.id)
    return Finding(
        run=run.id,
        kind=kind,
        severity=Severity.of(proven=proven and not harmless, reaches_output=reaches_output or call_feeds_output),
        summary=f"{summary} It was later corrected." if harmless else summary,
        cause=cause,
        origin=origin,
        hops=tuple(hops),
        at=at.ref(*marks),
        repeats=tuple(claim.ref(*(mark for mark in marks if mark in claim.statement.text)) for claim in later),
    )


def _was_corrected(lineage: Lineage, claim: Claim) -> bool:
    """Return whether a later event is about the same thing, and says that it corrects something."""
    for later in lineage.after(claim.event, index_keys(claim)):
        score = similarity(claim.statement, later.statement)
        if score and any(other.statement.retracts for other in lineage.claims(later.event.id)[:SHORT_EVENT_CLAIMS]):
            return True
        has_new_value = any(not is_sourced(value, claim.statement.values) for value in later.statement.specifics)
        differs = (claim.statement.specifics and has_new_value) or not same_polarity(claim.statement, later.statement)
        if score >= MATCH_THRESHOLD and differs and any(other.statement.corrects for other in lineage.sentence(later)):
            return True
    return False


def repeats_of_value(lineage: Lineage, claim: Claim, value: Value) -> list[Claim]:
    """Return the claims downstream of `claim` that state its value again as a fact."""
    return [
        later
        for later in lineage.after(claim.event, index_keys(claim))
        if lineage.run.reaches(claim.event.id, later.event.id)
        and not _is_qualified(later)
        and same_polarity(claim.statement, later.statement)
        and any(same_value(claim.statement, value, later.statement, repeat) for repeat in later.statement.values)
    ]


def _repeats_of_claim(lineage: Lineage, claim: Claim) -> list[Claim]:
    """Return the restatements of the claim and of the conclusions in its sentence, and close rewordings."""
    sentence = [c for c in lineage.sentence(claim) if c is claim or c.statement.clause.opener is Cue.CONSEQUENCE]
    found = [repeat for clause in sentence for repeat in lineage.descendants(clause)]
    new_terms = claim.statement.terms - lineage.known_terms(claim.event, claim.statement.terms)
    for later in lineage.after(claim.event, new_terms):
        rewords = term_weight(new_terms & later.statement.terms) >= min(_REWORDING_WEIGHT, term_weight(new_terms))
        if rewords and lineage.run.reaches(claim.event.id, later.event.id):
            found.append(later)
    return [later for later in found if not _is_qualified(later) and same_polarity(claim.statement, later.statement)]


def _is_qualified(claim: Claim) -> bool:
    """Return whether the claim is hedged, conditional or a correction, and so repeats nothing as a fact."""
    return claim.statement.unsure or claim.statement.stance_cue is Cue.CONDITION or claim.statement.corrects
