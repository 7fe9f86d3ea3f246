"""Formats memory and configuration as they were just after an event."""

from collections.abc import Sequence

from rich.text import Text

from headwater.graph.events import Event
from headwater.graph.memory.settings import StateEntry
from headwater.graph.memory.state import State
from headwater.loaders.values import as_text
from headwater.review.text import one_line
from headwater.tui.widgets.styled_text import TWO_COLUMN_WIDTH, Lines, joined, line, section, two_columns

_VALUE_LENGTH = 300


def state_lines(state: State, selected: Event, width: int) -> Lines:
    def memory(width: int) -> Lines:
        yield from section("Memory", _entry_lines(state.memory, selected), width, "Nothing on record had been written.")
        if state.undated:
            yield from section("Undated, so perhaps not there yet", _entry_lines(state.undated, selected), width)
        settings = _entry_lines(state.configuration, selected)
        yield from section("Configuration", settings, width, "Nothing on record had been set.")

    def gaps_and_tasks(width: int) -> Lines:
        if state.not_recorded:
            yield from section("Not recorded", ((gap, "muted") for gap in state.not_recorded), width)
        tasks = (_task_line(number, task, width) for number, task in enumerate(state.tasks, 1))
        yield from section("Task order", tasks, width, "No task on record had been assigned.")

    return two_columns(memory, gaps_and_tasks, width, TWO_COLUMN_WIDTH)


def _entry_lines(entries: Sequence[StateEntry], selected: Event) -> Lines:
    """Yield a line for each entry, newest first, so that a replay shows each change as it is made."""
    for entry in reversed(entries):
        key_has_subject = entry.key and entry.subject and entry.subject in entry.key
        name = " ".join(filter(None, (None if key_has_subject else entry.subject, entry.key)))
        replaced = f"replaces {_event_label(entry.replaces, selected)}" if entry.replaces else ""
        yield joined(
            [
                line((f"{one_line(name)}: " if name else "", "bold"), one_line(as_text(entry.value), _VALUE_LENGTH)),
                (f"{entry.event.agent} at {_event_label(entry.event, selected)}", "muted"),
                (replaced, "muted"),
                ("just written" if (entry.event.run, entry.event.id) == (selected.run, selected.id) else "", "accent"),
            ]
        )


def _event_label(event: Event, selected: Event) -> str:
    """Return an event's id, with its run and date if it is from another run than the selected event."""
    if event.run == selected.run:
        return event.id
    return f"{event.run}/{event.id}" + (f" of {event.time:%Y-%m-%d}" if event.time else "")


def _task_line(number: int, task: Event, width: int) -> Text:
    who = one_line(task.agent + (f" → {task.to}" if task.to else ""))
    text = line((f"{number}. {one_line(task.id)} ", "muted"), who, "  ", (one_line(task.text), "muted"))
    text.truncate(width - 2, overflow="ellipsis")
    return text
