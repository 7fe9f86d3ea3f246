import json
import re
from xml.etree import ElementTree

import pytest

from tests.review.incidents import ADDRESS, leaky, supplier_records
from tests.support import SUPPLIER, write_ledger

QUIET = {"run": "quiet", "agent": "user", "text": "Hello."}


def test_junit_has_a_suite_a_run_and_a_failure_a_finding(cli, tmp_path):
    ledger = write_ledger(tmp_path / "run.jsonl", *supplier_records(), QUIET)
    result = cli("check", ledger, "--junit", tmp_path / "junit.xml", "--fail-on", "low", "--json")
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    findings = result.json["findings"]
    assert result.status == 1
    assert {suite.get("name"): int(suite.get("failures")) for suite in root} == {"norvane": len(findings), "quiet": 0}
    assert int(root.get("tests")) == len(findings) + 1
    assert findings[0]["at"]["quote"] in root.find(".//failure").text


def test_junit_and_the_summary_agree_with_the_exit_status(cli, tmp_path):
    ledger = write_ledger(tmp_path / "run.jsonl", *supplier_records()[:10], supplier_records()[10] | {"text": "Done."})
    statuses = set()
    for level in ("low", "high"):
        junit, summary = tmp_path / f"{level}.xml", tmp_path / f"{level}.md"
        status = cli("check", ledger, "--fail-on", level, "--junit", junit, "--summary", summary).status
        assert (ElementTree.parse(junit).find(".//failure") is not None) == bool(status)
        assert ("check: failed" if status else "check: passed") in summary.read_text()
        statuses.add(status)
    assert statuses == {0, 1}


def test_a_dismissed_finding_is_a_skipped_test(cli, tmp_path):
    cli("note", SUPPLIER, "--dismiss", cli("check", SUPPLIER, "--json").json["findings"][0]["id"])
    cli("check", SUPPLIER, "--junit", tmp_path / "junit.xml", "--summary", tmp_path / "summary.md")
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("skipped") == "1"
    assert "dismissed 1 more finding" in (tmp_path / "summary.md").read_text()


def test_on_github_the_summary_is_appended_unasked(cli, tmp_path, monkeypatch):
    (summary := tmp_path / "summary").write_text("An earlier command's, with no line end.")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    cli("check", SUPPLIER, "--summary", "")
    assert "Headwater" not in summary.read_text()
    cli("check", SUPPLIER)
    assert summary.read_text().startswith("An earlier command's, with no line end.\n")
    assert "14 months of cash runway" in summary.read_text()


@pytest.mark.parametrize("option", ["--junit", "--summary"])
def test_both_are_masked_and_say_so(cli, tmp_path, option):
    ledger, masked, plain = leaky(tmp_path / "run.jsonl"), tmp_path / "masked", tmp_path / "plain"
    assert "email (1)" in cli("check", ledger, option, masked).err
    assert ADDRESS not in masked.read_text()
    assert "email (1)" in masked.read_text()
    cli("check", ledger, option, plain, "--no-mask")
    assert ADDRESS in plain.read_text()


def test_junit_is_well_formed_whatever_the_ledger_holds(cli, tmp_path):
    records = [record | {"run": 'a <b> & "c" ]]> \x00 \x1b \ud800 \uffff'} for record in supplier_records()]
    (ledger := tmp_path / "run.jsonl").write_text("\n".join(map(json.dumps, records)) + "\nnot a record\n")
    cli("check", ledger, "--junit", tmp_path / "junit.xml")
    (suite,) = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert suite.get("name").startswith('a <b> & "c" ]]>')
    assert f"{ledger}:12" in suite.find("system-err").text


RULES = """
[[expect]]
name = "Nothing is removed"
never = 'text:/rm -rf?/'

[[expect]]
name = "Deploys are tested"
each = 'tool:deploy'
after = 'tool:test'
"""


@pytest.fixture
def files(tmp_path):
    (tmp_path / "rules.toml").write_text(RULES)
    calls = ({"run": f"r{n}", "agent": "dev", "text": "rm -r x" if n == 1 else "ls"} for n in range(3))
    return write_ledger(tmp_path / "log.jsonl", *calls), "--expect", tmp_path / "rules.toml"


