import json

from headwater.loaders import reading
from headwater.loaders.dialects.claude_code import session
from tests.loaders.groups.comparing import assert_same, ledger_of
from tests.loaders.opening import put

ONE, TWO, THREE = (f"{digit * 8}-0000-0000-0000-000000000000" for digit in "123")


def entry(session, kind, text, uuid, **more):
    message = {"role": kind, "content": [{"type": "text", "text": text}]}
    return json.dumps({"type": kind, "sessionId": session, "uuid": uuid, "message": message, **more}).encode() + b"\n"


def exchange(session, **more):
    return entry(session, "user", "Count.", f"{session}-u", **more) + entry(
        session, "assistant", "Six.", f"{session}-a", **more
    )


def test_sub_agents_resumed_sessions_and_empty_ones_are_as_when_read_whole(tmp_path):
    put(tmp_path / f"{ONE}.jsonl", exchange(ONE), b'{"torn\n')
    put(tmp_path / f"{TWO}.jsonl", exchange(ONE), exchange(TWO))
    put(tmp_path / f"{THREE}.jsonl", b'{"type": "summary", "leafUuid": "u", "summary": "Counting"}\n')
    put(tmp_path / TWO / "subagents/agent-a1.jsonl", exchange(ONE, isSidechain=True, agentId="a1"))
    put(tmp_path / TWO / "subagents/agent-a1.meta.json", b'{"agentType": "scout"}')
    put(tmp_path / "agent-a2.jsonl", exchange("lost", isSidechain=True, agentId="a2"))
    assert assert_same(tmp_path)["runs"] == [ONE, TWO, "lost"]
    assert assert_same(tmp_path / f"{TWO}.jsonl")["runs"] == [TWO]


def test_a_teammate_stays_with_its_lead(tmp_path):
    spawned = {"status": "teammate_spawned", "agent_id": "scout@north"}
    put(tmp_path / f"{ONE}.jsonl", exchange(ONE, agentName="scout", teamName="north"))
    put(tmp_path / f"{TWO}.jsonl", exchange(TWO), entry(TWO, "user", "Started.", "s", toolUseResult=spawned))
    put(tmp_path / f"{THREE}.jsonl", exchange(THREE))
    assert assert_same(tmp_path)["runs"] == [TWO, THREE]


def test_no_session_is_built_to_list_them_and_only_a_new_file_is_looked_at(tmp_path, monkeypatch):
    looked_at, built, format_of, reader = [], [], reading.format_of, session.ClaudeSessionReader.__init__
    monkeypatch.setattr(reading, "format_of", lambda source: looked_at.append(source.run) or format_of(source))
    monkeypatch.setattr(
        session.ClaudeSessionReader, "__init__", lambda *given: built.append(given[1]) or reader(*given)
    )
    fingerprints = []
    for name in (ONE, TWO, THREE):
        put(tmp_path / f"{name}.jsonl", exchange(name))
        with ledger_of(tmp_path) as ledger:
            fingerprints.append(ledger.fingerprint(ONE))
    assert (looked_at, built, len(set(fingerprints))) == ([ONE, TWO, THREE], [], 1)
    put(tmp_path / f"{ONE}.jsonl", exchange(ONE).replace(b"Six", b"Ten"))
    with ledger_of(tmp_path) as ledger:
        assert (ledger.run(ONE).output.text, built) == ("Ten.", [ONE])
        assert ledger.fingerprint(ONE) not in fingerprints
