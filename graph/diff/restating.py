"""How the claims of one step differ from those of its twin, rewording aside."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from headwater.graph.claims import Claim
from headwater.graph.diff.alignment import candidates
from headwater.graph.diff.differences import Change, Difference
from headwater.graph.diff.gist import Gist
from headwater.graph.events import Event, Kind
from headwater.graph.language.statements import Stance
from headwater.graph.language.values import Sort, Value
from headwater.graph.likeness import SAME, anchors, likeness

_UNSURE = (Stance.HEDGED, Stance.ASSUMED)
_NEW_WORDS = 0.6  # A sentence with this share of words that the twin lacks says something else.
_FEWEST_WORDS = 3


class Telling:
    """The claims of one step. For a step that a run lacks there are none, and `rank` is where it would have stood."""

    def __init__(self, side: Gist, event: Event | None, rank: int) -> None:
        self.side, self.rank = side, rank
        self.claims = side.lineage.claims(event.id) if event else ()
        self.anchors = side.anchors(event) if event else frozenset()
        self.sentences = {side.steady(claim.said.text) for claim in self.claims}

    def beyond(self, other: "Telling") -> dict[Claim, list[Claim]]:
        """The claims that `other` does not have word for word, each with those like it there, best first."""
        own = [claim for claim in self.claims if self.side.steady(claim.said.text) not in other.sentences]
        near = candidates([anchors(claim.said) for claim in other.claims], (anchors(claim.said) for claim in own))
        return {claim: _like(claim, [other.claims[n] for n in found]) for claim, found in zip(own, near, strict=True)}

    def lacks(self, claim: Claim, teller: "Telling") -> list[Value]:
        return [value for value in teller.side.values(claim) if value.key not in self.anchors]

    def never_says(self, anchor: str) -> bool:
        """Neither here nor later: what is only said in another message is not lost."""
        return self.side.last_said.get(anchor, -1) < self.rank


def restated(good: Telling, bad: Telling) -> Iterator[Difference]:
    fresh, gone = bad.beyond(good), good.beyond(bad)
    added = []
    for claim, twins in fresh.items():
        for twin in twins:
            if change := _changed(twin, claim, good, bad, gone.get(twin, []), twins):
                gone.pop(twin, None)
                yield change
                break
        else:
            added.append(claim)
    new, lost = _unmatched(added, fresh, bad, good), _unmatched(list(gone), gone, good, bad)
    yield from _added_and_dropped(new, lost, good, bad)
    if not new and not lost and (reworded := next((claim for claim in added if fresh[claim]), None)):
        yield Difference(Change.WORDING, "words it differently", fresh[reworded][0].ref(), reworded.ref(), minor=True)


def _like(claim: Claim, others: Sequence[Claim]) -> list[Claim]:
    def closeness(other: Claim) -> tuple[float, int]:
        return likeness(other.said, claim.said), -len(anchors(other.said) ^ anchors(claim.said))

    return sorted((other for other in others if closeness(other)[0] >= SAME), key=closeness, reverse=True)[:3]


def _changed(
    old: Claim, new: Claim, good: Telling, bad: Telling, like_old: list[Claim], like_new: list[Claim]
) -> Difference | None:
    """A sentence may have been split or joined, so a hedge or a denial counts as kept if any telling has it."""
    if not like_old:
        return None
    a, b = old.said, new.said
    if old is like_new[0] and Stance.NONE not in (a.stance, b.stance):
        if a.stance in _UNSURE and not any(claim.said.stance in _UNSURE for claim in (new, *like_old)):
            summary = "states as fact what the good run hedged"
            return Difference(Change.CERTAINTY, summary, old.ref(a.cue), new.ref())
        if b.stance in _UNSURE and not any(claim.said.stance in _UNSURE for claim in like_new):
            summary = "hedges what the good run stated as fact"
            return Difference(Change.CERTAINTY, summary, old.ref(), new.ref(b.cue))
    same_words = a.terms <= b.terms or b.terms <= a.terms
    if old is like_new[0] and a.negated != b.negated and same_words and len(a.terms ^ b.terms) <= 1:
        return Difference(Change.REVERSED, "says the opposite of the good run", old.ref(), new.ref())
    for value in good.lacks(new, bad):
        was = [v for v in bad.lacks(old, good) if (v.sort, v.unit) == (value.sort, value.unit)]
        if was and not any(_rounds(value, other) for other in was):
            summary = f"has “{value.text}” where the good run has “{was[0].text}”"
            return Difference(Change.VALUE, summary, old.ref(was[0].text), new.ref(value.text))
    return None


def _rounds(a: Value, b: Value) -> bool:
    """Whether one amount is the other to two or more significant digits."""
    if a.amount is None or b.amount is None:
        return False
    amounts = ((a.amount, b.amount), (b.amount, a.amount))
    return any(float(f"{exact:.{digits}g}") == rounded for exact, rounded in amounts for digits in range(2, 7))


def _unmatched(
    claims: list[Claim], twins: dict[Claim, list[Claim]], own: Telling, other: Telling
) -> dict[Claim, list[Value]]:
    """The claims that say something which the other step does not, each with the specifics that it lacks."""
    found = {}
    for claim in claims:
        near = [value for twin in twins[claim] for value in twin.said.values]
        values = [
            v for v in other.lacks(claim, own) if v.sort is not Sort.NAME and not any(_rounds(v, n) for n in near)
        ]
        terms = claim.said.terms
        if values or (not twins[claim] and terms and len(terms - other.anchors) >= _NEW_WORDS * len(terms)):
            found[claim] = values
    return found


def _added_and_dropped(
    new: dict[Claim, list[Value]], lost: dict[Claim, list[Value]], good: Telling, bad: Telling
) -> Iterator[Difference]:
    """Without a figure or a hedge to go by, a new sentence in the place of a lost one may be a paraphrase of it."""
    unsure = any(claim.said.stance in _UNSURE for claim in good.claims)
    guesses = {claim for claim in new if claim.said.stance in _UNSURE and not unsure}
    plain = [claim for claim, values in new.items() if not values and claim not in guesses]
    swapped = dict(zip(plain, (claim for claim, values in lost.items() if not values), strict=False))
    for claim, old in swapped.items():
        yield Difference(Change.WORDING, "says it in other words, or says something else", old.ref(), claim.ref(), True)
    for claim, values in new.items():
        if claim not in swapped:
            unknown = [value.text for value in values if value.key not in good.side.known]
            news = bool(unknown) or _mostly(claim, [t for t in claim.said.terms if t not in good.side.known])
            what = "a guess" if claim.said.stance in _UNSURE else "a statement"
            added = Difference(Change.ADDED, f"adds {what} that the good run lacks", None, claim.ref(*unknown))
            yield replace(added, minor=not (news and _matters(claim, bad.side)))
    replaced = set(swapped.values())
    for claim, values in lost.items():
        if claim not in replaced:
            unsaid = [value.text for value in values if bad.never_says(value.key)]
            news = bool(unsaid) or _mostly(claim, [*filter(bad.never_says, claim.said.terms)])
            dropped = Difference(Change.DROPPED, "leaves out what the good run says", claim.ref(*unsaid), None)
            yield replace(dropped, minor=not (news and _matters(claim, good.side)))


def _mostly(claim: Claim, terms: list[str]) -> bool:
    return len(claim.said.terms) >= _FEWEST_WORDS and len(terms) >= _NEW_WORDS * len(claim.said.terms)


def _matters(claim: Claim, side: Gist) -> bool:
    """All of a brief matters. What a tool returns or an agent thinks to itself matters once someone passes it on."""
    event = claim.event
    if event.kind in (Kind.TOOL_RESULT, Kind.TOOL_CALL) or event.extra.get("aside"):
        return claim in side.retold
    return event.kind is Kind.TASK or event.by_human or claim.said.stance is not Stance.NONE
