from headwater.graph.events import Basis, Kind, Link
from headwater.review.case import Case
from tests.support import write_ledger


def seen(event, second, tool="Bash", session="s1", **more):
    return {"timestamp": f"2026-05-01T09:00:{second:02}Z", "event": event, "tool": tool, "session": session, **more}


def load(tmp_path, *records):
    with Case.open(write_ledger(tmp_path / "observations.jsonl", *records)) as case:
        return list(case.events()), case.check()


def test_a_session_is_a_run_and_a_pairing_by_order_is_no_record(tmp_path):
    events, _ = load(
        tmp_path,
        seen("tool_start", 1, input='{"command": "make"}', project_id="a1"),
        seen("tool_start", 2, session="s2", input="{}"),
        seen("tool_complete", 3, output='{"is_error": true}'),
    )
    call, result, other = events
    assert (call.run, call.kind, call.tool, call.extra) == ("s1", Kind.TOOL_CALL, "Bash", {"project_id": "a1"})
    assert (result.inputs, result.failed, other.run) == ((Link(call.id, Basis.INFERRED),), True, "s2")


def test_calls_that_overlap_pair_by_order_alone(tmp_path):
    events, _ = load(tmp_path, seen("tool_start", 1), seen("tool_start", 1), seen("tool_complete", 2, output="ok"))
    assert events[-1].inputs == (Link("o1", Basis.ADJACENT),)


def test_a_cut_is_marked_and_the_hooks_own_failure_is_a_diagnostic(tmp_path):
    events, check = load(tmp_path, seen("tool_complete", 1, output="x" * 5000), {"event": "parse_error", "raw": "{"})
    assert [event.truncated for event in events] == [True]
    assert [note.place.line for note in check.diagnostics] == [2]


def test_a_session_continues_from_the_archive(tmp_path):
    (tmp_path / "old").mkdir()
    write_ledger(tmp_path / "old" / "observations-1.jsonl", seen("tool_start", 1, input="ls"))
    write_ledger(tmp_path / "observations.jsonl", seen("tool_complete", 2, output="a.txt"))
    with Case.open(tmp_path) as case:
        assert [event.inputs for event in case.events("s1")] == [None, (Link("o1", Basis.INFERRED),)]


def test_searches_are_counted_for_the_protocol(tmp_path):
    commands = ["bash scripts/memory-check.sh deploy", "make deploy", "make clean"]
    records = [seen("tool_start", second, input=command) for second, command in enumerate(commands)]
    with Case.open(write_ledger(tmp_path / "observations.jsonl", *records)) as case:
        search = case.protocol().standings[0].rates[0]
    assert (search.kept, search.occasions) == (1, 2)
