"""Convert a record in format 1, Headwater's own format, to an event and back."""

import ast
import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from typing import Any
from warnings import catch_warnings

from headwater.graph.events import Artifact, Basis, Brief, DeclaredClaim, Event, Kind, Link, Place, Usage
from headwater.loaders.blobs import without_blobs
from headwater.loaders.drafts import EventDraft, link_to
from headwater.loaders.field_names import normalize_name
from headwater.loaders.format1_extensions import read_extensions, write_extensions
from headwater.loaders.messages.usage import parse_usage
from headwater.loaders.records import ONE_RECORD, LoadReport, Record
from headwater.loaders.sources.json_values import as_data
from headwater.loaders.times import parse_time
from headwater.loaders.unknown_fields import (
    BOOKKEEPING_FIELDS,
    content_fields,
    has_tool_blocks,
    is_argument_field,
    may_hold_evidence,
)
from headwater.loaders.values import as_confidence, as_flag, as_integer, as_name, as_names, as_number, as_text, as_time

Fields = dict[str, Any]
Readers = Mapping[str, Callable[[Any], object]]

_NO_EXTRA: Mapping[str, object] = {}
_NOTHING = frozenset({"none", "null", "false", "n/a", "无", "無"})
_STATUSES = dict.fromkeys(("success", "succeeded"), "ok") | dict.fromkeys(("failed", "failure"), "error")


_KINDS = {spelling: kind for kind in Kind for spelling in (kind.value, normalize_name(kind))}
_FAILURES = {"gaveup": "gave_up", "degraded": "degraded"}
_LIST_SEPARATOR = re.compile(r"""[,;，、\n]|(?<=['"])\s+(?=['"])""")  # The last is how NumPy prints an array.
_LIST_BRACKETS = re.compile(r"\s*[\[({](.*)[])}]\s*", re.DOTALL)
_LITERAL_CHARACTERS = 100_000  # Python's parser needs far more memory than its input takes.
_QUOTED_CHARACTERS = 60  # Of a value, in a warning.


_RECENT_NAMES = 4096  # Neighbouring events name the same agents and ids, and so share one copy of each.
_shared_name = lru_cache(maxsize=_RECENT_NAMES)(str.strip)


def _link(id: str) -> Link:
    if id.startswith(("{", "[")):
        raise ValueError("it holds a list or an object where event ids belong")
    return link_to(id)


@lru_cache(maxsize=_RECENT_NAMES)
def _plain_link(id: str) -> Link:
    """Return the link to an id that is a string and needs no cleaning. Raise TypeError or ValueError otherwise."""
    if not (name := _shared_name(id)) or name[0] in "{[":
        raise ValueError("it is not a plain id")
    return link_to(name)


def kind_of(value: object) -> Kind:
    """Return the kind that a value names, in any letter case, or raise ValueError."""
    if not (kind := _KINDS.get(name := str(value)) or _KINDS.get(normalize_name(name[:_QUOTED_CHARACTERS]))):
        raise ValueError(f"it is not one of {', '.join(Kind)}")
    return kind


def split_list(text: str) -> Any:
    """Return the list that a string holds: as JSON, as Python or PostgreSQL print one, or with commas or semicolons."""
    if (data := as_data(text)) is not text:
        return data
    inside = brackets[1] if (brackets := _LIST_BRACKETS.fullmatch(text)) else text
    return [name for item in _LIST_SEPARATOR.split(inside) if (name := item.strip().strip("'\""))]


def _structure(value: object) -> Any:
    """Return the list or object that a string holds, as JSON or as Python prints it, and anything else as it is."""
    data = as_data(value)
    if isinstance(data, str) and data.startswith(("[", "{")) and len(data) <= _LITERAL_CHARACTERS:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError), catch_warnings(action="ignore"):
            return as_data(json.dumps(ast.literal_eval(data)))  # It parses literals only, and runs nothing.
    return data


def _inputs(value: object) -> tuple[Link, ...]:
    return tuple(map(_link, as_names(split_list(value) if isinstance(value, str) else value)))


def _names(value: object) -> tuple[str, ...]:
    names = as_names(_structure(value))
    return () if len(names) == 1 and names[0].lower() in _NOTHING else names


def _failure(value: object) -> str | None:
    word = as_name(value)
    return None if word.lower() in _NOTHING else _FAILURES.get(normalize_name(word), word)


def _members(value: object, readers: Readers, required: str | None = None) -> Fields:
    """Return the known members of an object. A bare string stands for the `required` member."""
    value = {required: value} if required and isinstance(value, str) else value
    if not isinstance(value, dict):
        raise ValueError("it is not an object")
    given = {normalize_name(name): member for name, member in value.items() if member is not None}
    members = {name: read(given[key]) for name, read in readers.items() if (key := normalize_name(name)) in given}
    if required and required not in members:
        raise ValueError(f"it has an entry without `{required}`")
    return members


def _entries(value: object) -> list[Any]:
    return entries if isinstance(entries := _structure(value), list) else [entries]


