import hashlib
import json
import signal
import subprocess
from pathlib import Path

import pytest

from tests.evidence.ledgers import BRIEF, HEADWATER, records, sealed

GATE = ["gate", "l.jsonl", "--agent", "worker", "--brief", "brief.json"]
LEDGER = Path("l.jsonl")

pytestmark = pytest.mark.usefixtures("folder_with_brief")


@pytest.fixture
def gate(cli):
    def run(script, *options):
        result = cli(*GATE, *options, "--", "sh", "-c", script)
        *_, result.task, result.receipt = records(LEDGER)
        return result

    return run


def faults(cli):
    return [finding["kind"] for finding in cli("check", LEDGER, "--json").json["findings"]]


def test_the_gate_records_the_brief_and_the_receipt(cli, gate):
    result = gate("printf 'sku\\nK1\\n' > out/prices.csv; echo done", "--task", "T1")
    assert (result.status, result.out, result.err) == (0, "done\n", "")
    assert result.task["brief"] | {name: result.task[name] for name in ("allowed_tools", "allowed_paths")} == BRIEF
    assert result.receipt.items() >= {"parent": "T1", "agent": "worker", "exit_code": 0, "text": "done"}.items()
    sha256 = hashlib.sha256(b"sku\nK1\n").hexdigest()
    assert result.receipt["artifacts"] == [
        {"path": "out/prices.csv", "bytes": 7, "first_line": "sku", "sha256": sha256}
    ]
    steps = cli("audit", LEDGER, "--task", "T1", "--root", ".", "--json").json["steps"]
    assert [step["result"] for step in steps] == ["ok"] * 4


def test_the_brief_is_on_disk_before_the_worker_starts(gate):
    assert json.loads(gate('cat "$HEADWATER_LEDGER"').out)["kind"] == "task"


def test_a_missing_part_is_recorded_with_a_warning(cli, gate):
    Path("brief.json").write_text(json.dumps(BRIEF | {"boundary": " ", "deliverable": "A greeting."}))
    result = gate("true")
    assert (result.status, result.task["missing"]) == (0, ["boundary"]) and "lacks: boundary" in result.err
    assert faults(cli) == ["incomplete-brief"]


@pytest.mark.parametrize(("script", "code"), [("exit 3", 3), ("exit 7", 7), ("kill -9 $$", 137)])
def test_the_workers_status_is_passed_on(gate, script, code):
    result = gate(script)
    assert result.status == result.receipt["exit_code"] == code


def test_a_command_that_cannot_start_gets_a_receipt(cli):
    assert cli(*GATE, "--", "./absent").status == records(LEDGER)[-1]["exit_code"] == 127


@pytest.mark.parametrize(
    ("report", "failure"), [('{"failure": "gave_up"}', "gave_up"), ("带病交付：缺两行", "degraded"), ("oh dear", None)]
)
def test_a_failure_declaration(gate, report, failure):
    receipt = gate(f"echo '{report}' > \"$HEADWATER_REPORT\"").receipt
    assert receipt.get("failure") == failure
    assert receipt.get("report") == (None if failure == "gave_up" else {"failure": report})


def test_declared_artifacts_are_measured_by_the_gate(cli, gate):
    report = '{"artifacts": ["out", "stray.txt", "absent.txt"], "exit_code": 9}'
    receipt = gate(f"echo a | tee out/prices.csv stray.txt; echo '{report}' > \"$HEADWATER_REPORT\"").receipt
    assert [artifact["path"] for artifact in receipt["artifacts"]] == ["out/prices.csv", "stray.txt"]
    assert (receipt["missing_artifacts"], receipt["exit_code"]) == (["absent.txt"], 0)
    assert {"boundary-violation", "artifact-mismatch"} <= set(faults(cli))


def test_a_deliverable_that_never_came(cli, gate):
    assert gate("true").receipt["artifacts"] == []
    assert faults(cli) == ["artifact-mismatch"]


def test_an_input_that_changes_meanwhile_is_no_artifact(cli, gate):
    Path("brief.json").write_text(json.dumps(BRIEF | {"deliverable": "Check app.log. Short digest out/digest.md"}))
    Path("app.log").touch()
    receipt = gate("echo a | tee app.log out/digest.md").receipt
    assert ([artifact["path"] for artifact in receipt["artifacts"]], faults(cli)) == (["out/digest.md"], [])


def test_an_allowed_folder_may_be_a_link(cli, gate):
    Path("out").rename("elsewhere")
    Path("out").symlink_to("elsewhere")
    gate("echo a > out/prices.csv")
    assert faults(cli) == []


def test_secrets_in_the_command_its_output_and_its_files_are_masked(gate):
    gate("echo password=swordfish | tee out/prices.csv")
    assert b"swordfish" not in LEDGER.read_bytes()


def test_no_worker_starts_on_a_sealed_ledger(cli):
    sealed(LEDGER)
    assert cli(*GATE, "--", "touch", "ran").status == 2
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("script", "stop", "code"),
    [
        ("echo up; exec sleep 60", subprocess.Popen.terminate, 128 + signal.SIGTERM),
        ("while :; do echo up; done", lambda process: process.stdout.close(), 128 + signal.SIGPIPE),
    ],
)
def test_a_gate_that_is_stopped_stops_its_worker_and_writes_the_receipt(script, stop, code):
    with subprocess.Popen([*HEADWATER, *GATE, "--", "sh", "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        stop(process)
        assert process.wait(30) == records(LEDGER)[-1]["exit_code"] == code


def test_why_stays_within_one_job(cli, gate):
    gate("echo 'The rate is probably 7%.'; exit 1")
    second = gate("echo 'The rate is 7%.' | tee out/prices.csv")
    answer = cli("why", LEDGER, "--json").json
    walked = {ref["event"] for ref in (*answer["path"], *answer["suspects"])}
    assert (answer["target"]["event"], answer["divergence"]) == (second.receipt["id"], None)
    assert walked <= {second.task["id"], second.receipt["id"]}
