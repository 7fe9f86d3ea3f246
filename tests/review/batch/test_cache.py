import json
import os
import shutil
import subprocess
import sys

import pytest

from headwater import Case
from headwater.graph.analysis import Analysis
from headwater.review.batch import cache
from headwater.review.batch.store import Store
from tests.review.incidents import supplier_records
from tests.support import FIXTURES, ROOT, SUPPLIER, write_ledger

SAMPLES = [path for path in sorted((ROOT / "sample_ledgers").iterdir()) if not path.name.startswith(("_", "README"))]
TRACES = [min(folder.iterdir()) for folder in sorted((FIXTURES / "frameworks").iterdir()) if folder.is_dir()]
GUESS = {"id": "g", "run": "lender", "agent": "a", "text": "It probably has 17 months of runway.", "sources": []}
TOLD = {"run": "borrower", "agent": "b", "kind": "output", "text": "It has 17 months of runway.", "inputs": ["g"]}


@pytest.fixture
def loaded(monkeypatch):
    """The ids of the runs that have been loaded for analysis."""
    runs, really = [], Analysis.__init__
    monkeypatch.setattr(Analysis, "__init__", lambda self, run, *more: runs.append(run.id) or really(self, run, *more))
    return runs


def uncached(cli, monkeypatch, *arguments):
    with monkeypatch.context() as patch:
        patch.setenv("HEADWATER_NO_CACHE", "1")
        return cli(*arguments)


@pytest.mark.parametrize("path", [*SAMPLES, *TRACES, FIXTURES / "faults" / "ledger.jsonl"], ids=lambda path: path.name)
def test_output_is_the_same_without_the_cache_while_it_fills_and_from_it(cli, monkeypatch, loaded, path):
    commands = [(name, path, "--json") for name in ("check", "why", "patterns", "runs")]
    commands += [("why", path, "--expected", "14 months"), ("patterns", path, "--all")]
    expected = [uncached(cli, monkeypatch, *command) for command in commands]
    assert not Store().path.exists()
    assert [cli(*command) for command in commands] == expected
    loaded.clear()
    assert [cli(*command) for command in commands] == expected
    assert loaded == []


def test_only_a_new_or_changed_file_is_analysed(cli, tmp_path, loaded):
    for run in "ab":
        write_ledger(tmp_path / f"{run}.jsonl", *(record | {"run": run} for record in supplier_records()))
    cli("runs", tmp_path, "--jobs", 2)
    (tmp_path / "chat.json").write_text('[{"role": "user", "content": "Hello."}]')
    assert len(cli("runs", tmp_path, "--json").json["runs"]) == 3
    (edited := tmp_path / "b.jsonl").write_text(edited.read_text().replace("e10", "x10"))
    assert cli("why", tmp_path, "--run", "b", "--json").json["divergence"]["at"]["event"] == "x10"
    assert loaded == ["chat", "b"]


def test_a_run_that_reads_another_is_analysed_again_when_that_one_changes(cli, tmp_path):
    write_ledger(tmp_path / "borrower.jsonl", TOLD)
    assert cli("check", tmp_path).status == 0
    write_ledger(tmp_path / "lender.jsonl", GUESS)
    assert cli("why", tmp_path, "--run", "borrower", "--json").json["proven"]
    write_ledger(tmp_path / "lender.jsonl", GUESS | {"kind": "tool_result", "text": TOLD["text"]})
    assert not cli("why", tmp_path, "--run", "borrower", "--json").json["proven"]


@pytest.mark.parametrize("options", [(), ("--run", "borrower"), ("--run", "lender")])
def test_warnings_are_the_same_from_the_cache(cli, monkeypatch, tmp_path, options):
    path = write_ledger(tmp_path / "log.jsonl", GUESS | {"time": "soon"}, TOLD | {"parent": "lost"})
    cli("check", path)
    command = ("check", path, "--json", *options)
    assert cli(*command) == uncached(cli, monkeypatch, *command)
    assert "soon" in cli(*command).err


def test_the_reading_options_are_part_of_the_key(cli, tmp_path):
    path = write_ledger(tmp_path / "log.jsonl", {"who": "ann", "role": "clerk", "text": "Hello."})
    runs = [cli("runs", path, "--map", f"agent={field}", "--json").json["runs"] for field in ("who", "role")]
    assert [run["agents"] for (run,) in runs] == [["ann"], ["clerk"]]


