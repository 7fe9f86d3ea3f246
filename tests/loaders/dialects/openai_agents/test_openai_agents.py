from tests.loaders.frameworks import altered, lines, load, of_kind, said, sources
from tests.support import FIXTURES, write_ledger

SPANS = "openai_agents/incident.jsonl"


def test_handoffs_and_agents_as_tools_make_the_tree():
    run = load(SPANS).run
    assert [(task.agent, task.to, (run.parent(task.id) or task).to) for task in of_kind(run, "task")] == [
        ("user", "coordinator", "coordinator"),
        ("coordinator", "researcher", "coordinator"),
        ("coordinator", "compliance", "coordinator"),
        ("coordinator", "analyst", "coordinator"),
        ("analyst", "writer", "analyst"),
    ]


def test_spans_without_model_text_are_withheld():
    run = load("openai_agents/incident.responses.jsonl").run
    assert "probably have around" in said(run, "researcher").text
    assert all(event.withheld for event in run.events if event.agent == "analyst" and event.kind == "message")
    assert (run.output.agent, run.output.text) == ("writer", "") and run.output.withheld


def test_the_session_supplies_the_text_of_its_own_trace():
    names = [
        f"openai_agents/{story}.responses.{form}" for story in ("clean", "incident") for form in ("jsonl", "session.db")
    ]
    runs = {"runway" in run.output.text: run for run in load(*names).runs}
    assert len(load(*names).runs) == len(runs) == 2
    promotion = said(runs[True], "analyst")
    assert (promotion.place.table, promotion.place.row) == ("agent_messages", 8)
    assert sources(runs[True], promotion) == {"researcher": "recorded", "compliance": "recorded"}


def test_a_session_adds_nothing_to_spans_that_hold_the_text():
    alone, both = load(SPANS), load(SPANS, "openai_agents/incident.session.db")
    assert [run.events for run in both.runs] == [alone.run.events]
    assert both.tally["merged"] == alone.tally["merged"] + 11


def test_a_session_alone_changes_speaker_at_each_transfer():
    run = load("openai_agents/incident.session.db").run
    guess = said(run, "research_supplier")
    assert guess.parent.basis == "inferred" and not run.records_tools
    assert run.reaches(guess.id, said(run, "analyst").id) and run.output.agent == "writer"


def test_a_damaged_session_row_is_rejected(tmp_path):
    sql = "UPDATE agent_messages SET message_data = 'torn' WHERE id = 5"
    loaded = load(altered("openai_agents/incident.session.db", tmp_path, sql))
    assert loaded.tally["rejected"] == 1 and loaded.run.output.agent == "writer"


def test_the_story_survives_the_loss_of_any_wrapping_span(tmp_path):
    records = lines(SPANS)
    for lost in (record for record in records if record.get("span_data", {}).get("type") in ("custom", "agent")):
        loaded = load(write_ledger(tmp_path / "spans.jsonl", *(record for record in records if record is not lost)))
        [run] = loaded.runs
        guess, promotion = said(run, "researcher"), said(run, "analyst")
        assert (guess.agent, promotion.agent) == ("researcher", "analyst") and run.reaches(guess.id, promotion.id)
        assert len(of_kind(run, "tool_result")) == 2
        assert loaded.notes == [f"the parent span {lost['id']} is missing; its children stay in the run"]


def test_why_a_run_is_not_assessed_reads_as_one_sentence(cli):
    verdict = cli("why", FIXTURES / "frameworks" / "openai_agents" / "incident.responses.jsonl").out.splitlines()[0]
    assert verdict == "This run could not be assessed: the trace does not hold the model's prompts and replies."
