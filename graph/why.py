"""The walk upstream to the first divergent handoff."""

from collections.abc import Sequence
from dataclasses import dataclass

from headwater.graph.analysis import Analysis
from headwater.graph.claims import Claim
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event
from headwater.graph.findings import Finding, NotAssessed, Ref, Severity, Suspect
from headwater.graph.paths import Step, path_through
from headwater.graph.suspects import rank_suspects


@dataclass(frozen=True, slots=True, kw_only=True)
class Why:
    run: str
    target: Ref
    verdict: str
    divergence: Finding | None
    path: tuple[Step, ...]
    suspects: tuple[Suspect, ...]
    not_assessed: tuple[NotAssessed, ...]

    @property
    def proven(self) -> bool:
        return self.divergence is not None

    def as_json(self) -> dict[str, object]:
        return {
            "run": self.run,
            "verdict": self.verdict,
            "proven": self.proven,
            "target": self.target.as_json(),
            "divergence": self.divergence and self.divergence.as_json(),
            "path": [step.as_json() for step in self.path],
            "suspects": [suspect.as_json() for suspect in self.suspects],
            "not_assessed": [gap.as_json() for gap in self.not_assessed],
        }


def why(
    analysis: Analysis, event: str | None = None, claim: str | None = None, findings: Sequence[Finding] | None = None
) -> Why:
    """Explain an event, by default the output, or one statement in it. `findings` replaces the analysis's own."""
    run = analysis.run
    target = run[event] if event else run.output
    picked = _pick(analysis, target, claim, anywhere=event is None) if claim else None
    trail = [told.ref() for told in analysis.lineage.trail(picked)] if picked else []
    target = picked.event if picked else target
    findings = analysis.all_findings if findings is None else findings
    live = [finding for finding in findings if _still_reaches(finding, target, trail)]
    divergence = min(
        (finding for finding in live if finding.severity is not Severity.LOW),
        key=lambda finding: (run.rank[finding.at.event], -finding.severity.weight),
        default=None,
    )
    suspects = tuple(rank_suspects(analysis, target, picked, divergence, findings))
    tellings = _tellings(divergence) if divergence else trail or [suspect.ref for suspect in suspects[:1]]
    return Why(
        run=run.id,
        target=picked.ref() if picked else Ref.to(target),
        verdict=_verdict(divergence, trail, suspects),
        divergence=divergence,
        path=path_through(run, tellings, target.id) if tellings else (),
        suspects=suspects,
        not_assessed=tuple(analysis.not_assessed),
    )


def _pick(analysis: Analysis, target: Event, words: str, *, anywhere: bool) -> Claim:
    """The statement in the target, or else its latest telling before that."""
    earlier = analysis.run.events if anywhere else analysis.run.upstream(target.id)
    for event in (target, *reversed(earlier)):
        for claim in analysis.lineage.claims(event.id):
            if words.casefold() in claim.said.text.casefold():
                return claim
    raise HeadwaterError(f"No statement at or before {target.id} matches “{words}”; `headwater search` finds text.")


def _tellings(finding: Finding) -> list[Ref]:
    return [*filter(None, [finding.origin]), *finding.hops, finding.at, *finding.repeats]


def _still_reaches(finding: Finding, target: Event, trail: Sequence[Ref]) -> bool:
    carriers = (finding.at, *finding.repeats)
    if trail:
        return any(ref.event == told.event and ref.quote == told.quote for ref in carriers for told in trail)
    return any(ref.event == target.id for ref in carriers)


def _verdict(divergence: Finding | None, trail: Sequence[Ref], suspects: Sequence[Suspect]) -> str:
    if divergence:
        return divergence.summary
    if trail:
        return f"No divergence is proven; this statement first appears at {trail[0].event}, from {trail[0].agent}."
    if suspects:
        return f"No divergence is proven; the best lead is {suspects[0].ref.agent} at {suspects[0].ref.event}."
    return "No divergence is proven, and nothing upstream gives a lead."
