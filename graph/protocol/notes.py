"""The notes that a team wrote under the protocol, recognised by the file or key that they were written to."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, timezone
from enum import StrEnum
from functools import cached_property

from headwater.graph.events import HUMANS, Event, Kind
from headwater.graph.memory_access import address, is_deletion, is_storing_tool, memory_text, time_order
from headwater.graph.protocol.policy import Policy

POLICY, CERTIFICATE = "protocol", "certificate"  # The keys of the `config` events that hold them.
SIGNED, PENDING = "signed", "pending"

WRITE_AHEAD_FIELDS = {
    "time": "time|時間|时间",
    "task": "task|任務|任务",
    "action": "action|行動|行动",
    "decision": "decision|決策|决策",
    "impact": "impact|影響|影响",
    "lesson": "lesson|教訓|教训",
}
_WRITE_AHEAD_TITLE = re.compile(r"(?<![a-z])wal(?![a-z])|write.ahead", re.IGNORECASE)

_SHELL_WRITE = re.compile(r"(?<![\d&-])>|\btee\b")
_ZONE_MARGIN = timedelta(days=1)  # More than a note's time can be off by, if its zone is unknown.
REAL_YEARS = range(1901, 3000)  # A time outside these is a placeholder, such as year 1 or 9999.


class NoteLocation(StrEnum):
    """The file or folder in which a note is kept."""

    STATE = "SESSION-STATE.md"
    L1 = "memory-l1-daily"
    L2 = "memory-l2-events"
    L3 = "memory-l3-longterm"
    LEARNINGS = ".learnings"


_KEY_PREFIXES = {"wal": NoteLocation.STATE, "l1": NoteLocation.L1, "l2": NoteLocation.L2, "l3": NoteLocation.L3}


def location_in(text: str) -> NoteLocation | None:
    """Return the first location that a path, key or command names."""
    return min((location for location in NoteLocation if location in text), key=text.index, default=None)


def location_written(event: Event) -> NoteLocation | None:
    """Return the location that an event wrote to: a memory write by its key, a tool call by its arguments."""
    if event.kind is Kind.TOOL_CALL:
        location = location_in(event.text)
        return location if location and (is_storing_tool(event.tool) or _SHELL_WRITE.search(event.text)) else None
    if event.kind is not Kind.MEMORY_WRITE or not event.key:
        return None
    prefix = "" if event.workspace else re.split(r"[\W_]", event.key.lower(), maxsplit=1)[0]
    return location_in(event.key) or _KEY_PREFIXES.get(prefix)


def value_after_label(text: str, names: str) -> str | None:
    """Return the text after a label that matches `names`, as in `**Name:** x`, `**Name**: x` or `- Name: x`."""
    label = rf"(?:^|(?<=\\n)|(?<=[\s\"|;；]))[*_]*(?:{names})[*_]*[ \t]*[:：][*_]*[ \t]*([^\n]*)"
    found = re.search(label, text, re.IGNORECASE)
    return found[1].strip() if found else None


def missing_note_fields(note: Event) -> list[str]:
    return [field for field, names in WRITE_AHEAD_FIELDS.items() if not value_after_label(memory_text(note), names)]


def _has_most_fields(note: Event) -> bool:
    return len(missing_note_fields(note)) < len(WRITE_AHEAD_FIELDS) / 2


def authors(note: Event) -> list[str]:
    """Return the agents that wrote a note, in lower case; none if the record does not say."""
    named = note.workspace.authors if note.workspace else [note.agent]
    return [name.lower() for name in named if name.lower() not in HUMANS]


def real_time(event: Event) -> datetime | None:
    """Return an event's time, unless that is a placeholder."""
    return event.time if event.time and event.time.year in REAL_YEARS else None


def note_time(note: Event, offset: float) -> datetime | None:
    """Return a note's time, taking one without a zone to be `offset` hours ahead of UTC."""
    time = real_time(note)
    return time.replace(tzinfo=timezone(timedelta(hours=offset))) if time and note.time_is_local else time


