"""The use of a remembered fact that had already been superseded."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from headwater.graph.claims.anchor_index import index_keys
from headwater.graph.claims.claim import Claim
from headwater.graph.claims.differences import is_sourced
from headwater.graph.claims.lineage import Lineage
from headwater.graph.detectors.build_finding import author_of, repeats_of_value
from headwater.graph.events import Basis, Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, NotAssessed, Ref, Severity
from headwater.graph.memory.supersession import Supersession, is_fresh_evidence, is_stale_at, supersessions
from headwater.graph.memory.version_diff import MemoryChange
from headwater.graph.memory_access import is_deletion, is_memory_read, memory_text
from headwater.graph.run import Run
from headwater.graph.text.values import Value

_MAX_LOOKBACK = 8  # Earlier reads and uses compared with one claim. The cap keeps the time linear in the run's length.
_PASSIVE = (Kind.MEMORY_READ, Kind.TOOL_RESULT, Kind.CONFIG)


@dataclass(slots=True)
class _StaleUse:
    """An agent's use of a memory, then the later claims that repeat it. `late` means already stale at the use."""

    read: Event
    claims: list[Claim]
    late: bool


def detect(lineage: Lineage) -> Iterator[Finding | NotAssessed]:
    run, reads = lineage.run, _reads_by_write(lineage.run)
    if cut_off := _cut_off_events(run):
        what = f"what lies behind {cut_off[0]}, of an earlier run, was not followed"
        yield NotAssessed(run.id, f"{what}: it is too far back or not on record", None, cut_off)
    reported = set[Claim]()
    for id, readers in reads.items():
        for supersession in supersessions(lineage, run[id]):
            for stale in _stale_uses(lineage, run[id], readers, supersession):
                if stale.claims[0] not in reported:
                    reported.update(stale.claims)
                    yield _finding(run, run[id], supersession, stale)
    if unknown := tuple(id for id in reads if run[id].kind is Kind.MEMORY_READ):
        reason = "the writes behind some memory reads are not on record, so their age is unknown"
        yield NotAssessed(run.id, reason, Fault.STALE_MEMORY, unknown)


def _cut_off_events(run: Run) -> tuple[str, ...]:
    """Return the ids of other runs' events that have inputs which were not loaded with them."""
    foreign = (event for event in run.ordered if event.run != run.id)
    return tuple(event.id for event in foreign if any(link.event not in run for link in event.inputs or ()))


def _reads_by_write(run: Run) -> dict[str, list[Event]]:
    """Return, by write, the events that read it. A read whose write is not on record stands for the write."""
    writes = {event.id for event in run.ordered if event.kind is Kind.MEMORY_WRITE}
    reads = defaultdict(list)
    for event in run.events:
        inputs = run.inputs[event.id].items() if writes and event.kind is not Kind.MEMORY_WRITE else ()
        read = [id for id, basis in inputs if id in writes and basis is not Basis.ADJACENT]
        for id in read or ([event.id] if is_memory_read(event) and memory_text(event) and not event.failed else []):
            reads[id].append(event)
    return reads


