"""`headwater at`: memory and configuration as they stood at a time."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import click

from headwater.cli.loading import opens_case
from headwater.cli.options import json_option, run_option
from headwater.cli.output import echo, print_json
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event
from headwater.graph.memory.settings import StateEntry
from headwater.graph.memory.state import State
from headwater.loaders.values import as_text, as_time
from headwater.review.case import Case
from headwater.review.text import PREVIEW_LENGTH, REASON_LENGTH, one_line

_TIME = re.compile(r"\d{4}-\d\d-\d\d|\d{9,}(\.\d+)?$")
_PLAUSIBLE_YEARS = range(1901, 3000)
_TASK_LENGTH = 80


def parse_time(text: str) -> datetime:
    with suppress(ValueError, OverflowError):
        if (time := as_time(text)).year in _PLAUSIBLE_YEARS:
            return time
    raise HeadwaterError(f"{text} is not a time; write it as 2026-09-15T09:00:00Z.")


@click.command()
@opens_case
@click.argument("moment", metavar="TIME")
@run_option
@json_option
def at(case: Case, moment: str, run: str | None, as_json: bool) -> None:
    """Show memory and configuration as they stood at TIME: ISO 8601, UTC unless it has a zone, or an event's id."""
    if _TIME.match(moment):
        state = case.at(parse_time(moment), run=run)
    else:
        try:
            state = case.at(moment, run=run)
        except HeadwaterError as error:
            raise HeadwaterError(f"{moment} is not a time such as 2026-09-15T09:00:00Z. {error}") from error
    if as_json:
        print_json(state.as_json())
    else:
        print_state(state)


def print_state(state: State) -> None:
    when = f"At {state.time.isoformat()}" if state.time else "At that event"
    echo(when + (f", in run {one_line(state.run)}" if state.run else ""), bold=True)
    _print_section("Memory", [_format_entry(entry) for entry in state.memory], "Nothing on record had been written.")
    _print_section(
        "Configuration", [_format_entry(entry) for entry in state.configuration], "Nothing on record had been set."
    )
    tasks = [f"{n}. {_format_task(task)}" for n, task in enumerate(state.tasks, 1)]
    _print_section("Task order", tasks, "No task on record had been assigned.")
    if state.undated:
        _print_section("Undated, so perhaps not there then", [_format_entry(entry) for entry in state.undated])
    if state.not_recorded:
        _print_section("Not recorded", [one_line(gap, REASON_LENGTH) for gap in state.not_recorded])


def _print_section(title: str, lines: Sequence[str], if_empty: str = "") -> None:
    echo(f"\n{title}", bold=True)
    for line in lines or [if_empty]:
        echo(f"  {line}")


def _format_entry(entry: StateEntry) -> str:
    name = one_line(" ".join(filter(None, (entry.subject, entry.key))) or "(no key)")
    replaces = f"; replaces {describe_event(entry.replaces)}" if entry.replaces else ""
    origin = f"{one_line(entry.event.agent)}, {describe_event(entry.event)}{replaces}"
    return f"{name}: {one_line(as_text(entry.value), PREVIEW_LENGTH)}\n      {origin}"


def _format_task(task: Event) -> str:
    who = task.agent + (f" → {task.to}" if task.to else "")
    return f"{one_line(task.id)} {one_line(who)}: {one_line(task.text, _TASK_LENGTH)}"


def describe_event(event: Event) -> str:
    """Return an event's name and time. A workspace's event is named by its file and line."""
    name = str(event.place) if event.workspace else f"{event.run}/{event.id}"
    clock = "" if event.time_is_day_only else " %H:%M"
    return one_line(name) + (f" of {event.time:%Y-%m-%d{clock}}" if event.time else "")
