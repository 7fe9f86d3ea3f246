import json

import pytest

from headwater.graph.errors import HeadwaterError
from headwater.loaders.dialects import otel
from headwater.loaders.groups import traces
from headwater.loaders.options import Options
from headwater.review import integrity
from tests.loaders.groups.comparing import assert_same, ledger_of
from tests.loaders.opening import put
from tests.loaders.spans.traces import NOTE, nanoseconds, pairs, span, step

LONG_ID = "0123456789abcdef"


def line(*spans, **options):
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}, **options).encode() + b"\n"


def call(trace, asked, answer, at, id="m", **fields):
    given, returned = [{"role": "user", "content": asked}], {"role": "assistant", "content": answer}
    return step(id, "LLM", given, returned, traceId=trace, start=at, end=at + 2, **fields)


def alone(number, at=None):
    return call(
        f"t{number}", f"Count aisle {number}.", f"Aisle {number} holds {number} pallets, all of them dry.", at or number
    )


def tool(trace, given, returned, at):
    return step("t", "TOOL", given, returned, {"tool.name": "ask"}, traceId=trace, start=at, end=at + 9)


JOINS = {
    "a quoted answer": [call("a", "How full?", NOTE, 1), call("b", f"Plan with this: {NOTE}", "Done.", 50)],
    "a tool's result": [tool("a", "How full?", NOTE, 1), call("b", "Look.", NOTE, 2)],
    "a short exchange": [tool("a", "How full?", "Half.", 1), call("b", "How full?", "Half.", 2)],
    "a parent": [call("a", "One?", "Yes.", 1, id=LONG_ID), call("b", "Two?", "No.", 2, parent=LONG_ID)],
    "a link": [call("a", "One?", "Yes.", 1), call("b", "Two?", "No.", 2, links=[{"traceId": "a", "spanId": "m"}])],
}


@pytest.fixture
def parsed(monkeypatch):
    """The keys whose spans were parsed for the index."""
    keys, real = [], traces.TraceGroups._spans
    monkeypatch.setattr(traces.TraceGroups, "_spans", lambda self, key: keys.append(key) or real(self, key))
    return keys


@pytest.mark.parametrize("join", JOINS)
@pytest.mark.parametrize("order", [1, -1])
def test_traces_are_joined_across_lines_files_and_appends(tmp_path, join, order):
    first, second = JOINS[join][::order]
    path = put(tmp_path / "a.jsonl", start := line(alone(7)) + line(alone(8), first))
    assert len(assert_same(path)["runs"]) == 3
    assert assert_same(path, put(tmp_path / "b.jsonl", line(second)))["runs"] == ["a", "t7", "t8"]
    assert assert_same(put(path, start, line(second)))["runs"] == ["a", "t7", "t8"]


def test_an_answer_that_is_quoted_hours_later_or_only_inside_another_joins_nothing(tmp_path):
    longer = f"{NOTE} The yard is empty."
    spans = [call("a", "A?", NOTE, 1), call("b", "B?", longer, 2), call("c", f"Use {longer}", "Ok.", 30)]
    assert assert_same(put(tmp_path / "a.jsonl", line(*spans, call("d", NOTE, "Ok.", 9000))))["runs"] == ["a", "b", "d"]


@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"separators": (",", ":")}, {"ensure_ascii": False}])
def test_a_run_is_read_from_its_own_spans_in_a_line_of_many_traces(tmp_path, monkeypatch, layout):
    spans = [
        call(f"t{n % 5}", f'问 {{"traceId": {n}', "é", n, id=f"m{n}", links=[{"traceId": "x"}] * 2) for n in range(20)
    ]
    path = put(tmp_path / "a.jsonl", line(*spans, **layout))
    assert len(assert_same(path)["runs"]) == 5
    read, real = [], otel._spans
    monkeypatch.setattr(otel, "_spans", lambda record, *rest: read.append(record.value) or real(record, *rest))
    with ledger_of(path) as ledger:
        ledger.run("t3")
    assert read == spans[3::5]


