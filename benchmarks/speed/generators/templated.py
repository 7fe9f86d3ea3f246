"""Large ledgers of templated text, with faults planted in known runs.

A coordinator has its workers take stock of depots. Every tenth run ends with a guess that is taken for a fact.
"""

import json
from collections.abc import Iterator
from itertools import chain, count
from random import Random

from benchmarks.speed.generators.files import Record, time_at

RUN_EVENTS = 200
FAULT_INTERVAL = 10  # A run has the fault if its number is a multiple of this.
FAULT_KIND = "authority-confusion"

_INTERLEAVED_RUNS = 6  # Runs whose lines are interleaved.
_WORKERS = ("storekeeper", "auditor", "planner", "buyer")
_STOCK = ("sealed crates", "spare tyres", "steel drums", "copper coils", "glass panels", "timber beams", "rubber hoses")
_SYLLABLES = ("ash", "bro", "cal", "dun", "elm", "fen", "gar", "hol", "kir", "lum", "pen", "rud", "sto", "wyn")
_GUESS = "The Ostermoor bridge can probably carry 38 tonnes."


def _depot_task(random: Random) -> list[Record]:
    """Return a task, a tool call, its result and a report. Links are given as a number of steps back."""
    worker, depot = random.choice(_WORKERS), "".join(random.choices(_SYLLABLES, k=4)).title()
    stock = {item: random.randrange(10, 10_000) for item in random.sample(_STOCK, 4)}
    order = (
        f"Fetch the inventory of depot {depot} and list its {', '.join(stock)}. "
        "Give every count exactly as it is written there, and leave out the goods that are still on the road."
    )
    report = " ".join(f"Depot {depot} holds {number} {item}." for item, number in stock.items())
    call, result = json.dumps({"depot": depot, "items": list(stock)}), json.dumps({"depot": depot, **stock})
    return [
        {"agent": "coordinator", "kind": "task", "to": worker, "text": order, "inputs": [1]},
        {"agent": worker, "kind": "tool_call", "tool": "inventory", "text": call, "inputs": [1], "parent": 1},
        {"agent": worker, "kind": "tool_result", "tool": "inventory", "status": "ok", "text": result}
        | {"inputs": [1], "parent": 2},
        {"agent": worker, "kind": "message", "to": "coordinator", "text": report, "confidence": "high"}
        | {"inputs": [3, 1], "sources": [1], "parent": 3},
    ]


def _ending(*, faulty: bool) -> list[Record]:
    repeated = _GUESS.replace("probably ", "") if faulty else _GUESS
    return [
        {"agent": "planner", "kind": "message", "to": "coordinator", "text": _GUESS, "inputs": [1], "sources": []},
        {"agent": "coordinator", "kind": "message", "to": "editor", "text": repeated, "inputs": [1]},
        {"agent": "editor", "kind": "output", "text": repeated, "inputs": [1]},
    ]


def _run(number: int, size: int) -> Iterator[Record]:
    random, run = Random(number), f"run-{number}"
    job: Record = {"agent": "user", "kind": "task", "to": "coordinator", "text": "Take stock.", "inputs": []}
    tasks = chain.from_iterable(_depot_task(random) for _ in range(size // 4 - 1))
    for position, record in enumerate(chain([job], tasks, _ending(faulty=number % FAULT_INTERVAL == 0)), 1):
        for field, steps in record.items():
            if isinstance(steps, list):
                record[field] = [f"{run}.{position - step}" for step in steps]
            elif isinstance(steps, int):
                record[field] = f"{run}.{position - steps}"
        yield {"id": f"{run}.{position}", "run": run, **record}


def ledger(events: int, run_events: int = RUN_EVENTS) -> Iterator[Record]:
    """Yield that many events, in interleaved runs named `run-0`, `run-1` and so on."""
    numbers, seconds = range(events // run_events), count()
    for first in numbers[::_INTERLEAVED_RUNS]:
        runs = [_run(number, run_events) for number in numbers[first : first + _INTERLEAVED_RUNS]]
        for record in chain.from_iterable(zip(*runs, strict=True)):
            yield record | {"time": time_at(next(seconds))}
