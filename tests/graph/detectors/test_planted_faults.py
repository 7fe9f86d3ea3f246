"""Small runs with one planted fault or none. They are model-written and model-labelled."""

import json

import pytest

from headwater import Case
from tests.support import FIXTURES

LABELS = json.loads((FIXTURES / "faults" / "labels.json").read_text())
LINES = (FIXTURES / "faults" / "ledger.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)


@pytest.mark.parametrize("run", LABELS)
def test_the_planted_fault_is_the_only_alarm(run, tmp_path):
    want, ledger = LABELS[run], tmp_path / "run.jsonl"
    ledger.write_text("".join(line for line in LINES if line.startswith(f'{{"run": "{run}"')), encoding="utf-8")
    with Case.open(ledger) as case:
        alarms = [finding for finding in case.check().findings if finding.severity != "low"]
    assert [(alarm.kind, alarm.at.event) for alarm in alarms] == [(want["label"], want["at"])] * bool(want["at"])
    assert want["origin"] is None or alarms[0].origin.event == want["origin"]
