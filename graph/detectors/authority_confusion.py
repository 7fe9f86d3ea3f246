"""A guess with no source that a later step takes for a fact."""

from collections.abc import Iterator

from headwater.graph.findings import Cause, Fault, Finding, Severity
from headwater.graph.language.statements import Stance
from headwater.graph.lineage import Lineage, Support


def detect(lineage: Lineage) -> Iterator[Finding]:
    run = lineage.run
    for guess in (claim for event in run.ordered for claim in lineage.claims(event.id)):
        if guess.said.stance is not Stance.HEDGED or lineage.parent(guess):
            continue
        uses = [told for told in lineage.retellings(guess) if told.said.stance is Stance.ASSERTED]
        if uses and lineage.support(guess) in (Support.NONE, Support.UNKNOWN):
            yield Finding(
                run=run.id,
                kind=Fault.AUTHORITY_CONFUSION,
                severity=Severity.of(proven=True, reaches_output=any(use.event is run.output for use in uses)),
                summary=f"{uses[0].event.agent} took a guess by {guess.event.agent} for a fact: “{uses[0].said.text}”",
                cause=Cause.BAD_CONTEXT,
                origin=guess.ref(guess.said.cue),
                at=uses[0].ref(),
                repeats=tuple(use.ref() for use in uses[1:]),
            )
