"""`headwater check`: all findings, as a CI gate."""

from pathlib import Path

import click

from headwater.cli.loading import case_option, opens_case
from headwater.cli.model_options import model_options
from headwater.cli.options import jobs_option, json_option, mask_option, run_option, scheduler_option
from headwater.cli.output import (
    analysis_status,
    echo,
    format_record_counts,
    print_finding,
    print_json,
    print_not_assessed,
    warn,
)
from headwater.graph.expectations.results import Status
from headwater.graph.findings import Severity
from headwater.review.case import Case
from headwater.review.results import CheckResult
from headwater.review.text import one_line, pluralize


@click.command()
@model_options
@opens_case
@case_option
@run_option
@click.option("--fail-on", type=click.Choice([*map(str, Severity)]), default="medium", show_default=True)
@click.option("--expect", metavar="FILE", type=click.Path(), help="Also hold each run to these expectations (TOML).")
@click.option("--expected", metavar="TEXT", help="Tell the judge what should have happened.")
@jobs_option
@scheduler_option
@click.option("--junit", metavar="FILE", type=click.Path(), help="Also write JUnit XML.")
@click.option(
    "--summary",
    metavar="FILE",
    type=click.Path(),
    envvar="GITHUB_STEP_SUMMARY",
    help="Also append a Markdown summary; '' for none.  [default: $GITHUB_STEP_SUMMARY]",
)
@mask_option
@json_option
def check(
    case: Case,
    run: str | None,
    fail_on: str,
    expect: str | None,
    expected: str | None,
    jobs: int,
    scheduler: str | None,
    junit: str | None,
    summary: str | None,
    mask: bool,
    as_json: bool,
) -> int:
    """List all findings but those dismissed in the case file. Exits with 1 if any is as severe as --fail-on.

    Otherwise it exits with 2 if over a tenth of the input could not be read, if nothing in it could be assessed, or if
    a judge was asked for and gave no answer.
    """
    for output in filter(None, (junit, summary)):
        case.refuse_overwrite(output, *filter(None, [expect]))
    with analysis_status():
        result = case.check(run=run, jobs=jobs, scheduler=scheduler, expect=expect, expected=expected)
    if junit or summary:
        from headwater.review.masking import Mask
        from headwater.review.reports.ci import write_ci_reports  # Jinja is slow to import, and most checks need none.

        masking, files = Mask(enabled=mask), [Path(name) if name else None for name in (junit, summary)]
        write_ci_reports(case, result, Severity(fail_on), masking, *files)
        warn(f"Wrote {' and '.join(filter(None, (junit, summary)))}. {masking.statement}")
    if as_json:
        print_json(result.as_json())
    else:
        _print_check(result)
    for name, counts in result.expectations.items():
        if not counts[Status.HELD] + counts[Status.BROKEN]:
            warn(f"warning: the expectation “{one_line(name)}” was tested in no run, so it shows nothing")
    if result.inconclusive:
        warn(f"headwater: The check is inconclusive: {result.inconclusive}.")
    return 1 if result.fails(Severity(fail_on)) else 2 if result.inconclusive else 0


def _print_check(result: CheckResult) -> None:
    for finding in result.findings:
        print_finding(finding)
    print_not_assessed(result.not_assessed, name_runs=True)
    for name, counts in result.expectations.items():
        tally = ", ".join(f"{status.replace('_', ' ')} in {pluralize(n, 'run')}" for status, n in counts.items() if n)
        echo(f"Expectation “{one_line(name)}”: {tally}.")
    if result.dismissed:
        echo(f"{pluralize(len(result.dismissed), 'finding')} dismissed in the case file; `headwater note` lists them.")
    events = pluralize(sum(run.events for run in result.runs), "event")
    echo(
        f"{pluralize(len(result.findings), 'finding')} in {pluralize(len(result.runs), 'run')} of {events}.", bold=True
    )
    echo(format_record_counts(result.records), dim=True)
