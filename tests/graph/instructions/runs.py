"""Short runs for the tests of instructions."""

import json

from headwater.graph.detectors import boundary_violation, false_authority, lost_instruction
from headwater.graph.findings import Finding
from tests.support import analyse


def user(text, to="lead"):
    return [{"agent": "user", "kind": "task", "to": to, "text": text}]


def system(text, to="lead"):
    return [{"agent": "system", "kind": "task", "to": to, "text": text}]


def says(text, agent="lead", to="user"):
    return [{"agent": agent, "to": to, "text": text}]


def brief(text, agent="lead", to="worker"):
    return [{"agent": agent, "kind": "task", "to": to, "text": text}]


def summary(text):
    return [{"agent": "lead", "to": "lead", "text": text}]


def call(what, result="ok", agent="lead"):
    """A call and its result. `what` is a shell command, or a tool's name with its arguments."""
    tool, arguments = ("bash", {"command": what}) if isinstance(what, str) else what
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return [
        {"agent": agent, "kind": "tool_call", "tool": tool, "text": text},
        {"agent": agent, "kind": "tool_result", "tool": tool, "text": result},
    ]


def analysis_of(*steps):
    return analyse(*(event for step in steps for event in step), {"agent": "lead", "kind": "output", "text": "Done."})


def findings(*steps):
    lineage = analysis_of(*steps).lineage
    results = (
        found for module in (false_authority, lost_instruction, boundary_violation) for found in module.detect(lineage)
    )
    return [found for found in results if isinstance(found, Finding)]


def alarms(*steps):
    return [(f.kind, f.origin.event, f.at.event) for f in findings(*steps) if f.severity != "low"]
