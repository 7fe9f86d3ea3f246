"""Changes to a negation, a name or a scope, and words turned into their opposites."""

from collections.abc import Iterator

from headwater.graph.changes import Change
from headwater.graph.claims import Claim
from headwater.graph.events import Kind
from headwater.graph.grounds import known_terms, partly_unread
from headwater.graph.language.cues import Cue
from headwater.graph.language.layout import Form
from headwater.graph.language.lexicon import OPPOSITES
from headwater.graph.language.statements import Stance, Statement
from headwater.graph.language.values import Sort, Value
from headwater.graph.likeness import SAME, likeness, mass
from headwater.graph.lineage import Lineage

_NEGATIVE = (Cue.NEGATION, Cue.LACK, Cue.GAP, Cue.FAILURE, Cue.UNDONE, Cue.AT_MOST, Cue.CHANGE)
_PREFIXES = ("un", "in", "im", "non", "dis", "ir")


def changed_wording(lineage: Lineage, claim: Claim) -> Iterator[Change]:
    said = claim.said
    if said.stance is not Stance.ASSERTED or said.form is Form.HEADING:
        return
    sources = [c for c in lineage.read(claim) if not said.terms.isdisjoint(c.said.terms) and _is_report(c)]
    if any(_may_differ(source.said, said) for source in sources):
        ranked = sorted(((_closeness(source.said, said), source) for source in sources), key=lambda pair: -pair[0])
        closest = [source for score, source in ranked if score >= max(0.8 * ranked[0][0], 1)]
        for compare in (_negation, _opposite, _scope, _name):
            changes = [compare(lineage, source, claim) for source in closest]
            if changes and changes[0] and all(changes) and not _overtaken(lineage, changes[0]):
                yield changes[0]
                return


def _is_report(claim: Claim) -> bool:
    said, event = claim.said, claim.event
    return said.stance is Stance.ASSERTED and event.kind is not Kind.TOOL_CALL and not event.by_human


def _may_differ(source: Statement, said: Statement) -> bool:
    return source.negated != said.negated or Cue.ALL in said.cues or not source.terms <= said.terms


def _closeness(source: Statement, said: Statement) -> float:
    """1 or more where two clauses are alike, or share so many words that a long sentence may hold the other."""
    return max(likeness(source, said) / SAME, mass(source.terms & said.terms) / max(3, mass(said.terms) / 2))


def _overtaken(lineage: Lineage, change: Change) -> bool:
    """The speaker says that it is putting something right, or has since learned more."""
    event, since = change.told.event, lineage.rank(change.source)
    if any(Cue.CHANGE in claim.said.cues for claim in lineage.claims(event.id)):
        return True
    newer = (
        e
        for e in lineage.read_by(event)
        if lineage.run.rank[e.id] > since and (e.kind is Kind.TOOL_RESULT or e.by_human)
    )
    return any(
        not change.told.said.terms.isdisjoint(c.said.terms)
        or not e.by_human
        and lineage.run.reaches(change.source.event.id, e.id)
        for e in newer
        for c in lineage.claims(e.id)
    ) or partly_unread(lineage, event)


def _negation(lineage: Lineage, source: Claim, claim: Claim) -> Change | None:
    if source.said.negated == claim.said.negated:
        return None
    denying, affirming = (source.said, claim.said) if source.said.negated else (claim.said, source.said)
    denied = denying.clause.denied
    if not denied or denied[0] not in affirming.terms or denying.admits_gap and Cue.SPEAKER in denying.cues:
        return None
    others = [token for token in affirming.clause.tokens if denying.terms.isdisjoint(token.terms)]
    if (
        any(cue in _NEGATIVE for token in others for cue in token.cues)
        or affirming.form is Form.FIELD
        and not _is_true(affirming)
    ):
        return None
    if any(not OPPOSITES.get(term, set()).isdisjoint(affirming.terms - denying.terms) for term in denying.terms):
        return None
    if mass(set(denied[:4]) & affirming.terms) < mass(denied[:4]) / 2 or _both_ways(lineage, claim, source, denied[0]):
        return None
    if mass(denying.terms & affirming.terms) < 1.5 and mass(denying.context & affirming.context) < 2:
        return None
    return Change(
        source, claim, "negation", source.said.cues.get(Cue.NEGATION, ""), claim.said.cues.get(Cue.NEGATION, "")
    )


def _is_true(said: Statement) -> bool:
    return said.clause.tokens[-1].word in ("true", "yes", "是")


def _both_ways(lineage: Lineage, claim: Claim, source: Claim, head: str) -> bool:
    """Whether either event affirms the word of one thing and denies it of another."""
    for one, other in ((claim, source), (source, claim)):
        for third in lineage.claims(one.event.id):
            if (
                head in third.said.terms
                and third.said.negated == other.said.negated
                and likeness(third.said, other.said) >= SAME
            ):
                return True
    return False


