"""Some, only or "3 of 12" that becomes all."""

from collections.abc import Iterator, Sequence

from headwater.graph.changes import Change
from headwater.graph.changes.names import is_name
from headwater.graph.claims import Claim
from headwater.graph.language.cues import Cue
from headwater.graph.language.statements import Statement
from headwater.graph.language.values import Sort
from headwater.graph.likeness import SAME, likeness, mass
from headwater.graph.lineage import Lineage


def changes(lineage: Lineage, sources: Sequence[Claim], claim: Claim) -> Iterator[Change]:
    """The limit and the "all" may stand in any clause of their sentences."""
    said = claim.said
    if Cue.ALL not in said.cues or (said.negated and said.cues[Cue.ALL].isascii()):
        return
    sentence, event = lineage.sentence(claim), lineage.claims(claim.event.id)
    if any(_limit(other.said) for other in sentence):
        return
    pairs = ((likeness(source.said, other.said), source) for other in sentence for source in sources)
    alike, closest = max(pairs, key=lambda pair: pair[0])
    was = lineage.sentence(closest)
    if any(Cue.ALL in other.said.cues for other in was):
        return
    retold = frozenset().union(*(other.said.anchors for other in event))
    for source in (
        clause for clause in was if _limit(clause.said) and (Cue.LACK in said.cues or not clause.said.negated)
    ):
        same_group = not source.said.terms.isdisjoint(_governed(said))
        widened = alike >= SAME and (same_group or source is closest or not source.said.terms <= retold)
        kept = any(_limit(other.said) and likeness(source.said, other.said) >= SAME for other in event)
        if (widened or (same_group and mass(source.said.terms & said.terms) >= 1.5)) and not kept:
            yield Change(source, claim, "scope", _limit(source.said), said.cues[Cue.ALL])
    names = [
        v for v in closest.said.values if v.sort is Sort.NAME and v.key not in retold and is_name(lineage, closest, v)
    ]
    if (
        names
        and likeness(closest.said, said) >= SAME
        and not closest.said.negated
        and not any(v.sort is Sort.NAME for v in said.values[1:])
    ):
        yield Change(closest, claim, "scope", names[0].text, said.cues[Cue.ALL])


def _limit(said: Statement) -> str:
    """The words by which a clause speaks of a part."""
    counts = (value.text for value in said.values if value.sort is Sort.QUANTITY and not value.unit)
    part = next((count for count in counts if f"{count} of " in said.words), "")
    return said.cues.get(Cue.SOME) or said.cues.get(Cue.ONLY) or part


def _governed(said: Statement) -> list[str]:
    """What it says "all" of."""
    tokens = said.clause.tokens
    start = next(index for index, token in enumerate(tokens) if Cue.ALL in token.cues)
    return [term for token in tokens[start : start + 5] for term in token.terms][:3]
