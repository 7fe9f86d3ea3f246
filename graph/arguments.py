"""Read a tool call's arguments, and other JSON in an event's text."""

import json
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import islice, repeat
from typing import NamedTuple

from headwater.graph.events import Event

FREE_TEXT = ""  # The name under which `arguments_of` returns a call's text, if that is no JSON object.
MAX_VALUES = 200  # Of one call, so that a bulk upload costs no more than an ordinary call.
_JSON_START = re.compile(r"""\A([^{\[]{0,80}?)(?:```\w*\s*)?(\{\s*["}]|\[\s*[\[{"])""")
_LABEL = re.compile(r"[\w ]*:?")  # As in "Arguments: {…}". A command such as `sed 's/"a": {}/…'` has no label.
_DECODER = json.JSONDecoder(strict=False, parse_float=Decimal)  # So that 1.10 is not shown as 1.1.


class EmbeddedJson(NamedTuple):
    """A JSON object or array, with the text before and after it."""

    before: str
    value: dict[str, object] | list[object]
    after: str


def json_object(text: str) -> dict[str, object] | None:
    """Return the object if the whole text is one JSON object."""
    try:
        return json.loads(text) if text.lstrip().startswith("{") else None
    except (ValueError, RecursionError):
        return None


def embedded_json(text: str) -> EmbeddedJson | None:
    """Return the JSON object or array that opens a text, or that follows a short heading such as "Ledger:"."""
    start = _JSON_START.match(text)
    if not start or (start[1].strip() and not start[1].rstrip().endswith(":")):
        return None
    try:
        value, end = _DECODER.raw_decode(text, start.start(2))
    except (ValueError, RecursionError):
        return None
    return EmbeddedJson(start[1].strip(), value, text[end:].strip().removeprefix("```").strip())


def arguments_of(call: Event) -> Mapping[str, object]:
    """Return a call's arguments by name: those recorded beside its text, and those in it, as `{…}` or `tool({…})`."""
    found = embedded_json(call.text.removeprefix(call.tool or "").removeprefix("(")) if "{" in call.text else None
    written: Mapping[str, object] = {FREE_TEXT: call.text} if call.text else {}
    if found and isinstance(found.value, dict) and _LABEL.fullmatch(found.before):
        written = found.value
    return {**call.arguments, **written} if call.arguments else written


def leaves(arguments: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """Yield the values at any depth that are no list or object, each with the nearest name, the outermost first."""
    return ((name, value) for name, value in _values(arguments, MAX_VALUES) if not isinstance(value, dict | list))


def has_too_many_values(arguments: Mapping[str, object]) -> bool:
    """Return whether `leaves` stops before the end of the arguments."""
    return len(_values(arguments, MAX_VALUES + 1)) > MAX_VALUES


def _values(arguments: Mapping[str, object], limit: int) -> list[tuple[str, object]]:
    queue = list(islice(arguments.items(), limit))
    for name, value in queue:
        if isinstance(value, dict | list):
            children = value.items() if isinstance(value, dict) else zip(repeat(name), value)
            queue += islice(children, limit - len(queue))
    return queue
