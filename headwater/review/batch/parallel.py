"""Divides runs into batches, and assesses them in worker processes or on a cluster."""

from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from importlib import import_module

from headwater.loaders.ledger import Runs
from headwater.loaders.records import LoadReport
from headwater.review.batch.assess import Assessor, Batch
from headwater.review.batch.processes import in_processes
from headwater.review.batch.summary import Assessment

_BATCH_EVENTS = 4000  # Enough work to outweigh the cost of sending a batch.
# Enough batches to keep the workers evenly busy, and few enough for a scheduler.
_MIN_BATCHES, _MAX_BATCHES = 16, 2000
_SHARED_IMPORTS = ("networkx", "headwater.graph.detectors")  # Imported once here, and not by each forked worker.


def assess_in_parallel(
    ledger: Runs, runs: Sequence[str], jobs: int, scheduler: str | None, assessor: Assessor
) -> Generator[Assessment]:
    """Yield the runs' assessments as they are finished."""
    if scheduler is not None:
        from headwater.review.batch.cluster import on_cluster

        results = on_cluster(ledger, _batches(ledger, runs), scheduler, assessor)
    else:
        for module in _SHARED_IMPORTS:
            import_module(module)
        work = partial(assessor.assess_batch, Runs(ledger.parts, LoadReport()))
        results = in_processes(work, _batches(ledger, runs), jobs)
    with closing(results):
        for assessments in results:
            yield from assessments


def _batches(ledger: Runs, runs: Sequence[str]) -> list[Batch]:
    """Return the runs in batches of about the same number of events."""
    sizes = {run: ledger.size(run) for run in runs}
    total = sum(sizes.values())
    batch_size = max(min(_BATCH_EVENTS, total // _MIN_BATCHES), total // _MAX_BATCHES)
    batches: list[Batch] = []
    filled = batch_size
    for run, size in sizes.items():
        if filled >= batch_size:
            batches.append([])
            filled = 0
        batches[-1].append(run)
        filled += size
    return batches
