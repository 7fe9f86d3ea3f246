import json

import pytest

from headwater.review.case import Case
from tests.loaders.dialects.transcripts import (
    anthropic_chat,
    load,
    only,
    openai_chat,
    told,
    tool_result,
    tool_use,
    write,
)
from tests.support import PUBLIC, needs_public_data


def saved(tmp_path, document, name="chat.json"):
    (tmp_path / name).write_text(json.dumps(document, indent=1))
    return tmp_path / name


@pytest.mark.parametrize("key", [None, "history", "messages", "Messages"])
def test_a_position_is_the_index_in_the_list_of_messages(tmp_path, key):
    run, load_report = load(saved(tmp_path, {key: openai_chat()} if key else openai_chat()))
    assert [(event.position, event.kind) for event in run.events] == list(
        enumerate(["config", "task", "tool_call", "tool_result", "output"])
    )
    assert load_report.tally["parsed"] == sum(load_report.tally.values()) == 5


def test_a_result_is_tied_to_its_call_and_may_say_that_it_failed(tmp_path):
    run, _ = load(write(tmp_path / "chat.jsonl", openai_chat()))
    assert (run["p3"].tool, run["p3"].status, run.inputs["p3"]) == ("stock", "error", {"p2": "recorded"})
    assert set(run.inputs["p4"].values()) == {"adjacent"}


def test_anthropic_blocks_share_their_message_s_position(tmp_path):
    run, _ = load(saved(tmp_path, {"system": "Be brief.", "messages": anthropic_chat()}))
    assert [(event.position, event.agent, event.kind) for event in run.events if event.kind != "config"] == [
        (0, "user", "task"),
        (1, "assistant", "message"),
        (1, "assistant", "tool_call"),
        (2, "assistant", "tool_result"),
        (3, "assistant", "output"),
    ]
    assert only(run, "Be brief.").key == "system_prompt"


def test_letter_case_changes_nothing_and_the_raw_record_is_kept(tmp_path):
    shouted = [{key.title(): value for key, value in message.items()} for message in openai_chat()]
    shouted[1]["Role"] = "USER"
    run, _ = load(saved(tmp_path, shouted))
    assert told(run) == told(load(saved(tmp_path, openai_chat(), "plain.json"))[0])
    assert [event.raw for event in run.events] == shouted


def test_langchain_messages_have_a_type_for_a_role(tmp_path):
    messages = [
        ("human", {"content": "How many?"}),
        ("ai", {"content": "", "tool_calls": [{"id": "c", "name": "stock", "args": {}}]}),
        ("tool", {"content": "40", "tool_call_id": "c"}),
        ("ai", {"content": "Forty."}),
    ]
    run, _ = load(
        saved(tmp_path, [{"type": kind, "data": data | {"additional_kwargs": {}}} for kind, data in messages])
    )
    assert [event.kind for event in run.events] == ["task", "tool_call", "tool_result", "output"]


def test_an_arrow_in_a_role_is_a_handoff_and_a_thought_is_the_same_agent(tmp_path):
    roles = ["human", "Lead (thought)", "Lead (-> Surfer)", "Surfer", "Lead"]
    run, _ = load(saved(tmp_path, {"history": [{"role": role, "content": "Words."} for role in roles]}))
    assert run.agents == ["human", "Lead", "Surfer"]
    assert (run["p2"].kind, run["p2"].to, run.parent("p3").id, run.output.id) == ("task", "Surfer", "p2", "p4")


def test_in_a_group_chat_a_named_user_is_an_agent_and_an_executor_is_a_tool(tmp_path):
    turns = [
        ("assistant", "Coder", "Count the rows."),
        ("user", "Terminal", "exitcode: 1 (execution failed)\nCode output: KeyError"),
        ("user", "Checker", "There are 12 rows."),
        ("user", "Checker", "TERMINATE"),
    ]
    run, _ = load(saved(tmp_path, [dict(zip(("role", "name", "content"), turn, strict=True)) for turn in turns]))
    assert run.agents == ["Coder", "Terminal", "Checker"]
    assert (run["p1"].kind, run["p1"].status, run.output.id) == ("tool_result", "error", "p2")


