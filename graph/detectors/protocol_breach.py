"""Detects breaches of the memory protocol, in a team that adopted it."""

from collections.abc import Iterator

from headwater.graph.claims.lineage import Lineage
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Ref, Severity
from headwater.graph.protocol.activity import Activity
from headwater.graph.protocol.checker import ComplianceChecker
from headwater.graph.protocol.compliance import Compliance, Rate
from headwater.graph.protocol.notes import Notes
from headwater.graph.protocol.policy import Duty, Policy

_SUMMARIES = {
    Duty.SEARCH: "did not search memory before {} of {} actions",
    Duty.WRITE_AHEAD: "wrote no write-ahead note before {} of {} tasks",
    Duty.L1: "wrote no L1 entry after {} of {} conversations",
}


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    run = lineage.run
    if run.kinds.isdisjoint((Kind.MEMORY_WRITE, Kind.CONFIG)):
        return
    notes = Notes(run.ordered)
    if notes.adoption is None:
        return
    try:
        policy = notes.stated_policy()
    except HeadwaterError as error:
        yield NotAssessed(run.id, str(error), Fault.PROTOCOL_BREACH)
        return
    checker = ComplianceChecker(Activity([run.events], policy, notes.since), notes, policy, adopted=True)
    yield from (NotAssessed(run.id, reason, Fault.PROTOCOL_BREACH) for reason in set(checker.not_assessed.values()))
    for compliance in checker.standings():
        agreement = notes.certificate.get(compliance.agent or "", notes.adoption)
        if compliance.agent is None or notes.applies_to(compliance.agent):
            yield from (
                _missed_duty(run.id, compliance, rate, policy, agreement) for rate in compliance.rates if rate.missed
            )
            yield from _recurrences(run.id, compliance, agreement)


def _missed_duty(run: str, compliance: Compliance, rate: Rate, policy: Policy, agreement: Event) -> Finding:
    """Return the finding for a missed duty: an alarm only if this run alone trips the breaker."""
    trip = next((trip for trip in compliance.trips if trip.duty is rate.duty), None)
    trip = trip if rate.occasions >= min(policy.min_sample, policy.max_misses) else None
    breaker = f"; the breaker should have tripped at {trip.at.id}, where {trip.reason}" if trip else ""
    return Finding(
        run=run,
        kind=Fault.PROTOCOL_BREACH,
        severity=Severity.MEDIUM if trip else Severity.LOW,
        summary=f"{compliance.agent} {_SUMMARIES[rate.duty].format(len(rate.missed), rate.occasions)}{breaker}",
        cause=Cause.BAD_CONTEXT,
        origin=Ref.to(agreement),
        at=Ref.to(rate.missed[0]),
        repeats=tuple(map(Ref.to, rate.missed[1:])),
    )


def _recurrences(run: str, compliance: Compliance, agreement: Event) -> Iterator[Finding]:
    for recurrence in compliance.recurrences:
        yield Finding(
            run=run,
            kind=Fault.PROTOCOL_BREACH,
            severity=Severity.LOW if recurrence.settled else Severity.MEDIUM,
            summary=f"{recurrence.title} recurred {recurrence.count} times, which should trip the breaker",
            cause=Cause.REASONING,
            origin=Ref.to(agreement),
            at=recurrence.ref,
        )
