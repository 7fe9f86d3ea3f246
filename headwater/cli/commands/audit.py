"""`headwater audit`: one task's brief, boundary, exit code and artifacts."""

import click

from headwater.cli.loading import opens_case
from headwater.cli.options import json_option, run_option
from headwater.cli.output import echo, print_finding, print_json
from headwater.review.audit import AuditResult
from headwater.review.audit import audit as audit_task
from headwater.review.case import Case
from headwater.review.text import DETAIL_LENGTH, one_line

_COLOURS = {AuditResult.OK: "green", AuditResult.FAULT: "red", AuditResult.NOT_ASSESSED: "yellow"}


@click.command()
@opens_case
@run_option
@click.option("--task", metavar="ID", required=True, help="The task, or an event that ran under it.")
@click.option("--root", type=click.Path(), help="Compare the artifacts with the files under this folder.")
@json_option
def audit(case: Case, run: str | None, task: str, root: str | None, as_json: bool) -> None:
    """Trace one task back in four steps: brief, boundary, exit code, artifacts."""
    result = audit_task(case, task, run, root)
    if as_json:
        print_json(result.as_json())
        return
    assigned = f"from {result.task.agent}" + (f" to {result.worker}" if result.worker else "")
    echo(one_line(f"Task {result.task.event} of {result.run}, {assigned}"), bold=True)
    for number, step in enumerate(result.steps, 1):
        echo(f"\n{number}. {step.name}: {step.result}".replace("-", " "), fg=_COLOURS[step.result], bold=True)
        echo(f"   {one_line(step.summary, DETAIL_LENGTH)}")
        for fact in step.facts:
            echo(f"     {one_line(fact)}", dim=True)
    for finding in result.findings:
        echo()
        print_finding(finding)
