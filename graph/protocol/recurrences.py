"""Recurring errors, as the entries in `.learnings` count them."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.graph.json_fields import json_fields
from headwater.graph.memory_access import is_deletion
from headwater.graph.protocol.notes import NoteLocation, Notes, value_after_label

_COUNT_LABEL = "recurrence.count"
_SETTLED_STATUSES = ("resolved", "fixed", "promoted", "wont_fix")


@dataclass(frozen=True, slots=True)
class Recurrence:
    """An error that recurred `count` times. `reached` is a time by which the count was at the limit, if recorded."""

    entry: Event
    count: int
    status: str | None
    reached: datetime | None

    @property
    def settled(self) -> bool:
        return (self.status or "").lower().startswith(_SETTLED_STATUSES)

    @property
    def ref(self) -> Ref:
        line = next(line for line in self.entry.text.splitlines() if re.search(_COUNT_LABEL, line, re.IGNORECASE))
        return Ref.to(self.entry, line.strip())

    @property
    def title(self) -> str:
        return self.entry.text.partition("\n")[0].lstrip("# ")

    def as_json(self) -> dict[str, object]:
        return {"run": self.entry.run} | self.ref.as_json() | json_fields(self, "title", "count", "status")


def recurrences(notes: Notes, limit: int) -> list[Recurrence]:
    """Return the learnings whose latest version counts at least `limit` recurrences."""
    found: dict[tuple[str | None, str | None], Recurrence] = {}
    for entry in notes.by_location[NoteLocation.LEARNINGS]:
        identity = (entry.subject, entry.key or entry.id)
        digits = re.match(r"\d{1,9}", value_after_label(entry.text, _COUNT_LABEL) or "")
        if digits and int(digits[0]) >= limit and not is_deletion(entry):
            reached = found[identity].reached if identity in found else _time_reached(entry)
            found[identity] = Recurrence(entry, int(digits[0]), value_after_label(entry.text, "status"), reached)
        else:
            found.pop(identity, None)
    return list(found.values())


def _time_reached(entry: Event) -> datetime | None:
    """Return the time of a later version, else `Last-Seen`. A first version is timed at the first occurrence."""
    if entry.supersedes:
        return entry.time
    last_seen = value_after_label(entry.text, "last.seen") or ""
    try:
        time = datetime.fromisoformat(last_seen) + timedelta(days=len(last_seen) <= len("YYYY-MM-DD"))
    except (ValueError, OverflowError):
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
