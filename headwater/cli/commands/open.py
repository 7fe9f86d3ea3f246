"""`headwater open`: the terminal UI, or a summary where there is no terminal."""

import os
import sys
from concurrent.futures import wait
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import Any

import click

from headwater.cli.commands.why import print_why
from headwater.cli.loading import open_case, warn_about_case_file
from headwater.cli.model_options import model_options
from headwater.cli.options import (
    anchor_option,
    baseline_option,
    baseline_run_option,
    case_file_option,
    json_option,
    paths_argument,
    reading_options,
    run_option,
)
from headwater.cli.output import analysis_status, echo, print_json
from headwater.cli.process import gc_paused, on_termination
from headwater.cli.run_choice import print_run_choice
from headwater.graph.errors import HeadwaterError
from headwater.review.case import Case
from headwater.review.text import one_line, pluralize
from headwater.tui.options import LaunchOptions
from headwater.tui.session import ReviewSession
from headwater.tui.shutdown import Shutdown
from headwater.tui.workers.thread import responsive_interpreter

_SHOWN_RUNS = 10
_EARLY_ERROR_SECONDS = 0.1  # How long to wait for a loading error before the UI takes the screen.


@click.command("open")
@paths_argument
@reading_options
@model_options
@run_option
@click.option("--follow", is_flag=True, help="Keep reading as the ledger grows.")
@baseline_option
@baseline_run_option
@anchor_option
@case_file_option
@click.option("--root", type=click.Path(exists=True, file_okay=False), help="Where an audit may read artifacts.")
@click.option("--policy", type=click.Path(exists=True, dir_okay=False), help="The memory protocol's thresholds.")
@json_option
def open_(as_json: bool, **options: Any) -> None:
    """Open the terminal UI on the worst run. With no terminal, or with --json, print a summary."""
    open_ui_or_summarise(LaunchOptions(**options), as_json=as_json)


def open_ui_or_summarise(launch: LaunchOptions, *, as_json: bool, first: str | None = None) -> None:
    if not as_json and _has_terminal():
        _run_ui(replace(launch, run=launch.run or first))
        return
    if launch.follow:
        raise HeadwaterError("--follow needs a terminal, and does not go with --json.")
    reading = {**launch.reading, **launch.models, "case_file": launch.case_file}
    with (
        open_case([str(path) for path in launch.paths], reading) as case,
        open_case([str(launch.baseline)], launch.baseline_reading) if launch.baseline else nullcontext() as baseline,
    ):
        warn_about_case_file(case)
        _print_summary(case, baseline, launch, as_json=as_json)


def _has_terminal() -> bool:
    """Return whether the UI can run. It draws on standard error, and reads standard input or else the terminal."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        return False
    return sys.stdin.isatty() or _attach_keyboard()


def _attach_keyboard() -> bool:
    """Put the terminal on descriptor 0, where Textual reads, keep the pipe as `sys.stdin`, and return success."""
    try:
        keyboard = os.open("/dev/tty", os.O_RDWR)
    except OSError:
        return False
    sys.stdin = os.fdopen(os.dup(0))
    os.dup2(keyboard, 0)
    os.close(keyboard)
    return True


def _run_ui(launch: LaunchOptions) -> None:
    """Run the UI. Indexing starts before Textual is imported, and bad input is refused before the screen clears."""
    launch = replace(launch, paths=["-" if path == "/dev/stdin" else path for path in launch.paths])
    if "-" in launch.paths and sys.stdin.isatty():
        raise HeadwaterError("Standard input is the keyboard; pipe a ledger in, or name a file.")
    if "-" in launch.paths and launch.follow:
        raise HeadwaterError("--follow cannot read standard input; name the file that is growing.")
    os.environ.setdefault("TEXTUAL_FPS", "240")  # A key waits for the next frame; nothing is drawn while idle.
    with responsive_interpreter(), closing(ReviewSession(launch)) as session:
        with gc_paused():
            from headwater.tui.app import HeadwaterApp

        app = HeadwaterApp(session)
        if wait([session.opening], _EARLY_ERROR_SECONDS).done:
            session.opening.result()
        shutdown = Shutdown(lambda status: app.exit(return_code=status))
        with on_termination(shutdown.begin):
            shutdown.watch_terminal()
            if error := app.run():
                raise error
    if app.return_code:
        raise click.exceptions.Exit(max(app.return_code, 2))  # Textual gives 1 for a crash, and here 1 means a finding.


def _print_summary(case: Case, baseline: Case | None, launch: LaunchOptions, *, as_json: bool) -> None:
    with analysis_status():
        integrity, check = case.verify(launch.anchor), case.check(run=launch.run)
        runs = sorted(check.runs, key=lambda summary: summary.severity_key, reverse=True)
        why = case.why(run=runs[0].run, baseline=baseline, baseline_run=launch.baseline_run)
    if as_json:
        listed = [summary.as_json() for summary in runs]
        print_json(check.as_json() | {"runs": listed, "why": why.as_json(), "integrity": integrity.as_json()})
        return
    print_run_choice(case, why.run, launch.run)
    print_why(why)
    events = pluralize(sum(summary.events for summary in runs), "event")
    echo(f"\n{pluralize(len(runs), 'run')}, {events}, {pluralize(len(check.findings), 'finding')}", bold=True)
    for summary in runs[:_SHOWN_RUNS]:
        worst = f", worst {summary.worst}" if summary.worst else ""
        echo(f"  {one_line(summary.run)}: {pluralize(len(summary.findings), 'finding')}{worst}")
    if len(runs) > _SHOWN_RUNS:
        echo(f"  and {len(runs) - _SHOWN_RUNS:,} more; `headwater runs` lists them all")
    echo(integrity.headline, dim=True)
