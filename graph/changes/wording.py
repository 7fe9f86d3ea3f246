"""Changes to a negation, a name or a scope, and words turned into their opposites."""

from collections.abc import Iterator, Sequence

from headwater.graph.changes import Change
from headwater.graph.claims import Claim
from headwater.graph.events import Kind
from headwater.graph.grounds import BRIEF, known_terms, partly_unread
from headwater.graph.language.cues import Cue
from headwater.graph.language.layout import Form
from headwater.graph.language.lexicon import OPPOSITES
from headwater.graph.language.statements import Stance, Statement
from headwater.graph.language.values import Sort, Value, agrees
from headwater.graph.likeness import SAME, likeness, mass, same_polarity
from headwater.graph.lineage import Lineage

_NEGATIVE = frozenset(
    {Cue.NEGATION, Cue.LACK, Cue.GAP, Cue.FAILURE, Cue.UNDONE, Cue.AT_MOST, Cue.ONLY, Cue.CHANGE, Cue.ERROR}
)
_REACH = 3  # How many terms on each side of a word make its place.


def changed_wording(lineage: Lineage, claim: Claim) -> Iterator[Change]:
    said = claim.said
    if said.form is Form.HEADING:
        return
    comparisons = (_negation, _opposite, _scope, _name) if said.stance is Stance.ASSERTED else (_name,)
    sources = [c for c in lineage.read(claim) if not said.terms.isdisjoint(c.said.terms) and _is_report(lineage, c)]
    for compare in comparisons if sources else ():
        yield from (change for change in compare(lineage, sources, claim) if not _overtaken(lineage, change))


def _is_report(lineage: Lineage, claim: Claim) -> bool:
    """In a long result, a line that is no sentence may be code or part of a listing."""
    if claim.event.kind is Kind.TOOL_RESULT:
        sentence = claim.said.form is Form.FIELD or claim.said.text.rstrip(" \"”'’)").endswith(tuple(".!?。！？"))
        return claim.said.why is not Cue.CONDITION and (sentence or len(lineage.claims(claim.event.id)) <= BRIEF)
    return (
        claim.said.stance is Stance.ASSERTED
        and claim.event.kind is not Kind.TOOL_CALL
        and (not claim.event.by_human or Cue.RELAY in claim.said.cues)
    )


def _overtaken(lineage: Lineage, change: Change) -> bool:
    """The speaker says that it is putting something right, or may have learned more since."""
    event, source = change.told.event, change.source.event
    if partly_unread(lineage, event) or any(claim.said.corrects for claim in lineage.claims(event.id)):
        return True
    for news in lineage.read_by(event):
        if news is source:
            return False
        about = any(not change.told.said.terms.isdisjoint(claim.said.terms) for claim in lineage.claims(news.id))
        followed_up = news.kind is Kind.TOOL_RESULT and lineage.run.reaches(source.id, news.id)
        if followed_up or (about and (news.kind is Kind.TOOL_RESULT or news.by_human)):
            return True
    return False


def _place(said: Statement, term: str) -> set[str]:
    """The terms and values on either side of a term."""
    clause = said.clause
    at = clause.order.index(term)
    values = {v.key for v, place in zip(clause.values, clause.places, strict=True) if -_REACH < place - at <= _REACH}
    place = {*clause.order[max(at - _REACH, 0) : at + _REACH + 1], *values} - {term}
    return place - _full_name(said, term)


def _full_name(said: Statement, term: str) -> set[str]:
    """The names straight before and after a name."""
    order, names = said.clause.order, {value.key for value in said.values if value.sort is Sort.NAME}
    at = order.index(term)
    return names.intersection(order[max(at - 1, 0) : at + 2]) - {term} if term in names else set()


def _fit(source: Statement, was: str, said: Statement, became: str) -> float:
    """About how many words two places have in common, and one more if they have a neighbour or much else alike."""
    shared = mass(_place(source, was) & _place(said, became))
    return shared + (shared > 0 and (_adjoin(source, was, said, became) or likeness(source, said) >= SAME))


def _adjoin(source: Statement, was: str, said: Statement, became: str) -> bool:
    """Whether the same term comes straight before both, or straight after."""
    ours, theirs = ["", *source.clause.order, ""], ["", *said.clause.order, ""]
    at, there = ours.index(was), theirs.index(became)
    return any(ours[at + side] == theirs[there + side] != "" for side in (-1, 1))


def _best_fit(sources: Sequence[Claim], was: str, said: Statement, became: str) -> float:
    return max((_fit(source.said, was, said, became) for source in sources if was in source.said.terms), default=0)


