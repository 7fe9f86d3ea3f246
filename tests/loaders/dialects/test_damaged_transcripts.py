"""No value of the wrong type, and no missing field, crashes a dialect or loses a record in silence."""

import copy
import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headwater.graph.errors import HeadwaterError
from headwater.review.case import Case
from tests.loaders.dialects import (
    test_adk,
    test_ag2,
    test_atif,
    test_copilot_cli,
    test_inspect_ai,
)
from tests.loaders.dialects import transcripts as made
from tests.loaders.dialects.codex import test_exec_json
from tests.loaders.dialects.gemini_cli import test_gemini_cli
from tests.loaders.dialects.openclaw import test_openclaw

CRASH = re.compile(r"\w+(?:Error|Iteration)\b")  # The ledger outlives a dialect that crashes, and names the exception.
_GONE = object()
_RETURNED = made.entry("user", made.tool_result("t1", made.ANSWER), toolUseResult={"agentId": "a1"})
_PROGRESS = {
    "type": "progress",
    "parentToolUseID": "t1",
    "data": {"agentId": "a2", "message": made.entry("user", "Hi")},
}
_MAIL = made.entry("user", "Hi", origin={"kind": "peer", "from": "a1"}, teamName="t", agentName="n")
_REVIEW = (
    made.notice("entered_review_mode", prompt="Review."),
    made.notice("exec_command_end", call_id="c9", exit_code=1),
)

SAMPLES = {
    "chat": {
        "a.jsonl": made.openai_chat(),
        "b.jsonl": [{"model": "m", "system": "S", "messages": made.anthropic_chat()}],
    },
    "claude-code": {
        "s.jsonl": made.claude_lead(_PROGRESS, _RETURNED, _MAIL),
        "s/subagents/agent-a1.jsonl": made.claude_scout(),
        "s/subagents/agent-a1.meta.json": [{"agentType": "scout", "toolUseId": "t1"}],
    },
    "codex": {
        "a.jsonl": [*made.codex_lead(), *_REVIEW],
        "exec.jsonl": test_exec_json.RECORDS,
        "b.jsonl": made.codex_scout(
            *made.codex_lead()[:2], subagent_history_start_ordinal=3, source={"subagent": "review"}
        ),
    },
    "gemini-cli": {"a.jsonl": [test_gemini_cli.HEADER, *test_gemini_cli.MESSAGES], "b.jsonl": test_gemini_cli.STREAM},
    "copilot-cli": {
        "a.jsonl": [
            test_copilot_cli.record("user.message", content="Go."),
            test_copilot_cli.request("t1", "task", agent_type="scout", prompt=made.BRIEF),
            test_copilot_cli.record("assistant.message", content=made.ANSWER, parentToolCallId="t1"),
            test_copilot_cli.completion("t1", made.ANSWER),
        ]
    },
    "openclaw": {"a.jsonl": test_openclaw.transcript("s", *test_openclaw.MESSAGES), "b.jsonl": test_openclaw.TELEMETRY},
    "adk": {"a.jsonl": test_adk.EVENTS},
    "ag2": {"a.jsonl": [row | {"json_state": json.loads(row["json_state"]), "thread_id": 1} for row in test_ag2.ROWS]},
    "atif": {"a.jsonl": [test_atif.parent({"trajectory_id": "child"}, subagent_trajectories=[test_atif.CHILD])]},
    "inspect-ai": {"a.jsonl": [test_inspect_ai.SAMPLE]},
    "zizkadb": {
        "a.jsonl": [*made.zizkadb_crew(), *made.zizkadb(("STATE_SET", {"a": 1}), ("STATE_DELETE", {"key": "a"}))]
    },
    "generic": {"a.jsonl": [*made.own_log(), {"role": "tool", "content": "40", "status": "ok", "parent_id": 3}]},
}
WRONG = [
    _GONE,
    None,
    True,
    -1,
    10**30,
    float("nan"),
    "",
    " ",
    "\n",
    "x",
    "{",
    "[1]",
    "\0",
    "../..",
    "0001-01-01T00:00+14:00",
]
WRONG += [
    [],
    [None],
    [[]],
    ["x"],
    [{}],
    {},
    {"type": []},
    [{"type": "tool_use"}],
    [{"type": {}}],
    [{"type": "text", "text": 7}],
]


def slots(files):
    found, waiting = [], [record for records in files.values() for record in records]
    for holder in waiting:
        for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
            found.append((holder, key))
            if isinstance(holder[key], dict | list):
                waiting.append(holder[key])
    return found


def survives(files, format, cut):
    with tempfile.TemporaryDirectory() as folder:
        paths = [made.write(Path(folder, name), records) for name, records in files.items()]
        paths[0].write_bytes(paths[0].read_bytes()[: -cut or None])
        try:
            case = Case.open(*paths, format=format)
        except HeadwaterError as error:
            assert not CRASH.search(str(error))
            return
        with case:
            events, load_report = list(case.events()), case.ledger.load_report
    assert not CRASH.search(f"{load_report.diagnostics} {load_report.skipped_files}")
    assert all(isinstance(e.text, str) and isinstance(e.agent, str) and e.agent for e in events)
    assert all(isinstance(name, str | None) for e in events for name in (e.to, e.tool, e.key, e.status))
    assert min(load_report.tally.values()) >= 0
    noted = {note.place for note in load_report.diagnostics}
    assert all(place in noted for place, status in load_report.statuses.items() if status == "rejected")
    if format and not cut and not load_report.skipped_files:
        assert sum(load_report.tally.values()) >= sum(map(len, files.values()))


@pytest.mark.parametrize("format", SAMPLES)
@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(random=st.randoms(use_true_random=True))
def test_damaged_fields_never_crash_a_dialect(format, random):
    files = copy.deepcopy(SAMPLES[format])
    for _ in range(random.randint(1, 6)):
        (holder, key), value = random.choice(slots(files)), random.choice(WRONG)
        if value is _GONE:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(value)
    survives(files, random.choice([format, None]), random.choice([0, 0, 0, random.randrange(400)]))
