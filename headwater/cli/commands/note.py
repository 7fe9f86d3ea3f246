"""`headwater note`: add to the case file, and list its content."""

import re
from collections.abc import Sequence
from typing import Any

import click

from headwater.cli.loading import opens_case, warn_about_case_file
from headwater.cli.options import case_file_option, json_option, run_option
from headwater.cli.output import echo, print_json
from headwater.graph.errors import HeadwaterError
from headwater.graph.findings import Cause, Finding
from headwater.review.case import Case
from headwater.review.casefile.conclusions import Conclusion, Conclusions, Pin, Standing, Topic
from headwater.review.casefile.quotes import verbatim_quote
from headwater.review.text import DETAIL_LENGTH, one_line


@click.command()
@opens_case
@case_file_option
@run_option
@click.option("-m", "--message", metavar="TEXT", help="A note, or the reason for a conclusion.")
@click.option("--event", metavar="EVENT", help="The event that the note is about.")
@click.option("--confirm", metavar="FINDING", multiple=True, help="Confirm a finding, by the id that `check` shows.")
@click.option("--dismiss", metavar="FINDING", multiple=True, help="Dismiss a finding; `check` and `why` pass over it.")
@click.option("--reopen", metavar="FINDING", multiple=True, help="Take back a confirmation or a dismissal.")
@click.option("--finding", metavar="FINDING", multiple=True, help="The finding that --cause or --message is about.")
@click.option("--cause", type=click.Choice([*map(str, Cause)]), help="The cause class of the finding or root cause.")
@click.option("--root-cause", metavar="EVENT", help="Name your own root cause for the run.")
@click.option("--no-root-cause", is_flag=True, help="Withdraw it.")
@click.option("--pin", metavar="EVENT", help="Pin an event as evidence; --message says what it shows.")
@click.option("--quote", metavar="TEXT", help="Pin these exact words of the --pin or --root-cause event.")
@click.option("--title", metavar="TEXT", help="The incident's title. An empty text removes it, as with the next two.")
@click.option("--expected", metavar="TEXT", help="What should have happened. `why` and `report` then use it.")
@click.option("--impact", metavar="TEXT", help="What the incident cost, and whom.")
@click.option("--action", metavar="TEXT", multiple=True, help="Add an action item.")
@click.option("--edit", metavar="ENTRY", help="Replace the text of an entry, such as action2, with --message.")
@click.option("--remove", metavar="ENTRY", multiple=True, help="Remove an entry, such as note1, pin3 or action2.")
@click.option("--accept-evidence", is_flag=True, help="Stop warning: the conclusions hold for the evidence as it is.")
@json_option
def note(case: Case, case_file: str | None, as_json: bool, **options: Any) -> None:
    """Add a note or a conclusion to the case file, and show what it holds."""
    case.use_case_file(case_file)
    _apply_options(case, options)
    warn_about_case_file(case)
    if as_json:
        print_json(case.conclusions.as_json() | {"path": str(case.file.path), "warning": case.file.warning})
    else:
        _print_conclusions(case.conclusions)
        echo(f"Case file: {case.file.path}", dim=True)


def _apply_options(case: Case, options: dict[str, Any]) -> None:
    """Make the changes to the case file that the options ask for."""
    run, reason, cause = options["run"], options["message"] or "", options["cause"] and Cause(options["cause"])
    standings = {"confirm": Standing.CONFIRMED, "dismiss": Standing.DISMISSED, "reopen": Standing.OPEN, "finding": None}
    rulings = {id: standing for option, standing in standings.items() for id in options[option]}
    _refuse_conflicts(options, has_rulings=bool(rulings))

    # Everything is looked up first, so that a mistake in one option leaves the case file as it was.
    findings = _findings_by_id(case, run, list(rulings))
    removed = [_entry_named(case.conclusions, name) for name in options["remove"]]
    edited = options["edit"] and _entry_named(case.conclusions, options["edit"])
    descriptions = {str(topic): options[topic] for topic in Topic if options[topic] is not None}
    quoted_event, quote = options["pin"] or options["root_cause"], options["quote"]
    if event := quoted_event or options["event"]:
        chosen_run = case.analysis(run, event).run
        run, event = chosen_run.id, chosen_run[event]
        quote = None if quote is None else verbatim_quote(event, quote)
    incident = case.incident_run(run) if descriptions or options["action"] else None

    if edited:
        case.edit(edited, reason)
    for entry in removed:
        case.remove(entry)
    if options["root_cause"] or options["no_root_cause"]:
        case.name_root_cause(options["root_cause"], run=run, cause=cause, reason=reason)
    if options["pin"] or quote:
        case.pin(quoted_event, quote, run=run, reason=reason if options["pin"] else "")
    for finding in findings:
        case.rule(finding, rulings[finding.id], cause=cause, reason=reason)
    if options["message"] is not None and not (rulings or quoted_event or edited):
        case.note(reason, options["event"], run=run)
    case.describe(**descriptions, run=incident)
    for action in options["action"]:
        case.add_action(action, run=incident)
    if options["accept_evidence"]:
        case.file.accept_evidence()


