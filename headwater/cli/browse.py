"""`open` and `demo`."""

import os
import sys
from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import closing
from typing import Any

import click

from headwater.cli.output import json_option, print_json, say
from headwater.cli.reading import opened, paths_argument, reading_options, run_option
from headwater.cli.walking import print_why
from headwater.graph.errors import HeadwaterError
from headwater.review.case import Case
from headwater.review.integrity import integrity
from headwater.review.text import counted, one_line
from headwater.sample_ledgers import demo_paths

_SHOWN_RUNS = 10
_PATIENCE_SECONDS = 0.1


@click.command("open")
@paths_argument
@reading_options
@run_option
@click.option("--anchor", metavar="FILE", help="Check the ledger against this anchor.")
@json_option
def open_(paths: Sequence[str], reading: dict[str, Any], run: str | None, anchor: str | None, as_json: bool) -> None:
    """Open the terminal UI on the worst run. With no terminal, or with --json, print a summary."""
    _browse(paths, reading, run, anchor, as_json=as_json)


@click.command()
@run_option
@json_option
def demo(run: str | None, as_json: bool) -> None:
    """Open the bundled samples."""
    _browse(demo_paths(), {}, run, None, as_json=as_json)


def _browse(
    paths: Sequence[str], reading: dict[str, Any], run: str | None, anchor: str | None, *, as_json: bool
) -> None:
    if not as_json and _has_terminal():
        _run_ui(paths, reading, run, anchor)
        return
    with opened(paths, reading) as case:
        _summarise(case, run, anchor, as_json=as_json)


def _has_terminal() -> bool:
    """The UI draws on standard error, and takes its keys from standard input or else from the terminal itself."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        return False
    return sys.stdin.isatty() or _take_keyboard()


def _take_keyboard() -> bool:
    """Put the terminal on descriptor 0, where Textual reads, and keep what was piped in as `sys.stdin`."""
    try:
        keyboard = os.open("/dev/tty", os.O_RDWR)
    except OSError:
        return False
    sys.stdin = os.fdopen(os.dup(0))
    os.dup2(keyboard, 0)
    os.close(keyboard)
    return True


def _run_ui(paths: Sequence[str], reading: dict[str, Any], run: str | None, anchor: str | None) -> None:
    """Indexing starts before Textual is imported, and input that is plainly bad is refused before the screen clears."""
    from headwater.tui.background import responsive
    from headwater.tui.session import Session

    paths = ["-" if path == "/dev/stdin" else path for path in paths]
    if "-" in paths and sys.stdin.isatty():
        raise HeadwaterError("Standard input is the keyboard; pipe a ledger in, or name a file.")
    with responsive(), closing(Session(paths, run=run, anchor=anchor, **reading)) as session:
        from headwater.tui.app import Headwater

        app = Headwater(session)
        if wait([session.opening], _PATIENCE_SECONDS).done:
            session.opening.result()
        if error := app.run():
            raise error
    if app.return_code:
        raise click.exceptions.Exit(2)


def _summarise(case: Case, run: str | None, anchor: str | None, *, as_json: bool) -> None:
    state, check = integrity(case, anchor), case.check(run=run)
    runs = sorted(check.runs, key=lambda summary: summary.badness, reverse=True)
    why = case.why(run=runs[0].run)
    if as_json:
        listed = [summary.as_json() for summary in runs]
        print_json(check.as_json() | {"runs": listed, "why": why.as_json(), "integrity": state.as_json()})
        return
    print_why(why)
    events = counted(sum(summary.events for summary in runs), "event")
    say(f"\n{counted(len(runs), 'run')}, {events}, {counted(len(check.findings), 'finding')}", bold=True)
    for summary in runs[:_SHOWN_RUNS]:
        worst = f", worst {summary.worst}" if summary.worst else ""
        say(f"  {one_line(summary.run)}: {counted(len(summary.findings), 'finding')}{worst}")
    if len(runs) > _SHOWN_RUNS:
        say(f"  and {len(runs) - _SHOWN_RUNS:,} more; `headwater runs` lists them all")
    say(state.headline, dim=True)
