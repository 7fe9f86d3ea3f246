"""`headwater report`: the post-mortem of a run, as a report or an evidence bundle."""

from typing import Any

import click

from headwater.cli.loading import case_option, opens_case, why_options
from headwater.cli.model_options import model_options
from headwater.cli.options import anchor_option, json_option, mask_option
from headwater.cli.output import analysis_status, echo, print_json
from headwater.cli.run_choice import print_run_choice
from headwater.review.case import Case


@click.command()
@model_options
@opens_case
@case_option
@click.option("-o", "--output", metavar="FILE", required=True, type=click.Path(), help=".md, .html, .json or .zip.")
@click.option("--full", is_flag=True, help="Add the full record to Markdown, and unfold it in HTML.")
@why_options
@anchor_option
@mask_option
@json_option
def report(case: Case, output: str, question: dict[str, Any], as_json: bool, **options: Any) -> None:
    """Write a post-mortem, or a .zip bundle with the evidence. Without --run, of the worst run."""
    with analysis_status():
        written = case.report(output, **question, **options)
    if as_json:
        print_json(written.as_json())
    else:
        print_run_choice(case, written.run, question["run"], question["event"])
        echo(str(written))
