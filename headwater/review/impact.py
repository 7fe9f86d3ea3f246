"""The walk downstream across runs, into the later runs that read a memory."""

from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import replace

from headwater.graph.events import Basis, Kind
from headwater.graph.findings import NotAssessed
from headwater.graph.impact import Affected, Impact, downstream_steps, impact
from headwater.graph.memory_access import Address, original_id
from headwater.graph.paths import basis_rank
from headwater.graph.run import Run
from headwater.review.base_case import BaseCase

_ALWAYS_SEARCHED_EVENTS = 100_000  # A larger ledger is searched for readers only when a memory was affected.


def impact_across_runs(case: BaseCase, event: str, run_id: str | None) -> Impact:
    """Return the impact of an event, continued through every run that read an affected event."""
    ledger, analysis = case.ledger, case.analysis(run_id, event)
    in_run, run = impact(analysis, event), analysis.run
    if len(ledger.parts) == 1:
        return in_run
    reaches_memory = any(affected.kind is Kind.MEMORY_WRITE for affected in (run[event], *run.downstream(event)))
    if not reaches_memory and sum(map(ledger.size, ledger.parts)) > _ALWAYS_SEARCHED_EVENTS:
        reason = "nothing affected was written to memory, so other runs of this large ledger were not searched"
        return replace(in_run, not_assessed=(NotAssessed(run.id, reason),))

    start = (run[event].run, original_id(run[event]))
    reached = {start: Affected(in_run.source, Basis.RECORDED, run=start[0])}
    reached |= {(step.run, step.ref.event): step for step in in_run.affected}
    readers = ledger.resolver.dependent_runs
    pending = OrderedDict.fromkeys([start[0], *(reader for address in reached for reader in readers.get(address, ()))])
    while pending:
        later = case.analyses.of(pending.popitem(last=False)[0])
        for step in downstream_steps(later, _entry_points(later.run, reached, start)):
            address = (step.run, step.ref.event)
            is_new_or_stronger = address not in reached or basis_rank(step.link) < basis_rank(reached[address].link)
            if address != start and is_new_or_stronger:
                reached[address] = step
                pending.update(dict.fromkeys(readers.get(address, ())))
    return replace(in_run, affected=tuple(step for address, step in reached.items() if address != start))


def _entry_points(run: Run, reached: Mapping[Address, Affected], start: Address) -> dict[str, Affected]:
    """Return, by their ids in `run`, the start and the affected events that `run` read from other runs."""
    entry_points = {}
    for event in run.ordered:
        is_own = event.run == run.id
        address = (event.run, event.id if is_own else original_id(event))
        if address in reached and (not is_own or address == start):
            entry_points[event.id] = reached[address]
    return entry_points
