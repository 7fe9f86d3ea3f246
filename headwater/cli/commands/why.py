"""`headwater why`: the walk upstream to the first divergent handoff."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from headwater.cli.loading import case_option, opens_case, why_options
from headwater.cli.model_options import model_options
from headwater.cli.options import json_option
from headwater.cli.output import analysis_status, echo, format_ref, print_json, print_not_assessed
from headwater.cli.run_choice import print_run_choice
from headwater.graph.paths import PathStep, basis_rank
from headwater.review.case import Case
from headwater.review.results import WhyResult
from headwater.review.text import DETAIL_LENGTH, REASON_LENGTH, SUMMARY_LENGTH, one_line, pluralize

if TYPE_CHECKING:
    from headwater.review.root_cause import RootCauseTrace

_SHOWN_STEPS = 12
_SHOWN_SUSPECTS = 3


@click.command()
@model_options
@opens_case
@case_option
@why_options
@click.option("--judge-preview", is_flag=True, help="Print the prompt that a judge would get, and send nothing.")
@json_option
def why(case: Case, question: dict[str, Any], judge_preview: bool, as_json: bool) -> None:
    """Walk upstream to the first divergent handoff. Without --run, in the worst run."""
    if judge_preview:
        analysis = case.analysis(question["run"], question["event"])
        prompt = case.judge.preview(analysis, question["event"], question["claim"], question["expected"])
        print_json({"run": analysis.run.id, "prompt": prompt}) if as_json else echo(prompt.removesuffix("\n"))
        return
    with analysis_status():
        answer = case.why(**question)
    if as_json:
        print_json(answer.as_json())
    else:
        print_run_choice(case, answer.run, question["run"], question["event"])
        print_why(answer)


def print_why(answer: WhyResult) -> None:
    if answer.root_cause:
        _print_root_cause(answer.root_cause)
        echo("\nHeadwater's own view", underline=True)
    echo(one_line(answer.verdict, SUMMARY_LENGTH), bold=True)
    divergence = answer.divergence
    echo(
        f"Run {answer.run}"
        + (f": {divergence.kind}, {divergence.severity} severity, cause {divergence.cause}" if divergence else "")
    )
    if answer.departure and answer.departure.summary != answer.verdict:
        echo(f"Against what you expected: {one_line(answer.departure.summary, SUMMARY_LENGTH)}")
    if answer.path:
        _print_path(answer.path, divergence.at.event if divergence else None)
    if not (answer.leads or answer.support or answer.expected or answer.root_cause):
        echo("To narrow it down, say what should have happened with --expected, or give a good run as --baseline.")
    if answer.leads:
        echo("\nSuspects", bold=True)
    for number, suspect in enumerate(answer.leads[:_SHOWN_SUSPECTS], 1):
        support = f"{suspect.cause}, {'backed by a finding' if suspect.proven else 'a lead only'}"
        support = "by position alone" if suspect.position_only else support
        echo(f"  {number}. {one_line(suspect.ref.event)} {one_line(suspect.ref.agent)} ({support})")
        for reason in suspect.reasons:
            echo(f"     {one_line(reason, REASON_LENGTH)}")
    if unlisted := answer.leads[_SHOWN_SUSPECTS:]:
        echo(f"  and {len(unlisted)} more, which --json lists", dim=True)
    if answer.judgment and answer.judgment.review.account:
        echo("\nThe judge's account, which nothing checks", bold=True)
        echo(f"  {answer.judgment.review.account}")
    if answer.baseline:
        from headwater.cli.commands.diff import print_divergence

        print_divergence(answer.baseline)
    if answer.dismissed:
        echo(f"Passed over {pluralize(len(answer.dismissed), 'finding')} dismissed in the case file.", dim=True)
    print_not_assessed(answer.not_assessed)


def _print_root_cause(root: "RootCauseTrace") -> None:
    named = root.entry
    echo(one_line(root.summary, SUMMARY_LENGTH), bold=True)
    echo(one_line(f"Named by {named.author or 'the investigator'}" + (f", cause {named.cause}" if named.cause else "")))
    if named.warning:
        echo(f"Warning: {one_line(named.warning, DETAIL_LENGTH)}", fg="yellow")
    _print_path(root.path, root.at.event)
    echo(one_line(root.reach, REASON_LENGTH))


def _print_path(path: Sequence[PathStep], fault: str | None) -> None:
    """Print the path. In a long one, steps that do not carry the statement are counted, with their weakest link."""
    echo("\nPath", bold=True)
    pending: list[PathStep] = []
    for index, step in enumerate(path):
        pending.append(step)
        is_middle_step = 0 < index < len(path) - 1
        if len(path) > _SHOWN_STEPS and is_middle_step and not step.carries:
            continue
        if index:
            through = f", through {pluralize(len(pending) - 1, 'more step')} that --json lists" if pending[1:] else ""
            echo(f"    │ {max((link_step.link for link_step in pending), key=basis_rank)}{through}", dim=True)
        at_fault = step.ref.event == fault
        echo(f"  {'▲' if at_fault else '●' if step.carries else '○'} {format_ref(step.ref)}")
        pending.clear()
