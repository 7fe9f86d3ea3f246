"""Test whether a value follows from other values by simple arithmetic."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, combinations, permutations
from math import ceil, floor, prod
from operator import itemgetter

from headwater.graph.text.dates import WEEKDAYS
from headwater.graph.text.units import DAY_SECONDS, HOUR_SECONDS, MONEY, RATIO, TIME, UNITS
from headwater.graph.text.values import CLOCK, DAY, WEEKDAY, WIDEST_ROUNDING, Value, ValueKind, rounds_to

_YEAR_SECONDS = 365 * DAY_SECONDS
_DAYS_IN_PERIOD = {"hour": 1 / 24, "day": 1, "week": 7, "month": 365 / 12, "quarter": 365 / 4, "year": 365}
_MAX_TRIPLE_POOL = 14  # Among more values than this, three of them would give almost any result.
_MAX_TRIPLE_PRODUCT_POOL = 7  # Products spread wider than sums, so they match by chance in a smaller pool.
_MAX_ROUNDING_STEPS = 6  # `rounds_to` allows at most half of ten times the last digit's place.
_ERROR_DIVISOR = 200  # A result may be off by one part in this many, from rounding in the steps between.


def follows_from(target: Value, known: Sequence[Value], using: Value | None = None) -> bool:
    """Return whether some of the known values give `target`. If `using` is given, it must be one of them."""
    pool = list({(v.key, v.unit): v for v in (*known, *filter(None, [using])) if v.number and v is not target}.values())
    quantities = [value for value in pool if value.kind is ValueKind.QUANTITY]
    if target.kind is ValueKind.DATE:
        starts = [value for value in pool if value.unit == target.unit]
        return any(_is_same_moment(result, target) for result in _shifted_dates(starts, quantities, using))
    if target.kind is not ValueKind.QUANTITY:
        return False
    low, high = _result_range(target)
    calculations = (_sums, _conversions, _products, _in_proportion, _triple_products)
    batches = (calculate(target, quantities, using) for calculate in calculations)
    results = chain(chain.from_iterable(batches), _intervals(target, pool, using))
    return any(_is_same_amount(result, target) for result in results if low <= abs(result) <= high)


def is_weekday_offset(target: Value, known: Sequence[Value]) -> bool:
    """Return whether the weekday is a known duration after a known weekday."""
    gaps = {(WEEKDAYS.index(target.key) - WEEKDAYS.index(day.key)) % 7 for day in known if day.unit == WEEKDAY}
    lengths = (value.amount / DAY_SECONDS for value in known if value.unit == TIME)
    return any(gaps & {floor(days), ceil(days)} for days in lengths if 1 / 2 <= days < 7)


def _may_be_rounded(target: Value) -> bool:
    return target.bound is not None or target.step <= 1  # Many a chance result rounds to "1,200".


def _result_range(target: Value) -> tuple[float, float]:
    """Return limits outside which no result gives the target. Most results need no other test."""
    reach = abs(target.number) / _ERROR_DIVISOR
    if _may_be_rounded(target):
        reach += min(_MAX_ROUNDING_STEPS * target.step, 2 * WIDEST_ROUNDING * abs(target.number))
    return abs(target.number) - reach, abs(target.number) + reach


def _is_same_amount(result: float, target: Value) -> bool:
    slack = 0 if target.is_year else target.number / _ERROR_DIVISOR
    if target.unit == RATIO:
        slack = min(slack, target.step)
    exact = abs(abs(result) - target.number) <= slack
    return result != 0 and (exact or (_may_be_rounded(target) and rounds_to(result, target)))


def _is_same_moment(result: float, target: Value) -> bool:
    if target.unit == CLOCK:
        return (result - target.number) % (DAY_SECONDS // 2) == 0
    slack = DAY_SECONDS if target.date[2] else 31 * DAY_SECONDS  # Some count the first day, and some do not.
    return min((result - target.number) % _YEAR_SECONDS, (target.number - result) % _YEAR_SECONDS) <= slack


def _groups(values: list[Value], size: int, using: Value | None) -> Iterable[tuple[Value, ...]]:
    """Return the combinations of `size` values, or only those that hold `using`."""
    if using is None:
        return combinations(values, size)
    others = [value for value in values if value is not using]
    return [(using, *rest) for rest in combinations(others, size - 1)] if using in values else ()


def _ordered_pairs(values: list[Value], using: Value | None) -> list[tuple[Value, Value]]:
    return [pair for a, b in _groups(values, 2, using) for pair in ((a, b), (b, a))]


def _triple_products(target: Value, quantities: list[Value], using: Value | None) -> Iterator[float]:
    """Yield a * b * c and (a - b) * c, and for money a * b plus or minus c."""
    for three in _groups(quantities, 3, using) if len(quantities) <= _MAX_TRIPLE_PRODUCT_POOL else ():
        numbers = [value.amount if value.unit == RATIO else value.number for value in three]
        yield prod(numbers)
        yield from [(a - b) * c for a, b, c in permutations(numbers) if c < a]
        if target.unit == MONEY:
            yield from [prod(numbers) / last + sign * last for last in numbers for sign in (1, -1)]


def _in_proportion(target: Value, quantities: list[Value], using: Value | None) -> Iterator[float]:
    """Yield quantities scaled by the ratio of two others: what 2 trays take, for 7 trays."""
    may_scale = target.unit not in (None, RATIO) and len(quantities) <= _MAX_TRIPLE_POOL
    for value in (value for value in quantities if may_scale and value.unit == target.unit):
        others = [other for other in quantities if other is not value and other.measure is not target.measure]
        for old, new in _ordered_pairs(others, None if using is value else using):
            if old.measure is new.measure and (old.unit or new.noun):
                yield _in_units_of(target, value) * new.number / old.number


def _may_add_up_to(value: Value, target: Value) -> bool:
    """Return whether the value can be an addend. A bare number may omit its unit, but counts make no ratio."""
    if target.unit == RATIO and value.unit is None:
        return not (value.noun or value.is_count)
    is_in_points = (value.unit, target.noun) == (RATIO, "point")
    return is_in_points or value.unit in (None, target.unit) or not (target.unit or target.noun)


def _in_units_of(target: Value, value: Value) -> float:
    return value.amount / target.measure.factor if target.measure and value.measure else value.number


def _sums(target: Value, quantities: list[Value], using: Value | None) -> Iterator[float]:
    """Yield the sum of all addends, and those sums and differences of two to four that come near the target."""
    numbers = {value: _in_units_of(target, value) for value in quantities if _may_add_up_to(value, target)}
    if using is not None and using not in numbers:
        return
    if len(numbers) > 2:
        yield sum(numbers.values())
    parts: list[tuple[float, tuple[Value, ...]]] = [(abs(number), (value,)) for value, number in numbers.items()]
    if len(numbers) <= _MAX_TRIPLE_POOL:
        for a, b in combinations([value for value in numbers if value.unit in (None, target.unit)], 2):
            parts += (abs(numbers[a] + numbers[b]), (a, b)), (abs(numbers[a] - numbers[b]), (a, b))
    parts.sort(key=itemgetter(0))
    sizes, (low, high) = [size for size, _ in parts], _result_range(target)
    # Each result is one part plus or minus another, so the other is found by bisection.
    for size, used in parts if using is None else [part for part in parts if using in part[1]]:
        for sign, least in ((1, low - size), (-1, low + size), (-1, size - high)):
            for other_size, others in parts[bisect_left(sizes, least) : bisect_right(sizes, least + high - low)]:
                if _may_be_added((*used, *others), target):
                    yield size + sign * other_size


def _may_be_added(addends: Sequence[Value], target: Value) -> bool:
    """Return whether the addends are distinct and in one unit, which for more than two must be the target's."""
    units = {value.unit for value in addends} - {None}
    in_one_unit = len(units) <= 1 if len(addends) == 2 else units <= {target.unit}
    return in_one_unit and len(set(addends)) == len(addends)


