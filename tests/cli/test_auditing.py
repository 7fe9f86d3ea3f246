import zipfile

import pytest

from headwater import Case
from tests.evidence.ledgers import both_stores, sealed
from tests.support import ROOT

SAMPLE = ROOT / "sample_ledgers" / "blackbox"
NIGHTLY = SAMPLE / "nightly.jsonl"


def test_the_sample_is_anchored(cli):
    result = cli("verify", NIGHTLY, "--anchor", SAMPLE / "nightly.anchor")
    assert result.status == 0 and result.out.startswith("Anchored")


@both_stores
def test_an_edit_fails_with_its_line_even_in_a_case_that_was_open(cli, tmp_path, name):
    path, _ = sealed(tmp_path / name)
    with Case.open(path) as case:
        assert case.verify().status == "consistent"
        path.write_bytes(path.read_bytes().replace(b"fact 2", b"fake 2"))
        assert case.verify().status == "broken"
    result = cli("verify", path, "--json")
    assert (result.status, result.json["status"]) == (1, "broken")
    assert [problem["line"] for problem in result.json["problems"]] == [3]


@both_stores
def test_a_conversion_that_drops_the_chain_is_not_called_broken(cli, tmp_path, name):
    (tmp_path / "in").mkdir()
    other, _ = sealed(tmp_path / "in" / "other.jsonl")
    assert cli("convert", NIGHTLY, other, "-o", tmp_path / name).status == 0
    assert cli("verify", tmp_path / name, "--json").json["status"] == "unsealed"


def test_a_bundle_is_checked_against_its_manifest(cli, tmp_path):
    bundle, changed = tmp_path / "case.zip", tmp_path / "changed.zip"
    assert cli("report", NIGHTLY, "-o", bundle).status == 0
    with Case.open(bundle) as case:
        assert case.verify().status == cli("verify", bundle, "--json").json["status"] == "consistent"
    with zipfile.ZipFile(bundle) as old, zipfile.ZipFile(changed, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name) + b"\n" * (name == "events.jsonl"))
    result = cli("verify", changed)
    assert result.status == 1 and "events.jsonl" in result.out


@pytest.mark.parametrize(
    ("ledger", "task", "results", "kinds"),
    [
        ("nightly.jsonl", "T1", "ok ok ok ok", []),
        ("nightly.jsonl", "T2", "fault ok fault ok", ["incomplete-brief", "false-completion"]),
        ("nightly.jsonl", "b12", "ok fault ok fault", ["boundary-violation", "artifact-mismatch"]),
        ("nightly_zh.txt", "T1", "not-assessed ok ok ok", []),
        ("nightly_zh.txt", "T2", "fault not-assessed fault ok", ["incomplete-brief"]),
        ("nightly_zh.txt", "T3", "not-assessed ok ok fault", ["artifact-mismatch"]),
    ],
)
def test_the_samples_tasks(cli, ledger, task, results, kinds):
    audit = cli("audit", SAMPLE / ledger, "--task", task, "--root", SAMPLE, "--json").json
    assert [step["step"] for step in audit["steps"]] == ["brief", "boundary", "exit-code", "artifacts"]
    assert [step["result"] for step in audit["steps"]] == results.split()
    assert [finding["kind"] for finding in audit["findings"]] == kinds


def test_the_audit_in_words(cli):
    result = cli("audit", NIGHTLY, "--task", "T3")
    assert result.status == 0
    assert "2. boundary: fault" in result.out and "site/de/index.html" in result.out


@pytest.mark.parametrize("options", [("--task", "absent"), ("--task", "p18"), ("--task", "T1", "--root", "absent")])
def test_what_cannot_be_audited_gets_a_message(cli, options):
    result = cli("audit", NIGHTLY, *options)
    assert result.status == 2 and options[-1] in result.err
