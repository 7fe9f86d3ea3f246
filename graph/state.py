"""Memory and configuration as they stood at one moment, and what the record does not say."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from headwater.graph.events import Event, Kind
from headwater.graph.memory import Memory, deletes, stamp, wording


class Aspect(StrEnum):
    PROMPT = "prompt version"
    MODEL = "model"
    TOOLS = "tools"
    TASK_ORDER = "task order"


_ASPECTS = {
    Aspect.PROMPT: re.compile("prompt|instructions"),
    Aspect.MODEL: re.compile(r"model|\bllm\b"),
    Aspect.TOOLS: re.compile("tools"),
    Aspect.TASK_ORDER: re.compile("task.?order"),
}


@dataclass(frozen=True, slots=True)
class Entry:
    """A memory or a setting, with the write that gave it its value and the one that this replaced."""

    event: Event
    key: str | None
    subject: str | None
    value: object
    replaces: Event | None = None

    @property
    def aspect(self) -> Aspect | None:
        return next((aspect for aspect, word in _ASPECTS.items() if word.search((self.key or "").lower())), None)

    def as_json(self) -> dict[str, object]:
        old = self.replaces
        return {
            "key": self.key,
            "subject": self.subject,
            "value": self.value,
            "text": self.event.text,
            **_origin(self.event),
            "replaces": old and {"run": old.run, "event": old.id},
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class State:
    """`run` is the one under way. `undated` are memories that cannot be placed before or after the moment."""

    time: datetime | None
    run: str | None
    memory: tuple[Entry, ...]
    configuration: tuple[Entry, ...]
    tasks: tuple[Event, ...]
    undated: tuple[Entry, ...]
    not_recorded: tuple[str, ...]

    def as_json(self) -> dict[str, object]:
        return {
            "time": self.time and self.time.isoformat(),
            "run": self.run,
            "memory": [entry.as_json() for entry in self.memory],
            "configuration": [entry.as_json() for entry in self.configuration],
            "task_order": [{**_origin(task), "to": task.to, "text": task.text} for task in self.tasks],
            "undated": [entry.as_json() for entry in self.undated],
            "not_recorded": list(self.not_recorded),
        }


def state(
    run: Sequence[Event],
    done: int,
    others: Sequence[Event],
    time: datetime | None,
    past: Callable[[Event], bool | None],
) -> State:
    """After the first `done` events of a run. `past` says whether a write of another run had happened, if known."""
    agents = list(dict.fromkeys(e.agent for e in run if not e.by_human and e.kind is not Kind.CONFIG))
    concerns = {None, *agents, *(event.to for event in run)}
    earlier = sorted((event for event in others if past(event)), key=stamp)
    inherited = [e for e in earlier if e.kind is Kind.CONFIG and (e.subject in concerns or len(concerns) == 1)]
    settings = _current(_settings([*inherited, *run[:done]]), {})
    writes = [*earlier, *run[:done]]
    if all(write.time for write in writes if write.kind is Kind.MEMORY_WRITE):
        writes.sort(key=lambda write: stamp(write)[0])
    replaced = _replaced(writes)
    gone = {(old.run, old.id) for old in replaced.values()}
    memory = [entry for entry in _current(_memories(writes), replaced) if (entry.event.run, entry.event.id) not in gone]
    tasks = [event for event in run[:done] if event.kind is Kind.TASK and (event.run, event.id) not in gone]
    anything = any(event.kind is Kind.MEMORY_WRITE for event in (*others, *run))
    return State(
        time=time,
        run=run[0].run if run else None,
        memory=tuple(memory),
        configuration=tuple(settings),
        tasks=tuple(tasks),
        undated=tuple(_current(_memories(event for event in others if past(event) is None), {})),
        not_recorded=(*(() if anything else ("No write to memory was ever recorded.",)), *_gaps(run, agents, settings)),
    )


def _memories(events: Iterable[Event]) -> Iterator[Entry]:
    return (_entry(event) for event in events if event.kind is Kind.MEMORY_WRITE and not event.failed)


def _settings(events: Iterable[Event]) -> Iterator[Entry]:
    for event in events:
        if event.kind is Kind.CONFIG and isinstance(event.value, dict) and event.key is None:
            yield from (Entry(event, str(key), event.subject, value) for key, value in event.value.items())
        elif event.kind is Kind.CONFIG:
            yield _entry(event)
        elif event.kind is Kind.TASK and event.allowed_tools is not None:
            yield Entry(event, "allowed_tools", event.to, list(event.allowed_tools))


def _entry(event: Event) -> Entry:
    return Entry(event, event.key, event.subject, wording(event) if event.value is None else event.value)


def _replaced(events: Sequence[Event]) -> dict[tuple[str, str], Event]:
    memory = Memory(events)
    by_id = {(event.run, event.id): event for event in events}
    named = (e for e in events if e.supersedes and not e.failed)
    found = ((e, memory.superseded_by(e) or by_id.get((e.run, e.supersedes or ""))) for e in named)
    return {(new.run, new.id): old for new, old in found if old and old is not new}


def _current(entries: Iterable[Entry], replaced: dict[tuple[str, str], Event]) -> list[Entry]:
    slots: dict[object, Entry] = {}
    for entry in entries:
        event = entry.event
        slot = (entry.subject, entry.key) if entry.key else (event.run, event.id)
        old = replaced.get((event.run, event.id)) or (slots[slot].event if slot in slots else None)
        slots[slot] = Entry(event, entry.key, entry.subject, entry.value, old)
    return [entry for entry in slots.values() if not deletes(entry.event)]


def _gaps(run: Sequence[Event], agents: Sequence[str], settings: Sequence[Entry]) -> Iterator[str]:
    now: defaultdict[Aspect | None, set[str | None]] = defaultdict(set)
    ever: defaultdict[Aspect | None, set[str | None]] = defaultdict(set)
    for table, entries in ((now, settings), (ever, [*settings, *_settings(run)])):
        for entry in entries:
            table[entry.aspect].add(entry.subject)
    for aspect in (Aspect.PROMPT, Aspect.MODEL, Aspect.TOOLS):
        verb = "were" if aspect is Aspect.TOOLS else "was"
        if not ever[aspect]:
            yield f"The {aspect} {verb} never recorded."
            continue
        unknown = [] if None in now[aspect] else [agent for agent in agents if agent not in now[aspect]]
        never = [] if None in ever[aspect] else [agent for agent in unknown if agent not in ever[aspect]]
        later = [agent for agent in unknown if agent not in never]
        for names, when in ((never, "never recorded"), (later, "recorded only later")):
            if names:
                yield f"The {aspect} of {', '.join(names)} {verb} {when}."
    if not ever[Aspect.TASK_ORDER] and not any(event.kind is Kind.TASK for event in run):
        yield "The task order was never recorded."


def _origin(event: Event) -> dict[str, object]:
    return {"run": event.run, "event": event.id, "agent": event.agent, "time": event.time and event.time.isoformat()}
