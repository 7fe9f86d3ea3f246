"""`headwater diff`: a good run and a bad run, aligned."""

from contextlib import nullcontext
from typing import Any

import click

from headwater.cli.loading import open_case
from headwater.cli.options import baseline_run_option, json_option, reading_options
from headwater.cli.output import analysis_status, echo, print_json, print_not_assessed
from headwater.graph.diff import Diff
from headwater.graph.diff.differences import StepPair
from headwater.review.text import SUMMARY_LENGTH, one_line, pluralize

_SHOWN_STEPS = 12
_SHOWN_DIFFERENCES = 3


@click.command()
@click.argument("good", type=click.Path(readable=False))
@click.argument("bad", required=False, type=click.Path(readable=False))
@reading_options
@click.option("--run", metavar="ID", help="The bad run.  [default: the worst]")
@baseline_run_option
@click.option("--all", "show_all", is_flag=True, help="List every difference, the minor ones too.")
@json_option
def diff(
    good: str,
    bad: str | None,
    reading: dict[str, Any],
    run: str | None,
    baseline_run: str | None,
    show_all: bool,
    as_json: bool,
) -> None:
    """Align a good run with a bad one, and show where they part. Give one path for two runs of one ledger."""
    with (
        open_case([good], reading) as baseline,
        nullcontext(baseline) if bad in (None, good) else open_case([bad], reading) as case,
    ):
        with analysis_status():
            result = case.diff(baseline, run=run, baseline_run=baseline_run)
        if as_json:
            print_json(result.as_json())
        else:
            _print_diff(result, show_all)


def print_divergence(result: Diff) -> None:
    """Print the steps at which the runs part, for `why --baseline`."""
    echo(f"\nCompared with run {one_line(result.good)}", bold=True)
    divergences = [pair for pair in result.pairs if result.is_first_divergence(pair)]
    for pair in divergences:
        _print_pair(pair, result)
    if not divergences:
        echo(f"  {result.verdict}")


def _print_diff(result: Diff, show_all: bool) -> None:
    echo(one_line(result.verdict, SUMMARY_LENGTH), bold=True)
    echo(f"- good: run {one_line(result.good)}\n+ bad:  run {one_line(result.bad)}")
    differing = [pair for pair in result.pairs if pair.differs]
    changed = [pair for pair in result.pairs if pair.differences]
    listed = changed if show_all or not differing else differing
    shown = [p for n, p in enumerate(listed) if show_all or n < _SHOWN_STEPS or result.is_first_divergence(p)]
    for pair in shown:
        echo()
        _print_pair(pair, result, show_all)
    same, minor = len(result.pairs) - len(changed), len(changed) - len(differing)
    more = " --all lists every difference." if len(shown) < len(changed) else ""
    echo(
        f"\n{pluralize(len(result.pairs), 'step')}: {same:,} the same, {minor:,} nearly, {len(differing):,} not.{more}"
    )
    print_not_assessed(result.not_assessed)
    if differing:
        echo("A difference is a lead, not proof of a fault: two good runs differ too.", dim=True)


def _print_pair(pair: StepPair, result: Diff, show_all: bool = False) -> None:
    event, is_divergence = pair.event, result.is_first_divergence(pair)
    ids = " / ".join(side.id if side else "none" for side in (pair.good, pair.bad))
    who = f"{event.agent} → {event.to}" if event.to else event.agent
    mark = "◆" if is_divergence else "●" if pair.differs else "○"
    echo(f"  {mark} {one_line(f'{ids}  {who}, {event.kind} {event.tool or event.key or str()}')}", bold=is_divergence)
    listed = [difference for difference in pair.differences if show_all or not (difference.minor and pair.differs)]
    for difference in listed if show_all else listed[:_SHOWN_DIFFERENCES]:
        echo(f"    {one_line(difference.summary)}", dim=difference.minor)
        for sign, ref, colour in (("-", difference.good, "green"), ("+", difference.bad, "red")):
            if ref:
                echo(f"      {sign} {one_line(ref.quote)}", fg=colour)
    if not show_all and listed[_SHOWN_DIFFERENCES:]:
        echo(f"    and {len(listed) - _SHOWN_DIFFERENCES:,} more", dim=True)
