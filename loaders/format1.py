"""Format 1, Headwater's own: a record to an event, and back."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from headwater.graph.events import Artifact, Basis, Brief, DeclaredClaim, Event, Kind, Link
from headwater.loaders.records import Account, Record
from headwater.loaders.values import as_confidence, as_data, as_names, as_text, as_time


def _claims(value: object) -> tuple[DeclaredClaim, ...]:
    return tuple(
        DeclaredClaim(
            as_text(claim["text"]),
            None if claim.get("confidence") is None else as_confidence(claim["confidence"]),
            None if claim.get("sources") is None else as_names(claim["sources"]),
        )
        for claim in as_data(value)
    )


_READERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("id", "run", "agent", "text", "to", "tool", "status", "failure", "withheld"), as_text),
    **dict.fromkeys(("key", "subject", "supersedes"), as_text),
    **dict.fromkeys(("sources", "unmet", "allowed_tools", "allowed_paths"), as_names),
    "kind": Kind,
    "time": as_time,
    "parent": lambda value: Link(as_text(value)),
    "inputs": lambda value: tuple(map(Link, as_names(value))),
    "basis": lambda value: {id: Basis(basis) for id, basis in as_data(value).items()},
    "parent_basis": Basis,
    "confidence": as_confidence,
    "claims": _claims,
    "value": lambda value: value,
    "brief": lambda value: Brief(**as_data(value)),
    "exit_code": int,
    "artifacts": lambda value: tuple(Artifact(**artifact) for artifact in as_data(value)),
    "truncated": bool,
}


def run_of(value: dict[str, Any], default: str) -> str:
    return as_text(value.get("run")) or default


def to_event(record: Record, run: str, account: Account) -> Event:
    """A field that cannot be read is a diagnostic, and is kept among the unknown ones."""
    fields: dict[str, Any] = {"id": f"p{record.place.position}", "agent": "unknown"}
    extra = {}
    for name, value in record.value.items():
        if name not in _READERS:
            extra[name] = value
        elif value is not None:
            try:
                fields[name] = _READERS[name](value)
            except (ValueError, TypeError, KeyError, AttributeError) as error:
                account.note(record.place, f"`{name}` cannot be read: {error}")
                extra[name] = value
    if basis := fields.pop("basis", None):
        fields["inputs"] = tuple(Link(i.event, basis.get(i.event, i.basis)) for i in fields.get("inputs", ()))
    if (basis := fields.pop("parent_basis", None)) and "parent" in fields:
        fields["parent"] = Link(fields["parent"].event, basis)
    fields["run"] = run
    return Event(**fields, place=record.place, extra=extra, raw=record.value)


def to_record(event: Event) -> dict[str, Any]:
    """Links that are not on record keep their basis, so that converting never turns an inference into a record."""
    weak = {link.event: link.basis for link in event.inputs or () if link.basis is not Basis.RECORDED}
    parent = event.parent
    written: dict[str, Any] = {name: getattr(event, name, None) for name in _READERS} | {
        "time": event.time and event.time.isoformat().replace("+00:00", "Z"),
        "parent": parent and parent.event,
        "parent_basis": parent.basis if parent and parent.basis is not Basis.RECORDED else None,
        "inputs": event.inputs and [link.event for link in event.inputs],
        "basis": weak or None,
        "claims": [_present(asdict(claim)) for claim in event.claims] or None,
        "unmet": event.unmet or None,
        "brief": event.brief and _present(asdict(event.brief)),
        "artifacts": event.artifacts and [_present(asdict(artifact)) for artifact in event.artifacts],
        "truncated": event.truncated or None,
    }
    record = _present(written)
    return record | {name: value for name, value in event.extra.items() if name not in record}


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: list(v) if isinstance(v, tuple) else v for name, v in fields.items() if v is not None}