class Notes:
    """The notes among some events, by location, and the settings: the policy and the certificate's rows."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.by_location: defaultdict[NoteLocation, list[Event]] = defaultdict(list)
        self.settings: list[Event] = []
        for event in events:
            is_policy = event.key == POLICY and isinstance(event.value, dict)
            is_row = event.key == CERTIFICATE and event.subject is not None and event.value in (SIGNED, PENDING)
            if event.kind is Kind.CONFIG and (is_policy or is_row):
                self.settings.append(event)
            elif (location := location_written(event)) and not event.failed:
                self.by_location[location].append(event)
        for notes in (self.settings, *self.by_location.values()):
            notes.sort(key=time_order)

    @cached_property
    def write_ahead(self) -> list[Event]:
        notes = self._first_versions(NoteLocation.STATE)
        return [note for note in notes if _WRITE_AHEAD_TITLE.search(note.key or note.text) or _has_most_fields(note)]

    @cached_property
    def daily(self) -> list[Event]:
        """Return the L1 entries that have a time of day."""
        return [note for note in self._first_versions(NoteLocation.L1) if not note.time_is_day_only]

    @cached_property
    def policy(self) -> Event | None:
        return next((setting for setting in reversed(self.settings) if setting.key == POLICY), None)

    def stated_policy(self) -> Policy:
        """Return the policy on record, or else the defaults. Raise HeadwaterError if the policy is invalid."""
        return Policy.of(self.policy.value, str(self.policy.place)) if self.policy else Policy()

    @cached_property
    def certificate(self) -> dict[str, Event]:
        """Return each agent's latest row of the certificate, in file order. A signature outlasts an undated row."""
        rows = {str(row.subject): row for row in self.settings if row.key == CERTIFICATE}
        return dict(sorted(rows.items(), key=lambda row: row[1].place.line or 0))

    @cached_property
    def adoption(self) -> Event | None:
        """Return an event that shows that the team adopted the protocol. Learnings or a state file alone do not."""
        signed = (row for row in self.certificate.values() if row.value == SIGNED)
        complete = (note for note in self.write_ahead if self.daily or _has_most_fields(note))
        return next(signed, None) or self.policy or next(complete, None)

    @cached_property
    def since(self) -> datetime | None:
        """Return the time of the first trace of the protocol. It does not apply to work on earlier days."""
        traces = (*self.settings, *self.write_ahead, *self.by_location[NoteLocation.L1])
        return min(filter(None, map(real_time, traces)), default=None)

    def applies_to(self, agent: str) -> bool:
        """Return whether the protocol applies to an agent: a certificate limits it to those listed, signed or not."""
        return not self.certificate or agent.lower() in map(str.lower, self.certificate)

    def needed_for(self, events: Sequence[Event]) -> list[Event]:
        """Return the notes needed to judge a run's events; none if nothing ties the run to this team."""
        times = [event.time for event in events if event.time] if self.adoption else []
        if not self.adoption or not times or not any(map(self.applies_to, {event.agent for event in events})):
            return []
        near = [*_near_period(self.write_ahead, times), *_near_period(self.daily, times)]
        if not (near or self.certificate or self.policy):
            return []
        found = (self.adoption, *self.settings, *self._earliest_notes, *near)
        return list({address(note): note for note in found}.values())

    @cached_property
    def _earliest_notes(self) -> list[Event]:
        """Return the first note of each kind, which shows that its location exists, and since when."""
        state, log = self.by_location[NoteLocation.STATE], self.by_location[NoteLocation.L1]
        groups = (self.write_ahead, self.daily, state, log)
        return [next((note for note in notes if note.time), notes[0]) for notes in groups if notes]

    def _first_versions(self, location: NoteLocation) -> list[Event]:
        """Return the notes at a location, without deletions and later edits of a workspace's note."""
        notes = self.by_location[location]
        return [note for note in notes if not is_deletion(note) and not (note.workspace and note.supersedes)]


def _near_period(notes: Sequence[Event], times: list[datetime]) -> Sequence[Event]:
    first, last = (
        bisect_left(notes, timedelta(0), key=lambda note: time_order(note)[0] - edge - margin)
        for edge, margin in ((min(times), -_ZONE_MARGIN), (max(times), _ZONE_MARGIN))
    )
    return notes[first:last]