def _conversions(target: Value, quantities: list[Value], using: Value | None) -> Iterator[float]:
    """Yield the complements of percentages, and amounts for another period."""
    for value in (value for value in quantities if using in (None, value) and _may_add_up_to(value, target)):
        number = _in_units_of(target, value)
        if value.unit == RATIO:
            yield 100 - number
        if target.unit == RATIO and value.unit is None and 0 < value.number < 1:
            yield 100 - 100 * value.number
        if value.unit == MONEY:
            yield from (number * 12, number / 12)
        if value.per in _DAYS_IN_PERIOD and target.per in _DAYS_IN_PERIOD and value.per != target.per:
            periods = _DAYS_IN_PERIOD[target.per] / _DAYS_IN_PERIOD[value.per]
            yield from (number * round(periods, 6), number * round(periods))


def _intervals(target: Value, values: list[Value], using: Value | None) -> Iterator[float]:
    """Yield the time between two days or two times of day."""
    factor = target.measure.factor if target.measure else DAY_SECONDS
    moments = [value for value in values if value.unit in (DAY, CLOCK) and target.unit in (TIME, None)]
    for start, end in _ordered_pairs(moments, using):
        if start.unit == end.unit:
            span = (end.number - start.number) % (DAY_SECONDS if start.unit == CLOCK else _YEAR_SECONDS)
            inclusive = span + DAY_SECONDS if start.unit == DAY else 0
            yield from [part / factor for part in (span, span % HOUR_SECONDS, span - span % HOUR_SECONDS, inclusive)]


