import json

import pytest

from headwater.graph.events import Usage
from tests.loaders.dialects.transcripts import ANSWER, BRIEF, load, notices, only, read_by, told, total_usage, write
from tests.support import PUBLIC, needs_public_data

HEADER = {"sessionId": "s", "projectHash": "h"}


def message(id, kind, content="", **fields):
    return {"id": id, "type": kind, "content": content, **fields}


def tool_run(name, output, **fields):
    result = [{"functionResponse": {"id": "c1", "name": name, "response": {"output": output}}}]
    return {"id": "c1", "name": name, "args": {}, "status": "success", "result": result, **fields}


FAILURE = "Output: no\nExit Code: 2\nProcess Group PGID: 7"
REPLY = message("2", "gemini", tokens={"input": 9, "output": 1, "thoughts": 2, "cached": 4})
MESSAGES = [
    message("1", "user", [{"text": "Go."}]),
    REPLY | {"toolCalls": [tool_run("run_shell_command", FAILURE)]},
    message("3", "user", tool_run("run_shell_command", FAILURE)["result"]),
    message("4", "user", "System: Please continue."),
    message("5", "gemini", "Done."),
]


@pytest.mark.parametrize("as_document", [False, True])
def test_a_chat_has_each_message_and_result_once(tmp_path, as_document):
    path = write(tmp_path / "session.json", [HEADER, MESSAGES[0], REPLY, {"$set": {"lastUpdated": "x"}}, *MESSAGES[1:]])
    if as_document:
        path.write_text(json.dumps(HEADER | {"messages": MESSAGES}, indent=1))
    run, load_report = load(path)
    assert [kind for _, kind, _ in told(run)] == ["task", "tool_call", "tool_result", "output"]
    assert (only(run, FAILURE).exit_code, total_usage(run)) == (2, Usage(9, 3, 4))
    assert (run.id, load_report.diagnostics) == ("s", [])


def test_a_rewind_drops_its_message_and_all_after_it(tmp_path):
    turns = [message(id, kind, id) for id, kind in zip("abcd", ("user", "gemini") * 2, strict=True)]
    run, _ = load(write(tmp_path / "s.jsonl", [HEADER, *turns, {"$rewindTo": "c"}, message("e", "user", "e")]))
    assert read_by(run, only(run, "e")) == {"b"}


def test_a_replaced_history_adds_only_its_summary(tmp_path):
    dropped, kept = message("1", "user", "Plan only."), message("2", "gemini", "A plan.")
    summary = message("3", "user", "<state_snapshot>So far.</state_snapshot>")
    records = [HEADER, dropped, kept, {"$set": {"messages": [summary, kept]}}, message("4", "gemini", "Done.")]
    run, _ = load(write(tmp_path / "s.jsonl", records))
    assert only(run, summary["content"]).aside == "compaction"
    assert read_by(run, run.output) == {summary["content"], only(run, "A plan.").text}


def test_a_sub_agent_s_chat_joins_the_call_that_names_it(tmp_path):
    returned = f"Subagent 'scout' finished.\nTermination Reason: GOAL\nResult:\n{ANSWER}"
    call = tool_run("invoke_agent", returned, agentId="a", args={"agent_name": "scout", "prompt": BRIEF})
    header = {"sessionId": "a", "projectHash": "h", "kind": "subagent"}
    write(tmp_path / "s/a.jsonl", [header, message("1", "user", BRIEF), message("2", "gemini", ANSWER)])
    run, _ = load(write(tmp_path / "session.jsonl", [HEADER, message("1", "gemini", toolCalls=[call])]))
    assert told(run) == [("gemini", "task", BRIEF), ("scout", "message", ANSWER)]


STREAM = [
    {"type": "init", "session_id": "s", "model": "m"},
    {"type": "message", "role": "user", "content": "Go."},
    {"type": "tool_use", "tool_name": "read_file", "tool_id": "c1", "parameters": {}},
    {"type": "tool_result", "tool_id": "c1", "status": "success", "output": ""},
    {"type": "message", "role": "assistant", "content": "Half a ", "delta": True},
    {"type": "message", "role": "assistant", "content": "reply", "delta": True},
    {"type": "result", "status": "error", "error": {"message": "Turn limit."}, "stats": {"input_tokens": 5}},
]


def test_a_stream_s_deltas_are_one_message_and_a_hidden_result_is_not_empty(tmp_path):
    run, _ = load(write(tmp_path / "out.jsonl", STREAM))
    assert (run.output.text, notices(run), total_usage(run)) == ("Half a reply", [("Turn limit.", True)], Usage(5))
    assert [event.tool for event in run.events if event.withheld] == ["read_file"]


@needs_public_data
def test_the_real_chat():
    run, load_report = load(PUBLIC / "real-files" / "gemini-cli.jsonl")
    kinds = [event.kind for event in run.events]
    assert (kinds.count("task"), kinds.count("tool_call"), kinds.count("tool_result")) == (2, 12, 12)
    assert (notices(run)[-1], load_report.diagnostics) == (("Request cancelled.", True), [])


def test_a_chat_that_is_stored_in_both_forms_is_read_once(tmp_path):
    write(tmp_path / "session.json", [HEADER | {"messages": MESSAGES[:2]}])
    write(tmp_path / "session.jsonl", [HEADER, *MESSAGES[:2], MESSAGES[-1]])
    assert [kind for _, kind, _ in told(load(tmp_path)[0])] == ["task", "tool_call", "tool_result", "output"]
