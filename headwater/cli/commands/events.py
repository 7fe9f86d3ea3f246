"""`headwater events`: the list of events."""

import sys
from collections.abc import Sequence

import click

from headwater.cli.loading import opens_case
from headwater.cli.options import json_option, run_option
from headwater.cli.output import echo, print_json, warn
from headwater.graph.events import Event
from headwater.review.case import Case
from headwater.review.convert import excerpt
from headwater.review.text import PREVIEW_LENGTH, one_line


@click.command()
@opens_case
@run_option
@click.option("--filter", "query", metavar="FILTER", help="Only these events, as in 'tool:Bash text:/exit [1-9]/'.")
@json_option
def events(case: Case, run: str | None, query: str | None, as_json: bool) -> None:
    """List the events, run by run. With --json, one format 1 event a line.

    A filter's fields are agent, to, kind, tool, status, effect, key, call, text, finding, after and before. Every field
    must hold. A comma between values means "or", and a minus before a field means "not".
    """
    chosen, count = case.select_runs(run), 0
    for id in chosen if sys.stdout.isatty() else case.ledger.with_progress(chosen, "Listing runs"):
        if matching := list(case.events(id, filter=query)):
            count += len(matching)
            (_print_records if as_json else _print_lines)(case, matching)
    if not count:
        warn("No event matched.")


def _print_records(case: Case, events: Sequence[Event]) -> None:
    for event in events:
        print_json(excerpt(event) | {"position": event.position, "place": str(case.locate(event))}, indent=None)


def _print_lines(_case: Case, events: Sequence[Event]) -> None:
    echo(f"Run {one_line(events[0].run)}", bold=True)
    for event in events:
        who = event.agent + (f" → {event.to}" if event.to else "") + (f" [{event.tool}]" if event.tool else "")
        echo(f"  {one_line(event.id):<6} {event.kind:<12} {one_line(who)}: {one_line(event.text, PREVIEW_LENGTH)}")
