"""How the claims of two paired steps differ, rewording aside."""

import re
from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest
from itertools import chain

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.differences import has_opposites, is_kept, is_sourced, negation_differs, replacements
from headwater.graph.claims.similarity import similarity, term_weight
from headwater.graph.diff.alignment import match_candidates
from headwater.graph.diff.differences import Difference, DifferenceKind
from headwater.graph.diff.normalize import NormalizedRun
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Ref
from headwater.graph.grouping import group_by
from headwater.graph.text.statements import Stance
from headwater.graph.text.values import Value, ValueKind, agrees
from headwater.graph.thresholds import MATCH_THRESHOLD

_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_MIN_NEW_SHARE = 0.6  # A claim with this share of words that the other step lacks says something else.
_MIN_CLAIM_WORDS = 3  # A shorter claim without a value is usually a pleasantry.
_MAX_SIMILAR = 3  # A sentence is rarely split into more.
_MAX_VALUES_FOR_ROUNDING = 100  # Among more, a value must match as written; trying roundings would be quadratic.

Matches = dict[Claim, list[Claim]]


class StepClaims:
    """The claims of one step. For a step that a run lacks there are none, and `rank` is where it would have stood."""

    def __init__(self, side: NormalizedRun, event: Event | None, rank: int) -> None:
        self.side, self.rank = side, rank
        self.claims = side.lineage.claims(event.id) if event else ()
        self.anchors = side.anchors[event.id] if event else frozenset()
        self.unsure = {claim.statement.text for claim in self.claims if claim.statement.unsure}
        self._sentences = {claim: side.normalize(claim.statement.text) for claim in self.claims}
        self._values = group_by((value for claim in self.claims for value in claim.statement.values), lambda v: v.key)

    def changed_claims(self, other: "StepClaims") -> Matches:
        """Return the claims that `other` lacks word for word, each with the similar claims there, best first."""
        unchanged = set(other._sentences.values())
        own = [claim for claim, sentence in self._sentences.items() if sentence not in unchanged]
        theirs, ours = ([claim.statement.anchors for claim in claims] for claims in (other.claims, own))
        near = zip(own, match_candidates(theirs, ours), strict=True)
        return {claim: _most_similar(claim, [other.claims[n] for n in found]) for claim, found in near}

    def missing_values(self, claim: Claim, step: "StepClaims") -> list[Value]:
        """Return the values that this step lacks, of a claim that belongs to `step`."""
        return [value for value in step.side.values(claim) if not self._has(value)]

    def _has(self, value: Value) -> bool:
        if value.kind is ValueKind.NAME:
            return value.key in self.anchors
        few = len(self._values) <= _MAX_VALUES_FOR_ROUNDING
        own = list(chain(*self._values.values())) if few else self._values.get(value.key, [])
        return is_sourced(value, own) or is_kept(value, own)

    def never_mentions(self, anchor: str) -> bool:
        """Return whether neither this step nor a later one has an anchor. One that only moved is not lost."""
        return self.side.last_mention_rank.get(anchor, -1) < self.rank


def claim_differences(good: StepClaims, bad: StepClaims) -> Iterator[Difference]:
    only_bad, only_good = bad.changed_claims(good), good.changed_claims(bad)
    for old, new, difference in list(_same_text_other_numbers(only_good, only_bad, good, bad)):
        del only_good[old], only_bad[new]
        yield difference
    added: Matches = {}
    dropped = dict(only_good)
    for new, similar in only_bad.items():
        for old in (old for old in similar if old in only_good):
            if change := _claim_difference(old, new, good, bad, only_good[old], similar):
                dropped.pop(old, None)
                yield change
                break
        else:
            added[new] = similar
    yield from _added_and_dropped(_with_new_content(added, bad, good), _with_new_content(dropped, good, bad), good, bad)


def _same_text_other_numbers(
    only_good: Matches, only_bad: Matches, good: StepClaims, bad: StepClaims
) -> Iterator[tuple[Claim, Claim, Difference]]:
    """Yield the sentences that differ only in a number, even if the step has it elsewhere too."""
    waiting = group_by(reversed(only_good), lambda old: (_DIGITS.sub("0", old.statement.text), old.statement.terms))
    for new in only_bad:
        if same := waiting[_DIGITS.sub("0", new.statement.text), new.statement.terms]:
            old = same.pop()
            values = zip(good.side.values(old), bad.side.values(new), strict=False)
            unequal = (pair for pair in values if not agrees(*pair) and not agrees(*reversed(pair)))
            if changed := next(unequal, None):
                yield old, new, _value_difference(old, new, *changed)


def _value_difference(old: Claim, new: Claim, was: Value, now: Value) -> Difference:
    summary = f"has “{now.text}” where the good run has “{was.text}”"
    return Difference(DifferenceKind.VALUE, summary, old.ref(was.text), new.ref(now.text))


def _most_similar(claim: Claim, others: Sequence[Claim]) -> list[Claim]:
    """Return the most similar of `others`. A short claim is similar if only its value or verdict differs."""

    def score(other: Claim) -> float:
        ours, theirs = claim.statement.terms, other.statement.terms
        one_term_opposed = len(ours ^ theirs) == 2 and has_opposites(ours, theirs)
        same_terms = ours & theirs and (ours == theirs or one_term_opposed)
        return max(similarity(other.statement, claim.statement), MATCH_THRESHOLD if same_terms else 0)

    return [other for other in nlargest(_MAX_SIMILAR, others, key=score) if score(other) >= MATCH_THRESHOLD]


