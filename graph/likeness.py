"""Whether two statements are tellings of the same thing."""

from headwater.graph.language.statements import Statement

SAME = 0.45


def anchors(said: Statement) -> frozenset[str]:
    return said.terms | {value.key for value in said.values}


def likeness(earlier: Statement, later: Statement) -> float:
    """From 0 to 1. At `SAME` or above the two are about the same thing, though they may disagree about it."""
    a, b = anchors(earlier), anchors(later)
    return len(a & b) / min(len(a), len(b)) if len(a & b) > 1 else 0.0