def _negation(lineage: Lineage, sources: Sequence[Claim], claim: Claim) -> Iterator[Change]:
    """The word that one telling denies stands in the other, in the same place, with nothing to deny it."""
    said = claim.said
    for source in (source for source in sources if source.said.negated != said.negated and not said.admits_gap):
        for head in _head(source.said, said):
            fit = _fit(source.said, head, said, head)
            agreeing = [other for other in sources if said.negated == _is_negative(other.said, said)]
            kept = [other for other in lineage.claims(claim.event.id) if other.said.negated == source.said.negated]
            rivals = (_best_fit(agreeing, head, said, head), _best_fit(kept, head, source.said, head))
            closer = any(
                likeness(other.said, said) > likeness(source.said, said)
                for other in agreeing
                if said.negated or head in other.said.terms
            )
            if fit >= 1.75 and fit > max(rivals) and not closer and _same_subject(lineage, source, said):
                was, became = (statement.cues.get(Cue.NEGATION, "") for statement in (source.said, said))
                yield Change(source, claim, "negation", was, became)


def _same_subject(lineage: Lineage, source: Claim, said: Statement) -> bool:
    """Somewhere in a long text, most things are denied of something."""
    subject = source.said.terms.difference(source.said.clause.denied)
    brief = len(lineage.claims(source.event.id)) <= BRIEF
    return brief or said.negated or not subject or not subject.isdisjoint(said.context)


def _head(a: Statement, b: Statement) -> list[str]:
    """What is denied, if the other statement plainly affirms it. "Does not offer X" denies X."""
    denying, affirming = (a, b) if a.negated else (b, a)
    denied = denying.clause.denied
    if denied and denied[0] not in affirming.terms and Cue.HAVING in denying.cues_of(denied[0]):
        denied = denied[1:] if len(denied) > 2 else []
    if not denied or denied[0] not in affirming.terms or (denying.admits_gap and Cue.SPEAKER in denying.cues):
        return []
    mostly = mass(affirming.terms.intersection(denied[:4])) >= mass(denied[:4]) / 2
    a_value = affirming.form is Form.FIELD and affirming.clause.tokens[-1].word not in ("true", "yes", "是")
    return denied[:1] if mostly and not a_value and not _is_negative(affirming, denying) else []


def _is_negative(said: Statement, other: Statement) -> bool:
    """Whether it has a word of its own that does a negation's work."""
    own = [token for token in said.clause.tokens if other.terms.isdisjoint(token.terms)]
    opposed = (OPPOSITES[term] & other.terms for term in said.terms - other.terms if term in OPPOSITES)
    return (
        any(value.key == "0" for value in said.values)
        or any(not _NEGATIVE.isdisjoint(token.cues) for token in own)
        or any(opposed)
    )


def _opposite(lineage: Lineage, sources: Sequence[Claim], claim: Claim) -> Iterator[Change]:
    said = claim.said
    for became in (term for term in said.clause.order if term in OPPOSITES):
        for source in (c for c in sources if c.said.negated == said.negated and became not in c.said.terms):
            for was in sorted(OPPOSITES[became] & (source.said.terms - said.context)):
                fit = _fit(source.said, was, said, became)
                kept = _best_fit(lineage.claims(claim.event.id), was, source.said, was)
                if fit >= _fit_for_opposites(source.said, was, said, became) and fit > max(
                    kept, _best_fit(sources, became, said, became)
                ):
                    yield Change(source, claim, "meaning", source.said.wording({was})[0], said.wording({became})[0])


def _fit_for_opposites(source: Statement, was: str, said: Statement, became: str) -> float:
    """With other figures, as in "240 before the discount" and "180 after", the two are about different things."""
    if not (source.specifics and said.specifics):
        return 3 - _adjoin(source, was, said, became)
    same = [any(agrees(value, told) for value in source.specifics) for told in said.specifics]
    return 2 if any(same) else float("inf")


