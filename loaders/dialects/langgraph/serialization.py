"""LangGraph's stored values as plain data. The classes that they name are never imported, and nothing is unpickled."""

from functools import partial
from typing import Any

import msgpack

from headwater.loaders.sources.json_values import decode

_MAX_OBJECT_DEPTH = 24  # Each level holds a decoder on the C stack.
_MAX_DEPTH = 200  # Well under Python's recursion limit, which later readers of the value must not reach.
_SNAPSHOT = 7  # The msgpack extension code of a snapshot.
_CONSTRUCTED = range(6)  # [module, class, arguments or fields, ...]


def deserialize(form: object, data: object) -> Any:
    """Return a stored value as plain data. Raises ValueError, with the cause."""
    if form == "null":
        return None
    if form in ("bytes", "bytearray"):
        return "[binary data]"
    if form == "pickle":
        raise ValueError("it is pickled, and reading a pickle would run its code")
    if isinstance(form, str) and "+" in form:
        raise ValueError("it is encrypted")
    try:
        if form == "json" and isinstance(data, str | bytes):
            return _plain(decode(data))
        if form == "msgpack" and isinstance(data, bytes):
            return _plain(_unpack(data, _MAX_OBJECT_DEPTH))
    except (ValueError, TypeError, RecursionError, msgpack.UnpackException) as error:
        raise ValueError(f"its {form} is damaged or nested too deeply") from error
    raise ValueError("it is neither msgpack nor JSON")


def _unpack(data: bytes, depth: int) -> Any:
    if not depth:
        raise ValueError
    return msgpack.unpackb(data, ext_hook=partial(_object, depth - 1), strict_map_key=False, unicode_errors="replace")


def _object(depth: int, code: int, data: bytes) -> Any:
    if code == _SNAPSHOT:
        return _unpack(data, depth)
    if code not in _CONSTRUCTED:
        return "[binary data]"
    _module, _name, content, *_ = _unpack(data, depth)
    return content


def _plain(value: Any) -> Any:
    """Return the value as JSON could hold it: keys become strings, and bytes are left out."""
    root = [value]
    stack: list[tuple[Any, Any, int]] = [(root, 0, _MAX_DEPTH)]
    while stack:
        holder, key, depth = stack.pop()
        item = holder[key]
        if not depth:
            raise ValueError
        if isinstance(item, dict):
            holder[key] = item = {str(name): inner for name, inner in item.items()}
            stack += ((item, name, depth - 1) for name in item)
        elif isinstance(item, list):
            stack += ((item, index, depth - 1) for index in range(len(item)))
        elif not isinstance(item, str | int | float | None):
            holder[key] = "[binary data]"
    return root[0]
