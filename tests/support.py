"""What tests of every layer need: fixtures' paths, and runs written in a few lines."""

import json
from itertools import cycle, islice, permutations
from pathlib import Path

import pytest

from headwater.graph.analysis import Analysis
from headwater.graph.events import Place
from headwater.graph.run import Run
from headwater.loaders.format1 import to_event
from headwater.loaders.records import LoadReport, Record

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
SUPPLIER = FIXTURES / "supplier.jsonl"
PUBLIC = ROOT.parent / "shared" / "data" / "public"

_FILE_NAMES = cycle(map("".join, permutations("bdgkzq")))

needs_public_data = pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public data sets are not beside the project")


def write_ledger(path, *records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), encoding="utf-8")
    return path


def run_of(*records):
    """A run of format 1 records. Ids default to p0, p1 and so on."""
    places = (Place("test.jsonl", position, position + 1) for position in range(len(records)))
    return Run("test", [to_event(Record(*pair), "test", LoadReport()) for pair in zip(records, places, strict=True)])


def analyse(*records):
    return Analysis(run_of(*records))


def chain_alarms(*texts):
    """The alarms in a run where each text is read by the next agent."""
    events = [{"agent": f"agent{n}", "text": text, "inputs": [f"p{n - 1}"][:n]} for n, text in enumerate(texts)]
    events[0]["sources"], events[-1]["kind"] = [], "output"
    found = analyse(*events).findings
    return [(f.kind, f.origin.event, f.at.event) for f in found if f.severity != "low"]


def tool_use(call, output, tool="bash", agent="coder", **fields):
    """The two records of a tool call and its result."""
    both = {"agent": agent, "tool": tool}
    return [{**both, "kind": "tool_call", "text": call}, {**both, "kind": "tool_result", "text": output, **fields}]


def routine_work(calls=40):
    """Calls that only read and hold no figure. They all differ, so that they make no loop."""
    return [record for name in islice(_FILE_NAMES, calls) for record in tool_use(name, f"{name}s", tool="read_file")]
