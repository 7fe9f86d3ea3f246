"""Compares a bad run with a good one, and finds where they first diverge. A difference is never proof of a fault."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from headwater.graph.analysis import Analysis
from headwater.graph.claims.claim import Claim
from headwater.graph.diff.differences import Difference, DifferenceKind, StepPair
from headwater.graph.diff.normalize import NormalizedRun
from headwater.graph.diff.step_diff import compare_steps
from headwater.graph.events import Event, Kind
from headwater.graph.findings import NotAssessed, Ref
from headwater.graph.json_fields import json_fields

_MIN_SHARED_ANCHORS = 0.2  # Runs that share less of their words than this are probably not attempts at one task.


@dataclass(frozen=True, slots=True, kw_only=True)
class Diff:
    """The comparison of two runs, whose ids are `good` and `bad`.

    `pairs` holds every step of both, in the bad run's order. `parting` is the first divergence in claims or settings,
    and `handoff` is the first that is not in a setting.
    """

    good: str
    bad: str
    pairs: tuple[StepPair, ...]
    parting: StepPair | None
    handoff: StepPair | None
    not_assessed: tuple[NotAssessed, ...] = ()

    @property
    def verdict(self) -> str:
        if self.parting is None:
            if any(pair.differs for pair in self.pairs):
                return "The runs differ, but not upstream of this step."
            if any(pair.differences for pair in self.pairs):
                return "No claim or setting was seen to differ; the runs differ in wording or in minor steps."
            return "The runs say the same, ids and times aside."
        first = f"The runs first part {_describe(self.parting)}."
        if self.handoff is None or self.handoff is self.parting:
            return first
        return f"{first} Their claims first part {_describe(self.handoff)}."

    def is_first_divergence(self, pair: StepPair) -> bool:
        """Return whether a pair is one of the first divergences."""
        return pair is self.parting or pair is self.handoff

    def as_json(self, *, pairs: bool = True) -> dict[str, object]:
        summary = json_fields(self, "good", "bad", "verdict", "parting", "handoff", "not_assessed")
        return summary | json_fields(self, "pairs") if pairs else summary


def diff(good: Analysis, bad: Analysis, target: Ref | None = None) -> Diff:
    """Return the comparison of two runs. With a `target` in the bad run, only its ancestors can be the divergence."""
    sides = NormalizedRun(good.lineage), NormalizedRun(bad.lineage)
    pairs = tuple(compare_steps(*sides))
    differing = [pair for pair in pairs if pair.differs]
    steps = [pair for pair in differing if pair.event.kind is not Kind.CONFIG]
    end = bad.run[target.event] if target else bad.run.output
    good_end = next((pair.good for pair in pairs if pair.bad is end and pair.good), good.run.output)
    handoff = _first_divergence(steps, *sides, good_end, end, target.quote if target else None)
    if handoff is None and end is bad.run.output:
        handoff = next(iter(steps), None)
    settings = (pair for pair in differing if pair.event.kind is Kind.CONFIG)
    in_force = (p for p in settings if not (target and p.bad) or bad.run.rank[p.event.id] <= bad.run.rank[end.id])
    setting = next(in_force, None)
    return Diff(
        good=good.run.id,
        bad=bad.run.id,
        pairs=pairs,
        parting=next((pair for pair in differing if pair is handoff or pair is setting), None),
        handoff=handoff,
        not_assessed=tuple(_not_assessed(*sides)),
    )


def _first_divergence(
    steps: Sequence[StepPair], good: NormalizedRun, bad: NormalizedRun, good_end: Event, end: Event, quote: str | None
) -> StepPair | None:
    """Return the first difference upstream of the first changed claim that reaches `end`.

    A parallel branch that differs to no effect is thus passed over, even if it was logged first.
    """
    end_claims = bad.lineage.claims(end.id)
    quoted = [claim for claim in end_claims if claim.statement.text == quote and quote != Ref.to(end).quote]
    good_ancestors = set() if quoted else _ancestors(good, good.lineage.claims(good_end.id))
    bad_ancestors = _ancestors(bad, quoted or end_claims)

    def reaches_the_end(change: Difference) -> bool:
        was_dropped = change.change is DifferenceKind.DROPPED
        ref, ancestors = (change.good, good_ancestors) if was_dropped else (change.bad, bad_ancestors)
        return not change.minor and ref is not None and (ref.event, ref.quote) in ancestors

    def is_upstream(pair: StepPair) -> bool:
        side, last = (bad, goal.bad or end) if pair.bad else (good, goal.good or good_end)
        return side.run.reaches(pair.event.id, last.id)

    goal = next((pair for pair in steps if any(map(reaches_the_end, pair.differences))), StepPair(good_end, end))
    return next(filter(is_upstream, steps), None)


def _ancestors(side: NormalizedRun, claims: Sequence[Claim]) -> set[tuple[str, str]]:
    """Return the event id and the text of each claim from which the claims descend."""
    return {(source.event.id, source.statement.text) for claim in claims for source in side.lineage.ancestry(claim)}


def _describe(pair: StepPair) -> str:
    event = pair.event
    who = event.agent
    if event.kind is Kind.CONFIG:
        who = event.subject or "the bad run"
    elif event.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT) and pair.good and pair.bad:
        who += f"'s {'call to' if event.kind is Kind.TOOL_CALL else 'result from'} {event.tool or 'a tool'}"
    return f"at {'' if pair.bad else 'the good run’s '}{event.id}, where {who} {pair.differences[0].summary}"


def _not_assessed(good: NormalizedRun, bad: NormalizedRun) -> Iterator[NotAssessed]:
    vocabularies = (good.all_anchors, bad.all_anchors), (good.request_anchors, bad.request_anchors)
    if any(len(one & other) < _MIN_SHARED_ANCHORS * min(len(one), len(other)) for one, other in vocabularies):
        yield NotAssessed(bad.run.id, "The runs have little in common, so they may not be tries at the same job.")
    for side, other, name in ((good, bad, "good"), (bad, good, "bad")):
        unread = tuple(event.id for event in side.events if event.unread)
        where = "in the part that was read" if unread else "on record"
        if unread:
            yield NotAssessed(side.run.id, f"Some fields of the {name} run were not read.", events=unread)
        for kind, what in ((Kind.TOOL_CALL, "tool calls"), (Kind.CONFIG, "configuration")):
            if kind in other.kinds and kind not in side.kinds:
                reason = f"The {name} run has no {what} {where}, so the other's was not compared."
                yield NotAssessed(side.run.id, reason)
        if hidden := tuple(event.id for event in side.events if event.withheld and not event.aside):
            yield NotAssessed(side.run.id, f"Some of the {name} run's text is not on record.", events=hidden)
