"""Follows the root cause that the investigator named downstream, to the run's answer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from headwater.graph.analysis import Analysis
from headwater.graph.claims.claim import Claim, text_of
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.similarity import same_value, similarity
from headwater.graph.events import Basis, Event, Kind
from headwater.graph.findings import QUOTE_LENGTH, Fault, Finding, NotAssessed, Ref
from headwater.graph.overview.outcome import ending_of
from headwater.graph.paths import PathStep, path_through
from headwater.graph.run import Run
from headwater.graph.text.statements import Statement, terms_in
from headwater.graph.thresholds import MATCH_THRESHOLD
from headwater.review.casefile.conclusions import Conclusions, RootCause
from headwater.review.casefile.quotes import find_quote
from headwater.review.text import pluralize

_FAULTY_ORIGIN = (Fault.AUTHORITY_CONFUSION, Fault.FALSE_AUTHORITY)  # Other kinds have a sound `origin`.
_MAX_TRACED_CLAIMS = 100  # Of one event. Tracing each claim of a long page is slow.
_CLAIMS_CUT = f"only the root cause's first {_MAX_TRACED_CLAIMS} claims were followed; pin a quote to follow another"
_MIN_SHARED_TERMS = 2  # One shared word is usually chance.


@dataclass(frozen=True, slots=True, kw_only=True)
class RootCauseTrace:
    """A named root cause, with what the record shows around it.

    `source` is what the event was working from, with the basis of that link, and `result` is a tool call's result.
    `repeats` quote the later events that restate `at`. `path` ends at `target`, unless no link leads there.
    """

    entry: RootCause
    at: Ref
    source: PathStep | None
    result: Ref | None
    target: str
    path: tuple[PathStep, ...]
    repeats: tuple[Ref, ...]
    affected: tuple[str, ...]
    not_assessed: tuple[NotAssessed, ...]

    @property
    def summary(self) -> str:
        return f"Root cause: {self.at.agent} at {self.at.event}. {self.entry.text}".strip()

    @property
    def reaches_target(self) -> bool:
        return self.path[-1].ref.event == self.target

    @property
    def reach(self) -> str:
        """Return a sentence or two on how far the root cause got."""
        repeats = f"; it shows again in {len(self.repeats):,}" if self.repeats else ""
        spread = f"Downstream of {self.at.event}: {pluralize(len(self.affected), 'event')}{repeats}."
        return spread if self.reaches_target else f"{spread} No link in the record leads to {self.target}."

    def as_json(self) -> dict[str, object]:
        return replace(self.entry, fingerprint=None).as_json() | {
            "at": self.at.as_json(),
            "source": self.source and self.source.as_json(),
            "result": self.result and self.result.as_json(),
            "target": self.target,
            "reaches_target": self.reaches_target,
            "path": [step.as_json() for step in self.path],
            "reached": [ref.event for ref in self.repeats],
            "downstream": len(self.affected),
        }


def trace_root_cause(analysis: Analysis, conclusions: Conclusions, target: str | None) -> RootCauseTrace | None:
    """Return the run's root cause traced to `target`, by default to the run's answer or else its end.

    Return None if no root cause is named on an event of the run.
    """
    run = analysis.run
    entry = conclusions.root_cause(run.id)
    if entry is None or entry.event is None or entry.event not in run:
        return None
    answer, ending = ending_of(run)
    target = target or (answer.id if answer else ending.at.event)
    event, pins = run[entry.event], conclusions.for_run(run.id).pins
    pinned = {
        pin.event: Ref.to(run[pin.event], quote)
        for pin in reversed(pins)
        if pin.event and pin.event in run and (quote := find_quote(run[pin.event], pin.quote))
    }
    findings, _ = conclusions.split_dismissed(analysis.findings)
    finding = next((finding for finding in findings if finding.at.event == event.id), None)
    quotes = _quotes_of_findings(findings, event.id)
    claims: Sequence[Claim] = analysis.lineage.claims(event.id)
    if at := pinned.get(event.id):
        is_same_statement = quotes and (at.quote in quotes[0].quote or quotes[0].quote in at.quote)
        claims = () if is_same_statement else _claims_in(at, claims)
        later = quotes[1:] if is_same_statement else _restatements(analysis.lineage, claims)
        later += _copies(run, at)
    else:
        claims = () if quotes else claims
        at, *later = quotes or _main_statement(analysis.lineage, event, target)
    repeats = {ref.event: ref for ref in reversed(later) if ref.event != event.id and run.reaches(event.id, ref.event)}
    in_order = sorted(repeats.values(), key=lambda ref: run.rank[ref.event])
    topic = terms_in(f"{at.quote}\n{entry.text}")

    def quoted(step: PathStep) -> PathStep:
        ref = step.ref if step.carries else pinned.get(step.ref.event) or _excerpt(analysis, step.ref, topic)
        return replace(step, ref=ref)

    readers = (run[id] for id in run.readers[event.id] if event.kind is Kind.TOOL_CALL)
    result = next((Ref.to(reader) for reader in readers if reader.kind is Kind.TOOL_RESULT), None)
    stops = [entry.event for entry in (result, *pins) if entry and entry.event]
    source = _source(analysis.run, event, finding.origin if finding else None)
    return RootCauseTrace(
        entry=entry,
        at=at,
        source=source and quoted(source),
        result=result and pinned.get(result.event, result),
        target=target,
        path=tuple(map(quoted, _path(run, [at, *in_order], stops, target))),
        repeats=tuple(in_order),
        affected=tuple(reader.id for reader in run.downstream(event.id)),
        not_assessed=(NotAssessed(run.id, _CLAIMS_CUT, events=(event.id,)),) if claims[_MAX_TRACED_CLAIMS:] else (),
    )


def _quotes_of_findings(findings: Iterable[Finding], event: str) -> list[Ref]:
    """Return the quotes, from `event` on, of the first finding whose fault begins at that event."""
    for finding in findings:
        if finding.at.event == event:
            return [finding.at, *finding.repeats]
        if finding.kind in _FAULTY_ORIGIN and finding.origin and finding.origin.event == event:
            return [finding.origin, *finding.hops, finding.at, *finding.repeats]
    return []


def _path(run: Run, mentions: Sequence[Ref], stops: Iterable[str], target: str) -> list[PathStep]:
    """Return the path through a statement's mentions, and after the last of them through those `stops` on the way."""
    steps = list(path_through(run, mentions, target))
    del steps[max(index for index, step in enumerate(steps) if step.carries) + 1 :]
    on_the_way = sorted((id for id in stops if id in run and run.reaches(id, target)), key=run.rank.__getitem__)
    for stop in (*on_the_way, target):
        if stop != steps[-1].ref.event:
            route = run.route(steps[-1].ref.event, stop)
            steps += (PathStep(Ref.to(event), basis, carries=False) for event, basis in route)
    return [replace(steps[0], link=steps[1].link), *steps[1:]] if steps[1:] else steps