def _scope(lineage: Lineage, sources: Sequence[Claim], claim: Claim) -> Iterator[Change]:
    """Some, only or "3 of 12" becomes all. The two may stand in any clause of their sentences."""
    said = claim.said
    sentence = lineage.sentence(claim)
    if Cue.ALL not in said.cues or any(_limit(other.said) or other.said.corrects for other in sentence):
        return
    closest = max(
        (
            (likeness(source.said, other.said), source)
            for other in sentence
            for source in lineage.read(claim)
            if _is_report(lineage, source)
        ),
        key=lambda pair: pair[0],
    )
    was = lineage.sentence(closest[1])
    kept = frozenset().union(*(other.said.anchors for other in lineage.claims(claim.event.id)))
    if any(Cue.ALL in other.said.cues for other in was) or (said.negated and said.cues[Cue.ALL].isascii()):
        return
    for source in (source for source in was if not source.said.negated and _limit(source.said)):
        governed = _after(said, Cue.ALL)
        same_group = not source.said.terms.isdisjoint(governed)
        if (closest[0] >= SAME and (same_group or source is closest[1] or source.said.terms - kept)) or (
            same_group and mass(source.said.terms & said.terms) >= 1.5
        ):
            if not any(
                _limit(o.said) and likeness(source.said, o.said) >= SAME for o in lineage.claims(claim.event.id)
            ):
                yield Change(source, claim, "scope", _limit(source.said), said.cues[Cue.ALL])


def _limit(said: Statement) -> str:
    """The words by which a clause speaks of a part."""
    counts = (
        value.text
        for value in said.specifics
        if value.sort is Sort.QUANTITY and not value.unit and f"{value.text} of " in said.words
    )
    return said.cues.get(Cue.SOME) or said.cues.get(Cue.ONLY) or next(counts, "")


def _after(said: Statement, cue: Cue) -> list[str]:
    tokens = said.clause.tokens
    start = next(index for index, token in enumerate(tokens) if cue in token.cues)
    return [term for token in tokens[start : start + 5] for term in token.terms][:3]


def _name(lineage: Lineage, sources: Sequence[Claim], claim: Claim) -> Iterator[Change]:
    """One name in another's place: a new one, or that of someone else in the same source."""
    said = claim.said
    for told in _names(said):
        if any(told.key in source.said.terms and len(said.terms & source.said.terms) > 2 for source in sources):
            continue
        for source, name in ((source, name) for source in sources for name in _names(source.said)):
            if name.key in said.context or told.key in source.said.terms or _abbreviates(name.text, told.text):
                continue
            fit = _fit(source.said, name.key, said, told.key)
            if fit >= 1 and fit >= _needed(lineage, source, name, claim, told) and same_polarity(source.said, said):
                if fit > _best_fit(sources, told.key, said, told.key):
                    yield Change(source, claim, "name", name.text, told.text, told)


def _needed(lineage: Lineage, source: Claim, name: Value, claim: Claim, told: Value) -> float:
    """The fit that a change of name takes; more than any if the two may well be one, or no names at all."""
    spoken = any(name.key in other.said.terms for other in lineage.claims(claim.event.id))
    if spoken or not (_is_name(lineage, source, name) and _is_name(lineage, claim, told)):
        return float("inf")
    if not known_terms(lineage, claim.event, [told.key]):
        return 1
    by_user = known_terms(lineage, claim.event, [told.key], lambda earlier: earlier.event.by_human)
    in_source = any(told.key in other.said.terms for other in lineage.claims(source.event.id))
    bound = any(value.key in claim.said.anchors for value in source.said.specifics if value.sort is Sort.QUANTITY)
    return 3 - bound if in_source and not by_user and (bound or told.key not in source.said.context) else float("inf")


def _names(said: Statement) -> list[Value]:
    """In a title, every word is capitalised."""
    names = [value for value in said.values if value.sort is Sort.NAME]
    return [] if len(names) > 3 and sum(name.text.istitle() for name in names) > 0.7 * len(said.clause.order) else names


def _opens(said: Statement, name: Value) -> bool:
    """A word that opens its sentence or follows a colon may be capitalised for that alone."""
    before = said.text.partition(name.text)[0].rstrip("*_\"'“( ")
    return (
        name.text.istitle()
        and (not before or before[-1] in ":|-–—.")
        and said.form is not Form.FIELD
        and not before.endswith(("Mr.", "Ms.", "Mrs.", "Dr."))
    )


def _is_name(lineage: Lineage, claim: Claim, name: Value) -> bool:
    if not _opens(claim.said, name):
        return True
    others = (*lineage.before(claim.event, [name.key]), *lineage.after(claim.event, [name.key]))
    return bool(_full_name(claim.said, name.key)) or any(
        v.key == name.key and not _opens(c.said, v) for c in others for v in _names(c.said)
    )


def _abbreviates(a: str, b: str) -> bool:
    """As "NY" may New York, "Rob" Robert, and "Australian" Australia."""
    short, long = sorted((a, b), key=len)
    return (short.isupper() and not long.isupper()) or long.lower().startswith(short.lower()[: max(4, len(short) - 1)])
