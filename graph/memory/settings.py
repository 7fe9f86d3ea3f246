"""The settings that events record, and the ones that an investigator needs but the record lacks."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from headwater.graph.events import Event, Kind
from headwater.graph.text.lang import en, zh


class SettingKind(StrEnum):
    PROMPT = "prompt version"
    MODEL = "model"
    TOOLS = "tools"
    TASK_ORDER = "task order"


_PATTERNS = {kind: re.compile(f"{en.SETTING_PATTERNS[kind]}|{zh.SETTING_PATTERNS[kind]}") for kind in SettingKind}


@dataclass(frozen=True, slots=True)
class StateEntry:
    """A memory or a setting, with the event that set its value and the event that it replaced."""

    event: Event
    key: str | None
    subject: str | None
    value: object
    replaces: Event | None = None

    def as_json(self) -> dict[str, object]:
        content = {"key": self.key, "subject": self.subject, "value": self.value, "text": self.event.text}
        replaces = self.replaces and {"run": self.replaces.run, "event": self.replaces.id}
        return content | location_json(self.event) | {"replaces": replaces}


def location_json(event: Event) -> dict[str, object]:
    return {"run": event.run, "event": event.id, "agent": event.agent, "time": event.time and event.time.isoformat()}


def working_agents(run: Iterable[Event]) -> list[str]:
    working = (event for event in run if event.kind not in (Kind.CONFIG, Kind.SEAL) and not event.workspace)
    return list(dict.fromkeys(event.agent for event in working if not event.by_human))


def settings(events: Iterable[Event], agents: Sequence[str]) -> Iterator[StateEntry]:
    """Yield the recorded settings. One with no subject is about its author if among `agents`, else about all."""
    models: dict[str, str] = {}
    for event in events:
        if event.kind is Kind.CONFIG and not event.failed:
            subject = event.subject or event.to or (event.agent if event.agent in agents else None)
            if isinstance(event.value, dict) and event.key is None:
                yield from (StateEntry(event, str(key), subject, value) for key, value in event.value.items())
            else:
                yield StateEntry(event, event.key, subject, event.text if event.value is None else event.value)
        elif event.kind is Kind.TASK and event.allowed_tools is not None:
            yield StateEntry(event, "allowed_tools", event.to, list(event.allowed_tools))
        elif (model := event.model) is not None and models.get(event.agent) != model:
            models[event.agent] = model
            yield StateEntry(event, "model", event.agent, model)


def unrecorded_settings(events: Sequence[Event], agents: Sequence[str], current: Sequence[StateEntry]) -> Iterator[str]:
    """Yield a sentence for each setting that `current` lacks, saying whether any of `events` has it."""
    now, ever = _subjects_by_kind(current), _subjects_by_kind(settings(events, agents))
    for setting in (SettingKind.PROMPT, SettingKind.MODEL, SettingKind.TOOLS):
        verb = "were" if setting is SettingKind.TOOLS else "was"
        unknown = [] if None in now[setting] else [agent for agent in agents if agent not in now[setting]]
        never = [] if None in ever[setting] else [agent for agent in unknown if agent not in ever[setting]]
        later = [agent for agent in unknown if agent not in never]
        if not ever[setting]:
            yield f"The {setting} {verb} never recorded."
        elif never:
            yield f"The {setting} of {', '.join(never)} {verb} never recorded."
        if later:
            yield f"The {setting} of {', '.join(later)} {verb} recorded, but not as of then."
    if not ever[SettingKind.TASK_ORDER] and not any(event.kind is Kind.TASK for event in events):
        yield "The task order was never recorded."


def _subjects_by_kind(entries: Iterable[StateEntry]) -> defaultdict[SettingKind, set[str | None]]:
    subjects = defaultdict(set)
    for entry in entries:
        words = " ".join(map(str, [entry.key or entry.value, *(entry.value if isinstance(entry.value, dict) else ())]))
        for setting, pattern in _PATTERNS.items():
            if pattern.search(words.lower()):
                subjects[setting].add(entry.subject)
    return subjects