def _source(run: Run, event: Event, origin: Ref | None) -> PathStep | None:
    """Return a finding's origin if that is upstream, else the latest input that is no thought or setting."""
    if origin and origin.event in run and (route := run.route(origin.event, event.id)):
        return PathStep(origin, max((basis for _, basis in route), key=list(Basis).index))
    inputs = [run[id] for id in run.inputs[event.id]]
    best = max(inputs, key=lambda e: (not e.aside, e.kind is not Kind.CONFIG, run.rank[e.id]), default=None)
    return PathStep(Ref.to(best), run.inputs[event.id][best.id], carries=False) if best else None


def _main_statement(lineage: Lineage, event: Event, target: str) -> list[Ref]:
    """Return a quote from an event, and its restatements.

    The quote is the event's start, unless a long event has a new figure or name that reaches `target`.
    """
    # A statement that the event took from an earlier one is often boilerplate, and shows no link.
    new = [claim for claim in lineage.claims(event.id)[:_MAX_TRACED_CLAIMS] if lineage.parent(claim) is None]
    start = Ref.to(event)
    if len(text_of(event)) > QUOTE_LENGTH:
        for claim in (claim for claim in new if claim.statement.specifics):
            repeats = _restatements(lineage, [claim])
            if any(ref.event == target for ref in repeats):
                return [claim.ref(), *repeats]
    return [start, *_restatements(lineage, _claims_in(start, new))]


def _claims_in(ref: Ref, claims: Iterable[Claim]) -> list[Claim]:
    """Return the claims that a quote holds, or is part of."""
    return [claim for claim in claims if claim.statement.text in ref.quote or ref.quote in claim.statement.text]


def _restatements(lineage: Lineage, claims: Sequence[Claim]) -> list[Ref]:
    """Return the descendants of `claims` that still say the same: in similar words, and with one of the values."""

    def restates(later: Statement, first: Statement) -> bool:
        pairs = product(first.specifics, later.specifics)
        keeps_a_value = not first.specifics or any(same_value(first, old, later, new) for old, new in pairs)
        return keeps_a_value and similarity(first, later) >= MATCH_THRESHOLD

    return [
        later.ref()
        for claim in claims[:_MAX_TRACED_CLAIMS]
        for later in lineage.descendants(claim)
        if restates(later.statement, claim.statement)
    ]


def _copies(run: Run, ref: Ref) -> list[Ref]:
    """Return the places downstream that have a quote word for word, unless the quote is too short to tell."""
    if len(terms_in(ref.quote)) < _MIN_SHARED_TERMS:
        return []
    return [Ref.to(event, words) for event in run.downstream(ref.event) if (words := find_quote(event, ref.quote))]


def _excerpt(analysis: Analysis, start: Ref, topic: frozenset[str]) -> Ref:
    """Return the sentence of a long event that shares the most terms with `topic`, or else `start`."""
    claims = analysis.lineage.claims(start.event) if len(start.quote) == QUOTE_LENGTH else ()
    best = max(claims, key=lambda claim: len(claim.statement.anchors & topic), default=None)
    return best.ref() if best and len(best.statement.anchors & topic) >= _MIN_SHARED_TERMS else start
