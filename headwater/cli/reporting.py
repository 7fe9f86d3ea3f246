"""`report`."""

import click

from headwater.cli.comparing import baseline_options
from headwater.cli.concluding import case_option
from headwater.cli.output import json_option, print_json, say
from headwater.cli.reading import opens_case, run_option
from headwater.review.case import Case

mask_option = click.option(
    "--mask/--no-mask", default=True, help="Mask keys, tokens and e-mail addresses.  [default: mask]"
)


@click.command()
@opens_case
@case_option
@click.option("-o", "--output", metavar="FILE", required=True, type=click.Path(), help=".md, .html, .json or .zip.")
@run_option
@click.option("--from", "event", metavar="EVENT", help="Start here, not at the run's final output.")
@click.option("--claim", metavar="TEXT", help="Trace only the statement that holds this text.")
@baseline_options
@click.option("--anchor", metavar="FILE", type=click.Path(), help="Verify the ledger against this anchor.")
@mask_option
@json_option
def report(
    case: Case,
    output: str,
    run: str | None,
    event: str | None,
    claim: str | None,
    baseline: Case | None,
    baseline_run: str | None,
    anchor: str | None,
    mask: bool,
    as_json: bool,
) -> None:
    """Export the divergence path: a report, or a .zip bundle with the evidence. Without --run, of the worst run."""
    written = case.report(
        output, event, run=run, claim=claim, baseline=baseline, baseline_run=baseline_run, anchor=anchor, mask=mask
    )
    if as_json:
        print_json(written.as_json())
    else:
        say(str(written))
