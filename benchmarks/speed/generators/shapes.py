"""Ledgers of real prose, in the shapes that cost an analysis most."""

from collections.abc import Callable, Iterator
from itertools import count, islice

from benchmarks.speed.generators.files import Record, json_text
from benchmarks.speed.generators.prose import Prose
from benchmarks.speed.generators.traces import ModelCall, otlp_line

RUN_EVENTS = 50

_WORKERS = ("researcher", "reviewer", "engineer", "editor")
_QUERY_WORDS = 8
_QUOTED_WORKERS = 10  # The summary of a fan-in quotes one worker in this many.


def long(prose: Prose, events: int, run: str = "long") -> Iterator[Record]:
    """Yield one run in which a manager delegates search after search. Each event reads the one before it."""
    request = {"agent": "user", "kind": "task", "to": "manager", "text": prose.paragraph(2)}
    answer = {"agent": "manager", "kind": "output", "text": prose.paragraph(), "parent": "e0"}
    searches = (event for first in count(1, 4) for event in _search(prose, f"e{first}"))
    for number, event in enumerate([request, *islice(searches, events - 2), answer]):
        yield {"id": f"e{number}", "run": run, "inputs": [f"e{number - 1}"] if number else [], **event}


def _search(prose: Prose, task_id: str) -> Iterator[Record]:
    """Yield a task, a tool call, its result, and a report that repeats part of the result."""
    worker, task, result = prose.random.choice(_WORKERS), prose.paragraph(2), prose.sentences(5)
    query = json_text({"query": " ".join(task.split()[:_QUERY_WORDS])})
    report = [*prose.random.sample(result, 2), *prose.sentences(1)]
    by_worker = {"agent": worker, "parent": task_id}
    yield {"agent": "manager", "kind": "task", "to": worker, "text": task, "parent": "e0"}
    yield by_worker | {"kind": "tool_call", "tool": "web_search", "text": query}
    yield by_worker | {"kind": "tool_result", "tool": "web_search", "text": " ".join(result)}
    yield by_worker | {"to": "manager", "text": " ".join(report)}


def runs(prose: Prose, events: int) -> Iterator[Record]:
    """Yield many short runs of the `long` shape."""
    for number in range(events // RUN_EVENTS):
        yield from long(prose, RUN_EVENTS, f"run-{number}")


def readall(prose: Prose, events: int) -> Iterator[Record]:
    """Yield a group chat in which every message reads all the earlier ones."""
    ids = [f"m{number}" for number in range(events)]
    for position, id in enumerate(ids):
        yield {"id": id, "agent": prose.random.choice(_WORKERS), "text": prose.paragraph(), "inputs": ids[:position]}


def fanin(prose: Prose, workers: int) -> Iterator[Record]:
    """Yield one request, a report from each worker, and a summary that reads them all and quotes some."""
    reports = {f"worker-{number}": prose.sentences(3) for number in range(workers)}
    yield {"id": "request", "agent": "user", "kind": "task", "text": prose.paragraph(2)}
    for worker, report in reports.items():
        yield {"id": worker, "agent": worker, "text": " ".join(report), "parent": "request", "inputs": ["request"]}
    quotes = [prose.random.choice(report) for report in islice(reports.values(), 0, None, _QUOTED_WORKERS)]
    yield {"id": "summary", "agent": "manager", "kind": "output", "text": " ".join(quotes), "inputs": list(reports)}


def history(prose: Prose, calls: int) -> Iterator[Record]:
    """Yield an OTLP trace in which the prompt of every model call repeats the whole conversation."""
    return map(otlp_line, ModelCall.conversation(prose, trace=0, calls=calls))


SHAPES: dict[str, Callable[[Prose, int], Iterator[Record]]] = {
    shape.__name__: shape for shape in (runs, long, readall, fanin, history)
}
