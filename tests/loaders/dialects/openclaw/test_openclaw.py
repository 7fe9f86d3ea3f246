import json

from headwater.graph.events import Usage
from tests.loaders.dialects.transcripts import ANSWER, BRIEF, load, notices, only, read_by, told, total_usage, write
from tests.support import PUBLIC, needs_public_data

CHILD = "agent:main:subagent:1"
PROMPT = f"[Subagent Context] You are a subagent.\n\n[Subagent Task]: {BRIEF}"
COMPLETION = (
    f"OpenClaw runtime context (internal):\n[Internal task completion event]\nsession_key: {CHILD}\n"
    f"session_id: child-session\nstatus: completed successfully\n<prompt-data>\n{ANSWER}\n</prompt-data>\nNow reply."
)
SPAWN = {"task": BRIEF, "label": "scout"}


def says(role, content, **fields):
    return {"role": role, "content": content, **fields}


MESSAGES = [
    says("user", "[Mon 2026-03-02 10:00 UTC] Open the firewall."),
    says(
        "assistant",
        [{"type": "toolCall", "id": "c1", "name": "sessions_spawn", "arguments": SPAWN}],
        usage={"input": 2, "output": 3, "cacheRead": 10, "cacheWrite": 1, "cost": {"total": 0.5}},
    ),
    says("toolResult", json.dumps({"childSessionKey": CHILD}), toolCallId="c1", isError=False),
    says("user", COMPLETION),
    says("assistant", "Opened 8443."),
]


def transcript(id, *entries):
    entries = [{"type": "message", "message": entry} if "role" in entry else entry for entry in entries]
    chained = [{"id": f"e{n}", "parentId": f"e{n - 1}" if n else None, **entry} for n, entry in enumerate(entries)]
    return [{"type": "session", "id": id, "cwd": "/"}, *chained]


def test_a_spawned_session_joins_its_parent(tmp_path):
    write(
        tmp_path / "child-session.jsonl", transcript("child-session", says("user", PROMPT), says("assistant", ANSWER))
    )
    run, _ = load(write(tmp_path / "main.jsonl", transcript("main", *MESSAGES)))
    assert [step for step in told(run) if step[1] != "tool_result"] == [
        ("user", "task", "Open the firewall."),
        ("openclaw", "task", BRIEF),
        ("scout", "message", ANSWER),
        ("openclaw", "output", "Opened 8443."),
    ]
    assert only(run, ANSWER).place.path.endswith("child-session.jsonl")
    assert total_usage(run) == Usage(13, 3, 10, 0.5)


def test_branches_and_compactions_decide_what_is_read(tmp_path):
    records = transcript(
        "main",
        says("user", "Plan only."),
        says("assistant", [], stopReason="error", errorMessage="Overloaded."),
        {"type": "message", "parentId": "e0", "message": says("assistant", "A plan.")},
        {"type": "compaction", "summary": "So far.", "firstKeptEntryId": "e2"},
        says("assistant", "Done."),
    )
    run, _ = load(write(tmp_path / "main.jsonl", records))
    assert notices(run) == [("Overloaded.", True)]
    assert read_by(run, only(run, "A plan.")) == {"Plan only."}
    assert read_by(run, run.output) == {"So far.", "A plan."}


TELEMETRY = [
    {"type": "message.in", "channel": "chat", "content": "Open the firewall."},
    {"type": "agent.start", "sessionKey": "main", "prompt": "Open the firewall."},
    {"type": "tool.start", "sessionKey": "main:chat", "toolName": "sessions_spawn", "params": SPAWN},
    {"type": "tool.end", "sessionKey": "main:chat", "toolName": "sessions_spawn", "success": True},
    {"type": "agent.start", "sessionKey": CHILD, "prompt": PROMPT},
    {"type": "tool.start", "sessionKey": CHILD, "toolName": "exec", "params": {"command": "ss"}},
    {"type": "tool.end", "sessionKey": CHILD, "toolName": "exec", "success": False, "error": "no ss", "durationMs": 5},
    {"type": "agent.start", "sessionKey": "main", "prompt": COMPLETION, "messages": MESSAGES[:3]},
    {"type": "message.out", "channel": "chat", "content": "Opened 8443.", "success": True},
]


def test_telemetry_has_each_step_once_from_its_live_record_or_a_snapshot(tmp_path):
    run, _ = load(write(tmp_path / "telemetry.jsonl", TELEMETRY))
    assert sorted(step[:2] for step in told(run)) == [
        ("openclaw", "output"),
        ("openclaw", "task"),
        ("openclaw", "tool_result"),
        ("scout", "message"),
        ("scout", "tool_call"),
        ("scout", "tool_result"),
        ("user", "task"),
    ]
    failure = only(run, "no ss")
    assert (failure.failed, failure.seconds, run.reaches(failure.id, run.output.id)) == (True, 0.005, True)


@needs_public_data
def test_the_real_telemetry():
    run, load_report = load(PUBLIC / "real-files" / "openclaw-telemetry.jsonl")
    assert set(run.agents) == {"user", "scheduler", "openclaw", "weather-west", "weather-central", "weather-east"}
    assert sum(event.kind in ("tool_call", "task") and bool(event.tool) for event in run.events) == 14
    assert (sum(event.by_human for event in run.events), load_report.diagnostics) == (3, [])


def test_a_prompt_with_context_before_it_matches_its_snapshot(tmp_path):
    start = {"type": "agent.start", "sessionKey": "main", "prompt": "Some context.\n\nGo."}
    end = {"type": "agent.end", "sessionKey": "main", "messages": [says("user", "Go."), says("assistant", "Done.")]}
    run, _ = load(write(tmp_path / "telemetry.jsonl", [start, end]))
    assert told(run) == [("user", "task", "Go."), ("openclaw", "output", "Done.")]
