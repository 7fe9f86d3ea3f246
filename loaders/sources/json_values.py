"""Parse one JSON value: where it ends, what it holds, and what is left of it when it is torn."""

import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import orjson

from headwater.loaders.sources import limits
from headwater.loaders.sources.encoding import to_text

_SURROGATE = re.compile("[\ud800-\udfff]")
_STRING_OR_BRACKET = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|[][{}]', re.DOTALL)
_SHAPE = bytes.maketrans(b"123456789{", b"000000000[")  # One kind of digit and of bracket, to count them quickly.
_TWENTY_DIGITS = b"0" * 20  # orjson turns an integer of this length into a float.
_LONG_NUMBER = re.compile(rb"[:,\[]\s*-?" + _TWENTY_DIGITS)
_INTEGER_DIGITS = 300  # A longer integer would overflow a float, so it is kept as text.
_TEXT, _OPENERS = (str, bytes), ("{", "[", b"{", b"[")
_CLOSERS = {b"{": b"}", b"[": b"]"}


class LimitExceeded(ValueError):
    """A record is too large or too deep. The message ends the sentence "This record …"."""

    def __init__(self, message: str, offset: int = 0) -> None:
        super().__init__(message)
        self.offset = offset


class TornObject(dict[str, Any]):
    """An object whose end is lost. It is no record, but there may be whole ones inside it."""


class Extent(NamedTuple):
    length: int  # How many bytes are valid JSON so far.
    is_whole: bool  # Whether the object ends there.
    repeats_a_key: bool = False


def _finite(digits: str) -> float | None:
    return number if math.isfinite(number := float(digits)) else None


_LENIENT = json.JSONDecoder(
    strict=False,
    parse_constant=lambda _: None,
    parse_float=_finite,
    parse_int=lambda digits: int(digits) if len(digits) < _INTEGER_DIGITS else digits,
)
_MEASURING = json.JSONDecoder(strict=False, parse_int=str, object_pairs_hook=tuple)


def decode(data: bytes | str) -> Any:
    """Return the value of JSON text, or raise ValueError.

    It also reads what orjson refuses or rounds: NaN (as null), lone surrogates, long integers and deep nesting.
    """
    data = data.encode(errors="replace") if isinstance(data, str) else data
    try:
        if is_exact(value := orjson.loads(data), data):
            return value
    except orjson.JSONDecodeError:
        pass
    value = _LENIENT.decode(to_text(_with_deep_values_as_strings(data)))
    if b"\\ud" in data or b"\\uD" in data:
        return _LENIENT.decode(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))
    return value


def is_exact(value: object, data: bytes) -> bool:
    """Return whether the value that orjson made of the data has no rounded integer, and is not nested too deep."""
    shape = data.translate(_SHAPE)
    if _TWENTY_DIGITS in shape and _LONG_NUMBER.search(shape):
        return False
    try:
        if shape.count(b"[") > limits.NESTING_AS_DATA:
            orjson.dumps(value)  # Much the quickest test of depth: it fails past 254 levels.
    except orjson.JSONEncodeError:
        return False
    return True


def measure(data: bytes) -> Extent:
    """Return how far the object that opens `data` is valid."""
    try:
        pairs, length = _MEASURING.raw_decode(data.decode("latin-1"))  # One character a byte, so that offsets hold.
    except json.JSONDecodeError as error:
        return Extent(len(data) if error.msg.startswith("Unterminated") else error.pos, False)
    except RecursionError:
        ends = (Extent(offset + 1, True) for offset, _, depth in _brackets(data) if not depth)
        return next(ends, Extent(len(data), False))
    return Extent(length, True, len(dict(pairs)) < len(pairs))


