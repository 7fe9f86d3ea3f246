import json

from tests.loaders.frameworks import altered, load, of_kind, said, sources

TABLE = "latest_kickoff_task_outputs"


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
