"""Says which run a command took when the user named none."""

from headwater.cli.output import echo
from headwater.review.case import Case
from headwater.review.text import one_line


def print_run_choice(case: Case, run: str, named: str | None, event: str | None = None) -> None:
    """Print why the answer is about `run`, unless the user named it or there is no other."""
    if named is None and (choice := describe_run_choice(case, run, event)):
        echo(f"Run {one_line(run)} is {choice}.")


def describe_run_choice(case: Case, run: str, event: str | None = None) -> str:
    """Return why `Case.choose_run` took `run`, or "" if there is no other."""
    if (count := len(case.run_ids)) == 1:
        return ""
    if event:
        return f"the only one of {count:,} runs with an event {one_line(event)}"
    if case.conclusions.split_dismissed(case.analyses.assessment(run).summary.findings)[0]:
        return f"the worst of {count:,} runs by its findings; --run picks another"
    return f"the first of {count:,} runs, since none has a finding; --run picks another"
