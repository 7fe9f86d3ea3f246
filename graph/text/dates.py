"""Parse days, times of day, weekdays and quarters."""

import re
from datetime import date

from msgspec.structs import replace

from headwater.graph.text.lang import en, zh
from headwater.graph.text.numerals import read_number
from headwater.graph.text.units import DAY_SECONDS, HOUR_SECONDS
from headwater.graph.text.values import CLOCK, DAY, WEEKDAY, Value, ValueKind

_COMMON_YEAR = 2001  # Stands in for a year that is not given. It is no leap year.
_FULL_MONTH = en.MONTHS.replace(" May", "").replace(" ", "|")
_SHORT_MONTH = "|".join(month[:3] for month in en.MONTHS.split())
_MONTH = rf"(?P<m>{_FULL_MONTH}|{_FULL_MONTH.upper()}|MAY|Sept|{_SHORT_MONTH})(?![a-z])"
_DAY = r"(?P<d>[0-3]?[0-9])(?:st|nd|rd|th)?(?![0-9A-Za-z%]|[:.,][0-9])"
_YEAR = r"(?P<y>(?:1[89]|20)[0-9]{2})(?![0-9])"


_DAYS = (
    rf"{_YEAR}[-/](?P<m>[01]?[0-9])[-/](?P<d>[0-3]?[0-9])(?![0-9])T?",
    rf"(?P<m>[0-3]?[0-9])/(?P<d>[0-3]?[0-9])/{_YEAR}",
    rf"(?P<d>[0-3]?[0-9])\.(?P<m>[01]?[0-9])\.{_YEAR}",
    rf"{_YEAR}-(?P<m>0[1-9]|1[0-2])(?![-0-9])",
    rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
    rf"{_MONTH}\.? {_DAY}(?:,? {_YEAR})?",
    rf"{_MONTH},? {_YEAR}",
    rf"(?P<m>{_FULL_MONTH}|Feb|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)(?![a-z])",
    rf"(?:{_YEAR} ?年 ?)?(?P<m>{zh.DAY_OR_MONTH_NUMBER}) ?月(?: ?(?P<d>{zh.DAY_OR_MONTH_NUMBER}) ?[日号號])?",
)
_CLOCKS = (
    r"(?P<h>[0-2]?[0-9]):(?P<min>[0-5][0-9])(?::[0-5][0-9](?:\.[0-9]+)?)?(?![0-9])(?: ?(?P<half>[apAP])\.?[mM]\b)?",
    r"(?P<h>[01]?[0-9]) ?(?P<half>[apAP])\.?[mM]\b",
    rf"(?P<h>[0-2]?[0-9]|{zh.HOUR}) ?[点點](?:(?P<thirty>半)| ?(?P<min>[0-5]?[0-9]) ?分)?",
)
_WEEKDAY = rf"(?:{en.WEEKDAYS.replace(' ', '|')})s?|(?:周|星期|礼拜)[一二三四五六日天]"
_QUARTER = r"(?:[Ff]irst|[Ss]econd|[Tt]hird|[Ff]ourth)[- ][Qq]uarter|第?[一二三四]季度?"

WEEKDAYS = en.WEEKDAYS.lower().split()
# How `MOMENT` begins, unless with a Chinese character. This fails much faster than `MOMENT` itself.
MOMENT_START = "|".join(
    (
        r"[0-9]++(?:[-/.:]|[a-z]{0,2} ?(?:of )?[A-Zap年月点點])",
        *(name[:3] for name in f"{en.MONTHS} {en.MONTHS.upper()} {en.WEEKDAYS}".split()),
        r"\w++[- ][Qq]uarter",
    )
)
MOMENT = re.sub(r"\?P<\w+>", "?:", "|".join((*_DAYS, *_CLOCKS, _WEEKDAY, _QUARTER)))
# `MOMENT` omits this month, whose name is a verb too.
MAY = Value(ValueKind.DATE, "05-", "May", 121 * DAY_SECONDS, unit=DAY, date=(0, 5, 0))


def in_half_of_day(clock: Value, before: str) -> Value:
    """Return the time of day, moved to the morning or evening that the Chinese word `before` names."""
    if clock.unit != CLOCK or clock.step or before[-2:] not in zh.HALF_DAY_START_HOURS:
        return clock
    since_half_day = clock.number % (12 * HOUR_SECONDS)
    return replace(clock, number=since_half_day + HOUR_SECONDS * zh.HALF_DAY_START_HOURS[before[-2:]], step=1)


def read_moment(text: str) -> Value:
    """Return the value of a text that `MOMENT` matches."""
    if parts := _match_groups(_DAYS, text):
        year, month, day = (_part_number(parts.get(name)) for name in "ymd")
        month, day = (day, month) if month > 12 else (month, day)
        key = f"{month:02}-{day:02}" if day else f"{month:02}-"
        return Value(ValueKind.DATE, key, text, _seconds_into_year(year, month, day), unit=DAY, date=(year, month, day))
    if parts := _match_groups(_CLOCKS, text):
        hour, minute = _part_number(parts["h"]), 30 if parts.get("thirty") else _part_number(parts.get("min"))
        if half := parts.get("half"):
            hour = hour % 12 + 12 * (half in "pP")
        known_half = bool(half) or hour > 12 or parts["h"][0] == "0"
        seconds = HOUR_SECONDS * hour + 60 * minute
        return Value(ValueKind.DATE, f"{hour % 12}:{minute:02}", text, seconds, known_half, CLOCK)
    if re.fullmatch(_QUARTER, text):
        names = ("first|一", "second|二", "third|三", "fourth|四")
        quarter = next(number for number, name in enumerate(names, 1) if re.search(name, text.lower()))
        return Value(ValueKind.LITERAL, f"q{quarter}", text)
    weekday = WEEKDAYS["一二三四五六日".find(text[-1])] if not text.isascii() else text.rstrip("s")
    return Value(ValueKind.DATE, weekday.lower(), text, unit=WEEKDAY)


def _match_groups(patterns: tuple[str, ...], text: str) -> dict[str, str]:
    return next((match.groupdict() for pattern in patterns if (match := re.fullmatch(pattern, text))), {})


def _part_number(part: str | None) -> int:
    if part and part.isascii() and part.isalpha():
        return [month[:3] for month in en.MONTHS.split()].index(part[:3].title()) + 1
    return int(read_number(part)[0]) if part else 0


def _seconds_into_year(year: int, month: int, day: int) -> float:
    """Return the day's offset in its year, so that days with and without a year can be subtracted."""
    try:
        return date(year or _COMMON_YEAR, month, day or 1).timetuple().tm_yday * DAY_SECONDS
    except ValueError:
        return 0
