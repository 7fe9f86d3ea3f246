"""Quantities, dates, names and literals, normalised so that two wordings of one value agree."""

import re
from enum import StrEnum
from functools import lru_cache

from msgspec import Struct

from headwater.graph.text.cues import Cue
from headwater.graph.text.units import HOUR_SECONDS, MONEY, RATIO, SHARED_SIGNS, Unit

DAY, CLOCK, WEEKDAY = "day", "clock", "weekday"

# Tolerances, as shares of the source number.
_ROUNDING = 0.05  # For a rounding that is not announced.
_LOOSE_ROUNDING = 0.12  # After "about".
WIDEST_ROUNDING = 2 * _LOOSE_ROUNDING  # After "over" or "under", which round in one direction only.
_CONVERSION = 0.025  # A month is not always 30 days, nor a kilobyte 1,000 bytes.
_FLOAT_ERROR = 1e-9
_HALF_STEP = 0.5005  # As a share of the last digit's place, with room for float error.

DECIMAL_SHIFTS = (1000, 0.001, 0.01)  # To the next smaller or larger metric unit, and from a percentage.

_DISTINCTIVE_SIZE = 1000  # A number this large is rarely repeated by chance,
_DISTINCTIVE_STEPS = 100  # and nor is one with three significant digits.
_MAX_COUNT = 12  # A speaker can count this many items without being told the number.
_FIRST_YEAR, _LAST_YEAR = 1900, 2100  # Outside this range, four digits are more often an amount.


class ValueKind(StrEnum):
    QUANTITY = "quantity"
    DATE = "date"
    NAME = "name"
    LITERAL = "literal"  # An id, path, URL or quoted token.


_QUANTITY, _DATE = ValueKind.QUANTITY, ValueKind.DATE  # An enum's members are slow to look up, and `agrees` is hot.


class Value(Struct, eq=False, gc=False):
    """One quantity, date, name or literal.

    `unit` is the dimension, such as time or money, and `measure` the unit in which `number` was written. A time of day
    has a `step` of 0 if it may be morning or evening.
    """

    kind: ValueKind
    key: str
    text: str
    number: float = 0
    step: float = 0  # The place of the last digit that counts: 100 for "1,200" and 0.1 for "3.5".
    unit: str | None = None
    measure: Unit | None = None
    per: str | None = None
    bound: Cue | None = None
    noun: str | None = None  # What is counted.
    date: tuple[int, int, int] = (0, 0, 0)  # Year, month and day, with 0 for a part not given.

    @property
    def amount(self) -> float:
        """Return the number in its dimension's base unit."""
        return self.number * self.measure.factor + self.measure.offset if self.measure else self.number

    @property
    def distinctive(self) -> bool:
        """Return whether the value is unlikely to occur twice by chance."""
        is_precise = abs(self.number) >= _DISTINCTIVE_STEPS * self.step > 0
        return self.kind is not _QUANTITY or abs(self.number) >= _DISTINCTIVE_SIZE or is_precise

    @property
    def has_two_digits(self) -> bool:
        """Return whether the number has at least two significant digits."""
        return abs(self.number) >= 10 * self.step

    @property
    def is_count(self) -> bool:
        """Return whether the value is a small bare number or a fraction in words, which needs no source."""
        if self.unit == RATIO:
            return not self.text[0].isdigit()
        return self.kind is _QUANTITY and self.unit is None and self.number <= _MAX_COUNT and self.step >= 1

    @property
    def is_year(self) -> bool:
        in_range = _FIRST_YEAR <= self.number <= _LAST_YEAR and self.text[:4].isdigit()
        return in_range and (self.unit is None or "年" in self.text)


def key_of(number: float) -> str:
    """Return the text under which a number is indexed."""
    return f"{abs(number):.12g}"


