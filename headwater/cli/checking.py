"""`check`."""

import click

from headwater.cli.output import json_option, print_finding, print_json, say
from headwater.cli.reading import opens_case, run_option
from headwater.graph.findings import Severity
from headwater.review.case import Case
from headwater.review.survey import Check
from headwater.review.text import counted


@click.command()
@opens_case
@run_option
@click.option("--fail-on", type=click.Choice([*map(str, Severity)]), default="medium", show_default=True)
@click.option("--jobs", type=click.IntRange(min=1), default=1, metavar="N", help="Processes to work in.")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the runs over this Dask cluster.")
@json_option
def check(case: Case, run: str | None, fail_on: str, jobs: int, scheduler: str | None, as_json: bool) -> int:
    """List all findings. Exits with 1 if any is as severe as --fail-on."""
    result = case.check(run=run, jobs=jobs, scheduler=scheduler)
    if as_json:
        print_json(result.as_json())
    else:
        print_check(result)
    return int(result.fails(Severity(fail_on)))


def print_check(result: Check) -> None:
    for finding in result.findings:
        print_finding(finding)
    for gap in result.not_assessed:
        say(f"Not assessed in {gap.run}: {gap.reason}", dim=True)
    events = counted(sum(run.events for run in result.runs), "event")
    say(f"{counted(len(result.findings), 'finding')} in {counted(len(result.runs), 'run')} of {events}.", bold=True)
    say("Records: " + ", ".join(f"{count:,} {fate}" for fate, count in result.records.items()) + ".", dim=True)
