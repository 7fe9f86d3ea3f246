import json

from tests.loaders.frameworks import FRAMEWORKS, lines, load, of_kind, said, sources
from tests.support import write_ledger

MESSAGES = "autogen/incident.jsonl"
STATE = json.loads((FRAMEWORKS / "autogen/incident.state.json").read_text(encoding="utf-8"))


def test_messages_alone_give_order_and_the_state_gives_what_was_read():
    for path, basis in (MESSAGES, "adjacent"), ("autogen/incident.state.json", "recorded"):
        run = load(path).run
        assert sources(run, said(run, "writer")) == dict.fromkeys(("researcher", "compliance", "analyst"), basis)


def test_messages_state_and_config_are_one_run():
    [run] = load(MESSAGES, "autogen/incident.state.json", "autogen/incident.team.json").runs
    assert len(run.events) - len(of_kind(run, "config")) == 9
    assert sources(run, said(run, "analyst")) == {"researcher": "recorded", "compliance": "recorded"}
    assert {event.key for event in of_kind(run, "config")} == {"model", "system_prompt"}


def test_records_out_of_order_and_a_task_result_read_the_same(tmp_path):
    expected = [(event.agent, event.text, event.inputs) for event in load(MESSAGES).run.events]
    for records in lines(MESSAGES)[::-1], [{"messages": lines(MESSAGES), "stop_reason": None}]:
        run = load(write_ledger(tmp_path / "run.json", *records)).run
        assert [(event.agent, event.text, event.inputs) for event in run.events] == expected


def test_messages_that_share_an_id_are_all_kept(tmp_path):
    records = [record | {"id": "same"} for record in lines(MESSAGES)]
    assert len(load(write_ledger(tmp_path / "run.jsonl", *records)).run.events) == 9


def test_a_lone_agents_state(tmp_path):
    run = load(write_ledger(tmp_path / "state.json", STATE["agent_states"]["researcher"]["agent_state"])).run
    assert [event.kind for event in run.events] == ["task", "tool_call", "tool_result", "output"]
    assert run.agents == ["user", "researcher"]


def test_a_summary_of_tool_results_is_no_claim():
    run = load("migration/autogen-summaries-en.state.json").run
    assert [event.kind for event in run.events if event.agent == "security"] == ["tool_call", "tool_result"]
    assert run.reaches(of_kind(run, "tool_result")[-1].id, said(run, "architect").id)


def test_a_swarms_handoffs_are_tasks():
    run = load("migration/autogen-swarm-en.jsonl").run
    assert [task.to for task in of_kind(run, "task")] == [None, "security", "pricing", "architect", "editor"]


def test_a_memory_is_no_tool_result(tmp_path):
    memory = {"source": "analyst", "type": "MemoryQueryEvent", "content": [{"content": "Norvane paid late in May."}]}
    records = lines(MESSAGES)
    run = load(write_ledger(tmp_path / "run.jsonl", *records[:7], memory, *records[7:])).run
    [recalled] = of_kind(run, "memory_read")
    assert recalled.text == "Norvane paid late in May." and run.reaches(recalled.id, said(run, "analyst").id)


def test_a_config_alone_says_what_is_missing(cli):
    answer = cli("runs", FRAMEWORKS / "autogen/incident.team.json")
    assert answer.status == 2 and "only a team's config" in answer.err
