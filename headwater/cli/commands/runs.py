"""`headwater runs`: the list of runs, worst first."""

import click

from headwater.cli.loading import case_option, opens_case
from headwater.cli.options import jobs_option, json_option, run_option
from headwater.cli.output import analysis_status, echo, format_record_counts, print_json
from headwater.review.case import Case
from headwater.review.text import one_line, pluralize


@click.command()
@opens_case
@case_option
@run_option
@jobs_option
@json_option
def runs(case: Case, run: str | None, jobs: int, as_json: bool) -> None:
    """List the runs, worst first."""
    with analysis_status():
        summaries = case.check(run=run).runs if run else case.runs(jobs=jobs)
    load_report = case.ledger.load_report
    if as_json:
        print_json({"runs": [summary.as_json() for summary in summaries], **load_report.as_json()})
        return
    width = max(len(one_line(summary.run)) for summary in summaries)
    for summary in summaries:
        sizes = f"{pluralize(summary.events, 'event'):>13} {pluralize(summary.agent_count, 'agent'):>10}"
        worst = f", worst {summary.worst}" if summary.worst else ""
        echo(f"{one_line(summary.run):<{width}} {sizes}  {pluralize(len(summary.findings), 'finding')}{worst}")
    echo(format_record_counts(load_report.tally), dim=True)
