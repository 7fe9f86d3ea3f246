"""Rename the fields of someone's own record to format 1's."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from headwater.graph.events import Event, Kind
from headwater.loaders import format1
from headwater.loaders.blobs import without_blobs
from headwater.loaders.field_names import ALIASES, kind_of, normalize_name, status_of
from headwater.loaders.fields import mapping
from headwater.loaders.messages.blocks import content_text
from headwater.loaders.messages.markup import was_cut
from headwater.loaders.sources.json_values import as_data
from headwater.loaders.unknown_fields import has_tool_blocks
from headwater.loaders.values import as_text

FIELDS = [field.name for field in fields(Event) if field.name in format1.FIELDS]

_OWN_NAMES = frozenset(map(normalize_name, FIELDS))
# For each name, the field that it means and its rank among that field's names. A lower rank wins.
_MEANINGS = {normalize_name(field): (field, 0) for field in FIELDS} | {
    normalize_name(alias): (field, rank) for field, aliases in ALIASES.items() for rank, alias in enumerate(aliases)
}
_WRAPPERS = ("message", "data", "payload", "meta", "metadata", "extra", "attributes")
# A top-level name beats one inside a wrapper, which beats the wrapper itself, as when `message` is an object.
_TOP_LEVEL, _IN_WRAPPER, _WRAPPER = range(3)
_SCALAR_FIELDS = ("id", "run", "time", "agent", "kind", "parent", "to", "tool", "status")
_ROLES_WITH_A_KIND = ("tool", "function", "system")
_LISTED_DEPTH = 3  # Deeper paths make the list of fields too long to read.


class _FieldCandidate(NamedTuple):
    """A value that may be meant for one of format 1's fields."""

    field: str
    rank: tuple[int, int]
    path: str
    value: Any


def to_format1(record: dict[str, Any], mapped_paths: Mapping[str, str]) -> dict[str, Any]:
    """Return the record with format 1's names and values. Other fields keep their names, or get their dotted paths."""
    role = value_at(record, "role")
    chosen: dict[str, _FieldCandidate] = {}
    for candidate in sorted(_candidates(record, has_role=role is not None), key=lambda candidate: candidate.rank):
        if candidate.field not in mapped_paths:
            chosen.setdefault(candidate.field, candidate)
    paths = {field: candidate.path for field, candidate in chosen.items()} | dict(mapped_paths)
    known = {field: candidate.value for field, candidate in chosen.items()}
    known |= {field: value for field, path in mapped_paths.items() if (value := value_at(record, path)) is not None}
    if has_tool_blocks(known.get("text")):
        known["unread"] = [f"tool calls in {paths['text']}"]
    return dict(_unused(record, set(paths.values()))) | _with_standard_values(known, role)


def _candidates(record: dict[str, Any], has_role: bool) -> Iterator[_FieldCandidate]:
    for key, value in record.items():
        wrapped = mapping(value) if normalize_name(key) in _WRAPPERS else {}
        entries = [(key, key, value, _WRAPPER if wrapped else _TOP_LEVEL)]
        entries += [(f"{key}.{name}", name, item, _IN_WRAPPER) for name, item in wrapped.items()]
        for path, name, item, level in entries:
            field, rank = _MEANINGS.get(normalize_name(name), ("", 0))
            is_any_name = normalize_name(name) == "name" and not has_role  # Only beside a role is it a speaker's.
            if field and _has_shape_of(field, item) and not is_any_name:
                yield _FieldCandidate(field, (level, rank), path, item)


def _has_shape_of(field: str, value: object) -> bool:
    if value is None or (value == "" and field not in ("text", "inputs", "sources")):
        return False
    if field == "inputs":
        return not isinstance(as_data(value), dict)
    return field not in _SCALAR_FIELDS or not isinstance(value, dict | list)


def _unused(record: dict[str, Any], used_paths: set[str]) -> Iterator[tuple[str, Any]]:
    """Yield the fields that gave no value. Of an object that gave one, the other members come with dotted paths."""
    partly_used = {path.partition(".")[0] for path in used_paths} - used_paths
    for key, value in record.items():
        if key in partly_used and (members := mapping(value)):
            yield from ((f"{key}.{name}", item) for name, item in members.items() if f"{key}.{name}" not in used_paths)
        elif normalize_name(key) not in _OWN_NAMES:
            if key not in used_paths:
                yield key, value
        elif key not in used_paths and value not in (None, ""):
            yield f"{key} (unused)", value  # Under its own name it would be read as format 1's field.


def _with_standard_values(known: dict[str, Any], role: object) -> dict[str, Any]:
    written_kind = known.pop("kind", None)
    if kind := kind_of(written_kind) or (kind_of(role) if role in _ROLES_WITH_A_KIND else None):
        known["kind"] = kind
    elif written_kind is not None:
        known["type"] = written_kind
    if kind is Kind.CONFIG and role == "system":
        known.setdefault("key", "system_prompt")
    if status := status_of(as_text(known.get("status"))):
        known["status"] = status
    if "text" in known:
        text = known["text"]
        known["text"] = without_blobs(as_text(text) if isinstance(text, bytes) else content_text(text))
        known.setdefault("truncated", was_cut(known["text"]))
    for field in ("inputs", "sources"):
        if isinstance(known.get(field), str):
            known[field] = format1.split_list(known[field])
    return known


def value_at(value: Any, path: str) -> Any:
    """Return the value at a dotted path, which may lead through lists, JSON in strings, and keys that hold dots."""
    steps = path.split(".")
    while steps and value is not None:
        value = as_data(value)
        if isinstance(value, list):
            step = steps.pop(0)
            value = value[int(step)] if step.isdecimal() and int(step) < len(value) else None
        elif isinstance(value, dict):
            key, taken = _longest_key(value, steps)
            value, steps = value.get(key), steps[taken:]
        else:
            return None
    return value


def _longest_key(members: dict[str, Any], steps: list[str]) -> tuple[str | None, int]:
    """Return the key, in any letter case, that matches the most steps, and how many it matches."""
    keys = {key.lower(): key for key in members} | {key: key for key in members}
    for taken in range(len(steps), 0, -1):
        dotted = ".".join(steps[:taken])
        if key := keys.get(dotted) or keys.get(dotted.lower()):
            return key, taken
    return None, 1


def field_paths(record: dict[str, Any]) -> list[str]:
    """Return the dotted paths that `--map` could name."""
    paths = []
    pending = [(key, value, 1) for key, value in record.items()]
    for path, value, depth in pending:
        if depth < _LISTED_DEPTH and (members := mapping(value)):
            pending += [(f"{path}.{key}", item, depth + 1) for key, item in members.items()]
        else:
            paths.append(path)
    return paths