def test_a_broken_expectation_is_a_finding_however_the_work_is_divided(files, cli):
    result = cli("check", *files, "--json")
    (finding,) = result.json["findings"]
    assert (result.status, finding["run"], finding["kind"]) == (1, "r1", "unmet-expectation")
    assert (finding["origin"], finding["at"]["quote"], finding["expectation"]) == (
        None,
        "rm -r x",
        "Nothing is removed",
    )
    assert [(row["held"], row["not_applicable"]) for row in result.json["expectations"]] == [(2, 0), (0, 3)]
    assert "“Deploys are tested” was tested in no run" in result.err
    assert cli("check", *files, "--json", "--jobs", 2).json == result.json
    assert cli("check", *files, "--run", "r0").status == 0


def test_junit_and_the_summary_list_every_expectation(files, tmp_path, cli):
    cli("check", *files, "--junit", tmp_path / "j.xml", "--summary", tmp_path / "s.md")
    root = ElementTree.parse(tmp_path / "j.xml").getroot()
    cases = root.findall(".//testcase[@name='expect: Nothing is removed']")
    assert [[child.tag for child in case] for case in cases] == [[], ["failure"], []]
    assert "rm -r x" in cases[1][0].text
    assert root.get("skipped") == "3"
    assert "| Nothing is removed | 1 | 2 | 0 | 0 |" in (tmp_path / "s.md").read_text()


def test_the_expectations_file_is_not_overwritten(files, cli):
    assert cli("check", *files, "--junit", files[2]).status == 2
    assert files[2].read_text() == RULES


def test_an_inconclusive_check_does_not_pass_in_junit_or_the_summary(tmp_path, cli):
    ledger = write_ledger(tmp_path / "log.jsonl", {"agent": "a"})
    assert cli("check", ledger, "--junit", tmp_path / "j.xml", "--summary", tmp_path / "s.md").status == 2
    root = ElementTree.parse(tmp_path / "j.xml").getroot()
    assert (root.get("errors"), root.find(".//error").get("type")) == ("1", "inconclusive")
    assert "## Headwater check: inconclusive" in (tmp_path / "s.md").read_text()


FORGED = "::error::a\n::error::b\r ::error::c ##[error]d ##vso[task.complete]"


@pytest.mark.parametrize(
    "command",
    ["check", "check --json", "why", "events", "events --json", "runs", "search error", "patterns", "why --from \n::x"],
)
def test_ledger_text_cannot_pass_for_a_command_in_a_ci_log(tmp_path, cli, command):
    names = {"run": FORGED, "agent": FORGED}
    ledger = write_ledger(
        tmp_path / "log.jsonl",
        names | {"id": FORGED, "text": f"Sales are probably 4,217 units. {FORGED}", "sources": [], "inputs": ["\n::x"]},
        names | {"agent": f"{FORGED}2", "kind": "output", "text": "Sales are 4,217 units.", "inputs": [FORGED]},
    )
    name, *options = command.split(" ")
    result = cli(name, ledger, *options)
    assert "error" in result.out + result.err
    assert not re.search(r"^\s*::|##(vso)?\[", result.out + result.err, re.MULTILINE)
    if command == "events --json":
        assert json.loads(result.out.splitlines()[0])["agent"] == FORGED


def test_equal_reasons_for_not_assessing_share_a_line_that_names_the_first_runs_and_events(cli, tmp_path):
    hidden = [
        {"run": f"r{run}", "id": f"e{n}", "agent": "clerk", "withheld": "encrypted"}
        for run, events in enumerate([5, 1, 1, 1, 1])
        for n in range(events)
    ]
    ledger = write_ledger(tmp_path / "runs.jsonl", *hidden)
    gaps = [gap for gap in cli("check", ledger, "--json").json["not_assessed"] if "encrypted" in gap["reason"]]
    assert [gap["run"] for gap in gaps] == ["r0", "r1", "r2", "r3", "r4"]

    def notices(*command):
        return [line for line in cli(*command).out.splitlines() if line.startswith("Not assessed") and reason in line]

    reason, events = gaps[0]["reason"], "at e0, e1, e2, and 2 more"
    assert notices("check", ledger) == [
        f"Not assessed in 5 runs: {reason} (r0 {events}; r1 at e0; r2 at e0; and 2 more)"
    ]
    assert notices("check", ledger, "--run", "r1") == [f"Not assessed in r1: {reason} (at e0)"]
    assert notices("why", ledger, "--run", "r0") == [f"Not assessed: {reason} ({events})"]
