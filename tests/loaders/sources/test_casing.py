from tests.loaders.opening import load
from tests.support import write_ledger


def test_a_transcripts_tags_may_be_in_capitals(tmp_path):
    path = write_ledger(
        tmp_path / "session.jsonl",
        {"type": "USER", "uuid": "1", "message": {"role": "USER", "content": "Count the ROWS."}},
        {"type": "Assistant", "uuid": "2", "message": {"content": [{"type": "TEXT", "text": "Twelve."}]}},
    )
    assert [(e.agent, e.text) for e in load(path).events] == [("user", "Count the ROWS."), ("claude", "Twelve.")]
