"""Find values that are new to their run, in any notation."""

import re
from datetime import timedelta
from itertools import takewhile
from math import isclose

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.grounding import (
    agreeing_mentions,
    earlier_mentions,
    is_derived,
    needs_strict_matching,
    recent_events,
    rescaled_sources,
)
from headwater.graph.claims.lineage import Lineage
from headwater.graph.events import Event, Kind
from headwater.graph.text.arithmetic import follows_from
from headwater.graph.text.dates import read_moment
from headwater.graph.text.values import CLOCK, DAY, WEEKDAY, Value, ValueKind, agrees
from headwater.graph.thresholds import FEW_VALUES, RECENT_EVENTS

_FACTOR_TOLERANCE = 0.01  # A conversion factor is often given to three digits.
_ID_OR_ADDRESS = re.compile(r"(?=.*(?:\d|@|://))[-\w#.:@/]*[\w/]")
_UNGROUPED_DIGITS = 3  # A longer number may be written with another thousands separator.


def first_unsourced_value(lineage: Lineage, claim: Claim) -> Value | None:
    """Return the claim's first value that nothing earlier gives, even by arithmetic. An agent may write any code."""
    values = (value for value in claim.statement.specifics if not _is_code(value))
    return next((value for value in values if not has_source(lineage, claim, value)), None)


def _is_code(value: Value) -> bool:
    """Return whether a value is in backticks, and is no id, version or address."""
    return value.text[:1] == "`" and not _ID_OR_ADDRESS.fullmatch(value.text[1:-1])


def has_source(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """Return whether the value needs no source, or has one. The cheap tests come first."""
    is_word_for_one = value.number == 1 and not value.text[0].isdigit()
    return (
        value.is_count
        or is_word_for_one
        or any(value.key in lineage.anchors(id) for id in recent_events(lineage, claim.event.id, RECENT_EVENTS))
        or _is_today(claim.event, value)
        or _is_conversion_factor(claim, value)
        or any(rescaled_sources(lineage, claim, value))
        or any(earlier_mentions(lineage, claim, value))
        or is_derived(lineage, claim, value)
        or appears_in_recent_text(lineage, claim, value)
        or lineage.dropped.may_give(value)
    )


def may_come_from_earlier_result(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """Return whether a result that is too far back for `has_source` has the value, rounded or converted.

    In a run with few reports, a calculation within that result counts too. This is slow, so only an alarm asks it.
    """
    run, tries_arithmetic = lineage.run, not needs_strict_matching(lineage)
    earlier = takewhile(lineage.is_in_window, (run.ordered[rank].id for rank in reversed(range(claim.rank))))
    for distance, id in enumerate(earlier):
        mentions = lineage.mentions(id) if run[id].kind is Kind.TOOL_RESULT else ()
        if any(agreeing_mentions(mentions, value)):
            return True
        is_short = tries_arithmetic and distance >= RECENT_EVENTS and 0 < len(mentions) <= FEW_VALUES
        if is_short and run.reaches(id, claim.event.id) and follows_from(value, [source for _, source in mentions]):
            return True
    return False


def _is_conversion_factor(claim: Claim, value: Value) -> bool:
    """Return whether the value is the size of a unit that the claim names, as 86,400 s is of a day."""
    units = (token.unit for token in claim.statement.clause.tokens if token.unit and token.unit is not value.measure)
    factors = (unit.factor for unit in units if unit.dimension == value.unit)
    return any(isclose(factor, value.amount, rel_tol=_FACTOR_TOLERANCE) for factor in factors)


def _is_today(event: Event, value: Value) -> bool:
    """Return whether the value is the event's own date, or a day beside it."""
    days = [event.time + timedelta(days=offset) for offset in (-1, 0, 1)] if event.time and value.unit == DAY else []
    return any(agrees(read_moment(f"{day:%Y-%m-%d}"), value) for day in days)


def appears_in_recent_text(lineage: Lineage, claim: Claim, value: Value) -> bool:
    """Return whether the value is in recent text in a form that is not parsed as a value, such as "W41"."""
    texts = [f"{event.tool} {event.text}".lower() for event in lineage.run.preceding(claim.event.id, RECENT_EVENTS)]
    if value.kind is ValueKind.LITERAL:
        return _search(rf"(?<![a-z0-9]){re.escape(value.key)}(?![a-z0-9])", value.key, texts)
    if value.unit == CLOCK:  # Timetables write 07:15 as 0715.
        return any(value.text.replace(":", "").zfill(4) in text for text in texts)
    if value.unit == WEEKDAY:
        return _search(rf"\b{value.key[:3]}(?:s|rs?)?\b", value.key[:3], texts)
    if value.kind is not ValueKind.QUANTITY or len(value.key) == 1:
        return False
    in_a_name = rf"[a-z]{value.key}(?!\d)|(?<!\d){value.key}[a-z-]+\.[a-z]{{2}}"  # "W41", "91trends.com"
    if value.key.isdigit() and _search(in_a_name, value.key, texts):
        return True
    groups = re.split("[,.]", f"{abs(value.number):,.12g}")
    grouped = "[ .,'\u202f\xa0]".join(groups)
    return len(value.key) > _UNGROUPED_DIGITS and _search(rf"(?<![\d.,]){grouped}0?(?!\d)", max(groups, key=len), texts)


def _search(pattern: str, part: str, texts: list[str]) -> bool:
    """Return whether a text matches a pattern whose matches all hold `part`. Few do, so it is rarely compiled."""
    return any(re.search(pattern, text) for text in texts if part in text)
