"""`why` and `impact`."""

from collections.abc import Iterable

import click

from headwater.cli.comparing import baseline_options, print_parting
from headwater.cli.concluding import case_option
from headwater.cli.output import json_option, print_json, quoted, say
from headwater.cli.reading import opens_case, run_option
from headwater.graph.findings import NotAssessed
from headwater.review.answers import Answer
from headwater.review.case import Case
from headwater.review.text import counted, one_line

_SHOWN_SUSPECTS = 3


@click.command()
@opens_case
@case_option
@run_option
@click.option("--from", "event", metavar="EVENT", help="Start here, not at the run's final output.")
@click.option("--claim", metavar="TEXT", help="Trace only the statement that holds this text.")
@baseline_options
@json_option
def why(
    case: Case,
    run: str | None,
    event: str | None,
    claim: str | None,
    baseline: Case | None,
    baseline_run: str | None,
    as_json: bool,
) -> None:
    """Walk upstream to the first divergent handoff. Without --run, in the worst run."""
    answer = case.why(event, run=run, claim=claim, baseline=baseline, baseline_run=baseline_run)
    if as_json:
        print_json(answer.as_json())
    else:
        print_why(answer)


def print_why(answer: Answer) -> None:
    say(one_line(answer.verdict, 600), bold=True)
    found = answer.divergence
    say(f"Run {answer.run}" + (f": {found.kind}, {found.severity} severity, cause {found.cause}" if found else ""))
    if answer.path:
        say("\nPath", bold=True)
    for number, step in enumerate(answer.path):
        if number:
            say(f"    │ {step.link}", dim=True)
        mark = "▲" if found and step.ref.event == found.at.event else "●" if step.carries else "○"
        say(f"  {mark} {quoted(step.ref)}")
    if answer.suspects:
        say("\nSuspects", bold=True)
    for number, suspect in enumerate(answer.suspects[:_SHOWN_SUSPECTS], 1):
        standing = "proof" if suspect.proven else "a lead only"
        say(f"  {number}. {one_line(suspect.ref.event)} {one_line(suspect.ref.agent)} ({suspect.cause}, {standing})")
        for reason in suspect.reasons:
            say(f"     {one_line(reason, 400)}")
    if answer.baseline:
        print_parting(answer.baseline)
    if answer.dismissed:
        say(f"Passed over {counted(len(answer.dismissed), 'finding')} dismissed in the case file.", dim=True)
    _print_gaps(answer.not_assessed)


@click.command()
@opens_case
@run_option
@click.option("--from", "event", metavar="EVENT", required=True, help="The event whose readers to follow.")
@json_option
def impact(case: Case, run: str | None, event: str, as_json: bool) -> None:
    """Walk downstream from an event."""
    answer = case.impact(event, run=run)
    if as_json:
        print_json(answer.as_json())
        return
    say(quoted(answer.source), bold=True)
    for step in answer.affected:
        where = "" if step.run == answer.run else f", in run {one_line(step.run)}"
        say(f"  {'repeats it' if step.carries else 'downstream'}, {step.link}{where}  {quoted(step.ref)}")
    if not answer.affected:
        say("  Nothing on record read this event.")
    _print_gaps(answer.not_assessed)


def _print_gaps(gaps: Iterable[NotAssessed]) -> None:
    for gap in gaps:
        say(f"Not assessed: {one_line(gap.reason, 400)}", dim=True)
