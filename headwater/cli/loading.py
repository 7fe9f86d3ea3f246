"""Decorators and helpers that open the evidence and the case file for a command."""

import functools
import gc
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import click

from headwater.cli.model_options import print_judge_use
from headwater.cli.options import (
    Command,
    baseline_option,
    baseline_run_option,
    case_file_option,
    paths_argument,
    reading_options,
    run_option,
)
from headwater.cli.output import ProgressLine, warn
from headwater.loaders.records import LoadReport, fold_similar
from headwater.review.case import Case
from headwater.review.text import SUMMARY_LENGTH, one_line

_SHOWN_WARNINGS = 20
_GC_THRESHOLD = 1_000_000  # By default Python looks for garbage every 700, which slows a long run.


def opens_case(command: Command) -> Command:
    """Add PATH... and the reading options, and pass the open case as the first argument."""

    @paths_argument
    @reading_options
    @functools.wraps(command)
    def run(paths: Sequence[str], reading: dict[str, Any], **arguments: Any) -> int | None:
        with open_case(paths, reading | arguments.pop("models", {})) as case:
            return command(case, **arguments)

    return run


@contextmanager
def open_case(paths: Sequence[str], reading: dict[str, Any]) -> Iterator[Case]:
    """Yield an open case with a progress line, and print the input's warnings when the command has finished."""
    progress, thresholds = ProgressLine(), gc.get_threshold()
    gc.set_threshold(_GC_THRESHOLD)
    try:
        with Case.open(*paths, progress=progress, **reading) as case:
            yield case
            progress.clear()
            _print_load_warnings(case.ledger.load_report)
            if case.uses_judge:
                print_judge_use(list(case.judge.given.values()))
    finally:
        progress.clear()
        gc.freeze()  # With `unfreeze`, this resets the count, or the lower threshold would start a collection at once.
        gc.unfreeze()
        gc.set_threshold(*thresholds)


def open_baseline(path: str | None) -> AbstractContextManager[Case | None]:
    """Return the good runs at `path`, read with the command's reading options."""
    parameters = click.get_current_context().params
    reading = {name: parameters[name] for name in ("format", "table", "fields")}
    return nullcontext() if path is None else open_case([path], reading)


def _print_load_warnings(load_report: LoadReport) -> None:
    warnings = [*map(str, fold_similar(load_report.diagnostics))]
    warnings += [f"{path}: skipped, {reason}" for path, reason in load_report.skipped_files.items()]
    for warning in warnings[:_SHOWN_WARNINGS]:
        warn(f"warning: {one_line(warning, SUMMARY_LENGTH)}")
    if len(warnings) > _SHOWN_WARNINGS:
        warn(f"warning: and {len(warnings) - _SHOWN_WARNINGS} more; `headwater check --json` lists them all")


def case_option(command: Command) -> Command:
    """Add --case, and print the case file's warning. Apply it below `opens_case`."""

    @case_file_option
    @functools.wraps(command)
    def run(case: Case, case_file: str | None, **arguments: Any) -> int | None:
        case.use_case_file(case_file)
        if case_file and not case.file.path.exists():
            warn(f"warning: there is no case file {case_file} yet; `headwater note` begins one")
        warn_about_case_file(case)
        return command(case, **arguments)

    return run


def warn_about_case_file(case: Case) -> None:
    if warning := case.file.warning:
        warn(f"warning: {warning} `headwater note --accept-evidence` accepts that.")


def why_options(command: Command) -> Command:
    """Add the options of `why`, and pass them as `question`, the keywords for `Case.why`."""

    @run_option
    @click.option("--from", "event", metavar="EVENT", help="Start here, not at the run's final output.")
    @click.option("--claim", metavar="TEXT", help="Trace only the statement that holds this text.")
    @click.option("--expected", metavar="TEXT", help="What should have happened, or the right answer.")
    @baseline_option
    @baseline_run_option
    @functools.wraps(command)
    def run(case: Case, baseline: str | None, **arguments: Any) -> int | None:
        question = {name: arguments.pop(name) for name in ("run", "event", "claim", "expected", "baseline_run")}
        with open_baseline(baseline) as good:
            return command(case, question=question | {"baseline": good}, **arguments)

    return run