def test_an_executors_fixed_reply_is_a_tools_result_and_never_the_answer(tmp_path):
    turns = [
        ("Proxy", "Count the rows."),
        ("Coder", "```sh\nwc -l rows.csv\n```"),
        ("Proxy", "exitcode: 0 (execution succeeded)\nCode output: 12"),
        ("Coder", "There are 12 rows."),
        ("Proxy", "Nichts auszuführen."),
    ]
    run, _ = load(saved(tmp_path, [{"role": "user", "name": name, "content": text} for name, text in turns]))
    assert [event.kind for event in run.events] == ["task", "message", "tool_result", "output", "tool_result"]
    assert (run["p4"].status, run.inputs["p4"]) == (None, {})


def test_what_a_delegating_call_returns_is_the_worker_s_claim(tmp_path):
    messages = anthropic_chat()
    messages[1]["content"] = [tool_use("c1", "delegate_work", coworker="counter", task="Count the bolts.")]
    messages[2]["content"] = [tool_result("c1", "About 40.")]
    run, _ = load(saved(tmp_path, messages))
    assert told(run)[1:3] == [("assistant", "task", "Count the bolts."), ("counter", "message", "About 40.")]
    assert not run.records_tools


def test_a_label_beside_the_messages_is_never_read(tmp_path):
    run, _ = load(saved(tmp_path, {"history": openai_chat(), "mistake_step": "4", "ground_truth": "seventeen"}))
    assert "seventeen" not in repr([(event, event.raw) for event in run.events])


def test_each_conversation_of_a_file_is_a_run_that_counts_from_zero(tmp_path):
    path = write(tmp_path / "all.jsonl", [{"id": name, "messages": openai_chat()} for name in "ab"])
    with Case.open(path) as case:
        assert [(event.run, event.position) for event in case.events()] == [(r, n) for r in "ab" for n in range(5)]
        assert case.ledger.load_report.tally["parsed"] == sum(case.ledger.load_report.tally.values()) == 10


@pytest.mark.parametrize(("key", "damaged"), [(None, {"colour": "red"}), ("messages", None), ("messages", "words")])
def test_a_malformed_message_is_rejected_and_keeps_its_place_in_the_count(tmp_path, key, damaged):
    messages = openai_chat()
    messages.insert(2, damaged)
    run, load_report = load(saved(tmp_path, {key: messages} if key else messages))
    assert [event.position for event in run.events] == [0, 1, 3, 4, 5]
    assert (load_report.tally["rejected"], len(load_report.diagnostics)) == (1, 1)


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("key", [None, "messages"])
def test_the_whole_messages_of_a_torn_file_survive(tmp_path, key, indent):
    text = json.dumps({key: openai_chat()} if key else openai_chat(), indent=indent)
    (tmp_path / "chat.json").write_text(text[: text.index("40 bolts")])
    run, load_report = load(tmp_path / "chat.json")
    assert [event.position for event in run.events] == [0, 1, 2, 3]
    assert "torn" in load_report.diagnostics[0].message


def test_base64_is_left_out_of_the_text(tmp_path):
    run, _ = load(saved(tmp_path, [{"role": "user", "content": "See data:image/png;base64," + "QUJD" * 500_000}]))
    assert run.events[0].text == "See [binary data]"


@needs_public_data
@pytest.mark.parametrize("folder", ["who-and-when-ag", "who-and-when-hc", "healthy-runs"])
def test_every_public_transcript_keeps_each_message_s_place_and_speaker(folder):
    paths = sorted((PUBLIC / folder).glob("[0-9]*.json"))
    assert len(paths) > 25
    for path in paths:
        document = json.loads(path.read_text(encoding="utf-8"))
        messages = document["history"] if isinstance(document, dict) else document
        run, load_report = load(path)
        assert {event.position for event in run.events} == set(range(len(messages)))
        assert not load_report.diagnostics
        for event in run.events:
            message = messages[event.position]
            if message["role"] == "tool":
                assert (event.kind, list(run.inputs[event.id].values())) == ("tool_result", ["recorded"])
            elif message["role"] != "system":
                assert event.agent == (message.get("name") or message["role"]).partition(" (")[0]
