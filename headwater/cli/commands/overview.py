"""`headwater overview`: one run on one page."""

import shutil

import click

from headwater.cli.loading import case_option, opens_case
from headwater.cli.options import json_option, run_option
from headwater.cli.output import analysis_status, echo, print_json
from headwater.cli.run_choice import describe_run_choice
from headwater.review.case import Case
from headwater.review.text import one_line, pluralize
from headwater.tui.widgets.overview_sections import LABEL_WIDTH, OverviewRow, overview_sections
from headwater.tui.widgets.styled_text import fit

_ROWS_PER_SECTION = 8  # Keeps a long run to about a page.
_DEFAULT_SIZE = (120, 24)  # With no terminal.
_ID_WIDTH = 10  # A longer id is printed whole, so that it can be given to --from.
_MIN_TEXT_WIDTH = 40


@click.command()
@opens_case
@case_option
@run_option
@click.option("--all", "show_all", is_flag=True, help=f"List every row, and not the first {_ROWS_PER_SECTION} of each.")
@json_option
def overview(case: Case, run: str | None, show_all: bool, as_json: bool) -> None:
    """Show a run's request, outcome, agents, changes, errors, time and tokens."""
    with analysis_status():
        answer = case.overview(run)
    if as_json:
        print_json(answer.as_json())
        return
    width = max(shutil.get_terminal_size(_DEFAULT_SIZE).columns - LABEL_WIDTH - _ID_WIDTH - 2, _MIN_TEXT_WIDTH)

    def print_row(label: str, row: OverviewRow, *, with_id: bool) -> None:
        id = one_line(row.event or "") if with_id else ""
        echo(f"{label:<{LABEL_WIDTH}}{fit(row.draw(), width).plain}  {id}".rstrip())

    choice = "" if run else describe_run_choice(case, answer.run)
    others = f"; {choice}" if choice else ""
    echo(f"Run {one_line(answer.run)}, {pluralize(answer.events, 'event')}{others}", bold=True)
    for section in overview_sections(answer, width):
        if section.starts_group:
            echo()
        print_row(section.label, section.summary, with_id=section.is_prose or not section.rows)
        rows = section.rows if show_all else section.rows[:_ROWS_PER_SECTION]
        for row in rows:
            print_row("", row, with_id=not section.is_prose)
        if hidden := len(section.rows) - len(rows):
            echo(f"{'':<{LABEL_WIDTH}}and {hidden:,} more; --all lists them", dim=True)