def test_traces_without_agents_and_other_documents_are_counted_and_are_no_runs(tmp_path):
    other = line(span("h", {"http.method": "GET"}, traceId="web")) + b'{"resourceMetrics": []}\n'
    found = assert_same(put(tmp_path / "a.jsonl", line(alone(1)), other, line(alone(2) | {"droppedEventsCount": 1})))
    assert (found["runs"], found["records"]["skipped"], len(found["diagnostics"])) == (["t1", "t2"], 2, 1)


def test_a_coding_agents_events_are_runs_only_where_no_trace_is_fuller(tmp_path):
    attributes = ({"event.name": "claude_code.user_prompt", "session.id": id, "prompt": "Go."} for id in "xyx")
    logs = [{"timeUnixNano": nanoseconds(1), "body": {}, "attributes": pairs(each)} for each in attributes]
    logged = json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": logs}]}]}).encode() + b"\n"
    assert assert_same(put(tmp_path / "a.jsonl", logged))["runs"] == ["x", "y"]
    assert assert_same(put(tmp_path / "a.jsonl", logged, line(alone(1))))["runs"] == ["t1"]


def test_an_append_parses_only_its_own_traces_and_changes_only_their_fingerprints(tmp_path, parsed):
    start = b"".join(line(alone(number, at=100 * number)) for number in (1, 2, 3))
    fingerprints = []
    for content in (start, start, start + line(alone(4, at=400))):
        parsed.clear()
        with ledger_of(put(tmp_path / "a.jsonl", content)) as ledger:
            fingerprints.append(([*parsed], [ledger.fingerprint(run) for run in ledger.parts]))
    (cold, first), (warm, second), (grown, third) = fingerprints
    assert (cold, warm, grown) == (["t1", "t2", "t3"], [], ["t4"])
    assert first == second == third[:3]


def test_however_an_export_grew_it_is_the_same_as_one_read_whole(tmp_path):
    content = b"".join(line(each, alone(number)) for number, each in enumerate(JOINS["a quoted answer"] * 2, 1))
    for end in range(300, len(content) + 300, 300):
        assert_same(put(tmp_path / "a.jsonl", content[:end]))


def test_an_export_that_is_rewritten_while_open_is_not_misread(tmp_path):
    with ledger_of(path := put(tmp_path / "a.jsonl", line(alone(1)), line(alone(2)))) as ledger:
        for content in (b"\n\n\n" + path.read_bytes(), line(alone(2)) + line(alone(1))):
            put(path, content)
            with pytest.raises(HeadwaterError, match="was changed while it was being read"):
                ledger.run("t2")


def test_a_large_export_is_verified_without_being_parsed(tmp_path, monkeypatch):
    monkeypatch.setattr(integrity, "LARGE_BYTES", 0)
    monkeypatch.delattr(otel, "events")
    path = put(tmp_path / "a.jsonl", line(alone(1)), line(alone(2)))
    assert integrity.verify_paths([str(path)], None, Options()).status == "unsealed"


def test_an_answer_in_a_file_that_was_emptied_no_longer_hides_one_inside_it(tmp_path):
    longer = f"{NOTE} The yard is empty."
    reader = [tool("c", "Look.", longer, 20), call("c", f"Use {longer}", "Ok.", 40)]
    put(tmp_path / "a.jsonl", line(call("a", "A?", NOTE, 1), *reader))
    put(tmp_path / "b.jsonl", line(call("b", "B?", longer, 2)))
    assert assert_same(tmp_path)["runs"] == ["a", "b", "c"]
    put(tmp_path / "b.jsonl", line(alone(9, at=90000)))
    assert assert_same(tmp_path)["runs"] == ["a", "t9"]


def test_an_append_that_is_undone_and_made_again_with_another_trace(tmp_path):
    for number in (3, 4):
        assert_same(put(tmp_path / "a.jsonl", start := line(alone(1)) + line(alone(2))))
        assert assert_same(put(tmp_path / "a.jsonl", start, line(alone(number))))["runs"][-1] == f"t{number}"
