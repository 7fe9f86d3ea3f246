"""Prints results to standard output, and progress and warnings to standard error, with ledger text escaped."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

from headwater.graph.findings import Finding, NotAssessed, Ref, Severity
from headwater.loaders.records import RecordStatus
from headwater.review.text import DETAIL_LENGTH, LABEL_LENGTH, SUMMARY_LENGTH, loggable, one_line, printable_json

_SEVERITY_COLOURS = {Severity.HIGH: "red", Severity.MEDIUM: "yellow", Severity.LOW: "cyan"}
_LISTINGS = ("events", "search")  # Their output is all that they do, so they stop when nobody reads it.
_NAMED_PLACES = 3  # Of the runs or events that were not assessed. JSON lists them all.
_PROGRESS_DELAY_SECONDS = 0.5  # Quicker work shows no progress line.
_PROGRESS_INTERVAL_SECONDS = 0.1


def echo(text: str = "", **style: Any) -> None:
    """Print a line of the result. `style` holds keywords for `click.style`."""
    text = loggable(text)
    _write(click.style(text, **style) if style and not os.environ.get("NO_COLOR") else text, _replace_unencodable)


def warn(text: str) -> None:
    _print(loggable(text), err=True)


def print_json(value: object, *, indent: int | None = 2) -> None:
    _write(printable_json(json.dumps(value, ensure_ascii=False, indent=indent, default=str)), _escape_non_ascii)


def _write(text: str, fallback: Callable[[str], str]) -> None:
    """Print `text`, or `fallback(text)` if the terminal's encoding lacks one of its characters."""
    try:
        _print(text)
    except UnicodeEncodeError:
        _print(fallback(text))


def _print(text: str, *, err: bool = False) -> None:
    """Print a line. Once its reader is gone, output is discarded, so that the exit status still gives the result."""
    try:
        click.echo(text, err=err)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
        if not err and (context := click.get_current_context(silent=True)) and context.info_name in _LISTINGS:
            sys.exit(0)


def _replace_unencodable(text: str) -> str:
    return text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding)


def _escape_non_ascii(text: str) -> str:
    return "".join(character if character.isascii() else json.dumps(character)[1:-1] for character in text)


def format_ref(ref: Ref) -> str:
    return f"{one_line(ref.event)} {one_line(ref.agent)}: “{one_line(ref.quote)}”"


def format_record_counts(records: Mapping[RecordStatus, int]) -> str:
    return "Records: " + ", ".join(f"{count:,} {status}" for status, count in records.items()) + "."


def print_finding(finding: Finding) -> None:
    echo(
        f"{finding.severity.upper()} {finding.kind} in {one_line(finding.run)} [{finding.id}]",
        fg=_SEVERITY_COLOURS[finding.severity],
    )
    echo(f"  {one_line(finding.summary, DETAIL_LENGTH)}")
    for label, refs in (("origin", [finding.origin]), ("via", finding.hops), ("at", [finding.at])):
        for ref in filter(None, refs):
            echo(f"  {label:<8}{format_ref(ref)}")
    if finding.reached:
        echo(f"  {'reached':<8}{one_line(', '.join(finding.reached))}")


@contextmanager
def analysis_status() -> Iterator[None]:
    """Show a status line while the block runs. One long run has no steps to count, and must not look like a hang."""
    _show_status("Analysing…")
    try:
        yield
    finally:
        _show_status("")


def _show_status(text: str) -> None:
    if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        click.echo(f"\r\x1b[K{text}", err=True, nl=False)


class ProgressLine:
    """A progress callback that draws one line on a terminal's standard error, once the work has proved slow."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PROGRESS_DELAY_SECONDS
        self._shown = False

    def __call__(self, activity: str, done: int, total: int) -> None:
        if done >= total:
            self.clear()
        elif time.monotonic() >= self._due:
            self._due, self._shown = time.monotonic() + _PROGRESS_INTERVAL_SECONDS, True
            _show_status(f"{one_line(activity, LABEL_LENGTH)} {done / total:.0%}")

    def clear(self) -> None:
        if self._shown:
            self._shown = False
            _show_status("")


def print_not_assessed(gaps: Iterable[NotAssessed], *, name_runs: bool = False) -> None:
    """Print one line for each reason, with the first few of its runs and events."""
    by_reason: dict[str, dict[str, list[str]]] = {}
    for gap in gaps:
        by_reason.setdefault(gap.reason, {}).setdefault(gap.run, []).extend(gap.events)
    for reason, events_by_run in by_reason.items():
        (run, events), *others = events_by_run.items()
        scope, places = f" in {one_line(run)}" if name_runs else "", _at_events(events)
        if others:
            scope = f" in {len(events_by_run):,} runs"
            named = [f"{one_line(id)} {_at_events(ids)}".rstrip() for id, ids in events_by_run.items()]
            places = _first_few(named, "; ")
        echo(f"Not assessed{scope}: {one_line(reason, SUMMARY_LENGTH)}{f' ({places})' if places else ''}", dim=True)


def _at_events(events: Iterable[str]) -> str:
    ids = [one_line(id) for id in dict.fromkeys(events)]
    return f"at {_first_few(ids, ', ')}" if ids else ""


def _first_few(names: list[str], separator: str) -> str:
    rest = len(names) - _NAMED_PLACES
    return separator.join([*names[:_NAMED_PLACES], *([f"and {rest:,} more"] if rest > 0 else [])])