def _stale_uses(lineage: Lineage, memory: Event, reads: Sequence[Event], supersession: Supersession) -> list[_StaleUse]:
    """Return the stale uses of a memory. Only its reader uses it; agents who trust the reader repeat that use."""
    run, uses, change = lineage.run, list[_StaleUse](), supersession.change
    for claim in _claims_using_old(lineage, change, reads):
        event = claim.event
        late = is_stale_at(lineage, memory, supersession, event)
        end = bisect_right(reads, run.rank[event.id], key=lambda read: run.rank[read.id])
        recent = reversed(reads[max(end - _MAX_LOOKBACK, 0) : end])
        read = next((read for read in recent if _received(run, read, event)), None)
        upstream = [stale for stale in uses[-_MAX_LOOKBACK:] if run.reaches(stale.claims[0].event.id, event.id)]
        if read and (not upstream or (late and not upstream[-1].late)):
            uses.append(_StaleUse(read, [claim], late))
        elif upstream:
            upstream[-1].claims.append(claim)
    # A repeat of the old value may share no word with the memory.
    for stale in (stale for stale in uses if stale.late):
        use = stale.claims[0]
        values = (value for value in use.statement.values if value.unit and is_sourced(value, change.old_values))
        repeats = (later for value in values for later in repeats_of_value(lineage, use, value))
        unaware = (c for c in repeats if _can_use_memory(c.event) and not change.uses_new(lineage.claims(c.event.id)))
        stale.claims[1:] = sorted(dict.fromkeys((*stale.claims[1:], *unaware)), key=lambda claim: claim.rank)
    return [use for use in uses if use.late or is_stale_at(lineage, memory, supersession, use.claims[-1].event)]


def _received(run: Run, read: Event, event: Event) -> bool:
    """Return whether an event's agent made an earlier read, or was given the read as a direct input."""
    is_direct_input = run.inputs[event.id].get(read.id, Basis.ADJACENT) is not Basis.ADJACENT
    is_reader = read.agent == event.agent or (is_direct_input and is_memory_read(read))
    return is_reader and run.reaches(read.id, event.id)


def _claims_using_old(lineage: Lineage, change: MemoryChange, reads: Sequence[Event]) -> Iterator[Claim]:
    """Yield the claims that follow the old version, with no sign of the new and no source of their own."""
    run, keys = lineage.run, index_keys(change.old)
    near = dict.fromkeys(claim for event in (change.old.event, *reads) for claim in lineage.after(event, keys))
    for claim in sorted(near, key=lambda claim: (claim.rank, claim.statement.start)):
        event = claim.event
        if event.run != run.id or not _can_use_memory(event) or not change.uses_old(claim.statement):
            continue
        ancestors = reversed(lineage.ancestry(claim)[:-1])
        since_memory = takewhile(lambda c: c.event.run == run.id and c.event.kind is not Kind.MEMORY_WRITE, ancestors)
        has_own_source = any(is_fresh_evidence(run, c.event) and change.uses_old(c.statement) for c in since_memory)
        if not has_own_source and not change.uses_new(lineage.claims(event.id)):
            yield claim


def _can_use_memory(event: Event) -> bool:
    return not (event.by_human or event.kind in _PASSIVE or event.supersedes)


def _finding(run: Run, memory: Event, supersession: Supersession, stale: _StaleUse) -> Finding:
    found, (use, *later), by = supersession.change, stale.claims, supersession.by
    days = (use.event.time - memory.time).days if memory.time and use.event.time else 0
    age = f"a memory {days} days old" if days > 1 else "a memory"
    what = f"recorded “{found.new.statement.text}”" if found.new else "deleted it" if is_deletion(by) else "dropped it"
    when = f"{'' if stale.late else 'and it was still repeated '}after {author_of(by)} had {what}"
    read = [] if stale.read in (memory, use.event) else [Ref.to(stale.read)]
    reaches_output = any(other.event is run.output for other in stale.claims)
    return Finding(
        run=run.id,
        kind=Fault.STALE_MEMORY,
        severity=Severity.of(proven=supersession.proven and stale.late, reaches_output=reaches_output),
        summary=f"{use.event.agent} used {age}, “{found.old.statement.text}”, {when}",
        cause=Cause.BAD_CONTEXT,
        origin=_ref_with_values(found.new, found.new_values) if found.new else Ref.to(by),
        hops=(_ref_with_values(found.old, found.old_values), *read),
        at=_ref_with_values(use, found.old_values),
        repeats=tuple(_ref_with_values(other, found.old_values) for other in later),
    )


def _ref_with_values(claim: Claim, values: Sequence[Value]) -> Ref:
    return claim.ref(*(other.text for other in claim.statement.values if is_sourced(other, values)))
