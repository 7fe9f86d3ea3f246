import io
import subprocess
from pathlib import Path

import pytest

from tests.evidence.ledgers import HEADWATER, both_stores, records

LEDGER = Path("l.jsonl")

pytestmark = pytest.mark.usefixtures("folder_with_brief")


@pytest.fixture
def record(cli, monkeypatch):
    def run(text, *arguments):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return cli("record", *arguments)

    return run


@both_stores
def test_record_seal_verify(cli, record, name):
    assert record('\ufeff{"agent": "a", "id": "x"}\r\n\n{"text": "two"}', name).out == "x\np1\n"
    assert cli("verify", name, "--json").json["status"] == "unsealed"
    assert cli("seal", name, "--anchor", "anchor").status == 0
    assert cli("verify", name, "--anchor", "anchor", "--json").json["status"] == "anchored"
    late = record('{"text": "late"}', name)
    assert (late.status, len(records(Path(name)))) == (2, 3) and "is sealed" in late.err


def test_bad_lines_are_named_and_the_rest_recorded(record):
    result = record(
        '{"text": "a"}\nnot json\n[1]\n{"x": 1}\n{"text": "b", "text": "c"}\n{"text": "d"}\n', LEDGER, "--json"
    )
    assert (result.status, result.json) == (2, {"recorded": ["p0", "p1"], "refused_lines": [2, 3, 4, 5]})
    assert "stdin:2: not recorded" in result.err


def test_no_events_is_a_failure_that_leaves_no_file(cli, record):
    assert record("\n", LEDGER).status == cli("seal", LEDGER, "--anchor", "anchor").status == 2
    assert not LEDGER.exists() and not Path("anchor").exists()


def test_each_event_is_acknowledged_while_the_input_is_still_open():
    with subprocess.Popen([*HEADWATER, "record", LEDGER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdin.write(b'{"text": "one"}\n')
        writer.stdin.flush()
        assert writer.stdout.readline() == b"p0\n"
        writer.kill()
    assert records(LEDGER)[0]["text"] == "one"
