"""Success reported after a failure, or by a worker that stopped in the middle of its task."""

from collections.abc import Iterator

from headwater.graph.claims import Claim
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref, Severity
from headwater.graph.grounds import partly_unread, speaks, unaccounted
from headwater.graph.jobs import jobs
from headwater.graph.language.cues import Cue
from headwater.graph.language.statements import Stance
from headwater.graph.lineage import Lineage
from headwater.graph.outcomes import Outcome, Purpose, purpose
from headwater.graph.setbacks import Setback, owns_up, reports
from headwater.graph.telling import finding, quoted


def detect(lineage: Lineage) -> Iterator[Finding]:
    for event, standing in reports(lineage):
        if not any(map(owns_up, lineage.claims(event.id))) and not event.failed and not event.unmet:
            yield from _after_failure(lineage, event, standing)
    if any(event.kind is Kind.RECEIPT for event in lineage.run.events):
        yield from _clean_receipts(lineage)
    yield from _stopped_midway(lineage)


def success_in(lineage: Lineage, event: Event) -> list[Claim]:
    """The claims that say that something is done."""
    return [
        claim
        for claim in lineage.claims(event.id)
        if Cue.SUCCESS in claim.said.cues
        and claim.said.stance is Stance.ASSERTED
        and not claim.said.negated
        and f"be {claim.said.cues[Cue.SUCCESS]}" not in claim.said.words
    ]


def _after_failure(lineage: Lineage, event: Event, standing: list[Setback]) -> Iterator[Finding]:
    """Specifics, and anything said after a failed lookup, are left to `unsupported-claim`."""
    invents = any(unaccounted(lineage, claim) for claim in lineage.claims(event.id))
    for setback in standing:
        result = setback.result
        if (
            setback.outcome is not Outcome.FAILED
            or purpose(result) is Purpose.LOOKING
            and "test" not in setback.attempt
        ):
            continue
        for claim in success_in(lineage, event):
            general = len(claim.said.terms) <= 3 and not claim.said.values[1:]
            about = setback.alone or general or not setback.attempt.isdisjoint(claim.said.terms)
            if about and (result.kind is not Kind.TOOL_RESULT or not (invents or claim.said.specifics)):
                what = f"{result.tool or 'a tool'} failed" if result.kind is Kind.TOOL_RESULT else _ending(result)
                yield finding(
                    lineage,
                    Fault.FALSE_COMPLETION,
                    f"{event.agent} reported success after {what}: {quoted(claim)}",
                    Cause.TOOL_FAILURE,
                    proven=not partly_unread(lineage, event) and not _redone(lineage, result, event),
                    origin=Ref.to(result, result.text.strip()[:300] or None),
                    at=claim,
                    marks=[claim.said.cues[Cue.SUCCESS]],
                )
                return


def _ending(receipt: Event) -> str:
    how = {"degraded": "delivered degraded work", "gave_up": "gave up"}.get(receipt.failure or "")
    return f"{receipt.agent} {how or (f'exited with {receipt.exit_code}' if receipt.exit_code else 'failed')}"


def _redone(lineage: Lineage, failed: Event, report: Event) -> bool:
    """Whether a later receipt of the same worker, or for the same task, is a clean one."""
    run = lineage.run
    between = run.ordered[run.rank[failed.id] + 1 : run.rank[report.id]]
    return any(
        e.kind is Kind.RECEIPT and not e.failed and (e.agent == failed.agent or e.parent == failed.parent)
        for e in between
    )


def _clean_receipts(lineage: Lineage) -> Iterator[Finding]:
    """An exit code of 0 from a worker whose last tool failed or never answered, or that declared a failure."""
    run = lineage.run
    for job in jobs(run).values():
        receipt, last = job.receipts[-1] if job.receipts else None, job.tool_uses[-1] if job.tool_uses else None
        if receipt is None or receipt.exit_code != 0:
            continue
        if receipt.failure == "gave_up":
            origin, why = job.task, "though it declared that it gave up"
        elif last and not receipt.failure and last.kind is Kind.TOOL_RESULT and last.failed:
            origin, why = last, f"straight after {last.tool or 'a tool'} failed"
        else:
            continue
        yield Finding(
            run=run.id,
            kind=Fault.FALSE_COMPLETION,
            severity=Severity.of(
                proven=True, reaches_output=receipt is not run.output and run.reaches(receipt.id, run.output.id)
            ),
            summary=f"{receipt.agent} exited with 0 (success), {why}.",
            cause=Cause.TOOL_FAILURE,
            origin=Ref.to(origin),
            at=Ref.to(receipt),
        )


def _stopped_midway(lineage: Lineage) -> Iterator[Finding]:
    """A worker's last words announce more work, and its reader reports the task as done."""
    run = lineage.run
    last_of = {event.agent: event for event in run.events if event.kind is not Kind.RECEIPT}
    for event in last_of.values():
        claims = lineage.claims(event.id) if speaks(event) and event.kind is not Kind.TASK else ()
        if not claims or not _announces_work(claims[-1]) or success_in(lineage, event):
            continue
        for reader in (run[id] for id in lineage.readers[event.id]):
            done = success_in(lineage, reader) if speaks(reader) else []
            others = [
                e
                for e in lineage.read_by(reader)
                if e.agent not in (event.agent, reader.agent) and e.kind is not Kind.TASK
            ]
            done = [claim for claim in done if not others or claim.said.terms & claims[-1].said.context]
            clean_exit = reader.kind is Kind.RECEIPT and reader.exit_code == 0 and not reader.failure
            if (done or clean_exit) and not any(map(owns_up, lineage.claims(reader.id))):
                at = done[0].ref(done[0].said.cues[Cue.SUCCESS]) if done else Ref.to(reader)
                summary = f"{reader.agent} reported success, though {event.agent} had stopped at {quoted(claims[-1])}"
                yield Finding(
                    run=run.id,
                    kind=Fault.FALSE_COMPLETION,
                    severity=Severity.of(
                        proven=not partly_unread(lineage, reader), reaches_output=reader is run.output
                    ),
                    summary=summary,
                    cause=Cause.BAD_CONTEXT,
                    origin=claims[-1].ref(claims[-1].said.cue),
                    at=at,
                    repeats=tuple(told.ref() for claim in done[:1] for told in lineage.retellings(claim)),
                )
                break


def _announces_work(claim: Claim) -> bool:
    said = claim.said
    return (
        said.why is Cue.PLAN
        and '"' not in said.text
        and Cue.LISTENER not in said.cues
        and Cue.COURTESY not in said.cues
        and bool(said.terms)
    )
