import json

import pytest

from headwater import Case
from headwater.graph.events import Usage


def user(text, **fields):
    return {"role": "user", "content": text, **fields}


def assistant(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def events_in(tmp_path, document):
    (tmp_path / "log.json").write_text(json.dumps(document))
    with Case.open(tmp_path / "log.json") as case:
        return list(case.events())


def test_the_words_before_a_submission_are_the_answer_and_another_ending_is_an_error(tmp_path):
    history = [user("Fix it."), assistant("Fixed.", action="submit")]
    assert events_in(tmp_path, {"history": history, "info": {"exit_status": "submitted"}})[1].kind == "output"
    ending = events_in(tmp_path, {"history": history[:1], "info": {"exit_status": "exit_cost"}})[-1]
    assert (ending.status, ending.text) == ("error", "The run ended: exit_cost")


def test_a_tau2_run_has_its_policy_and_cost_and_pairs_results_by_their_own_ids(tmp_path):
    calls = [{"id": id, "name": f"get_{id}", "arguments": {}} for id in "ab"]
    results = [{"role": "tool", "id": id, "content": id} for id in "ba"]
    messages = [user("Count."), assistant(None, tool_calls=calls, cost=0.25), *results]
    info = {"environment_info": {"policy": "Ask first."}}
    events = events_in(tmp_path, {"info": info, "simulations": [{"messages": messages}]})
    assert (events[0].key, events[0].text) == ("system_prompt", "Ask first.")
    assert [(event.tool, event.text) for event in events[-2:]] == [("get_b", "b"), ("get_a", "a")]
    assert [event.usage.cost for event in events if event.usage] == [0.25]


def test_the_totals_of_a_swe_agent_run_are_kept(tmp_path):
    info = {"model_stats": {"tokens_sent": 900, "tokens_received": 40, "instance_cost": 1.5}}
    events = events_in(tmp_path, {"history": [user("Fix it."), assistant("Look.", action="ls")], "info": info})
    assert [event.usage for event in events if event.usage] == [Usage(900, 40, cost=1.5)]


def exit_note(cause, action=""):
    return assistant(f"Exit due to {cause}", thought=f"Exit due to {cause}", action=action)


@pytest.mark.parametrize(
    ("last", "status", "reason"),
    [
        ([exit_note("cost limit")], "submitted (exit_cost)", "a limit on"),
        ([exit_note("cost limit"), user("OBSERVATION: Exited", message_type="observation")], "exit_cost", "a limit on"),
        ([exit_note("context window", "exit_context")], "exit_context", "a token limit"),
        ([], "exit_context", "a token limit"),
        ([], "max_steps", "a limit on"),
    ],
)
def test_a_harness_s_exit_is_a_stop_with_its_reason_and_not_the_agent_s_word(tmp_path, last, status, reason):
    history = [user("Fix it."), assistant("Test.", action="pytest"), user("1 failed, 2 passed in 1s"), *last]
    events = events_in(tmp_path, {"history": history, "info": {"exit_status": status}})
    assert [event.text for event in events if event.kind in ("tool_call", "output")] == ["pytest"]
    with Case.open(tmp_path / "log.json") as case:
        [finding] = case.analysis().findings
    assert (finding.kind, finding.severity) == ("abnormal-stop", "high") and reason in finding.summary


def test_tau2_s_grouped_results(tmp_path):
    calls = [{"id": id, "name": f"get_{id}", "arguments": {}} for id in "ab"]
    group = {"role": "tool", "tool_messages": [{"id": id, "content": id, "error": id == "b"} for id in "ab"]}
    events = events_in(tmp_path, [user("Count."), assistant(None, tool_calls=calls), group])
    assert [(event.tool, event.status) for event in events[-2:]] == [("get_a", "ok"), ("get_b", "error")]
