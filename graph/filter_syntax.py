"""Splits a filter into terms, such as `-tool:Read,Grep` or `text:/rm -rf?/`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from headwater.graph.errors import HeadwaterError

FIELDS = ("agent", "to", "kind", "tool", "status", "effect", "key", "call", "text", "finding", "after", "before")

_MAX_CHARACTERS = 4000  # Far more than anyone types. The limit bounds the time to parse.
_SHOWN_CHARACTERS = 60  # Of the part at fault, so that the message stays short.
_FIELD = re.compile(rf"([-!]?)({'|'.join(FIELDS)}):", re.IGNORECASE)
_NEXT_TERM = r"\s*\Z|\s+[-!]?[A-Za-z]+:"
_VALUE = re.compile(
    r"""(?:"(?P<double>(?:\\.|[^"\\])*)"|“(?P<curly>[^”]*)”|'(?P<single>[^']*)')(?![^\s,])"""
    rf"|(?P<path>(?:/[\w.~-]+){{2,}}(?<!/i))(?={_NEXT_TERM})"
    # A slash ends a regular expression only where the term can end, so that most paths need no escapes.
    rf"|/(?P<regex>(?:\\.|[^\\])+?)/i?(?=,\S|{_NEXT_TERM})"
    r"""|(?P<word>[^\s,/"'“][^\s,]*)""",
    re.DOTALL,
)
_COMMA = re.compile(rf",(?!{_NEXT_TERM})\s*")


@dataclass(frozen=True, slots=True)
class FilterValue:
    text: str
    is_regex: bool = False


@dataclass(frozen=True, slots=True)
class Term:
    field: str
    values: tuple[FilterValue, ...]
    negated: bool = False


def split_terms(query: str) -> Iterator[Term]:
    """Yield the terms of a filter. Raise HeadwaterError, with the part at fault, if it is malformed."""
    if len(query) > _MAX_CHARACTERS:
        raise HeadwaterError(f"The filter is longer than {_MAX_CHARACTERS:,} characters.")
    rest = query.strip()
    while rest:
        field = _FIELD.match(rest)
        if not field:
            word = rest.split()[0][:_SHOWN_CHARACTERS]
            raise HeadwaterError(f"“{word}” is not a filter; write one of {', '.join(FIELDS)}, a colon and a value.")
        values, rest = _values(field[0], rest[field.end() :])
        yield Term(field[2].lower(), values, negated=bool(field[1]))


def _values(field: str, rest: str) -> tuple[tuple[FilterValue, ...], str]:
    """Return the comma-separated values at the start of `rest`, and what follows them."""
    values: list[FilterValue] = []
    while (found := _VALUE.match(rest)) and (text := found[found.lastgroup or 0]).strip():
        unescaped = re.sub(r'\\(["\\])', r"\1", text) if found.lastgroup == "double" else text
        values.append(FilterValue(unescaped, is_regex=found.lastgroup == "regex"))
        rest = rest[found.end() :]
        if not (comma := _COMMA.match(rest)):
            return tuple(values), rest.removeprefix(",").lstrip()
        rest = rest[comma.end() :]
    shown = f"“{field}{rest[:_SHOWN_CHARACTERS].rstrip()}”"
    if rest.startswith("/"):
        raise HeadwaterError(f"{shown} does not end in a slash; write /REGEX/, or put plain text in quotation marks.")
    if not found and rest.startswith(("'", '"', "“")):
        raise HeadwaterError(f"{shown} has a quotation mark that is never closed, or text right after it.")
    raise HeadwaterError(f"“{field}” needs a value right after the colon.")


def quote(text: str) -> str:
    """Return `text` as a value that a filter reads as plain text."""
    if re.fullmatch(r"\w[\w.:@-]*", text):
        return text
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def escape_regex(text: str) -> str:
    """Return a regular expression for `text` that can stand between a filter's slashes."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]|/(?=[,\s]|i\b)", r"\\\g<0>", text)
