"""Split a sentence into clauses, each with its terms, values and cues."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from headwater.graph.text.cues import BOUNDS, Cue
from headwater.graph.text.dates import in_half_of_day
from headwater.graph.text.lang import en, zh
from headwater.graph.text.quantities import read_quantity
from headwater.graph.text.units import TIME
from headwater.graph.text.values import Value, ValueKind
from headwater.graph.text.words import BRACKET_DEPTH, Token

_OPENERS = frozenset({Cue.PAUSE, Cue.CONTRAST, Cue.REASON, Cue.CONSEQUENCE, Cue.AND})
_CLAUSE_WIDE_BOUNDS = en.CLAUSE_WIDE_BOUNDS | zh.CLAUSE_WIDE_BOUNDS
_MODIFIER_REACH = 3  # How many tokens ahead "up" or "not" may find the figure or the bound that it modifies.
_SUBJECT_TOKENS = 2  # A number this close before a negation is its subject, as in "two did not".
_ARTICLES = frozenset({"a", "an"})

# Python 3.11 is slow to look up an enum's members.
_DIRECTION, _NEGATION, _NAME, _DATE = Cue.DIRECTION, Cue.NEGATION, ValueKind.NAME, ValueKind.DATE


class Clause(Struct, eq=False, gc=False):
    """One clause of a sentence.

    `order` lists the terms as they come, and `places` holds each value's index in that list. `specifics` are the values
    other than names, which are terms as well. `anchors` are the terms and the keys of the values. `denied` are the
    terms that a negation governs, the nearest first.
    """

    tokens: list[Token]
    opener: Cue | None
    order: list[str]
    terms: frozenset[str]
    anchors: frozenset[str]
    values: Sequence[Value]
    specifics: Sequence[Value]
    places: Sequence[int]
    cues: dict[Cue, str]
    denied: Sequence[str]
    admits_gap: bool = False


def clauses_of(tokens: list[Token]) -> list[Clause]:
    """Return the clauses of a sentence: at least one, and each with at least one token."""
    clauses, start, depth = [], 0, 0
    opener: Cue | None = None
    for index, token in enumerate(tokens):
        if token.is_plain or token.terms:
            continue
        if not token.cues:
            depth += BRACKET_DEPTH.get(token.word, 0)
        elif depth <= 0 and token.cues[-1] in _OPENERS and _opens_clause(tokens, index):
            if index > start:
                clauses.append(_parse_clause(tokens[start:index], opener))
                opener = None
            start, opener = index + 1, token.cues[-1] if opener is None or opener is Cue.PAUSE else opener
    if start < len(tokens):
        clauses.append(_parse_clause(tokens[start:], opener))
    return clauses or [_parse_clause(tokens or [Token("", "")], None)]


def _opens_clause(tokens: list[Token], index: int) -> bool:
    """Return whether a linking word begins a new clause. "And" does only before a function word, as in "and it is"."""
    if tokens[index].word == "and":
        return any(following.cues and not following.terms for following in tokens[index + 1 : index + 2])
    return tokens[index].word != "："


def _parse_clause(tokens: list[Token], opener: Cue | None) -> Clause:
    order: list[str] = []
    values: list[Value] = []
    places: list[int] = []
    cues: dict[Cue, str] = {}
    skip = 0
    for index, token in enumerate(tokens):
        if index < skip:
            continue
        if not token.is_plain:
            if token.word in _ARTICLES and _article_means_one(tokens, index):
                token = tokens[index] = replace(token, number=(1, 1), cues=())
            if value := token.value:
                value = _qualified_date(value, tokens[index - 1]) if value.kind is _DATE and index else value
            elif token.number:
                value, skip = read_quantity(tokens, index, values)
            if value:
                values.append(value)
                places.append(len(order))
            if _DIRECTION in token.cues and not any(t.number for t in tokens[index : index + _MODIFIER_REACH + 1]):
                continue
            for cue in token.cues:
                cues.setdefault(cue, token.text.strip())
        order += token.terms
    anchors = terms = frozenset(order)
    if specifics := (values and [value for value in values if value.kind is not _NAME]) or ():
        anchors = terms.union([value.key for value in specifics])
        _apply_clause_wide_bound(specifics, cues)
    # A unit is no term of its own.
    denied = [term for term in _negated_terms(tokens) if term in terms] if _NEGATION in cues else ()
    return Clause(tokens, opener, order, terms, anchors, values or (), specifics, places or (), cues, denied)


def _qualified_date(moment: Value, before: Token) -> Value:
    """Return the date or time with the bound ("by") or the half of the day that the token before it gives."""
    bound = next((cue for cue in BOUNDS if cue in before.cues), None)
    return replace(moment, bound=bound) if bound else in_half_of_day(moment, before.word)


def _apply_clause_wide_bound(values: Sequence[Value], cues: dict[Cue, str]) -> None:
    """Give a clause's only quantity its bound, as in "the minimum order is 500"."""
    if cues.keys().isdisjoint(BOUNDS):
        return
    quantities = [value for value in values if value.kind is ValueKind.QUANTITY]
    bounds = [cue for cue in BOUNDS if cues.get(cue, "").lower() in _CLAUSE_WIDE_BOUNDS]
    if len(quantities) == len(bounds) == 1 and quantities[0].bound is None:
        quantities[0].bound = bounds[0]


def _negated_terms(tokens: list[Token]) -> list[str]:
    """Return the terms after the negation, or those before a negation that ends the clause."""
    position = next(index for index, token in enumerate(tokens) if _NEGATION in token.cues)
    scope = list(takewhile(lambda token: token.word not in (":", "：", "(", ")"), tokens[position + 1 :]))
    denies_a_value = scope and (scope[0].number or (scope[0].value and not scope[0].terms))
    denies_a_bound = any(cue in BOUNDS for token in scope[:_MODIFIER_REACH] for cue in token.cues)
    if denies_a_value or denies_a_bound:
        return []
    after = [term for token in scope for term in token.terms]
    chinese_follows = scope and scope[0].word.isalpha() and not scope[0].word.isascii()
    if after or tokens[position].word == "without" or chinese_follows:
        return after
    if any(token.number for token in tokens[max(position - _SUBJECT_TOKENS, 0) : position]):
        return []  # "48 had receipts and two did not."
    return [term for token in tokens[:position] for term in token.terms][::-1]


def _article_means_one(tokens: list[Token], position: int) -> bool:
    """Return whether "a" begins a duration ("keeps for a year"), and not a rate ("£5 a year")."""
    unit = tokens[position + 1].unit if 0 < position < len(tokens) - 1 else None
    return unit is not None and unit.dimension == TIME and tokens[position - 1].word in en.WORDS_BEFORE_DURATION
