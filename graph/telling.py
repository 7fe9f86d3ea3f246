"""A fault in a claim, made into a finding: who repeated it, and whether it reached the output."""

from collections.abc import Sequence

from headwater.graph.claims import Claim
from headwater.graph.events import Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref, Severity
from headwater.graph.language.cues import Cue
from headwater.graph.language.values import Value
from headwater.graph.likeness import mass, retells, same_polarity
from headwater.graph.lineage import Lineage, keys

_QUOTE = 160


def quoted(claim: Claim) -> str:
    """The sentence, or where that is long the clause, for use inside a summary."""
    text = claim.said.text if len(claim.said.text) <= _QUOTE else claim.said.words
    return shortened(text)


def shortened(text: str) -> str:
    text = " ".join(text[: 4 * _QUOTE].split())
    return f"“{text}”" if len(text) <= _QUOTE else f"“{text[: _QUOTE - 1]}…”"


def finding(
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
    value: Value | None = None,
) -> Finding:
    """With `value`, the fault lies in that value alone, and travels only with it."""
    run, marks = lineage.run, marks or ([value.text] if value else [])
    later = _carrying(lineage, at, value) if value else [*repeats, *_following(lineage, at)]
    later = sorted(dict.fromkeys(c for c in later if c.event is not at.event), key=lineage.rank)
    acted = at.event.kind is Kind.TOOL_CALL and run.reaches(at.event.id, run.output.id)
    return Finding(
        run=run.id,
        kind=kind,
        severity=Severity.of(proven=proven, reaches_output=acted or any(c.event is run.output for c in (at, *later))),
        summary=summary,
        cause=cause,
        origin=origin,
        hops=tuple(hops),
        at=at.ref(*marks),
        repeats=tuple(claim.ref(*(mark for mark in marks if mark in claim.said.text)) for claim in later),
    )


def _carrying(lineage: Lineage, claim: Claim, value: Value) -> list[Claim]:
    return [
        later
        for later in lineage.after(claim.event, keys(claim))
        if lineage.run.reaches(claim.event.id, later.event.id)
        and not _takes_back(later)
        and same_polarity(claim.said, later.said)
        and any(retells(claim.said, value, later.said, told) for told in later.said.values)
    ]


def _following(lineage: Lineage, claim: Claim) -> list[Claim]:
    """Retellings of the claim and of the conclusions drawn in its sentence, and close rewordings by its readers."""
    sentence = [
        other
        for other in lineage.claims(claim.event.id)
        if other is claim or (other.said.start == claim.said.start and other.said.clause.opener == Cue.CONSEQUENCE)
    ]
    found = [told for clause in sentence for told in lineage.retellings(clause)]
    own = {term for term in claim.said.terms if not lineage.before(claim.event, [term])}
    for later in lineage.after(claim.event, own):
        if mass(own & later.said.terms) >= min(2, mass(own)) and lineage.run.reaches(claim.event.id, later.event.id):
            found.append(later)
    return [told for told in found if not _takes_back(told) and same_polarity(claim.said, told.said)]


def _takes_back(claim: Claim) -> bool:
    return claim.said.unsure or claim.said.why is Cue.CONDITION or claim.said.corrects