def _refuse_conflicts(options: dict[str, Any], *, has_rulings: bool) -> None:
    """Raise UsageError for an option that lacks its partner, or for options that would each take --message."""
    concludes = has_rulings or bool(options["root_cause"])
    if options["cause"] and not concludes:
        raise click.UsageError("--cause needs a finding or --root-cause.")
    if options["root_cause"] and options["no_root_cause"]:
        raise click.UsageError("Give --root-cause or --no-root-cause, not both.")
    if options["event"] and (concludes or not options["message"]):
        raise click.UsageError("--event goes with --message alone.")
    if options["quote"] is not None and not (options["pin"] or options["root_cause"]):
        raise click.UsageError("--quote needs --pin EVENT or --root-cause EVENT.")
    if options["edit"] and options["message"] is None:
        raise click.UsageError("--edit needs the new text as --message.")
    if sum(map(bool, (concludes, options["event"], options["pin"], options["edit"]))) > 1:
        raise click.UsageError("--pin and --edit each take --message, so give each in a command of its own.")
    if not all(action.strip() for action in options["action"]):
        raise click.UsageError("An action item needs some text.")


def _numbered_lists(conclusions: Conclusions) -> dict[str, Sequence[Conclusion]]:
    return {"pin": conclusions.pins, "action": conclusions.actions, "note": conclusions.notes}


def _entry_named(conclusions: Conclusions, name: str) -> Conclusion:
    """Return the entry that the listing calls `name`, such as "Pin 2". A number alone is a note's."""
    if not (match := re.fullmatch(r"(pin|action|note|)[ :#-]?(\d{1,9})", name.strip().lower())):
        raise click.UsageError(f"{name} names no entry; write note1, pin1 or action1, as `headwater note` lists them.")
    kind, number = match[1] or "note", int(match[2])
    entries = _numbered_lists(conclusions)[kind]
    if not 1 <= number <= len(entries):
        raise HeadwaterError(f"The case file has no {kind} {number}.")
    return entries[number - 1]


def _findings_by_id(case: Case, run: str | None, ids: list[str]) -> list[Finding]:
    if not ids:
        return []
    case.judge.shows_saved = True  # So that a finding of the judge can be ruled on.
    result = case.check(run=run)
    known = {finding.id: finding for finding in (*result.findings, *result.dismissed)}
    if unknown := [id for id in ids if id not in known]:
        raise HeadwaterError(f"There is no finding {unknown[0]}; `headwater check` shows each one's id in brackets.")
    return [known[id] for id in ids]


def _print_conclusions(conclusions: Conclusions) -> None:
    for description in conclusions.descriptions:
        _print_entry(description.topic.capitalize(), description, None)
    for root in conclusions.root_causes:
        _print_entry("Root cause", root, root.cause)
    for ruling in conclusions.rulings:
        _print_entry(f"{ruling.standing.capitalize()} {ruling.kind} [{ruling.finding}]", ruling, ruling.cause)
    for kind, entries in _numbered_lists(conclusions).items():
        for number, entry in enumerate(entries, 1):
            _print_entry(f"{kind.capitalize()} {number}", entry, None)
    if not conclusions:
        echo("Nothing is concluded yet.")


def _print_entry(heading: str, entry: Conclusion, cause: Cause | None) -> None:
    details = (entry.event and f" at {entry.event}", entry.run and f" in {entry.run}", cause and f", cause {cause}")
    echo(one_line(heading + "".join(filter(None, details))), bold=True)
    if entry.warning:
        echo(f"  Warning: {one_line(entry.warning, DETAIL_LENGTH)}", fg="yellow")
    if isinstance(entry, Pin) and entry.quote:
        echo(f"  “{one_line(entry.quote, DETAIL_LENGTH)}”")
    for line in entry.text.splitlines():
        echo(f"  {line}")
    echo(f"  {one_line(entry.author)} {one_line(entry.time)}", dim=True)
