"""Whether a term in one statement stands where a term stood in another."""

from collections.abc import Iterable

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.differences import name_keys
from headwater.graph.claims.similarity import is_similar, term_weight
from headwater.graph.text.statements import Statement

STRONG_POSITION_SCORE = 4  # Two positions rarely have this much in common by chance.
_WINDOW = 3  # Terms on each side. Further ones usually belong to another phrase.


def position_score(old: Statement, old_term: str, new: Statement, new_term: str) -> float:
    """Return the number of words around both terms, plus 1 if a neighbour or the whole statement also matches."""
    shared = term_weight(_surroundings(old, old_term) & _surroundings(new, new_term))
    if not shared:
        return 0
    return shared + (shares_neighbour(old, old_term, new, new_term) or is_similar(old, new))


def best_position_score(claims: Iterable[Claim], term: str, statement: Statement) -> float:
    """Return the best score of a claim that has `term` in the position that it has in `statement`."""
    holders = (claim.statement for claim in claims if term in claim.statement.terms)
    return max((position_score(holder, term, statement, term) for holder in holders), default=0)


def shares_neighbour(old: Statement, old_term: str, new: Statement, new_term: str) -> bool:
    """Return whether the same term comes directly before both terms, or directly after both."""
    before, after = ["", *old.clause.order, ""], ["", *new.clause.order, ""]
    old_index, new_index = before.index(old_term), after.index(new_term)
    return any(before[old_index + side] == after[new_index + side] != "" for side in (-1, 1))


def rest_of_name(statement: Statement, term: str) -> set[str]:
    """Return the names directly before and after `term`, if that is a name."""
    order, names = statement.clause.order, name_keys(statement)
    index = order.index(term)
    return names.intersection(order[max(index - 1, 0) : index + 2]) - {term} if term in names else set()


def _surroundings(statement: Statement, term: str) -> set[str]:
    clause = statement.clause
    index = clause.order.index(term)
    placed = zip(clause.values, clause.places, strict=True)
    values = {value.key for value, place in placed if -_WINDOW < place - index <= _WINDOW}
    terms = clause.order[max(index - _WINDOW, 0) : index + _WINDOW + 1]
    return {*terms, *values} - {term} - rest_of_name(statement, term)
