"""`headwater verify`: whether a ledger or a bundle is as it was written."""

from typing import Any

import click

from headwater.cli.options import json_option, paths_argument, reading_options
from headwater.cli.output import echo, print_json
from headwater.loaders.options import Options
from headwater.review.integrity import IntegrityStatus, verify_paths
from headwater.review.text import DETAIL_LENGTH, one_line, pluralize

_SHOWN_PROBLEMS = 20


@click.command()
@paths_argument
@click.option("--anchor", type=click.Path(dir_okay=False), help="The anchor that `seal` wrote.")
@reading_options
@json_option
def verify(paths: tuple[str, ...], anchor: str | None, reading: dict[str, Any], as_json: bool) -> int:
    """Check that a ledger or a .zip bundle is as it was written. Exits with 1 if it is broken."""
    verdict = verify_paths(paths, anchor, Options(**reading))
    is_broken = verdict.status is IntegrityStatus.BROKEN
    if as_json:
        print_json(verdict.as_json())
        return int(is_broken)
    echo(verdict.headline, bold=True, fg="red" if is_broken else None)
    for problem in verdict.problems[:_SHOWN_PROBLEMS]:
        echo(f"  {one_line(str(problem), DETAIL_LENGTH)}")
    if (more := len(verdict.problems) - _SHOWN_PROBLEMS) > 0:
        echo(f"  and {more:,} more; --json lists them")
    if verdict.chained:
        echo(f"{pluralize(verdict.chained, 'record')} checked.", dim=True)
    for limit in verdict.limits:
        echo(one_line(limit, DETAIL_LENGTH), dim=True)
    return int(is_broken)
