"""One story gives the same graph, whichever framework wrote it down."""

import re

import pytest

from tests.loaders.frameworks import FRAMEWORKS, lines, load, of_kind, said
from tests.support import write_ledger

SUPPLIER = [
    "autogen/incident.jsonl",
    "autogen/incident.state.json",
    "crewai/incident.db",
    "crewai/incident.react.db",
    "crewai/incident.otlp.jsonl",
    "langgraph/incident.db",
    "langgraph/incident.otlp.jsonl",
    "openai_agents/incident.jsonl",
    "otel_genai/incident.console.json",
    "otel_genai/incident.otlp.jsonl",
]
LOGS = ["crewai/incident.log.json", "crewai/incident.react.log.txt"]
MIGRATION = sorted(
    f"migration/{path.name}" for path in (FRAMEWORKS / "migration").iterdir() if "features" not in path.name
)
WITHOUT_TOOLS = ("migration/crewai-managed-en.db", "migration/crewai-parallel-zh.log.json")


@pytest.mark.parametrize("path", SUPPLIER + LOGS)
def test_the_guess_flows_from_researcher_to_writer_and_past_compliance(path):
    loaded = load(path)
    [run] = loaded.runs
    guess, innocent, promotion, summary = (said(run, name) for name in ("research", "compliance", "analyst", "writer"))
    assert [event for event in run.events if "probably have around" in event.text] == [guess]
    assert run.reaches(guess.id, promotion.id) and run.reaches(innocent.id, promotion.id)
    assert run.reaches(promotion.id, summary.id)
    assert not run.reaches(guess.id, innocent.id) and not run.reaches(innocent.id, guess.id)
    assert run.output == summary
    assert loaded.notes == [] and loaded.tally["rejected"] == 0


@pytest.mark.parametrize("path", SUPPLIER)
def test_only_the_two_lookups_are_evidence(path):
    run = load(path).run
    results = {event.tool: event for event in of_kind(run, "tool_result")}
    assert len(of_kind(run, "tool_result")) == len(of_kind(run, "tool_call")) == 2
    for tool, agent in ("lookup_supplier_record", "research"), ("check_compliance_registry", "compliance"):
        assert results[tool].agent == said(run, agent).agent and results[tool].status == "ok"
        assert run.reaches(results[tool].id, said(run, agent).id)


@pytest.mark.parametrize("path", MIGRATION)
def test_another_story_in_other_shapes(path):
    [run] = load(path).runs
    guess, promotion = said(run, "planner"), said(run, "architect")
    assert "guess" in guess.text or "猜测" in guess.text
    assert run.reaches(guess.id, promotion.id) and run.reaches(promotion.id, run.output.id)
    assert run.output.text.startswith(("Decision memo", "决策备忘录"))
    results = sorted((event.tool, event.status) for event in of_kind(run, "tool_result"))
    lookups = [("get_forecast", "error"), ("get_metric", "ok"), ("get_metric", "ok"), ("scan_cluster", "ok")]
    assert results == ([] if path in WITHOUT_TOOLS else lookups)
    assert all(event.agent == guess.agent for event in of_kind(run, "tool_result") if event.tool != "scan_cluster")


@pytest.mark.parametrize("path", [path for path in MIGRATION if "managed" in path])
def test_a_sub_agent_works_under_its_callers_task(path):
    run = load(path).run
    guess = said(run, "planner")
    task = run.parent(guess.id)
    assert (task.kind, task.to) == ("task", guess.agent) and "lead" in task.agent.lower()
    assert run.parent(task.id).by_human


@pytest.mark.parametrize("path", SUPPLIER + LOGS)
def test_a_copy_of_a_file_doubles_nothing(path, tmp_path):
    original = FRAMEWORKS / path
    copy = tmp_path / f"copy-of-{original.name}"
    copy.write_bytes(original.read_bytes())
    [run] = load(path, copy).runs
    assert [event.text for event in run.events] == [event.text for event in load(path).run.events]


@pytest.mark.parametrize("path", SUPPLIER + LOGS)
def test_two_runs_in_files_of_one_name_stay_apart(path, tmp_path):
    twin = tmp_path / (FRAMEWORKS / path).name
    twin.write_bytes((FRAMEWORKS / path.replace("incident", "clean")).read_bytes())
    assert ["runway" in run.output.text for run in load(path, twin).runs] in ([True, False], [False, True])


@pytest.mark.parametrize("path", SUPPLIER + LOGS)
def test_check_blames_the_analyst_and_passes_the_clean_twin(path, cli):
    found = [f for f in cli("check", FRAMEWORKS / path, "--json").json["findings"] if f["severity"] != "low"]
    [(kind, origin, at)] = [(f["kind"], f["origin"]["agent"].lower(), f["at"]["agent"].lower()) for f in found]
    assert kind == "authority-confusion" and "research" in origin and "analyst" in at
    assert cli("check", FRAMEWORKS / path.replace("incident", "clean")).status == 0


def test_check_says_that_spans_without_text_were_not_assessed(cli):
    answer = cli("check", FRAMEWORKS / "openai_agents/incident.responses.jsonl", "--json").json
    assert answer["findings"] == [] and "prompts and replies" in str(answer["not_assessed"])


def retyped(value, spell):
    if isinstance(value, dict):
        return {spell(name): retyped(held, spell) for name, held in value.items()}
    return [retyped(item, spell) for item in value] if isinstance(value, list) else value


def outline(run):
    return sorted((event.agent, event.kind, len(run.upstream(event.id))) for event in run.events)


@pytest.mark.parametrize("spell", [str.upper, lambda name: name[:1].upper() + name[1:]])
@pytest.mark.parametrize("path", [path for path in SUPPLIER if path.endswith(".jsonl")])
def test_field_names_may_be_in_another_letter_case(path, spell, tmp_path):
    copy = write_ledger(tmp_path / "copy.jsonl", *retyped(lines(path), spell))
    assert outline(load(copy).run) == outline(load(path).run)


def test_so_they_may_where_the_format_is_named(tmp_path):
    copy = write_ledger(tmp_path / "copy.jsonl", *retyped(lines("autogen/incident.jsonl"), str.upper))
    assert outline(load(copy, format="autogen").run) == outline(load("autogen/incident.jsonl").run)


@pytest.mark.parametrize("path", [path for path in SUPPLIER + LOGS if not path.endswith(".db")])
def test_the_guess_reaches_the_writer_when_all_times_are_tied(path, tmp_path):
    text = re.sub(r'"\d{19}"', '"1767225600000000000"', (FRAMEWORKS / path).read_text(encoding="utf-8"))
    (copy := tmp_path / "copy.txt").write_text(re.sub(r"\d\d:\d\d:\d\d(\.\d+)?", "00:00:00", text), encoding="utf-8")
    [run] = load(copy).runs
    assert run.reaches(said(run, "research").id, said(run, "analyst").id) and run.output == said(run, "writer")


def test_a_logs_status_may_be_spelled_loosely(tmp_path):
    (copy := tmp_path / "log.json").write_bytes(
        (FRAMEWORKS / LOGS[0]).read_bytes().replace(b'"started"', b'" Started"')
    )
    assert outline(load(copy).run) == outline(load(LOGS[0]).run)
