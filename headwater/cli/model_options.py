"""The options that ask for a model, and the report of its use."""

import functools
from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from headwater.cli.options import Command
from headwater.cli.output import warn
from headwater.models.options import DEFAULT_BUDGET, DEFAULT_TIMEOUT, ModelOptions
from headwater.review.text import SUMMARY_LENGTH, one_line

if TYPE_CHECKING:
    from headwater.graph.judge.judgment import Judgment

_SHOWN_FAILURES = 5
_FAILURE_LENGTH = 800  # It may quote the endpoint's own message.


def model_options(command: Command) -> Command:
    """Add an option for each field of `ModelOptions`, and pass them as `models`. Apply it above `opens_case`."""

    @click.option("--entail", is_flag=True, help="Check retold claims with a local entailment model (extra: models).")
    @click.option("--entail-model", metavar="NAME", help="That model's hub name or folder; implies --entail.")
    @click.option(
        "--judge",
        metavar="URL",
        help="Ask the model at this OpenAI-compatible endpoint. `default` is the judge in your settings; "
        "`saved` shows its earlier answers and sends nothing.",
    )
    @click.option("--judge-model", metavar="NAME", help="The model's name at that endpoint.")
    @click.option("--judge-command", metavar="COMMAND", help="Ask this program: the prompt in, the answer out.")
    @click.option(
        "--judge-budget", metavar="TOKENS", type=int, help=f"The largest prompt.  [default: {DEFAULT_BUDGET}]"
    )
    @click.option(
        "--judge-timeout", metavar="SECONDS", type=float, help=f"The wait for one answer.  [default: {DEFAULT_TIMEOUT}]"
    )
    @click.option("--judge-refresh", is_flag=True, help="Ask the judge again, even if its answer is cached.")
    @functools.wraps(command)
    def run(**arguments: Any) -> int | None:
        models = {field.name: arguments.pop(field.name) for field in fields(ModelOptions)}
        return command(models=models, **arguments)

    return run


def print_judge_use(judgments: Sequence["Judgment"]) -> None:
    """Print to standard error where runs were sent, the tokens used, and why the judge failed if it did."""
    from headwater.graph.judge.rounds import Exchange

    if exchanges := [judgment.exchange for judgment in judgments if judgment.exchange]:
        warn(one_line(Exchange.total(exchanges).statement, SUMMARY_LENGTH))
    for failure in list(dict.fromkeys(filter(None, (judgment.failure for judgment in judgments))))[:_SHOWN_FAILURES]:
        warn(f"warning: the judge gave no answer. {one_line(failure, _FAILURE_LENGTH)}")
