"""How two statements differ: in a value, in polarity or in subject.

The drift detector, the comparison of memory versions and the comparison of runs all use these tests.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from headwater.graph.text.lexicon import OPPOSITES
from headwater.graph.text.statements import Statement
from headwater.graph.text.values import DAY, Value, ValueKind, agrees, comparable


def is_kept(old: Value, new_values: Iterable[Value]) -> bool:
    """Return whether one of `new_values` is `old` again, possibly rounded or converted."""
    return any(agrees(old, new) for new in new_values)


def is_sourced(new: Value, old_values: Iterable[Value]) -> bool:
    """Return whether `new` is one of `old_values` again, possibly rounded or converted."""
    return any(agrees(old, new) for old in old_values)


def replacements(removed: Sequence[Value], added: Sequence[Value]) -> list[tuple[Value, Value]]:
    """Return each removed value with each added one that could take its place: the same type, or the same number."""
    return [(old, new) for new in added for old in removed if comparable(old, new) or old.key == new.key]


def is_transposition(old: Value, new: Value) -> bool:
    return sorted(old.key) == sorted(new.key)


def is_typo(old: Value, new: Value) -> bool:
    """Return whether two values differ only by transposition, one character, the decimal point or the month."""
    if old.unit == new.unit == DAY and old.date[2] == new.date[2] > 0:
        return True
    short, long = sorted((old.key.replace(".", ""), new.key.replace(".", "")), key=len)
    if short.strip("0") == long.strip("0"):
        return True
    if len(short) == len(long):
        one_wrong = sum(a != b for a, b in zip(short, long, strict=True)) == 1
        return sorted(short) == sorted(long) or (one_wrong and len(short) > 2)  # 42 is no typo for 47.
    return len(short) > 1 and any(long[:cut] + long[cut + 1 :] == short for cut in range(len(long)))


def opposites_of(term: str, among: Collection[str]) -> list[str]:
    return sorted(opposite for opposite in OPPOSITES.get(term, ()) if opposite in among)


def has_opposites(terms: Iterable[str], others: Collection[str]) -> bool:
    return any(opposites_of(term, others) for term in terms)


def negation_differs(old: Statement, new: Statement) -> bool:
    return old.negated != new.negated


def names_in(statement: Statement) -> list[Value]:
    return [value for value in statement.values if value not in statement.specifics]


def name_keys(statement: Statement) -> set[str]:
    return {name.key for name in names_in(statement)}


def is_identifier(value: Value, statement: Statement) -> bool:
    """Return whether a value says which thing is meant: an id, or a bare number as in "Room 12 is free"."""
    if value.kind is not ValueKind.QUANTITY:
        return value.kind is ValueKind.LITERAL
    clause = statement.clause
    follows_first_term = clause.places[clause.values.index(value)] == 1 < len(clause.order)
    return value.unit is None and follows_first_term


def substituted_terms(old: Statement, new: Statement) -> Iterator[tuple[set[str], set[str]]]:
    """Yield the terms of `old` that were replaced, with the terms of `new` that stand in their place."""
    before, after = old.clause.order, new.clause.order
    for operation, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        removed, added = set(before[old_start:old_end]) - new.context, set(after[new_start:new_end]) - old.context
        if operation == "replace" and removed and added:
            yield removed, added


def subject_differs(old: Statement, new: Statement) -> bool:
    """Return whether two statements give different names or ids beside their values."""
    old_ids, new_ids = ([value.key for value in one.values if is_identifier(value, one)] for one in (old, new))
    has_other_values = len(old_ids) < len(old.specifics)
    if old_ids and new_ids and has_other_values and set(old_ids).isdisjoint(new_ids):
        return True
    return any(removed & name_keys(old) and added & name_keys(new) for removed, added in substituted_terms(old, new))
