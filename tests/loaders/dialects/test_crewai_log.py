from tests.loaders.frameworks import FRAMEWORKS, load, said, sources

TEXT_LOG = (FRAMEWORKS / "crewai/incident.react.log.txt").read_text(encoding="utf-8")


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