def _shifted_dates(starts: list[Value], quantities: list[Value], using: Value | None) -> Iterator[float]:
    """Yield each date moved by one or two durations."""
    lengths = [value for value in quantities if value.unit == TIME]
    for start in starts:
        required = None if using is start else using
        for (length,) in _groups(lengths, 1, required):
            yield from [start.number + sign * seconds for seconds in _possible_seconds(length) for sign in (1, -1)]
        for first, second in _groups(lengths[:_MAX_TRIPLE_POOL], 2, required):
            yield start.number + first.amount + second.amount


def _possible_seconds(length: Value) -> Iterator[float]:
    """Yield the lengths that a duration may have, since months differ and working days skip weekends."""
    name = length.measure.name if length.measure else ""
    if name in ("month", "quarter", "year"):
        yield from ((round(length.number * _DAYS_IN_PERIOD[name]) + days) * DAY_SECONDS for days in (-1, 1))
    elif name == "workday":
        weekends = length.number // 5
        yield from (length.amount + 2 * count * DAY_SECONDS for count in (weekends, ceil(length.number / 5)))
    else:
        yield length.amount


def _products(target: Value, quantities: list[Value], using: Value | None) -> list[float]:
    """Return products, quotients and percentages of two quantities."""
    unit, measure, found = target.unit, target.measure, []
    converted = {value: _in_units_of(target, value) for value in quantities}
    for a, b in _ordered_pairs(quantities, using):
        if unit == RATIO or (unit is None and a.unit == b.unit):
            share = _in_units_of(a, b) / a.number * (1 / measure.factor if measure else 1)
            found += [share, share - 100 if measure else 0]
        if unit == TIME and measure and a.unit == b.unit and b.per in UNITS:  # The time at a rate.
            found.append(a.amount / (b.amount or 1) * UNITS[b.per].factor / measure.factor)
        if b.unit == RATIO and a.unit in (unit, None):
            base, share = converted[a], b.amount
            found += [base * share, base * (1 + share), base * (1 - share), base / (1 + share)]
        elif _may_multiply(a.unit, b.unit, unit):
            product, quotient = a.number * b.number, a.number / b.number
            found += [product, quotient, quotient / 60, converted[a] * b.number]
            if target.per == "year":
                found.append(product * 12)
    return found


@cache
def _may_multiply(one: str | None, other: str | None, result: str | None) -> bool:
    """Return whether the units allow a product. Rates give times and prices, but a weight needs a weight."""
    if RATIO in (one, other, result) or one == other == result == MONEY:
        return False
    return result in (None, TIME, MONEY, one, other) or one == other == "length"
