"""Makes ledger text safe to show. All of it passes through here on the way to a terminal or a report."""

import re

_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
# CI runners obey `::` after a line's indent, and `##[`, `##vso[` or `##teamcity[` anywhere in a line.
_CI_COMMAND = re.compile(r"^([^\S\n]*):(?=:)|#(?=#(?:vso|teamcity)?\[)", re.MULTILINE | re.IGNORECASE)
_SCAN_FACTOR = 8  # `one_line` reads this many times its limit, which allows for runs of white space.

# Limits for `one_line`, in characters.
NAME_LENGTH = 40  # An agent, tool or event id within a sentence.
LABEL_LENGTH = 60  # A phrase that shares its line with other text.
PREVIEW_LENGTH = 100  # The start of a text in a listing.
_LINE_LENGTH = 200  # About two lines of a terminal.
REASON_LENGTH = 400  # A reason under a result.
DETAIL_LENGTH = 500  # A finding, problem or quote in a list.
SUMMARY_LENGTH = 600  # A verdict, or another statement about a whole run.


def printable(text: str) -> str:
    """Return `text` with control characters and direction overrides written as escapes."""
    return _UNSAFE.sub(_escape, text.replace("\r\n", "\n")).expandtabs(4)


def loggable(text: str) -> str:
    """Return `text` as `printable` does, with nothing that a CI runner would take for a command in its log."""
    return _CI_COMMAND.sub(lambda match: "\\x23" if match[1] is None else f"{match[1]}\\x3a", printable(text))


def one_line(text: str, limit: int = _LINE_LENGTH) -> str:
    """Return `text` as one printable line of at most `limit` characters."""
    line = printable(" ".join(text[: limit * _SCAN_FACTOR].split()))
    return line if len(line) <= limit and len(text) <= limit * _SCAN_FACTOR else line[: limit - 1].rstrip() + "…"


def printable_json(text: str) -> str:
    """Return serialised JSON with the same characters escaped as `loggable` escapes, and its meaning kept."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", _CI_COMMAND.sub(r"\\u0023", text))


def pluralize(number: int, noun: str) -> str:
    """Return a count with its noun, such as "1,200 events"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"
