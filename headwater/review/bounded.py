"""Keeps JSON answers small enough for a model's context, and says what was cut."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
Json = dict[str, Any]

ANSWER_CHARACTERS = 40_000  # About 10,000 tokens.
ENTRY_CHARACTERS = 4000  # About a thousand tokens.
_LIMITS = ((100, 4000), (30, 1000), (10, 400), (3, 300), (1, 100))  # Entries a list and characters a text, as tried.


def page(items: Sequence[T], as_json: Callable[[T], Json], offset: int, limit: int) -> tuple[list[Json], int | None]:
    """Return as many items from `offset` as fit in an answer, and the offset of the next if there is one."""
    entries: list[Json] = []
    size = 0
    for entry in map(as_json, items[offset : offset + limit]):
        size += _size(entry)
        if entries and size > ANSWER_CHARACTERS:
            break
        entries.append(entry)
    end = offset + len(entries)
    return entries, end if end < len(items) else None


def shortened(answer: Json, characters: int) -> Json:
    """Return an answer with its lists and texts cut until it fits. Its `shortened` field has their true lengths."""
    result = answer
    for entries, text_length in _LIMITS:
        if _size(result) <= characters:
            break
        lengths: dict[str, int] = {}
        result = _cut(answer, entries, text_length, "", lengths) | {"shortened": lengths}
    return result


def _cut(value: Any, entries: int, characters: int, path: str, lengths: dict[str, int]) -> Any:
    def inner(item: Any, name: object) -> Any:
        return _cut(item, entries, characters, f"{path}.{name}".removeprefix("."), lengths)

    if isinstance(value, dict):
        return {name: inner(item, name) for name, item in value.items()}
    if not isinstance(value, str | list | tuple):
        return value
    limit = characters if isinstance(value, str) else entries
    if len(value) > limit:
        lengths[path] = len(value)
    return value[:limit] if isinstance(value, str) else [inner(item, n) for n, item in enumerate(value[:limit])]


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, default=str))