def _brackets(data: bytes) -> Iterator[tuple[int, bytes, int]]:
    """Yield each bracket outside a string, with its offset and the depth after it."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(data):
        if data[token.start()] != ord('"'):
            depth += 1 if token[0] in _CLOSERS else -1
            if depth > limits.NESTING:
                raise LimitExceeded(f"is nested deeper than the limit of {limits.NESTING:,} levels", token.start())
            yield token.start(), token[0], depth


def _with_deep_values_as_strings(data: bytes) -> bytes:
    pieces, done, start = [], 0, 0
    for offset, bracket, depth in _brackets(data):
        if bracket in _CLOSERS and depth == limits.NESTING_AS_DATA + 1:
            start = offset
        elif bracket not in _CLOSERS and depth == limits.NESTING_AS_DATA:
            pieces += [data[done:start], orjson.dumps(to_text(data[start : offset + 1]))]
            done, start = offset + 1, 0
    if start:
        raise ValueError("a bracket is never closed")
    return b"".join([*pieces, data[done:]])


def unclosed_brackets(data: bytes) -> tuple[list[int], int]:
    """Return the offsets of the brackets that are never closed, and the end of the last whole object or array."""
    opened, end = [], 0
    for offset, bracket, _ in _brackets(data):
        if bracket in _CLOSERS:
            opened.append(offset)
        elif opened:
            opened.pop()
            end = offset + 1
    return opened, end


def decode_torn(data: bytes) -> TornObject | None:
    """Return a torn object, closed after its last whole object or array. Each object so closed is a `TornObject`."""
    try:
        opened, end = unclosed_brackets(data)
        closers = [_CLOSERS[data[offset : offset + 1]] for offset in opened if offset < end]
        container: Any = (root := [decode(data[:end] + b"".join(reversed(closers)))])
    except ValueError:
        return None
    for _ in closers:
        if not container or not isinstance(container, dict | list):
            break
        last = next(reversed(container)) if isinstance(container, dict) else -1
        if isinstance(container[last], dict):
            container[last] = TornObject(container[last])
        container = container[last]
    return root[0] if isinstance(root[0], TornObject) else None


def nested_objects(value: object) -> Iterator[dict[str, Any]]:
    """Yield the objects at any depth of a JSON value, in document order."""
    stack = [value]
    while stack:
        if isinstance(item := stack.pop(), dict):
            yield item
            stack += reversed(item.values())
        elif isinstance(item, list):
            stack += reversed(item)


def object_lines(data: bytes, value: object, first_line: int) -> dict[int, int]:
    """Return the line of each object inside `value`, by `id()`. The nth object opens at the nth brace in `data`."""
    braces = (token.start() for token in _STRING_OR_BRACKET.finditer(data) if token[0] == b"{")
    lines, line, counted_to = {}, first_line, 0
    for item in nested_objects(value):
        offset = next(braces, counted_to)
        line, counted_to = line + data.count(b"\n", counted_to, offset), offset
        lines[id(item)] = line
    return lines


class ObjectLocator:
    """Finds where objects that were parsed from a document lie in it. It is quickest if asked in their order."""

    def __init__(self, read: Callable[[], bytes], respell: Callable[[Any], Any]) -> None:
        """Prepare to search the bytes from `read`. `respell` changes field names as the document's were changed."""
        self._read, self._respell, self._start = read, respell, 0

    @cached_property
    def _data(self) -> bytes:
        return self._read()

    @cached_property
    def _text(self) -> str:
        return self._data.decode("latin-1")  # One character a byte, so that offsets hold.

    def find(self, value: dict[str, Any]) -> tuple[int, int] | None:
        """Return the offset and the length of an equal object, or None."""
        data, opening = self._data, _opening(next(iter(value), None))
        for found in chain(opening.finditer(data, self._start), opening.finditer(data)):
            if length := self._length_at(found.start(), value):
                self._start = found.start() + 1
                return found.start(), length
        return None

    def _length_at(self, start: int, value: dict[str, Any]) -> int | None:
        with suppress(orjson.JSONEncodeError):
            if self._data.startswith(compact := orjson.dumps(value), start):
                return len(compact)
        with suppress(ValueError, RecursionError):
            _, end = _MEASURING.raw_decode(self._text, start)
            return end - start if self._is_equal(self._data[start:end], value) else None
        return None

    def _is_equal(self, data: bytes, value: dict[str, Any]) -> bool:
        with suppress(orjson.JSONDecodeError):
            if orjson.loads(data) == value:
                return True
        return bool(self._respell(decode(data)) == value)


@lru_cache(maxsize=64)
def _opening(first_key: str | None) -> re.Pattern[bytes]:
    return re.compile(rb"\{\s*" + (b"}" if first_key is None else re.escape(orjson.dumps(first_key))), re.IGNORECASE)


def as_data(value: object) -> Any:
    """Return the parsed value if a string holds a JSON object or array, and anything else as it is."""
    if isinstance(value, _TEXT) and value.lstrip()[:1] in _OPENERS:
        try:
            return decode(value)
        except ValueError:
            pass
    return value
