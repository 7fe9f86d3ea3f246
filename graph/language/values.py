"""The specifics in a statement, normalised so that two wordings of one value compare equal."""

import re
from dataclasses import dataclass
from enum import StrEnum

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_QUOTED = re.compile(r"`([^`\n]{1,80})`")


class Sort(StrEnum):
    QUANTITY = "quantity"
    DATE = "date"
    NAME = "name"
    LITERAL = "literal"  # An id, path, URL or quoted token.


@dataclass(frozen=True, slots=True)
class Value:
    sort: Sort
    key: str
    text: str
    amount: float | None = None
    unit: str | None = None


def values_in(text: str) -> tuple[Value, ...]:
    numbers = [(match, float(match.replace(",", ""))) for match in _NUMBER.findall(text)]
    return (
        *(Value(Sort.QUANTITY, f"{amount:.12g}", match, amount) for match, amount in numbers),
        *(Value(Sort.LITERAL, match.lower(), match) for match in _QUOTED.findall(text)),
    )
