import hashlib
import json
import shutil
import zipfile

import pytest

from headwater import Case, HeadwaterError, Recorder
from headwater.review.bundle import pack, verify_bundle
from tests.review.incidents import leaky, path_of, supplier_records
from tests.support import FIXTURES, ROOT, SUPPLIER, write_ledger

FROZEN = FIXTURES / "frozen" / "bundle-1.zip"
MEMBERS = ["manifest.json", "events.jsonl", "case.json", "report.html", "report.md", "report.json", "SHA256SUMS"]


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def steps(answer):
    return [(step["event"], step["agent"], step["link"], step["quote"]) for step in answer["path"]]


@pytest.fixture
def bundle(tmp_path):
    with Case.open(SUPPLIER) as case:
        return case.report(tmp_path / "bundle.zip").path


def test_a_stranger_can_check_it_with_sha256sum(bundle):
    files = members(bundle)
    assert list(files) == MEMBERS
    sums = [f"{hashlib.sha256(files[name]).hexdigest()}  {name}" for name in MEMBERS[:-1]]
    assert files["SHA256SUMS"].decode().splitlines() == sums
    assert json.loads(files["events.jsonl"].splitlines()[7])["copied_from"] == {"place": f"{SUPPLIER}:8"}


@pytest.mark.parametrize("name", ["deleted_bucket.jsonl", "deleted_bucket.db", "peanut_label_zh.jsonl"])
def test_it_opens_on_the_same_path(cli, tmp_path, name):
    ledger, bundle = ROOT / "sample_ledgers" / name, tmp_path / "bundle.zip"
    assert cli("report", ledger, "-o", bundle).status == 0
    assert steps(cli("why", bundle, "--json").json) == steps(cli("why", ledger, "--json").json)
    assert cli("verify", bundle, "--json").json["status"] == "consistent"


def test_an_inferred_link_does_not_become_a_record(cli, tmp_path):
    records = [{name: r[name] for name in ("id", "agent", "kind", "text")} for r in supplier_records()]
    ledger = write_ledger(tmp_path / "bare.jsonl", *records)
    cli("report", ledger, "-o", tmp_path / "bundle.zip")
    original = cli("why", ledger, "--json").json
    assert steps(cli("why", tmp_path / "bundle.zip", "--json").json) == steps(original)
    assert {step["link"] for step in original["path"]} <= {"inferred", "adjacent"}


def test_it_carries_what_the_run_read_in_other_runs(cli, tmp_path):
    records = [record | {"run": "research"} if n < 9 else record for n, record in enumerate(supplier_records())]
    ledger = write_ledger(tmp_path / "two.jsonl", *records)
    cli("report", ledger, "--run", "norvane", "-o", tmp_path / "bundle.zip")
    assert path_of(cli("why", tmp_path / "bundle.zip", "--json").json) == ["e8", "e10", "e11"]
    assert [run["run"] for run in cli("runs", tmp_path / "bundle.zip", "--json").json["runs"]] == ["norvane"]


def test_an_excerpt_of_a_chain_is_not_taken_for_a_broken_one(cli, tmp_path):
    with Recorder(tmp_path / "run.jsonl") as recorder:
        for record in supplier_records():
            recorder.record(**record)
    assert cli("seal", tmp_path / "run.jsonl", "--anchor", tmp_path / "anchor.json").status == 0
    cli("report", tmp_path / "run.jsonl", "--anchor", tmp_path / "anchor.json", "-o", tmp_path / "bundle.zip")
    assert json.loads(members(tmp_path / "bundle.zip")["report.json"])["integrity"]["status"] == "anchored"
    assert cli("verify", tmp_path / "bundle.zip").status == 0


def test_a_dismissal_follows_its_finding_through_masking(tmp_path):
    with Case.open(leaky(tmp_path / "run.jsonl")) as case:
        finding = case.why().divergence
        case.rule(finding, "dismissed", reason="Finance confirmed it.")
        case.report(tmp_path / "bundle.zip")
    with Case.open(tmp_path / "bundle.zip") as case:
        (dismissed,) = case.check().dismissed
        assert (dismissed.at.event, dismissed.kind) == (finding.at.event, finding.kind)
        assert dismissed.id != finding.id


def test_the_receivers_notes_join_the_senders_outside_the_bundle(tmp_path):
    bundle = shutil.copy(FROZEN, tmp_path / "bundle.zip")
    with Case.open(bundle) as case:
        case.note("Read and agreed.")
    with Case.open(bundle) as case:
        assert len(case.conclusions.notes) == 2
        assert case.file.warning is None
    assert bundle.read_bytes() == FROZEN.read_bytes()


@pytest.mark.parametrize("name", MEMBERS)
def test_verify_names_a_changed_or_missing_file(cli, bundle, name):
    files = members(bundle)
    for changed in (files | {name: files[name] + b" "}, {other: files[other] for other in files if other != name}):
        result = cli("verify", zipped(bundle, changed), "--json")
        assert (result.status, result.json["status"]) == (1, "broken")
        assert name in result.json["problems"][0]["message"]


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(("name", "problem"), [("more.txt", "not in the manifest"), ("report.md", "2 times")])
def test_verify_names_an_added_file(bundle, name, problem):
    with zipfile.ZipFile(bundle, "a") as archive:
        archive.writestr(name, "more")
    assert problem in verify_bundle(bundle)[0]


def test_verify_sees_any_changed_byte(tmp_path):
    whole, path = pack({"events.jsonl": b"{}\n"}, {}), tmp_path / "bundle.zip"
    flipped = [whole[:at] + bytes([whole[at] ^ 64]) + whole[at + 1 :] for at in range(len(whole))]
    for changed in (*flipped, whole[:-1], whole[:-64], whole[:100], whole + b"\0", b"x" + whole, b""):
        path.write_bytes(changed)
        assert verify_bundle(path)
    path.write_bytes(whole)
    assert verify_bundle(path) == []


def test_the_same_files_zipped_again_still_verify(bundle):
    assert verify_bundle(zipped(bundle, members(bundle))) == []


def test_a_later_version_is_refused_and_not_called_broken(tmp_path):
    (path := tmp_path / "bundle.zip").write_bytes(pack({}, {"headwater_bundle": 2}))
    with pytest.raises(HeadwaterError, match="version 2"):
        verify_bundle(path)


def test_version_1_still_opens(cli):
    assert cli("verify", FROZEN).status == 0
    assert path_of(cli("why", FROZEN, "--json").json) == ["e8", "e10", "e11"]
    assert cli("note", FROZEN, "--json").json["root_causes"][0]["event"] == "e2"
