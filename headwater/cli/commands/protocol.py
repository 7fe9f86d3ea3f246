"""`headwater protocol`: each agent's compliance with the memory protocol."""

from pathlib import Path

import click

from headwater.cli.commands.at import describe_event, parse_time
from headwater.cli.loading import opens_case
from headwater.cli.options import json_option, run_option
from headwater.cli.output import echo, print_json
from headwater.graph.protocol.compliance import Compliance, Escalation, Rate
from headwater.graph.protocol.heartbeat import Heartbeat
from headwater.graph.protocol.notes import missing_note_fields
from headwater.review.case import Case
from headwater.review.protocol import ProtocolReview
from headwater.review.text import one_line, pluralize

_SHOWN_MISSES = 6


@click.command()
@opens_case
@run_option
@click.option("--policy", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Thresholds, in TOML.")
@click.option("--now", metavar="TIME", help="The time at which to take the heartbeat.")
@click.option("--heartbeat", "only_heartbeat", is_flag=True, help="Take only the heartbeat, and exit 1 if it fails.")
@json_option
def protocol(
    case: Case, run: str | None, policy: Path | None, now: str | None, only_heartbeat: bool, as_json: bool
) -> int:
    """Check each agent against the memory protocol. Exits with 1 if one fell short."""
    review = case.protocol(run=run, policy=policy, now=parse_time(now) if now else None)
    if as_json:
        print_json(review.heartbeat.as_json() if only_heartbeat else review.as_json())
    elif only_heartbeat:
        print_heartbeat(review.heartbeat)
    else:
        print_protocol(review)
    return int(not review.heartbeat.ok if only_heartbeat else review.breached)


def print_protocol(review: ProtocolReview) -> None:
    if not review.adopted:
        echo("Nothing on record shows that this team adopted the protocol.\n", bold=True)
    if review.events_before:
        count = pluralize(review.events_before, "event")
        echo(f"Left out: {count} from before the protocol, {review.since:%Y-%m-%d}.\n")
    for compliance in review.standings:
        _print_compliance(compliance, review.policy.target)
    print_heartbeat(review.heartbeat)


def _print_compliance(compliance: Compliance, target: float) -> None:
    when = f" on {compliance.signed_at:%Y-%m-%d %H:%M}" if compliance.signed_at else ""
    signed = {True: f"signed{when}", False: "has not signed", None: "on no certificate"}[compliance.signed]
    echo(f"{one_line(compliance.agent)} ({signed})" if compliance.agent else "The team", bold=True)
    for rate in compliance.rates:
        echo(f"  {rate.duty:<12}{_format_rate(rate, target)}", dim=rate.rate is None)
    for note in compliance.incomplete_notes:
        echo(f"  {'note':<12}{describe_event(note)} lacks {', '.join(missing_note_fields(note))}")
    for trip in compliance.trips:
        echo(f"  {'breaker':<12}{one_line(trip.describe(describe_event(trip.at)))}", fg="red")
    if compliance.escalation is not Escalation.NONE:
        echo(f"  {'escalation':<12}{compliance.escalation}", fg="yellow")
    echo()


def _format_rate(rate: Rate, target: float) -> str:
    if rate.rate is None:
        return f"not assessed: {rate.not_assessed}"
    missed = [one_line(event.id) for event in rate.missed[:_SHOWN_MISSES]] + ["…"] * (len(rate.missed) > _SHOWN_MISSES)
    share = f"{100 * rate.kept // rate.occasions}% ({rate.kept} of {rate.occasions}), target {target:.0%}"
    return share + (f"; missed at {', '.join(missed)}" if missed else "")


def print_heartbeat(heartbeat: Heartbeat) -> None:
    for check in heartbeat.checks:
        echo(f"{'ok' if check.ok else 'FAIL':<5}{check.location:<20}{check.detail}")
    echo(heartbeat.status if heartbeat.checks else "The heartbeat is not assessed: there is no workspace.", bold=True)
