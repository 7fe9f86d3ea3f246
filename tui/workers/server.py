"""The program of a worker process: it receives queries on a socket, and runs each on its own copy of the case."""

import gc
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread

from headwater.graph.errors import HeadwaterError
from headwater.loaders.ledger import Ledger
from headwater.models.options import ModelOptions
from headwater.review.case import Case
from headwater.tui.options import LaunchOptions

_PRELOADED = ("headwater.tui.queries", "networkx", "headwater.graph.detectors")  # While the UI is still starting.
_ALLOCATIONS_PER_COLLECTION = 100_000  # An analysis makes many objects and little garbage.


class ReplyKind(Enum):
    """A query sends any number of the first two, then LOAD_REPORT if that has grown, then one of the last two."""

    PROGRESS = auto()
    ITEM = auto()
    LOAD_REPORT = auto()
    RESULT = auto()
    ERROR = auto()


@dataclass(frozen=True, slots=True)
class CaseCopy:
    """What another process needs to use an open case without reading the evidence again."""

    ledger: Ledger
    paths: Sequence[str]
    case_file: Path
    models: ModelOptions

    def to_case(self) -> Case:
        return Case(self.ledger, self.paths, self.case_file, self.models)


class QueryContext:
    """The first argument of every query."""

    case: Case
    baseline: Case | None
    options: LaunchOptions

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._last_reported: tuple[str, int] | None = None

    def report_progress(self, label: str, done: int, total: int) -> None:
        """Show a progress bar in the footer of the screen that asked. Steps within one per cent are not sent."""
        if (shown := (label, 100 * done // max(total, 1))) != self._last_reported:
            self._last_reported = shown
            self._connection.send((ReplyKind.PROGRESS, (label, done, total)))

    def reset_progress(self) -> None:
        self._last_reported = None

    def publish(self, item: object) -> None:
        """Send a partial result to the caller's `on_item`."""
        self._connection.send((ReplyKind.ITEM, item))

    def load(self, case: CaseCopy, baseline: CaseCopy | None, options: LaunchOptions) -> None:
        self.case, self.baseline, self.options = case.to_case(), baseline.to_case() if baseline else None, options
        self.case.ledger.progress = self.report_progress
        self.case.judge.shows_saved = True  # Opening a run never sends it; the judge's keys do.


def serve(descriptor: int) -> None:
    """Answer queries until the UI ends."""
    Thread(target=_exit_with_parent, daemon=True).start()
    os.set_inheritable(descriptor, False)
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    connection = Connection(descriptor)
    for module in _PRELOADED:
        if not connection.poll():  # A query that is already waiting may have a cached answer.
            import_module(module)
    context = QueryContext(connection)
    while True:
        try:
            _answer_next(connection, context)
        except Exception as error:
            connection.send((ReplyKind.ERROR, _picklable(error)))


def _answer_next(connection: Connection, context: QueryContext) -> None:
    cases, conclusions, query, arguments = connection.recv()
    if cases:
        context.load(*cases)
    context.case.file.conclusions = conclusions
    report = context.case.ledger.load_report
    size_before = len(report.notes) + len(report.statuses) + len(report.folded)
    context.reset_progress()
    result = query(context, *arguments)
    if len(report.notes) + len(report.statuses) + len(report.folded) > size_before:
        connection.send((ReplyKind.LOAD_REPORT, report))
    connection.send((ReplyKind.RESULT, result))


def _picklable(error: Exception) -> Exception:
    """Return a plain exception with the same message. That of a bug keeps its traceback as a note."""
    if isinstance(error, HeadwaterError | OSError):
        return HeadwaterError(str(error))
    bug = RuntimeError(repr(error))
    bug.add_note("".join(traceback.format_exception(error)))
    return bug


def _exit_with_parent() -> None:
    """End this process and its children when standard input closes, which it does however the UI ends."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGKILL)
