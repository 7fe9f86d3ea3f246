"""Writes expectations as TOML. Ledger text can end neither a string nor a comment."""

import json
import textwrap
from collections.abc import Mapping

from headwater.review.text import loggable, one_line, printable_json

_COMMENT_WIDTH = 74  # Fits a terminal of 80 columns.
_COMMENT_CHARACTERS = 1000  # About ten lines above a rule.


def comment(text: str) -> str:
    return "".join(f"# {line}\n" for line in textwrap.wrap(one_line(text, _COMMENT_CHARACTERS), _COMMENT_WIDTH))


def table(keys: Mapping[str, str | int]) -> str:
    return "[[expect]]\n" + "".join(f"{key} = {_value(value)}\n" for key, value in keys.items())


def _value(value: str | int) -> str:
    if isinstance(value, int):
        return str(value)
    if value.isprintable() and "'" not in value and loggable(value) == value:
        return f"'{value}'"  # A literal string, in which a regular expression keeps its backslashes.
    return printable_json(json.dumps(value.encode(errors="replace").decode(), ensure_ascii=False))