def _usage(value: object) -> Usage | None:
    """Return the usage, under format 1's names or under those of the model APIs."""
    if not isinstance(counts := _structure(value), dict):
        raise ValueError("it is not an object")
    return Usage(**_members(counts, _USAGE)) if counts.keys() <= _USAGE.keys() else parse_usage(counts)


_CLAIM: Readers = {"text": as_text, "confidence": as_confidence, "sources": _names}
_ARTIFACT: Readers = {"path": as_text, "bytes": as_integer, "first_line": as_text, "sha256": as_name}
_BRIEF: Readers = dict.fromkeys(("context", "deliverable", "boundary", "report_format", "failure_semantics"), as_text)
_USAGE: Readers = dict.fromkeys(("input_tokens", "output_tokens", "cached_tokens"), as_integer) | {"cost": as_number}
_READERS: Readers = {
    "id": as_name,
    "run": as_name,
    "time": as_time,
    "agent": as_name,
    "kind": kind_of,
    "parent": lambda value: _link(as_name(value)),
    "parent_basis": lambda value: Basis(as_name(value).lower()),
    "inputs": _inputs,
    "basis": lambda value: {id: Basis(as_name(basis).lower()) for id, basis in dict(_structure(value)).items()},
    "to": as_name,
    "aside": as_name,
    "text": lambda value: without_blobs(as_text(value)),
    "confidence": as_confidence,
    "sources": _names,
    "claims": lambda value: tuple(DeclaredClaim(**_members(claim, _CLAIM, "text")) for claim in _entries(value)),
    "unmet": _names,
    "tool": as_name,
    "call_id": as_name,
    "status": lambda value: _STATUSES.get(word := as_name(value).lower(), word),
    "key": as_name,
    "value": lambda value: value,
    "subject": as_name,
    "supersedes": as_name,
    "brief": lambda value: Brief(**_members(_structure(value), _BRIEF)),
    "allowed_tools": _names,
    "allowed_paths": _names,
    "exit_code": as_integer,
    "failure": _failure,
    "artifacts": lambda value: tuple(Artifact(**_members(entry, _ARTIFACT, "path")) for entry in _entries(value)),
    "usage": _usage,
    "seconds": as_number,
    "truncated": as_flag,
    "unread": _names,
    "withheld": as_text,
}
FIELDS = frozenset(_READERS)
_SPELLINGS = {normalize_name(name): name for name in FIELDS}
_NAME_FIELDS = frozenset(name for name, read in _READERS.items() if read is as_name)
# Quicker readers for a field's usual type. A value that one refuses or reads as empty goes to the full reader.
_STRING_READERS: Readers = dict.fromkeys(_NAME_FIELDS, _shared_name) | {
    "time": parse_time,
    "kind": _KINDS.get,
    "parent": _plain_link,
    "text": without_blobs,
    "status": lru_cache(maxsize=_RECENT_NAMES)(_READERS["status"]),
    "confidence": lru_cache(maxsize=_RECENT_NAMES)(as_confidence),
}
_GATE_FIELDS = {Kind.TASK: ("command",), Kind.RECEIPT: ("error", "report")}  # What `gate` adds to its records.
# A record still counts as read without these, since its content and its links do not depend on them.
_INCIDENTAL_FIELDS = frozenset({"time", "confidence", "usage", "seconds"})


def with_standard_names(record: Fields) -> Fields:
    """Return the record with format 1's names in their standard spelling. A standard name wins over a variant."""
    if FIELDS.issuperset(record):
        return record
    return {
        name if (standard := _SPELLINGS.get(normalize_name(name), name)) in record else standard: value
        for name, value in record.items()
    }


def run_of(record: Fields, default: str) -> str:
    return as_name(record.get("run")) or default


def to_event(record: Record, run: str, load_report: LoadReport) -> Event:
    """Return the event for fields that a dialect has put together, and whose unknown ones it answers for itself."""
    return _finish(_draft(record.value, record.place, load_report), record.value, record.place, run)


def read_event(record: Fields, raw: object, place: Place, run: str, load_report: LoadReport) -> Event:
    """Return the event for a record as it was written, naming the unknown fields whose content is not analysed."""
    draft = _draft(record, place, load_report)
    has_tool_without_kind = draft.tool and draft.kind is Kind.MESSAGE
    has_unknown_fields = draft.extra and not BOOKKEEPING_FIELDS.issuperset(draft.extra)
    if has_unknown_fields or has_tool_without_kind or draft.text[:1] == "[" or draft.unread:
        _name_unread(draft, with_standard_names(record), place, load_report)
    return _finish(draft, raw, place, run)


def _draft(record: Fields, place: Place, load_report: LoadReport) -> Any:
    """Return a draft with the record's fields. This loop sets the speed of loading, hence its fast path."""
    draft, others = EventDraft(), []
    draft.extra = _NO_EXTRA
    for name, value in (record if FIELDS.issuperset(record) else with_standard_names(record)).items():
        try:
            if type(value) is str:
                if name in _STRING_READERS and (typed := _STRING_READERS[name](value)):
                    setattr(draft, name, typed)
                    continue
            elif name == "inputs" and type(value) is list:
                draft.inputs = tuple(map(_plain_link, value))
                continue
        except (ValueError, TypeError):
            pass
        others.append((name, value))
    if others:
        _read_fields(draft, others, place, load_report)
    return draft


