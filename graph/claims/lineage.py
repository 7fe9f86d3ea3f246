"""The claims of a run, and the earlier claim from which each one descends. All is computed on demand."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, wraps
from itertools import chain
from typing import Any, TypeVar, TypeVarTuple

from headwater.graph.claims.anchor_index import AnchorIndex, index_keys
from headwater.graph.claims.claim import Claim, claims_of, mentions_in
from headwater.graph.claims.dropped import DroppedClaims
from headwater.graph.claims.similarity import is_similar, similarity
from headwater.graph.claims.windows import Window, windows_of
from headwater.graph.events import Event, Kind
from headwater.graph.run import Run
from headwater.graph.text.statements import Stance

_REQUEST_KINDS = (Kind.TOOL_CALL, Kind.TASK)
_MAX_SCANNED_CLAIMS = 48  # Inputs with more claims than this are searched through the index.

ClaimFilter = Callable[[Claim], bool]
Args = TypeVarTuple("Args")
Returned = TypeVar("Returned")


def cached_per_lineage(function: Callable[["Lineage", *Args], Returned]) -> Callable[["Lineage", *Args], Returned]:
    """Cache a function of a lineage. Results for particular arguments are dropped between the windows of a run."""

    @wraps(function)
    def cached(lineage: "Lineage", *args: *Args) -> Returned:
        results: dict[object, Returned] = (lineage.window_cache if args else lineage.run_cache)[function]
        if args not in results:
            results[args] = function(lineage, *args)
        return results[args]

    return cached


class _LazyDict(dict[str, Returned]):
    """A dictionary that computes a missing value. A look-up costs far less than a call of a cached method."""

    def __init__(self, compute: Callable[[str], Returned]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> Returned:
        self[key] = value = self._compute(key)
        return value


class Lineage:
    """`claims`, `mentions` and `anchors` take an event's id, and parse the event when it is first asked for.

    `examined` holds the events in which faulty claims are sought: all, or during a `sweep` those of one window.
    Searches by anchor then see only that window, so nothing about the whole run may be concluded from them. `dropped`
    summarises the claims that a sweep has left behind.
    """

    def __init__(self, run: Run) -> None:
        self.run, self.examined = run, run.ordered
        self.dropped = DroppedClaims()
        self.run_cache: defaultdict[object, dict[object, Any]] = defaultdict(dict)
        self.window_cache: defaultdict[object, dict[object, Any]] = defaultdict(dict)
        self._claims = claims = _LazyDict(lambda id: claims_of(run[id], run.rank[id]))
        self._mentions = _LazyDict(lambda id: mentions_in(claims[id]))
        self._anchors = _LazyDict(lambda id: frozenset().union(*[claim.statement.anchors for claim in claims[id]]))
        self._inputs = _LazyDict(lambda id: _latest_first(run, run.inputs[id]))
        self.claims = claims.__getitem__
        self.mentions, self.anchors = self._mentions.__getitem__, self._anchors.__getitem__
        self._swept: Window | None = None
        self._indexed, self._index = range(0), AnchorIndex(())
        self._last_input_claims: tuple[Event | None, list[Claim]] = None, []

    @cached_property
    def windows(self) -> list[Window]:
        return windows_of(self.run.ordered)

    def sweep(self) -> Iterator[Window]:
        """Make each window in turn the one that is examined, and drop the claims that it has no need of."""
        events, start = self.run.ordered, 0
        for window in self.windows:
            left_behind, start = events[start : window.compared.start], window.compared.start
            self.dropped.add(claim for event in left_behind for claim in self.claims(event.id))
            self._keep_only(window.compared)
            self._swept, self.examined = window, events[window.own.start : window.own.stop]
            yield window
        self._swept, self.examined, self.dropped = None, events, DroppedClaims()
        if len(self.windows) > 1:
            self._keep_only(range(0))

    def _keep_only(self, ranks: range) -> None:
        """Drop the claims of the events outside the ranks, and all that may refer to those claims."""
        for parsed in (self._claims, self._mentions, self._anchors, self._inputs):
            for id in [id for id in parsed if self.run.rank[id] not in ranks]:
                del parsed[id]
        self._indexed, self._index = range(0), AnchorIndex(())
        self._last_input_claims = None, []
        self.window_cache.clear()

    def is_in_window(self, event: str) -> bool:
        """Return whether an event is among those that the swept window compares. Outside a sweep, all are."""
        return self._swept is None or self.run.rank[event] in self._swept.compared

    def sentence(self, claim: Claim) -> list[Claim]:
        """Return the claims of the sentence that holds this claim, the claim included."""
        return self._sentences(claim.event.id)[claim.statement.start]

    @cached_per_lineage
    def _sentences(self, event: str) -> dict[int, list[Claim]]:
        sentences = defaultdict(list)
        for claim in self.claims(event):
            sentences[claim.statement.start].append(claim)
        return sentences

    def input_events(self, event: Event) -> Sequence[Event]:
        """Return the events that an event read, the latest first."""
        return self._inputs[event.id]

    def _index_at(self, rank: int) -> AnchorIndex:
        """Return the index of the swept window, or else of a window that holds the rank. It has the output too."""
        if rank not in self._indexed:
            window = self._swept or next(window for window in self.windows if rank in window.own)
            if window.compared != self._indexed:
                self._indexed, output = window.compared, self.run.rank[self.run.output.id]
                ranks = chain(self._indexed, [output] if output >= self._indexed.stop else [])
                self._index = AnchorIndex(chain.from_iterable(self.claims(self.run.ordered[rank].id) for rank in ranks))
        return self._index

    def known_terms(self, event: Event, terms: Iterable[str], accept: ClaimFilter | None = None) -> set[str]:
        """Return those of the terms that some earlier claim holds, among the claims that pass `accept`."""
        index = self._index_at(rank := self.run.rank[event.id])
        return {
            term
            for term in terms
            if term in self.dropped.anchors
            or (any(map(accept, index.holders_before(rank, term))) if accept else index.has_before(rank, term))
        }

    def before(self, event: Event, anchors: Iterable[str]) -> list[Claim]:
        """Return the nearest earlier claims with one of the anchors, and the first of all, the latest first."""
        return self._index_at(rank := self.run.rank[event.id]).before(rank, anchors)

    @cached_per_lineage
    def related_before(self, claim: Claim) -> Sequence[Claim]:
        """Return what `before` finds for all of a claim's anchors."""
        return self.before(claim.event, index_keys(claim))

    def after(self, event: Event, anchors: Iterable[str]) -> list[Claim]:
        """Return the nearest later claims with one of the anchors, and the last of all, the earliest first."""
        return self._index_at(rank := self.run.rank[event.id]).after(rank, anchors)

    def around(self, event: Event, anchors: Collection[str]) -> list[Claim]:
        """Return the nearest claims with one of the anchors on both sides of an event, the earliest first."""
        return [*reversed(self.before(event, anchors)), *self.after(event, anchors)]

    def input_claims(self, event: Event) -> list[Claim]:
        """Return the claims in an event's inputs, the latest input first."""
        if self._last_input_claims[0] is not event:
            claims = chain.from_iterable([self.claims(source.id) for source in self._inputs[event.id]])
            self._last_input_claims = event, list(claims)
        return self._last_input_claims[1]

    def input_candidates(self, claim: Claim) -> list[Claim]:
        """Return the claims in the inputs of a claim's event that the claim may restate."""
        if len(claims := self.input_claims(claim.event)) <= _MAX_SCANNED_CLAIMS:
            return claims
        inputs = self.run.inputs[claim.event.id]
        return [earlier for earlier in self.related_before(claim) if earlier.event.id in inputs]

    def upstream(self, claim: Claim, *, with_figures: bool = False) -> Iterator[list[Claim]]:
        """Yield the claim's possible sources: first those in its event's inputs, then those in all ancestors."""
        yield self.input_candidates(claim)
        related = (earlier for earlier in self.related_before(claim) if earlier.statement.specifics or not with_figures)
        yield [earlier for earlier in related if self.run.reaches(earlier.event.id, claim.event.id)]

    @cached_per_lineage
    def parent(self, claim: Claim) -> Claim | None:
        """Return the earlier claim that this claim restates. A tool's result descends only from text that it copies."""
        if claim.event.kind is not Kind.TOOL_RESULT:
            return next(filter(None, (_most_similar(claim, candidates) for candidates in self.upstream(claim))), None)
        relayed = [event for event in self._inputs[claim.event.id] if event.kind not in _REQUEST_KINDS]
        copied = [c for event in relayed for c in self.claims(event.id) if c.statement.text == claim.statement.text]
        return _most_similar(claim, copied) if copied else None

    def ancestry(self, claim: Claim) -> list[Claim]:
        """Return the chain of claims from the origin to this claim."""
        found = [claim]
        while parent := self.parent(found[-1]):
            found.append(parent)
        return found[::-1]

    def descendants(self, claim: Claim) -> list[Claim]:
        """Return every claim that descends from this claim, in the run's order."""
        found = [claim]
        for ancestor in found:
            found += self._children(ancestor)
        return sorted(found[1:], key=lambda later: later.rank)

    @cached_per_lineage
    def _children(self, claim: Claim) -> list[Claim]:
        later = self.after(claim.event, index_keys(claim))
        return [c for c in later if is_similar(claim.statement, c.statement) and self.parent(c) is claim]


def _latest_first(run: Run, ids: Iterable[str]) -> list[Event]:
    return [run.ordered[rank] for rank in sorted(map(run.rank.__getitem__, ids), reverse=True)]


def _most_similar(claim: Claim, candidates: list[Claim]) -> Claim | None:
    """Return the best match at or above the threshold. A tie goes to the first candidate, which is the latest."""
    statement = claim.statement

    def asks_for_the_figure(candidate: Claim) -> bool:
        is_request = candidate.statement.stance is Stance.NONE or candidate.event.kind is Kind.TASK
        return is_request and bool(statement.specifics) and not candidate.statement.specifics

    best, best_score = None, 0.0
    for candidate in candidates:
        if is_similar(candidate.statement, statement) and not asks_for_the_figure(candidate):
            if (score := similarity(candidate.statement, statement)) == 1:
                return candidate
            best, best_score = (candidate, score) if score > best_score else (best, best_score)
    return best
