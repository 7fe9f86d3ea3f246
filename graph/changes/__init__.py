"""The ways in which a retelling can differ from what it retells."""

from dataclasses import dataclass

from headwater.graph.claims import Claim
from headwater.graph.language.values import Value


@dataclass(frozen=True, slots=True)
class Change:
    """`was` and `became` are the words that differ, as written. `through` are the small steps on the way, if any."""

    source: Claim
    told: Claim
    what: str
    was: str
    became: str
    value: Value | None = None
    through: tuple[tuple[Claim, Value], ...] = ()
    proven: bool = True