def _claim_difference(
    old: Claim, new: Claim, good: StepClaims, bad: StepClaims, similar_to_old: list[Claim], similar_to_new: list[Claim]
) -> Difference | None:
    """Return the first difference in certainty, polarity or value between two similar claims.

    A sentence may have been split or joined, so a hedge counts as kept if any similar claim has one.
    """
    before, after = old.statement, new.statement
    closest = old is similar_to_new[0]
    if closest and Stance.NONE not in (before.stance, after.stance):
        if before.unsure and not any(claim.statement.text in bad.unsure for claim in (new, *similar_to_old)):
            summary = "states as fact what the good run hedged"
            return Difference(DifferenceKind.CERTAINTY, summary, old.ref(before.cue_text), new.ref())
        if after.unsure and not any(claim.statement.text in good.unsure for claim in similar_to_new):
            summary = "hedges what the good run stated as fact"
            return Difference(DifferenceKind.CERTAINTY, summary, old.ref(), new.ref(after.cue_text))
    if closest and (reversal := _reversal(old, new, good, bad)):
        return reversal
    pairs = replacements(
        _without_opening_name(old, bad.missing_values(old, good)),
        _without_opening_name(new, good.missing_values(new, bad)),
    )
    return _value_difference(old, new, *pairs[0]) if pairs else None


def _without_opening_name(claim: Claim, values: list[Value]) -> list[Value]:
    """Return `values` without a name that opens the claim, which may be any capitalised word."""
    opening = claim.statement.words.lstrip("*_-#\"'“( ")
    return [value for value in values if value.kind is not ValueKind.NAME or not opening.startswith(value.text)]


def _reversal(old: Claim, new: Claim, good: StepClaims, bad: StepClaims) -> Difference | None:
    """Return a difference if a negation was added or dropped, or a word turned into its opposite."""
    before, after = old.statement, new.statement
    opposed = has_opposites(before.terms - bad.anchors, after.terms - good.anchors)
    same_words = len(before.terms ^ after.terms) <= 1 and not before.terms.isdisjoint(after.terms)
    is_reversed = same_words if negation_differs(before, after) else opposed
    if is_reversed:
        return Difference(DifferenceKind.REVERSED, "says the opposite of the good run", old.ref(), new.ref())
    return None


def _with_new_content(claims: Matches, own: StepClaims, other: StepClaims) -> dict[Claim, list[Value]]:
    """Return the claims that say something that the other step does not, each with its new values."""
    found = {}
    for claim, similar in claims.items():
        values = [value for value in other.missing_values(claim, own) if value.kind is not ValueKind.NAME]
        terms = claim.statement.terms
        mostly_new = terms and len(terms - other.anchors) >= _MIN_NEW_SHARE * len(terms)
        if values or (mostly_new and not similar):
            found[claim] = values
    return found


def _added_and_dropped(
    new: dict[Claim, list[Value]], dropped: dict[Claim, list[Value]], good: StepClaims, bad: StepClaims
) -> Iterator[Difference]:
    """Yield the added and the dropped claims. Without a value or a hedge, a pair may be a paraphrase."""
    rewordings = [claim for claim, values in new.items() if not values and (good.unsure or not claim.statement.unsure)]
    replaced = [claim for claim, values in dropped.items() if not values]
    for old, claim in zip(replaced, rewordings, strict=False):
        summary = "says it in other words, or says something else"
        wording = Difference(DifferenceKind.WORDING, summary, old.ref(), claim.ref(), minor=True)
        yield _reversal(old, claim, good, bad) or wording
    reworded = {*rewordings, *replaced} if rewordings and replaced else set()
    for claim in (claim for claim in new if claim not in reworded):
        ref, minor = _unmatched(claim, new[claim], bad, lambda anchor: anchor not in good.side.all_anchors)
        summary = f"adds {'a guess' if claim.statement.unsure else 'a statement'} that the good run lacks"
        yield Difference(DifferenceKind.ADDED, summary, None, ref, minor)
    for claim in (claim for claim in dropped if claim not in reworded):
        ref, minor = _unmatched(claim, dropped[claim], good, bad.never_mentions)
        yield Difference(DifferenceKind.DROPPED, "leaves out what the good run says", ref, None, minor)


def _unmatched(claim: Claim, values: list[Value], step: StepClaims, lacks: Callable[[str], bool]) -> tuple[Ref, bool]:
    """Return a reference to a claim, and whether the claim is minor. `lacks` tests an anchor against the other run."""
    terms, marks = claim.statement.terms, [value.text for value in values if lacks(value.key)]
    mostly_new = term_weight(terms) >= _MIN_CLAIM_WORDS and sum(map(lacks, terms)) >= _MIN_NEW_SHARE * len(terms)
    return claim.ref(*marks), not ((marks or mostly_new) and _is_significant(claim, step))


def _is_significant(claim: Claim, step: StepClaims) -> bool:
    """Return whether a claim matters. One in a tool's text or an aside does only if it was passed on."""
    event = claim.event
    if event.kind in (Kind.TOOL_RESULT, Kind.TOOL_CALL) or event.aside:
        return claim in step.side.restated_claims
    return event.kind is Kind.TASK or event.by_human or claim.statement.stance is not Stance.NONE
