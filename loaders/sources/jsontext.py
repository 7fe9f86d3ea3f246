"""JSON objects in text, one a line, pretty-printed or in an array, each with its place."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import orjson

from headwater.graph.events import Place
from headwater.loaders.records import Account, Fate

Found = tuple[dict[str, Any], int, int, int]  # The object, its line, its byte offset and its length.

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,\[\]]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_STRING_OR_BRACE = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"|\{', re.DOTALL)


def decode(data: bytes | str) -> Any:
    """Parse JSON, with what orjson refuses and Python writes: NaN, lone surrogates. Raises ValueError."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        text = data if isinstance(data, str) else data.decode(errors="replace")
        cleaned = _SURROGATE.sub("\ufffd", json.dumps(_DECODER.decode(text), ensure_ascii=False))
        return _DECODER.decode(cleaned)


def scan(stream: BinaryIO, name: str, account: Account) -> Iterator[Found]:
    offset = 0
    for number, line in enumerate(stream, 1):
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError:
            value = None
        if type(value) is dict:
            yield value, number, offset, len(line)
        elif line.strip():
            yield from _scan_freely(line + stream.read(), number, offset, name, account)
            return
        offset += len(line)


def _scan_freely(data: bytes, line: int, base: int, name: str, account: Account) -> Iterator[Found]:
    text = data.decode("latin-1")  # One character a byte, so that offsets hold.
    start = end = 0
    while (gap := _BETWEEN.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            end = _DECODER.raw_decode(text, start)[1]
            value = decode(data[start:end])
        except (ValueError, RecursionError):
            end, value = text.find("\n", start) + 1 or len(text), None
        if isinstance(value, dict):
            yield value, line, base + start, end - start
        else:
            account.mark(Place(name, line=line), Fate.REJECTED, "not a whole JSON object")


def lines_within(data: bytes, value: object, first_line: int) -> dict[int, int]:
    """The line of each object inside `value`, by `id()`: the nth object opens at the nth brace outside a string."""
    braces = (match.start() for match in _STRING_OR_BRACE.finditer(data) if match[0] == b"{")
    lines, stack, line, seen = {}, [value], first_line, 0
    while stack:
        item = stack.pop()
        if isinstance(item, dict):
            offset = next(braces, seen)
            line, seen = line + data.count(b"\n", seen, offset), offset
            lines[id(item)] = line
            stack += reversed(item.values())
        elif isinstance(item, list):
            stack += reversed(item)
    return lines
