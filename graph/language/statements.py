"""Text as statements, each with its anchors and its stance."""

import re
from dataclasses import dataclass
from enum import StrEnum

from headwater.graph.language.values import Value, values_in

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s|$)|[。！？]|$)", re.MULTILINE)
_TERM = re.compile(r"[a-z]{4,}|(?=([一-鿿]{2}))")
_HEDGE = re.compile(r"\b(?:probably|likely|might|may|perhaps|unconfirmed|I think)\b|可能|大概|估计|估計|应该", re.I)


class Stance(StrEnum):
    ASSERTED = "asserted"
    HEDGED = "hedged"
    ASSUMED = "assumed"
    NONE = "none"  # A question, an instruction or a plan.


@dataclass(slots=True, eq=False)
class Statement:
    """`text` is verbatim and begins at `start`. `cue` is the wording that set the stance."""

    text: str
    start: int
    terms: frozenset[str]
    values: tuple[Value, ...]
    stance: Stance
    cue: str = ""
    negated: bool = False


def statements(text: str) -> list[Statement]:
    found = []
    for match in _SENTENCE.finditer(text):
        words, hedge = match[0], _HEDGE.search(match[0])
        terms = frozenset(term[0] or term[1] for term in _TERM.finditer(words.lower()))
        stance = Stance.NONE if words.endswith(("?", "？")) else Stance.HEDGED if hedge else Stance.ASSERTED
        found.append(Statement(words, match.start(), terms, values_in(words), stance, hedge[0] if hedge else ""))
    return found
