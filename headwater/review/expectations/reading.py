"""Reads an expectations file, and refuses a bad one with its line."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import MISSING, fields
from difflib import get_close_matches
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from headwater.graph.errors import HeadwaterError
from headwater.graph.expectations.expectation import Expectation
from headwater.graph.expectations.rules import RULES, Distinct, Each, ExpectationRule, Some
from headwater.graph.filters import Filter
from headwater.graph.findings import Fault, Severity
from headwater.loaders.sources.encoding import read_text
from headwater.review.expectations.toml_lines import KeyPath, line_of
from headwater.review.search import parse_filter
from headwater.review.text import one_line

_MAX_BYTES = 256_000  # Room for over a thousand expectations.
_FORMS = {fields(rule)[0].name: rule for rule in RULES}
_COMMON_KEYS = ("name", "when", "severity")
_QUOTING_HINT = " A filter with a backslash goes between single quotes."
_MESSAGE_LENGTH = 600  # A message may repeat a long value from the file.


class _Refusal(Exception):
    def __init__(self, message: str, *path: str | int) -> None:
        self.message = message
        self.path: KeyPath = path


def read_expectations(path: Path) -> list[Expectation]:
    if path.is_file() and path.stat().st_size > _MAX_BYTES:
        raise HeadwaterError(f"{path} is over {_MAX_BYTES:,} bytes, which is too large for an expectations file.")
    return parse_expectations(read_text(path), str(path))


def parse_expectations(text: str, source: str) -> list[Expectation]:
    """Return the expectations in a TOML document. Raise HeadwaterError, with the line in `source`, if it is bad."""
    try:
        return _expectations(tomllib.loads(text))
    except _Refusal as refusal:
        line, message = line_of(text, refusal.path), refusal.message
    except ValueError as error:
        problem, _, place = str(error).rpartition(" (at ")
        number = re.match(r"line (\d+)", place)
        line = int(number[1]) if number else text.rstrip().count("\n") + 1
        hint = _QUOTING_HINT if "\\" in text.split("\n")[line - 1] else ""
        message = f"this is not valid TOML: {problem or place}.{hint}"
    except RecursionError:
        raise HeadwaterError(f"{source} is nested too deeply to be an expectations file.") from None
    raise HeadwaterError(f"{source}, line {line}: {one_line(message, _MESSAGE_LENGTH)}")


def _expectations(document: dict[str, Any]) -> list[Expectation]:
    if unknown := next((key for key in document if key != "expect"), None):
        raise _Refusal(f"“{unknown}” is unknown here; begin each expectation with [[expect]].", unknown)
    if not (tables := document.get("expect")):
        raise _Refusal("there is no expectation in the file; begin each with [[expect]].")
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise _Refusal("begin each expectation with [[expect]], in two pairs of brackets.", "expect")
    by_name: dict[str, Expectation] = {}
    for index, table in enumerate(tables):
        try:
            expectation = _expectation(table)
            if by_name.setdefault(expectation.name, expectation) is not expectation:
                raise _Refusal(f"another expectation is already named “{expectation.name}”.", "name")
        except _Refusal as refusal:
            raise _Refusal(refusal.message, "expect", index, *refusal.path) from None
    return list(by_name.values())


def _expectation(table: dict[str, Any]) -> Expectation:
    values = {key: _value(key, value) for key, value in table.items()}
    forms = [key for key in values if key in _FORMS]
    if "name" not in values:
        raise _Refusal("this expectation has no name.")
    if not forms:
        raise _Refusal(f"this expectation needs one of {', '.join(_FORMS)}.")
    common = {key: values.pop(key) for key in _COMMON_KEYS if key in values}
    keys = {field.name: field.default is MISSING for field in fields(_FORMS[forms[0]])}
    if stray := next((key for key in values if key not in keys), None):
        raise _Refusal(f"“{stray}” does not go with “{forms[0]}”; give it an [[expect]] of its own.", stray)
    if missing := next((key for key, required in keys.items() if required and key not in values), None):
        raise _Refusal(f"“{forms[0]}” needs “{missing}”.", forms[0])
    return Expectation(rule=_consistent(_FORMS[forms[0]](**values)), **common)


def _consistent(rule: ExpectationRule) -> ExpectationRule:
    """Return the rule, unless its keys contradict each other or leave nothing to check."""
    if isinstance(rule, Each) and not (rule.after or rule.then):
        raise _Refusal("“each” needs “after” or “then”.", "each")
    if isinstance(rule, Each) and rule.since and not rule.after:
        raise _Refusal("“since” needs “after”.", "since")
    if isinstance(rule, Some) and rule.at_most is not None and rule.at_most < rule.at_least:
        raise _Refusal(f"no run can have at least {rule.at_least} and at most {rule.at_most}; see “never”.", "at_most")
    if isinstance(rule, Some) and rule.at_most is None and not rule.at_least:
        raise _Refusal("with “at_least = 0” and no “at_most”, every run would pass.", "at_least")
    if isinstance(rule, Distinct) and not rule.at_most:
        raise _Refusal("“at_most” must be 1 or more here; see “never”.", "at_most")
    return rule


def _value(key: str, value: object) -> Any:
    if key not in _READERS:
        hint = "".join(f"; did you mean “{close}”?" for close in get_close_matches(key.lower(), _READERS, n=1))
        raise _Refusal(f"“{key}” is not a key of an expectation{hint or '.'} The keys are {', '.join(_READERS)}.", key)
    try:
        return _READERS[key](value)
    except HeadwaterError as error:
        raise _Refusal(f"in “{key}”: {error}", key) from None


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise HeadwaterError("the value must be text in quotation marks, and not empty.")
    return value.strip()


def _filter(value: object) -> Filter:
    if "\b" in _text(value):  # TOML reads \b between double quotes as a backspace, which would never match.
        raise HeadwaterError(f"\\b was read as a backspace.{_QUOTING_HINT}")
    return parse_filter(_text(value))


def _count(value: object) -> int:
    if type(value) is not int or value < 0:
        raise HeadwaterError("the value must be a whole number, 0 or more, with no quotation marks.")
    return value


def _one_of(names: list[StrEnum], value: object) -> StrEnum:
    if found := next((name for name in names if name == _text(value).lower().replace("_", "-")), None):
        return found
    raise HeadwaterError(f"“{value}” is none of {', '.join(names)}.")


_READERS: dict[str, Callable[[object], object]] = {
    "name": lambda value: " ".join(_text(value).split()),
    **dict.fromkeys(("when", *_FORMS, "after", "since", "then", "matches", "where"), _filter),
    **dict.fromkeys(("at_most", "at_least"), _count),
    **dict.fromkeys(("severity", "min_severity"), partial(_one_of, [*Severity])),
    # The judge's findings and broken expectations are not among the detectors' findings.
    "no_finding": partial(_one_of, [f for f in Fault if f not in (Fault.UNMET_EXPECTATION, Fault.WRONG_STEP)]),
}