def _read_fields(draft: Any, fields: list[tuple[str, Any]], place: Place, load_report: LoadReport) -> None:
    """Set fields of any type on a draft. One that cannot be read gets a warning, and is kept as unknown."""
    extra, bases = {}, {}
    for name, value in fields:
        if name in _NAME_FIELDS and type(value) is str:
            setattr(draft, name, value.strip() or None)
        elif (read := _READERS.get(name)) is None:
            extra[name] = value
        elif value is not None and (value != "" or name == "value"):
            try:
                if name in ("basis", "parent_basis"):
                    bases[name] = read(value)
                else:
                    setattr(draft, name, read(value))
                if name == "usage" and not _structure(value).keys() <= _USAGE.keys():
                    extra[name] = value
            except (ValueError, TypeError) as error:
                _report_unreadable(name, value, error, place, load_report)
                extra[name] = value
    if bases:
        _set_bases(draft, **bases)
    if extra:
        for name, typed in read_extensions(extra, draft.kind, draft.tool, draft.text).items():
            setattr(draft, name, typed)
        draft.extra = extra


def _finish(draft: Any, raw: object, place: Place, run: str) -> Event:
    draft.id, draft.agent = draft.id or f"p{place.position}", draft.agent or "unknown"
    draft.run, draft.place, draft.raw = run, place, raw
    draft.__class__ = Event
    return draft  # type: ignore[no-any-return]


def _report_unreadable(name: str, value: object, error: Exception, place: Place, load_report: LoadReport) -> None:
    load_report.note(place, f"`{name}` cannot be read from {as_text(value)[:_QUOTED_CHARACTERS]!r}: {error}")
    if name not in _INCIDENTAL_FIELDS:
        load_report.losses[place] = ONE_RECORD


def _name_unread(draft: Any, record: Fields, place: Place, load_report: LoadReport) -> None:
    known = FIELDS.union(_GATE_FIELDS.get(draft.kind, ()))
    unknown = {name: value for name, value in draft.extra.items() if name not in known}
    is_tool_call = draft.kind is Kind.TOOL_CALL  # Its other fields are its arguments, and perhaps its result.
    names = [name for name in content_fields(unknown, draft.text) if not (is_tool_call and is_argument_field(name))]
    if draft.tool and "kind" not in record and draft.tool.lower() not in _NOTHING:
        names.append("tool")
    if has_tool_blocks(record.get("text")):
        names.append("tool calls in text")
    load_report.note_unread(place.path, (*draft.unread, *names))
    draft.unread = tuple(dict.fromkeys((*draft.unread, *filter(may_hold_evidence, names))))


def _set_bases(draft: Any, basis: Any = None, parent_basis: Any = None) -> None:
    if basis and draft.inputs:
        draft.inputs = tuple(Link(link.event, basis.get(link.event, link.basis)) for link in draft.inputs)
    if parent_basis and draft.parent:
        draft.parent = Link(draft.parent.event, parent_basis)


def from_row(row: Fields) -> Fields:
    """Return a row of the table `events` as a record. Its column `extra` may hold further fields, as a JSON object."""
    cells = {name: cell for name, cell in row.items() if cell is not None}
    record = with_standard_names({name: as_text(cell) if type(cell) is bytes else cell for name, cell in cells.items()})
    if "value" in record:
        record["value"] = as_data(record["value"])
    if "extra" in record and isinstance(extra := as_data(record["extra"]), dict):
        del record["extra"]
        return extra | record
    return record


def to_record(event: Event) -> Fields:
    """Return an event as a format 1 record. Inferred links keep their basis, so none passes for a recorded one."""
    unrecorded = {link.event: link.basis for link in event.inputs or () if link.basis is not Basis.RECORDED}
    parent = event.parent
    written: Fields = {name: getattr(event, name, None) for name in _READERS} | {
        "time": event.time and event.time.isoformat().replace("+00:00", "Z"),
        "parent": parent and parent.event,
        "parent_basis": parent.basis if parent and parent.basis is not Basis.RECORDED else None,
        "inputs": event.inputs and [link.event for link in event.inputs],
        "basis": unrecorded or None,
        "claims": [_without_nulls(asdict(claim)) for claim in event.claims] or None,
        "unmet": event.unmet or None,
        "brief": event.brief and _without_nulls(asdict(event.brief)),
        "artifacts": event.artifacts and [_without_nulls(asdict(artifact)) for artifact in event.artifacts],
        "usage": event.usage and _without_nulls(asdict(event.usage)),
        "truncated": event.truncated or None,
        "unread": event.unread or None,
    }
    record = _without_nulls(written) | write_extensions(event)
    return record | {f"{name}_as_written" if name in record else name: value for name, value in event.extra.items()}


def _without_nulls(record: Fields) -> Fields:
    return {name: list(item) if isinstance(item, tuple) else item for name, item in record.items() if item is not None}
