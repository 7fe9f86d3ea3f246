"""Summarises runs on a Dask cluster. Each task carries its records, so workers need not see the client's files."""

import pickle
import time
import warnings
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from importlib.metadata import version
from operator import or_
from typing import Any

from headwater.graph.analysis import Analysis
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event
from headwater.graph.run import Run
from headwater.loaders.ledger import Runs
from headwater.loaders.parts import FileState, Lasting, Part
from headwater.loaders.records import LoadReport
from headwater.review.batch.assess import Assessor, Batch
from headwater.review.batch.summary import Assessment

_NO_WORKERS_SECONDS = 30  # How long to wait for a cluster to get a worker.
_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.02
_TASKS_PER_THREAD = 3  # Keeps each thread busy without sending the whole ledger at once.
_SHOWN_ERROR_CHARACTERS = 300


class _RunNotSent(Exception):
    """Raised when a run reads from another run that its task does not carry."""


@dataclass(frozen=True, slots=True)
class _PartStub:
    """Stands in for a run that a task does not carry, with only what unrelated runs need to know of it."""

    run: str
    lasting: Lasting
    first: Event | None
    files: Sequence[FileState] = ()

    def __len__(self) -> int:
        raise _RunNotSent

    def byte_count(self) -> int:
        raise _RunNotSent

    def events(self, load_report: LoadReport) -> Iterator[Event]:
        if self.first:
            yield self.first
        raise _RunNotSent

    def ids(self) -> Iterator[str]:
        raise _RunNotSent

    def fingerprint(self) -> str:
        raise _RunNotSent

    def portable(self) -> Part:
        return self


def on_cluster(ledger: Runs, batches: Sequence[Batch], address: str, assessor: Assessor) -> Generator[list[Assessment]]:
    """Yield each batch's result as it arrives. Dask retries the tasks of a worker that dies."""
    try:
        import distributed
    except ImportError as error:
        raise HeadwaterError("--scheduler needs Dask; install it with `pip install 'headwater[dask]'`.") from error
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:
        raise HeadwaterError(f"No Dask scheduler answers at {address}: {str(error).rstrip('.')}.") from error
    try:
        yield from _Cluster(client, ledger).assess(batches, assessor)
    except HeadwaterError:
        raise
    except Exception as error:
        reason = f"{type(error).__name__}: {' '.join(str(error).split())[:_SHOWN_ERROR_CHARACTERS]}"
        raise HeadwaterError(f"The cluster at {address} failed ({reason}); all of it needs this Headwater.") from error
    finally:
        client.close()


class _Cluster:
    def __init__(self, client: Any, ledger: Runs) -> None:
        self._client, self._ledger = client, ledger
        self._pending: dict[Any, Batch] = {}
        self._version = version("headwater")

    def assess(self, batches: Sequence[Batch], assessor: Assessor) -> Iterator[list[Assessment]]:
        """Yield the batches' results. A run that reads from other runs is sent again with the events it reads."""
        ledger, waiting, workers_last_seen = self._ledger, list(reversed(batches)), time.monotonic()
        stubs = self._submit(_share_stubs, {run: [_stub_for(run, parts)] for run, parts in ledger.parts.items()})
        while waiting or self._pending:
            if threads := sum(self._client.nthreads().values()):
                workers_last_seen = time.monotonic()
            elif time.monotonic() - workers_last_seen > _NO_WORKERS_SECONDS:
                raise HeadwaterError(f"The cluster has had no workers for {_NO_WORKERS_SECONDS} seconds.")
            while waiting and len(self._pending) < _TASKS_PER_THREAD * max(threads, 1):
                payload = {run: [part.portable() for part in ledger.parts[run]] for run in waiting[-1]}
                task = self._submit(_assess_parts, payload, stubs, assessor.for_batch(waiting[-1]))
                self._pending[task] = waiting.pop()
            for batch, assessments in self._finished():
                done = {assessment.summary.run for assessment in assessments}
                if unfinished := [run for run in batch if run not in done]:
                    with_inputs = {run: _events_with_inputs(ledger, run) for run in unfinished}
                    task = self._submit(_assess_events, with_inputs, assessor.for_batch(unfinished))
                    self._pending[task] = unfinished
                yield assessments

    def _submit(self, work: Any, payload: object, *arguments: object) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(_run_task, work, self._version, pickle.dumps(payload), *arguments, pure=False)

    def _finished(self) -> Iterator[tuple[Batch, list[Assessment]]]:
        """Yield the finished batches. A result that was lost with its worker is waited for again."""
        time.sleep(_POLL_SECONDS)
        for task in [task for task in self._pending if task.done()]:
            try:
                result = task.result(timeout=_CONNECT_SECONDS)
            except TimeoutError:
                return
            yield self._pending.pop(task), result


def _events_with_inputs(ledger: Runs, id: str) -> tuple[list[Event], LoadReport]:
    load_report = LoadReport()
    return ledger.resolver.with_dependencies(ledger.events(id, load_report)), load_report


def _stub_for(run: str, parts: Sequence[Part]) -> Part:
    lasting = Lasting(reduce(or_, (part.lasting for part in parts)))
    first = next(iter(parts[0].events(LoadReport())), None) if lasting & Lasting.MEMORY else None
    return _PartStub(run, lasting, first and replace(first, raw=None))


def _run_task(work: Any, client_version: str, payload: bytes, *arguments: object) -> object:
    if (worker_version := version("headwater")) != client_version:
        raise HeadwaterError(
            f"A worker has Headwater {worker_version}, not {client_version}, so its findings could differ."
        )
    return work(pickle.loads(payload), *arguments)


def _share_stubs(parts: dict[str, list[Part]]) -> object:
    """Return `parts`. As a task of its own it is sent once, and Dask can compute it again."""
    return parts


def _assess_parts(payload: dict[str, list[Part]], stubs: dict[str, list[Part]], assessor: Assessor) -> list[Assessment]:
    runs, assessments = Runs(stubs | payload, LoadReport()), []
    for run in payload:
        with suppress(_RunNotSent):
            assessments.append(assessor.assess_run(runs, run))
    return assessments


def _assess_events(payload: dict[str, tuple[list[Event], LoadReport]], assessor: Assessor) -> list[Assessment]:
    assessments = []
    for id, (events, load_report) in payload.items():
        run = Run(id, events)
        load_report.notes |= dict.fromkeys(run.diagnostics)
        assessments.append(assessor.assess(Analysis(run), load_report))
    return assessments