def _opposite(lineage: Lineage, source: Claim, claim: Claim) -> Change | None:
    gone, new = source.said.terms - claim.said.context, claim.said.terms - source.said.context
    if source.said.negated != claim.said.negated:
        return None
    for term in sorted(gone):
        opposed = {other for other in new if other in OPPOSITES.get(term, ()) or _prefixed(term, other)}
        if opposed and _same_place(source.said, term, claim.said, min(opposed)):
            if any(
                term in other.said.terms and likeness(source.said, other.said) >= SAME
                for other in lineage.claims(claim.event.id)
            ):
                return None
            was, became = source.said.wording({term}), claim.said.wording({min(opposed)})
            return Change(source, claim, "meaning", was[0], became[0])
    return None


def _prefixed(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    return len(short) > 3 and long.endswith(short) and long[: -len(short)] in _PREFIXES


def _beside(said: Statement, term: str, reach: int = 2) -> set[str]:
    """The terms and values on either side of a term."""
    clause = said.clause
    place = clause.order.index(term)
    values = {v.key for v, at in zip(clause.values, clause.places, strict=True) if place - 1 <= at <= place + 2}
    return {*clause.order[max(place - reach, 0) : place + reach + 1], *values} - {term}


def _same_place(source: Statement, was: str, said: Statement, became: str) -> bool:
    return not _beside(source, was).isdisjoint(_beside(said, became))


def _scope(lineage: Lineage, source: Claim, claim: Claim) -> Change | None:
    was, said = source.said, claim.said
    if Cue.ALL not in said.cues or Cue.SOME in said.cues or Cue.ALL in was.cues or was.negated or said.negated:
        return None
    tokens = said.clause.tokens
    start = next(index for index, token in enumerate(tokens) if Cue.ALL in token.cues)
    governed = [term for token in tokens[start : start + 5] for term in token.terms][:3]
    limit = was.cues.get(Cue.SOME) or next(
        (t.text.strip() for t in was.clause.tokens if t.word in ("only", "仅", "仅限", "只")), ""
    )
    counts = [value for value in was.specifics if value.sort is Sort.QUANTITY and value.unit is None]
    if not limit and len(counts) == 2 and counts[0].number < counts[1].number and counts[0].key not in said.anchors:
        limit = counts[0].text if f"{counts[0].text} of " in was.text else ""
    if (
        limit
        and (not was.terms.isdisjoint(governed) or likeness(was, said) >= SAME)
        and Cue.LACK not in said.cues.keys() - was.cues.keys()
    ):
        return Change(source, claim, "scope", limit, said.cues[Cue.ALL])
    return None


def _name(lineage: Lineage, source: Claim, claim: Claim) -> Change | None:
    """One name in another's place. A word that opens its clause may be capitalised for that alone."""
    spoken = frozenset().union(*(other.said.terms for other in lineage.claims(claim.event.id)))
    gone = [name for name in _names(source.said) if name.key not in spoken]
    heard = frozenset().union(
        *(other.said.terms for other in lineage.claims(source.event.id) if other.said.start == source.said.start)
    )
    for told in (name for name in _names(claim.said) if name.key not in heard):
        unheard = not known_terms(lineage, claim.event, [told.key])
        if not unheard and not any(told.key in other.said.terms for other in lineage.claims(source.event.id)):
            continue
        for name in gone:
            shared = _beside(source.said, name.key) & _beside(claim.said, told.key)
            opening = _opens(source.said, name) or _opens(claim.said, told)
            if opening and not (_is_name(lineage, source, name) and _is_name(lineage, claim, told)):
                continue
            if mass(shared) >= (1 if unheard else 2) and not _abbreviates(name.text, told.text):
                return Change(source, claim, "name", name.text, told.text, told)
    return None


def _names(said: Statement) -> list[Value]:
    return [value for value in said.values if value.sort is Sort.NAME and value.key in said.terms]


def _opens(said: Statement, name: Value) -> bool:
    return name.text.isascii() and said.words.lstrip("*_\"'“(").startswith(name.text)


def _is_name(lineage: Lineage, claim: Claim, name: Value) -> bool:
    if not _opens(claim.said, name):
        return True
    others = (*lineage.before(claim.event, [name.key]), *lineage.after(claim.event, [name.key]))
    tokens = claim.said.clause.tokens
    full_name = len(tokens) > 1 and tokens[1].value is not None and tokens[1].value.sort is Sort.NAME
    return full_name or any(v.key == name.key and not _opens(c.said, v) for c in others for v in _names(c.said))


def _abbreviates(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    return (short.isupper() and short.isascii() and not long.isupper()) or long.lower().startswith(
        short.lower()[: max(4, len(short) - 1)]
    )
