import json

from tests.loaders.frameworks import FRAMEWORKS, altered, load, of_kind, said, sources

TABLE = "latest_kickoff_task_outputs"
TEXT_LOG = (FRAMEWORKS / "crewai/incident.react.log.txt").read_text(encoding="utf-8")


def test_edges_come_from_the_context_in_the_prompt():
    run = load("crewai/incident.db").run
    assert sources(run, said(run, "analyst")) == {"Supplier Researcher": "inferred", "Compliance Officer": "inferred"}
    assert sources(run, said(run, "writer")) == {"Risk Analyst": "inferred"}


def test_a_database_without_prompts_has_only_order(tmp_path):
    sql = f"UPDATE {TABLE} SET output = json_remove(output, '$.messages')"
    run = load(altered("crewai/incident.db", tmp_path, sql)).run
    assert sources(run, said(run, "analyst"))["Supplier Researcher"] == "adjacent"
    assert not run.records_tools


def test_a_damaged_row_is_rejected_and_the_rest_load(tmp_path):
    loaded = load(altered("crewai/incident.db", tmp_path, f"UPDATE {TABLE} SET output = '{{' WHERE task_index = 1"))
    assert (loaded.tally["parsed"], loaded.tally["rejected"]) == (3, 1)
    assert loaded.notes == ["the column `output` does not hold a task's output"]


def test_a_repeated_action_keeps_both_observations(tmp_path):
    action = 'Action: fetch\nAction Input: {"page": 1}\nObservation: '
    messages = [{"role": "user", "content": "Fetch the first page."}]
    messages += [{"role": "assistant", "content": action + seen} for seen in ("Error: timed out", "12 rows")]
    output = json.dumps({"agent": "Clerk", "raw": "There are 12 rows.", "messages": messages})
    run = load(
        altered("crewai/incident.db", tmp_path, f"UPDATE {TABLE} SET output = ? WHERE task_index = 3", output)
    ).run
    fetched = [(event.status, event.text) for event in of_kind(run, "tool_result") if event.tool == "fetch"]
    assert fetched == [("error", "Error: timed out"), ("ok", "12 rows")]


def test_a_coworkers_own_steps_are_marked_as_missing():
    run = load("migration/crewai-managed-en.db").run
    assert any(event.withheld for event in run.upstream(said(run, "planner").id))


def test_the_log_gives_order_alone():
    run = load("crewai/incident.log.json").run
    assert sources(run, said(run, "analyst")) == {"Supplier Researcher": "adjacent", "Compliance Officer": "adjacent"}
    assert not run.records_tools


def test_the_text_log_says_what_the_json_log_says():
    text, json_log = (load(f"crewai/incident.{form}").run for form in ("react.log.txt", "log.json"))
    assert [(event.agent, event.text) for event in text.events] == [(e.agent, e.text) for e in json_log.events]
    assert text.output.place.line == 8


def test_each_kickoff_in_a_log_is_a_run(tmp_path):
    log = tmp_path / "crew.txt"
    log.write_text(TEXT_LOG + TEXT_LOG.replace("02:40:", "02:41:").replace("14 months", "9 months"), encoding="utf-8")
    assert ["14 months" in run.output.text for run in load(log).runs] == [True, False]


def test_an_output_may_hold_what_looks_like_fields(tmp_path):
    log = tmp_path / "crew.txt"
    log.write_text(TEXT_LOG.replace("I rate", 'I set mode="x", agent="y", output="z" and rate'), encoding="utf-8")
    assert said(load(log).run, "analyst").text.startswith('I set mode="x", agent="y", output="z" and rate')


def test_a_torn_log_keeps_what_it_has(tmp_path):
    log = tmp_path / "crew.txt"
    log.write_bytes(("Crew started\n" + TEXT_LOG[:-40]).replace("\n", "\r\n").encode())
    loaded = load(log)
    assert loaded.run.output.truncated and "continuity concern" in loaded.run.output.text
    assert loaded.notes == ["this is no entry of the crew's log", "this entry is cut short"]
