"""`runs`, `events` and `search`."""

import click

from headwater.cli.output import json_option, print_json, quoted, say
from headwater.cli.reading import opens_case, run_option
from headwater.loaders.format1 import to_record
from headwater.review.case import Case
from headwater.review.text import counted, one_line


@click.command()
@opens_case
@run_option
@json_option
def runs(case: Case, run: str | None, as_json: bool) -> None:
    """List the runs, worst first."""
    summaries = case.check(run=run).runs if run else case.runs()
    if as_json:
        print_json({"runs": [summary.as_json() for summary in summaries], "records": case.ledger.account.tally})
        return
    width = max(len(one_line(summary.run)) for summary in summaries)
    for summary in summaries:
        sizes = f"{counted(summary.events, 'event'):>13} {counted(len(summary.agents), 'agent'):>10}"
        worst = f", worst {summary.worst}" if summary.worst else ""
        say(f"{one_line(summary.run):<{width}} {sizes}  {counted(len(summary.findings), 'finding')}{worst}")


@click.command()
@opens_case
@run_option
@json_option
def events(case: Case, run: str | None, as_json: bool) -> None:
    """List the events, run by run. With --json, one format 1 event a line."""
    heading = None
    for event in case.events(run):
        if as_json:
            print_json(to_record(event) | {"position": event.position, "place": str(case.locate(event))}, indent=None)
            continue
        if event.run != heading:
            say(f"Run {one_line(heading := event.run)}", bold=True)
        who = event.agent + (f" → {event.to}" if event.to else "")
        say(f"  {one_line(event.id):<6} {event.kind:<12} {one_line(who)}: {one_line(event.text, 100)}")


@click.command()
@opens_case
@click.argument("text")
@run_option
@json_option
def search(case: Case, text: str, run: str | None, as_json: bool) -> None:
    """Find TEXT in the events, in any letter case."""
    matches = list(case.search(text, run=run))
    if as_json:
        print_json({"matches": [match.as_json() for match in matches]})
        return
    for match in matches:
        say(f"{one_line(match.run)} {quoted(match.ref)}")
    say(f"{counted(len(matches), 'event')} matched.", dim=True)
