import sys

from tests.review.incidents import supplier_records
from tests.support import SUPPLIER, write_ledger


def test_why_walks_from_the_guess_to_the_output_and_spares_compliance(cli):
    answer = cli("why", SUPPLIER, "--json").json
    assert [(step["event"], step["link"]) for step in answer["path"]] == [
        ("e8", "recorded"),
        ("e10", "recorded"),
        ("e11", "recorded"),
    ]
    assert answer["divergence"]["kind"] == "authority-confusion"
    assert "compliance" not in [suspect["agent"] for suspect in answer["suspects"]]


def test_a_long_way_that_does_not_carry_the_statement_is_counted(cli, tmp_path):
    *start, output = supplier_records()
    chatter = [
        {"id": f"c{n}", "run": "norvane", "agent": "clerk", "text": "Noted.", "inputs": [f"c{n - 1}" if n else "e10"]}
        for n in range(40)
    ]
    ledger = write_ledger(tmp_path / "long.jsonl", *start, *chatter, output | {"inputs": ["c39"], "sources": []})
    out = cli("why", ledger).out
    assert "recorded, through 40 more steps" in out and "Noted." not in out.partition("Suspects")[0]
    assert len(cli("why", ledger, "--json").json["path"]) == 43


def test_only_a_terminal_is_told_that_the_analysis_is_under_way(cli, monkeypatch):
    assert cli("why", SUPPLIER).err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert cli("why", SUPPLIER).err == "\r\x1b[KAnalysing…\r\x1b[K"


def test_no_lead_names_nobody_until_the_user_says_what_was_expected(cli, tmp_path):
    texts = {"scout": "The pier is Northgate.", "planner": "Take the ferry.", "writer": "Have a good trip."}
    ledger = write_ledger(tmp_path / "trip.jsonl", *({"agent": agent, "text": text} for agent, text in texts.items()))
    out = cli("why", ledger).out
    assert "there is no lead" in out and "--expected" in out
    assert not any(agent in out for agent in texts)
    answer = cli("why", ledger, "--expected", "Northgate", "--json").json
    departure = answer["departure"]
    assert (answer["expected"], departure["fate"], departure["lost"]["agent"]) == ("Northgate", "dropped", "planner")


def test_why_says_first_which_of_several_runs_it_took_and_why(cli, tmp_path):
    quiet = [{"run": run, "id": f"{run}1", "agent": "clerk", "text": "Good morning."} for run in ("a", "b")]
    sound = write_ledger(tmp_path / "quiet.jsonl", *quiet)

    def first_line(*arguments):
        return cli("why", *arguments).out.splitlines()[0]

    assert first_line(sound, SUPPLIER) == "Run norvane is the worst of 3 runs by its findings; --run picks another."
    assert first_line(sound) == "Run a is the first of 2 runs, since none has a finding; --run picks another."
    assert first_line(sound, "--from", "b1") == "Run b is the only one of 2 runs with an event b1."
    assert first_line(sound, SUPPLIER, "--run", "norvane") == first_line(SUPPLIER)
    assert first_line(SUPPLIER) == cli("why", SUPPLIER, "--json").json["verdict"]
