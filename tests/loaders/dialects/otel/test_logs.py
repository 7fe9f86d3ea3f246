import json

from headwater.graph.events import Usage
from tests.loaders.frameworks import load, of_kind
from tests.loaders.spans.traces import (
    ANSWER,
    ASK,
    CALL,
    CASES,
    HISTORY,
    NOTE,
    ONE_CALL,
    REQUEST,
    nanoseconds,
    pairs,
    steps,
)
from tests.support import write_ledger


def opened(folder, *events):
    records = [
        {"timeUnixNano": nanoseconds(second), "body": {"stringValue": body}, "attributes": pairs(attributes)}
        for second, (body, attributes) in enumerate(events)
    ]
    return load(write_ledger(folder / "logs.json", {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}))


def call_events(prompt, reply):
    events = [(json.dumps(message), {"event.name": f"gen_ai.{message['role']}.message"}) for message in prompt]
    return [*events, (json.dumps({"index": 0, "message": reply}), {"event.name": "gen_ai.choice"})]


def test_logs_without_their_spans():
    run = load(CASES / "genai_log_records_split" / "logs.jsonl").run
    assert [kind for kind, _ in steps(run)] == ["task", "message", "task", "output"]


def test_logs_without_any_ids_are_split_into_calls(tmp_path):
    loaded = opened(tmp_path, *call_events(REQUEST, CALL), ("listening on 8080", {}), *call_events(HISTORY, ANSWER))
    assert steps(loaded.run) == ONE_CALL and loaded.tally["skipped"] == 1


def test_a_whole_call_in_one_record(tmp_path):
    details = ("", {"gen_ai.input.messages": REQUEST, "gen_ai.output.messages": [ANSWER]})
    assert steps(opened(tmp_path, details).run) == [("task", ASK), ("output", NOTE)]


def test_a_coding_agents_events_say_what_they_do_not_hold(tmp_path):
    session = {"session.id": "s"}
    run = opened(
        tmp_path,
        ("claude_code.user_prompt", session | {"prompt": ASK}),
        ("claude_code.api_request", session | {"input_tokens": "5", "cache_read_tokens": "45", "output_tokens": "7"}),
        ("claude_code.tool_result", session | {"tool_name": "Bash", "success": "false", "error": "no such site"}),
        ("claude_code.tool_result", session | {"tool_name": "Read", "success": "true"}),
    ).run
    assert [(task.agent, task.text) for task in of_kind(run, "task")] == [("user", ASK)]
    assert [(e.tool, e.status, bool(e.withheld)) for e in of_kind(run, "tool_result")] == [
        ("Bash", "error", False),
        ("Read", "ok", True),
    ]
    assert [event.usage for event in run.events if event.usage] == [Usage(50, 7, 45)]
