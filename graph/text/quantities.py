"""Parse a number with the words around it: its scale, unit, rate and bound, and what it counts."""

from collections.abc import Sequence

from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.lexicon import PERIODS, SCALES
from headwater.graph.text.tokens import join_tokens
from headwater.graph.text.units import MONEY, SHARED_SIGNS, UNITS, Unit
from headwater.graph.text.values import Value, ValueKind, key_of
from headwater.graph.text.words import Token

_BOUNDS = (Cue.APPROXIMATE, Cue.AT_LEAST, Cue.AT_MOST)
_MONEY_SCALES = {"m": 1e6, "mm": 1e6, "b": 1e9}
_TRAILING_BOUNDS = en.TRAILING_BOUNDS + zh.TRAILING_BOUNDS
_LABELS_THAT_ARE_NOT_UNITS = en.LABELS_THAT_ARE_NOT_UNITS | zh.LABELS_THAT_ARE_NOT_UNITS
_HOUR, _QUANTITY = UNITS["hour"], ValueKind.QUANTITY
_NO_TOKEN = Token("", "")
_LABEL_TOKENS = 10  # A field's name, split at its underscores, is rarely longer.
_MODIFIER_TOKENS = 4  # A bound or a rate that is further from the number belongs to something else.


def read_quantity(tokens: list[Token], position: int, earlier: Sequence[Value]) -> tuple[Value | None, int]:
    """Return the quantity whose number is at `position`, and the index of the token after the quantity.

    `earlier` holds the clause's values so far, of which the last may be the low end of a range.
    """
    before = tokens[position - 1] if position else _NO_TOKEN
    measure = before.unit if before.unit and before.unit.dimension == MONEY else None
    start = position - 1 if measure else position
    number, step, end = _scaled_number(tokens, position, money=measure is not None)
    following = _token_at(tokens, end)
    unit = UNITS["minute"] if before.unit is _HOUR and following.word == "m" else following.unit
    if unit and (measure is None or unit.dimension == MONEY):
        measure, end = measure if measure and unit.name in SHARED_SIGNS else unit, end + 1
    elif tokens[position].word in ("one", "zero") and end == position + 1:
        return None, end
    elif before.word in (":", "=", "：") and not measure:
        measure, scale = _unit_from_label(tokens[max(position - _LABEL_TOKENS, 0) : position])
        number, step = number * scale, step * scale
    elif 0 < number < 1 and not tokens[position].word[0].isdigit():
        number, step, measure = number * 100, step * 100, UNITS["%"]
    text = join_tokens(tokens[start:end]) if end > start + 1 else tokens[start].text.strip()
    value = Value(_QUANTITY, key_of(number), text, number, step, measure.dimension if measure else None, measure)
    _apply_preceding_modifiers(value, tokens[max(start - _MODIFIER_TOKENS, 0) : start])
    if end < len(tokens):
        _apply_following_modifiers(value, tokens[end : end + _MODIFIER_TOKENS])
    if earlier and position > 1 and tokens[position - 2].number and Cue.RANGE in before.cues:
        _share_range_unit(earlier[-1], value, _token_at(tokens, position + 1))
    return value, end


def _scaled_number(tokens: list[Token], position: int, *, money: bool) -> tuple[float, float, int]:
    """Return the number, its step and its end, with any scale ("25 thousand") or joiner ("14-day")."""
    number, step = tokens[position].number or (0, 0)
    following = _token_at(tokens, end := position + 1)
    may_have_units = following.word == "-" and tokens[position].word.endswith("ty")  # "Twenty-five".
    if may_have_units and (units := _token_at(tokens, end + 1).number):
        number, following = number + units[0], _token_at(tokens, end := end + 2)
    is_money_scale = following.word in _MONEY_SCALES and (money or following.text in ("M", "B"))
    if scale := (_MONEY_SCALES if is_money_scale else SCALES).get(following.word):
        number, step, following = number * scale, step * scale, _token_at(tokens, end := end + 1)
    joiner = following.word in (("a", "an") if number < 1 else ("-", "多", "余"))
    return number, step, end + (joiner and _token_at(tokens, end + 1).number is None)


def _token_at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if index < len(tokens) else _NO_TOKEN


def _unit_from_label(label: Sequence[Token]) -> tuple[Unit | None, float]:
    """Return the unit and scale in a field's name, as in `weight_kg`. A unit after "per" is ignored."""
    unit, scale, before = None, 1.0, _NO_TOKEN
    for token in label:
        if token.word in ("per", "每"):
            break
        if token.number or token.word == ",":
            unit, scale = None, 1.0
        elif token.unit and token.word not in _LABELS_THAT_ARE_NOT_UNITS:
            unit, scale = token.unit, SCALES.get(before.word, 1)
        elif token.value and "_" in token.word:  # As in `p95_ms`.
            unit = UNITS.get(token.word.rpartition("_")[2], unit)
        elif token.word in SCALES:
            scale = SCALES[token.word]
        before = token
    return unit, scale


def _apply_preceding_modifiers(value: Value, before: Sequence[Token]) -> None:
    for index in reversed(range(len(before))):
        token = before[index]
        if token.number or token.word == ",":
            break
        bound = token.cues and _bound(token)
        if bound and (index == len(before) - 1 or not token.word.startswith(_TRAILING_BOUNDS)):
            value.bound = bound
            break
        if token.word in PERIODS:
            value.per = PERIODS[token.word]
        elif token.unit and index and before[index - 1].word == "每":
            value.per = token.unit.name
        elif token.terms:
            break


def _apply_following_modifiers(value: Value, after: Sequence[Token]) -> None:
    if after and after[0].terms and not value.measure and after[0].word not in PERIODS:
        value.noun = after[0].terms[0]
    for index, token in enumerate(after):
        if token.number:
            break
        if token.word in PERIODS:
            value.per = PERIODS[token.word]
        elif token.is_plain or not token.cues:
            continue
        elif Cue.PER in token.cues and (unit := _token_at(after, index + 1).unit):
            value.per = unit.name
        elif token.word.startswith(_TRAILING_BOUNDS) or (index < 2 and _is_punctuation(_token_at(after, index + 1))):
            value.bound = _bound(token) or value.bound


def _is_punctuation(token: Token) -> bool:
    return not (token.word.isalnum() or token.unit or token.number)


def _bound(token: Token) -> Cue | None:
    return next(filter(_BOUNDS.__contains__, token.cues), None)


def _share_range_unit(low: Value, high: Value, after: Token) -> None:
    """Give both ends of a range the same scale and unit, as in "5 to 7 million euros"."""
    if low.kind is not _QUANTITY:
        return
    scale = SCALES.get(after.word, 1)
    if scale > 1 and low.number * scale <= high.number:
        low.number, low.step, low.key = low.number * scale, low.step * scale, key_of(low.number * scale)
    shared = low.measure or high.measure
    for end in (low, high):
        if shared and not end.measure:
            end.measure, end.unit = shared, shared.dimension
    low.noun, low.per = high.noun, low.per or high.per
