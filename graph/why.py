"""The walk upstream to the first divergent handoff."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from headwater.graph.analysis import Analysis
from headwater.graph.claims.claim import READ_LIMIT, Claim
from headwater.graph.claims.grounding import is_evidence
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event
from headwater.graph.explanation import Why
from headwater.graph.findings import Fault, Finding, NotAssessed, Ref, Severity, Suspect
from headwater.graph.paths import path_through
from headwater.graph.ranking import rank_suspects
from headwater.graph.ranking.confirmation import supporting_claim
from headwater.graph.ranking.departure import find_departure
from headwater.graph.ranking.divergence import (
    affects,
    concerns,
    explains,
    first_divergence,
    harms_run,
    is_about_rule,
    last_event,
)
from headwater.graph.ranking.excerpt import excerpt
from headwater.graph.ranking.upstream import END_CHARACTERS, Upstream
from headwater.graph.run import Run
from headwater.graph.text.statements import Statement, terms_in

_MIDDLE_UNREAD = f"only the first and the last {END_CHARACTERS:,} characters of prose were searched for leads"
_MAX_MATCHES_TRACED = 8  # A common word matches many claims, and tracing each is slow.


def why(
    analysis: Analysis,
    event: str | None = None,
    claim: str | None = None,
    findings: Sequence[Finding] | None = None,
    expected: str | None = None,
) -> Why:
    """Return the explanation of an event, by default the output, or of one statement in the event.

    `findings` replaces the analysis's own, so that a caller can leave out dismissed ones. `expected` says what
    should have happened.
    """
    run, lineage = analysis.run, analysis.lineage
    expected = (expected or "").strip() or None
    findings = analysis.all_findings if findings is None else findings
    target = run[event] if event else run.output
    picked = _find_claim(analysis, target, claim, anywhere=event is None) if claim else None
    target = picked.event if picked else target
    whole_run = not (event or claim)
    departure = find_departure(lineage, expected, None if whole_run else target) if expected else None
    target = run[departure.target.event] if departure else target
    lost = departure.lost if departure else None
    ancestry = lineage.ancestry(picked) if picked else []

    alarms = [finding for finding in findings if finding.severity is not Severity.LOW]
    if lost:
        alarms = [alarm for alarm in alarms if explains(alarm, lost)]
    reaching = [alarm for alarm in alarms if (concerns(alarm, ancestry) if picked else affects(run, alarm, target))]
    divergence = first_divergence(run, reaching, target)
    if picked and not divergence and (divergence := next((a for a in alarms if is_about_rule(a, picked)), None)):
        target = last_event(run, divergence)  # An instruction flows down, so its path ends at the call.
    if whole_run and not (divergence or lost):
        divergence = first_divergence(run, list(filter(harms_run, alarms)), run.ordered[-1])
        target = last_event(run, divergence) if divergence else target

    upstream = Upstream(lineage, target, picked, whole_run=whole_run)
    suspects = tuple(rank_suspects(upstream, divergence, findings, departure.leads if departure else ()))
    support = supporting_claim(lineage, picked) if picked and not (divergence or lost) else None
    target_ref = picked.ref() if picked else departure.target if departure else Ref.to(target)
    if divergence:
        verdict, mentions = divergence.summary, _mentions(divergence)
    elif departure and lost:
        verdict, mentions = departure.summary, [*departure.seen, lost, target_ref]
    elif support and picked:
        verdict, suspects = _supported_verdict(support), tuple(replace(s, position_only=True) for s in suspects)
        mentions = [support.ref(), *(c.ref() for c in ancestry if c.rank > support.rank)]
    else:
        verdict = _unproven_verdict(analysis, ancestry, suspects[0])
        mentions = [ancestor.ref() for ancestor in ancestry] or [s.ref for s in suspects[:1] if not s.position_only]
    return Why(
        run=run.id,
        target=target_ref if target_ref.event == target.id else Ref.to(target),
        verdict=verdict,
        divergence=divergence,
        path=path_through(run, mentions, target.id) if mentions else (),
        suspects=suspects,
        not_assessed=(*analysis.not_assessed, *([] if upstream.is_whole else [NotAssessed(run.id, _MIDDLE_UNREAD)])),
        expected=expected,
        departure=departure,
        support=support.ref() if support else None,
    )


def _find_claim(analysis: Analysis, target: Event, words: str, *, anywhere: bool) -> Claim:
    """Return the latest claim at or before `target` that matches `words`, exactly if possible."""
    typed, anchors = words.casefold().strip(), terms_in(words)
    matchers: tuple[Callable[[Statement], bool], ...] = (
        lambda statement: typed == statement.words.casefold(),
        lambda statement: typed in statement.words.casefold(),
        lambda statement: typed in statement.text.casefold() and not anchors.isdisjoint(statement.anchors),
        lambda statement: (
            typed in statement.text.casefold() or (bool(anchors) and anchors <= statement.anchors | statement.context)
        ),
    )
    earlier = analysis.run.events if anywhere else analysis.run.upstream(target.id)
    for event in (target, *reversed(earlier)):
        for matches in matchers:
            if found := [claim for claim in analysis.lineage.claims(event.id) if matches(claim.statement)]:
                return _prefer_faulty(analysis, found)
    raise HeadwaterError(f"No statement at or before {target.id} matches “{words}”; `headwater search` finds text.")


def _prefer_faulty(analysis: Analysis, claims: Sequence[Claim]) -> Claim:
    """Return the first claim that a finding concerns, else the first claim."""
    for claim in claims[:_MAX_MATCHES_TRACED]:
        if any(concerns(finding, analysis.lineage.ancestry(claim)) for finding in analysis.all_findings):
            return claim
    return claims[0]


def _mentions(finding: Finding) -> list[Ref]:
    """Return a finding's quotes in order. A stale memory's `origin` is the newer fact, so it is not on the path."""
    origin = finding.origin if finding.kind is not Fault.STALE_MEMORY else None
    return [*filter(None, [origin]), *finding.hops, finding.at, *finding.repeats]


def _supported_verdict(support: Claim) -> str:
    result = support.event
    quote = excerpt(support.statement.text)
    return f"This statement is supported: {result.tool or result.agent} returned {quote} at {result.id}."


def _unread_source(run: Run, claim: Claim) -> Event | None:
    """Return the latest earlier event that has the claim's words or one of its values past the limit of reading."""
    sought = [claim.statement.words, *(value.text for value in claim.statement.specifics)]
    too_long = (event for event in reversed(run.ordered[: claim.rank]) if len(event.text) > READ_LIMIT)
    return next((event for event in too_long if any(event.text.find(text, READ_LIMIT) >= 0 for text in sought)), None)


def _unproven_verdict(analysis: Analysis, ancestry: Sequence[Claim], best: Suspect) -> str:
    run = analysis.run
    if run.output.withheld and not run.output.text:
        return f"This run could not be assessed: {run.output.withheld}."
    if ancestry:
        first = ancestry[0].event
        if is_evidence(analysis.lineage, ancestry[0]):
            source = f"the result of {first.tool}" if first.tool else f"the words of {first.agent}"
            return f"No divergence is proven; this statement goes back to {source} at {first.id}."
        if unread := _unread_source(run, ancestry[0]):
            place = f"the part of {unread.id} that was too long to read"
            return f"No divergence is proven; this statement, made at {first.id}, may come from {place}."
        return f"No divergence is proven; this statement first appears at {first.id}, from {first.agent}."
    if best.position_only:
        return "No divergence is proven, and there is no lead: nothing on record points to one step."
    aside = ", whose fault is not shown to reach the target" if best.proven else ""
    return f"No divergence is proven; the best lead is {best.ref.agent} at {best.ref.event}{aside}. {best.reasons[0]}"