def agrees(source: Value, restated: Value) -> bool:
    """Return whether `restated` is `source` again: unchanged, converted or rounded."""
    if source.kind is _DATE or restated.kind is _DATE:
        return _same_time(source, restated)
    if source.kind is not _QUANTITY or restated.kind is not _QUANTITY:
        return source.key == restated.key
    if source.measure and restated.measure:
        if source.unit != restated.unit or not same_currency(source, restated):
            return False
        if {source.measure.name, restated.measure.name} == {"workday", "calendar_day"}:
            return False
        converted = source.measure.factor != restated.measure.factor
        number = (source.amount - restated.measure.offset) / restated.measure.factor
        return rounds_to(number, restated, converted=converted)
    if source.key == restated.key or rounds_to(source.number, restated):
        return True
    if restated.measure and restated.unit == RATIO:
        return rounds_to(source.number / restated.measure.factor, restated)
    return source.unit == RATIO and rounds_to(source.amount, restated)


def rounds_to(number: float, restated: Value, *, converted: bool = False) -> bool:
    """Return whether `restated` is a fair rounding of `number`.

    Signs are ignored, since words such as "down" carry them as often as a minus does.
    """
    number, target = abs(number), abs(restated.number)
    gap = abs(number - target)
    if gap > number * WIDEST_ROUNDING:
        return False
    if gap <= number * (_CONVERSION if converted else _FLOAT_ERROR):
        return True
    if restated.bound is None:
        may_be_padded = restated.step < 1 and round(target / restated.step) % 10 == 0  # "2.50" may be 2.5.
        step = restated.step * (10 if may_be_padded else 1)
        return gap <= step * _HALF_STEP and gap <= number * _ROUNDING
    may_be_in_fives = restated.step and round(target / restated.step) % 5 == 0  # As in "about 45".
    reach = restated.step * (5 / 2 if may_be_in_fives else 1)
    if restated.bound is Cue.APPROXIMATE:
        return gap <= reach and gap <= number * _LOOSE_ROUNDING
    within_bound = (number > target) is (restated.bound is Cue.AT_LEAST)
    return within_bound and gap < reach


def same_currency(a: Value, b: Value) -> bool:
    if a.unit != MONEY or not (a.measure and b.measure):
        return True
    one, other = a.measure.name, b.measure.name
    return one == other or one in SHARED_SIGNS.get(other, ()) or other in SHARED_SIGNS.get(one, ())


def _same_time(a: Value, b: Value) -> bool:
    if a.kind is not b.kind:
        moment, number = (a, b) if a.kind is _DATE else (b, a)
        if moment.unit == CLOCK:
            return number.kind is _QUANTITY and number.number == moment.number // HOUR_SECONDS % 12 > 0
        year, _, day = moment.date  # "In 2026" or "the 13th" retells a date, but a 13 is no source for one.
        return number is b and number.kind is _QUANTITY and number.number > 0 and number.number in (year, day)
    if a.unit != DAY or b.unit != DAY:
        return a.key == b.key and (a.number == b.number or not (a.step and b.step))
    year, month, day = a.date
    orders = [a.date, (year, day, month)] if "/" in a.text + b.text else [a.date]
    return any(all(x == y or not (x and y) for x, y in zip(parts, b.date, strict=True)) for parts in orders)


def comparable(a: Value, b: Value) -> bool:
    """Return whether the values are of the same type, so that one could replace the other."""
    if a.kind is not b.kind:
        return False
    if a.kind is _QUANTITY:
        return (a.unit == b.unit or None in (a.unit, b.unit)) and a.is_year == b.is_year
    return _shape(a.key) == _shape(b.key) if a.kind is ValueKind.LITERAL else a.unit == b.unit


@lru_cache(maxsize=4096)
def _shape(literal: str) -> str:
    """Return the literal's pattern of letters, digits and marks: "a-9" for "INV-204"."""
    return re.sub(r"(.)\1+", r"\1", re.sub(r"\d", "9", re.sub(r"[^\W\d_]", "a", literal)))
