import hashlib

import pytest

from tests.evidence.ledgers import bad_lines, verdict
from tests.support import write_ledger


@pytest.fixture
def export():
    """Two agents by turns, each with its own chain, and with gaps in the numbers."""
    heads, events = {}, []
    for number, agent in enumerate("ababab"):
        checksum = hashlib.sha256(b"%d" % number).hexdigest()
        heads[agent] = hashlib.sha256(f"{heads.get(agent, '')}:{checksum}".encode()).hexdigest()
        links = {"sequence_no": 1 + 3 * number, "checksum": checksum, "chain_hash": heads[agent]}
        events.append({"event_id": f"e{number}", "agent": agent, "event": "step", "data": {"text": "hi"}, **links})
    return events


@pytest.mark.parametrize("step", [1, -1])
def test_sound_links_say_that_content_was_not_checked(tmp_path, export, step):
    found = verdict(write_ledger(tmp_path / "z.jsonl", *export[::step]))
    assert (found.status, found.chained) == ("consistent", 6)
    assert "an edit to the content would not show" in found.headline


@pytest.mark.parametrize("index", [0, 2, 5])
@pytest.mark.parametrize("field", ["checksum", "chain_hash"])
def test_a_changed_link_is_named(tmp_path, export, index, field):
    export[index][field] = "0" * 64
    assert bad_lines(write_ledger(tmp_path / "z.jsonl", *export))[0] == index + 1


def test_a_missing_event_is_named_at_the_next_of_its_agent(tmp_path, export):
    del export[2]
    assert bad_lines(write_ledger(tmp_path / "z.jsonl", *export)) == [4]


def test_an_export_that_begins_later_is_neither_broken_nor_whole(tmp_path, export):
    found = verdict(write_ledger(tmp_path / "z.jsonl", *export[2:]))
    assert (found.status, found.chained) == ("unsealed", 2)
    assert "lacks the start" in found.limits[-1]
