"""`headwater patterns`: the findings, errors, agents and handoffs that recur across runs."""

from collections.abc import Sequence

import click

from headwater.cli.loading import case_option, open_baseline, opens_case
from headwater.cli.model_options import model_options
from headwater.cli.options import jobs_option, json_option, scheduler_option
from headwater.cli.output import analysis_status, echo, format_ref, print_json
from headwater.review.batch.patterns import Pattern, Patterns
from headwater.review.batch.signatures import LEAD, MIN_RECURRING_RUNS, Signature
from headwater.review.batch.summary import TraitKind
from headwater.review.case import Case
from headwater.review.text import NAME_LENGTH, PREVIEW_LENGTH, one_line, pluralize

_SHOWN_PATTERNS = 15
_SHOWN_NAMES = 8
_SHOWN_VARIANTS = 3
_INDENT = " " * 13


@click.command()
@model_options
@opens_case
@case_option
@click.option("--baseline", metavar="PATH", type=click.Path(readable=False), help="Good runs, to compare shares with.")
@click.option("--all", "show_all", is_flag=True, help="Also show what occurred in only one run.")
@jobs_option
@scheduler_option
@json_option
def patterns(case: Case, baseline: str | None, show_all: bool, jobs: int, scheduler: str | None, as_json: bool) -> None:
    """Group the runs by kind of finding and by error, and show which agents and handoffs go wrong again and again."""
    with open_baseline(baseline) as good, analysis_status():
        result = case.patterns(baseline=good, jobs=jobs, scheduler=scheduler)
    if as_json:
        print_json(result.as_json())
    else:
        _print_result(result, show_all=show_all or result.runs < MIN_RECURRING_RUNS)


def _print_result(result: Patterns, *, show_all: bool) -> None:
    limit = None if show_all else _SHOWN_PATTERNS
    groups = [group for group in result.signatures if show_all or group.recurs]
    echo(result.coverage, bold=True)
    echo(f"Runs with a finding of medium or high severity: {result.faulty:,} of {result.runs:,}.")
    faults = [group for group in groups if group.is_fault]
    _print_groups("Findings and errors", faults, limit, detailed=True)
    _print_groups("Leads: findings of low severity, not proven", [g for g in groups if g.kind == LEAD], limit)
    _print_groups("Changes made; no fault in themselves", [g for g in groups if g.kind == TraitKind.ACTION], limit)
    for title, ranked in (("Agents", result.agents), ("Handoffs", result.handoffs)):
        _print_patterns(title, [p for p in ranked if show_all or len(p.runs) >= MIN_RECURRING_RUNS], limit)
    echo()
    if result.uncovered:
        echo(f"In no recurring group: {_listed(result.uncovered)}.", dim=True)
    if len(groups) < len(result.signatures):
        echo(f"Seen in one run only: {len(result.signatures) - len(groups):,} more, which --all shows.", dim=True)
    if result.not_assessed:
        gaps = pluralize(result.not_assessed, "run")
        echo(f"{gaps} could not be assessed in full, so rates may be higher.", dim=True)


def _print_groups(title: str, groups: Sequence[Signature], limit: int | None, *, detailed: bool = False) -> None:
    if groups:
        echo(f"\n{title}", bold=True)
    for group in groups[:limit]:
        good = "" if group.baseline_share is None else f"  (good runs: {group.baseline_share:.0%})"
        echo(f"{len(group.runs):>6,} {group.share:>4.0%}  {one_line(group.signature)}{good}")
        unresolved = f"; unresolved in {group.unresolved:,}" if group.unresolved else ""
        echo(f"{_INDENT}in {_listed(group.runs)}{unresolved}", dim=True)
        if detailed:
            _print_details(group)
    _print_left_out(groups, limit)


def _print_details(group: Signature) -> None:
    echo(f"{_INDENT}at {_listed(group.agents)}", dim=True)
    if group.seen:
        echo(f"{_INDENT}first seen {group.seen[0]:%Y-%m-%d %H:%M}, last {group.seen[1]:%Y-%m-%d %H:%M}", dim=True)
    for text, runs in list(group.variants.items())[:_SHOWN_VARIANTS]:
        echo(f"{_INDENT}{runs:,} × {one_line(text, PREVIEW_LENGTH)}", dim=True)
    if len(group.variants) > _SHOWN_VARIANTS:
        echo(f"{_INDENT}and {pluralize(len(group.variants) - _SHOWN_VARIANTS, 'more wording')}", dim=True)
    example = group.occurrences[0]
    echo(f"{_INDENT}example: run {one_line(example.run)}, {format_ref(example.ref)}", dim=True)


def _print_patterns(title: str, ranked: Sequence[Pattern], limit: int | None) -> None:
    if ranked:
        echo(f"\n{title}", bold=True)
    for pattern in ranked[:limit]:
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in pattern.kinds.items())
        share = f"{len(pattern.runs):,} of {pluralize(pattern.out_of, 'run')} ({pattern.rate:.0%})"
        echo(f"  {one_line(pattern.name)}: {share}; {kinds}")
        for finding in pattern.examples[:2]:
            echo(f"    run {one_line(finding.run)}, {format_ref(finding.at)}", dim=True)
    _print_left_out(ranked, limit)


def _print_left_out(items: Sequence[object], limit: int | None) -> None:
    if limit and len(items) > limit:
        echo(f"  and {len(items) - limit:,} more, which --all shows", dim=True)


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _SHOWN_NAMES:,} more" if names[_SHOWN_NAMES:] else ""
    return ", ".join(one_line(name, NAME_LENGTH) for name in names[:_SHOWN_NAMES]) + more
