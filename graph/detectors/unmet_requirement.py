"""A worker said that it left something undone, and the next step carried on as if it were done."""

from collections.abc import Iterator

from headwater.graph.claims import Claim
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref, Severity
from headwater.graph.grounds import speaks
from headwater.graph.language.cues import Cue
from headwater.graph.language.statements import Stance, terms_in
from headwater.graph.likeness import mass
from headwater.graph.lineage import Lineage
from headwater.graph.setbacks import owns_up
from headwater.graph.telling import shortened

_BRIEF = 24


def detect(lineage: Lineage) -> Iterator[Finding]:
    for event in filter(speaks, lineage.run.ordered):
        undone = [(Ref.to(event, item), terms_in(item), True) for item in event.unmet] or list(
            _admissions(lineage, event)
        )
        for origin, terms, declared in undone:
            if found := _carried_on(lineage, event, origin, terms, declared=declared):
                yield found
                break


def _admissions(lineage: Lineage, event: Event) -> Iterator[tuple[Ref, frozenset[str], bool]]:
    """In prose, it counts only if the words are those of the task, so that it was a requirement."""
    for claim in lineage.claims(event.id) if event.kind is not Kind.TASK else ():
        said = claim.said
        if (
            said.cues
            and (Cue.UNDONE in said.cues or (said.negated and Cue.SPEAKER in said.clause.tokens[0].cues))
            and said.stance is not Stance.NONE
        ):
            task = lineage.run.parent(event.id) or next(
                (e for e in lineage.read_by(event) if e.kind is Kind.TASK), None
            )
            required = said.anchors & terms_in(task.text) if task and len(task.text) < 2000 else frozenset()
            done = frozenset().union(
                *(c.said.anchors for c in lineage.claims(event.id) if not owns_up(c) and not c.said.negated)
            )
            guessed = any(c.said.why in (Cue.HEDGE, Cue.ASSUME, Cue.SEEMING) for c in lineage.claims(event.id))
            if mass(required - done) >= 1 and not guessed:
                yield claim.ref(said.cues.get(Cue.UNDONE) or said.cues[Cue.NEGATION]), said.anchors - done, False


def _carried_on(
    lineage: Lineage, worker: Event, origin: Ref, terms: frozenset[str], *, declared: bool
) -> Finding | None:
    """Follow the warning for as long as it is passed on, and stop where someone takes up the work."""
    run, pending, hops = lineage.run, list(lineage.readers[worker.id]), []
    if _taken_up(lineage, worker, terms):
        return None
    for reader in (run[id] for id in pending):
        claims = lineage.claims(reader.id)
        warnings = [
            claim for claim in claims if owns_up(claim) or claim.said.negated or claim.said.unsure or claim.said.why
        ]
        warnings = [
            claim for claim in warnings if not terms.isdisjoint(claim.said.context) or Cue.UNDONE in claim.said.cues
        ]
        if reader.unmet or (warnings and speaks(reader)):
            return None
        if not speaks(reader) or reader.agent == worker.agent or reader.kind is Kind.MEMORY_WRITE:
            pending += [id for id in lineage.readers[reader.id] if id not in pending and len(pending) < _BRIEF]
            continue
        as_done = [claim for claim in claims if _as_if_done(claim, terms)]
        if not as_done and any(map(owns_up, claims)):
            return None
        reaches = run.reaches(reader.id, run.output.id)
        return Finding(
            run=run.id,
            kind=Fault.UNMET_REQUIREMENT,
            severity=Severity.of(proven=declared or (bool(as_done) and len(claims) <= _BRIEF), reaches_output=reaches),
            summary=f"{reader.agent} carried on as if the work were whole, though {worker.agent} had left undone: "
            + shortened(origin.quote),
            cause=Cause.BAD_CONTEXT,
            origin=origin,
            hops=tuple(hops),
            at=as_done[0].ref() if as_done else Ref.to(reader),
            repeats=tuple(told.ref() for claim in as_done[:1] for told in lineage.retellings(claim)),
        )
    return None


def _taken_up(lineage: Lineage, worker: Event, terms: frozenset[str]) -> bool:
    """Whether a later task, tool or person deals with what was left."""
    held: dict[str, set[str]] = {}
    for claim in lineage.after(worker, terms):
        event = claim.event
        if (
            event.by_human
            or event.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT)
            and not lineage.parent(claim)
            or event.kind is Kind.TASK
        ):
            held.setdefault(event.id, set()).update(terms & claim.said.anchors)
    return any(mass(shared) >= min(2, mass(terms) / 2) for shared in held.values())


def _as_if_done(claim: Claim, terms: frozenset[str]) -> bool:
    said = claim.said
    return said.stance is Stance.ASSERTED and (
        Cue.SUCCESS in said.cues or Cue.ALL in said.cues or mass(terms & said.anchors) >= 1
    )