def test_conclusions_apply_to_cached_results(loaded):
    with Case.open(SUPPLIER) as case:
        before = case.why()
    with Case.open(SUPPLIER) as case:
        case.rule(before.divergence, "dismissed")
        case.name_root_cause("e8")
    with Case.open(SUPPLIER) as case:
        assert (case.why().dismissed, case.why().root_cause.at.event) == ((before.divergence,), "e8")
        assert before.divergence not in (case.why().divergence, *case.check().findings)
        case.rule(before.divergence, "open")
        case.name_root_cause(None)
        assert case.why() == before


def test_each_entailment_model_has_its_own_results():
    with Case.open(SUPPLIER) as case:
        case.check()
        assert cache.ResultCache(case.ledger).assessments(case.run_ids)
        assert not cache.ResultCache(case.ledger, ["a model"]).assessments(case.run_ids)


def test_expectations_are_checked_on_a_cached_run_and_leave_nothing_behind(cli, tmp_path):
    (rules := tmp_path / "rules.toml").write_text("[[expect]]\nname = 'n'\nnever = 'text:runway'")
    plain = cli("check", SUPPLIER, "--json")
    assert cli("check", SUPPLIER, "--expect", rules, "--json").json["expectations"][0]["broken"] == 1
    assert cli("check", SUPPLIER, "--json") == plain


def test_a_cached_answer_imports_no_analysis_until_the_code_changes(tmp_path):
    shutil.copytree(ROOT / "headwater", tmp_path / "headwater", ignore=shutil.ignore_patterns("sample_ledgers"))
    code = f"import sys, headwater; headwater.Case.open({str(SUPPLIER)!r}).why(); print(json.dumps([*sys.modules]))"

    def analysis_imports():
        command, environment = [sys.executable, "-c", f"import json; {code}"], os.environ | {"PYTHONPATH": ""}
        modules = json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))
        return {"networkx", "headwater.graph.analysis", "headwater.graph.text.statements"}.intersection(modules)

    assert analysis_imports()
    assert not analysis_imports()
    with (tmp_path / "headwater" / "graph" / "thresholds.py").open("a") as source:
        source.write("\n")
    assert analysis_imports()


def retelling(run, sender, receiver, first, second):
    """Return a run in which `receiver` repeats `sender`, whom it read only through a clerk."""
    return [
        {"id": "a", "run": run, "agent": sender, "text": first, "sources": []},
        {"id": "b", "run": run, "agent": "clerk", "text": "Noted.", "inputs": ["a"]},
        {"id": "c", "run": run, "agent": receiver, "kind": "output", "text": second, "inputs": ["b"]},
    ]


FAULTY = retelling("faulty", "scout", "writer", GUESS["text"], TOLD["text"])
SOUND = retelling("sound", "scout", "writer", "The Oslo depot is open.", "The Oslo depot is open.")


def test_patterns_after_a_check_parses_no_claim_unless_a_handoff_is_blamed(cli, monkeypatch, tmp_path):
    ledger = write_ledger(tmp_path / "runs.jsonl", *SOUND)
    expected = uncached(cli, monkeypatch, "patterns", ledger, "--json")
    cli("check", ledger)
    monkeypatch.setattr("headwater.graph.claims.lineage.claims_of", lambda *_: pytest.fail("A claim was parsed."))
    assert cli("patterns", ledger, "--json") == expected


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_newly_blamed_handoff_is_sought_in_cached_runs_without_the_detectors(cli, monkeypatch, tmp_path, jobs):
    sound, faulty = write_ledger(tmp_path / "sound.jsonl", *SOUND), write_ledger(tmp_path / "faulty.jsonl", *FAULTY)
    cli("check", sound, faulty)
    monkeypatch.setattr(Analysis, "_detect", lambda _: pytest.fail("The detectors ran."))
    assert cli("patterns", sound, "--json").json["handoffs"] == []
    [handoff] = cli("patterns", sound, faulty, "--json", "--jobs", jobs).json["handoffs"]
    assert (handoff["sender"], handoff["agent"], handoff["out_of"]) == ("scout", "writer", 2)
