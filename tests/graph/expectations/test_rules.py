import pytest

from headwater.graph.expectations.rules import CheckedRun
from headwater.review.expectations.reading import parse_expectations
from tests.support import analyse


def chain(*records):
    return [{"agent": "dev", "inputs": [f"p{n - 1}"][:n], **record} for n, record in enumerate(records)]


def attempt(tool, text, result, status="ok"):
    return (
        {"kind": "tool_call", "tool": tool, "text": text},
        {"kind": "tool_result", "tool": tool, "text": result, "status": status},
    )


def outcome(keys, records):
    (expectation,) = parse_expectations(f"[[expect]]\nname = 'n'\n{keys}", "test.toml")
    return expectation.check(CheckedRun(analyse(*records)))


SESSION = chain(
    {"agent": "user", "kind": "task", "text": "Fix the parser."},
    *attempt("test", "all", "3 passed"),
    *attempt("edit", "a.py", "Saved."),
    *attempt("list", "bucket", "Error: denied", "error"),
    *attempt("list", "bucket", "Error: denied", "error"),
    {"kind": "output", "text": "Finished."},
)


@pytest.mark.parametrize(
    ("keys", "status", "events"),
    [
        ("never = 'tool:delete'", "held", ""),
        ("never = 'status:error'", "broken", "p6 p8"),
        ("never = 'status:error'\nwhen = 'text:deploy'", "not_applicable", ""),
        ("never = 'status:error'\nwhen = 'agent:user text:parser'", "broken", "p6 p8"),
        ("some = 'tool:delete'", "broken", "p9"),
        ("some = 'tool:delete'\nat_most = 3", "broken", "p9"),
        ("some = 'tool:delete'\nat_most = 3\nat_least = 0", "held", ""),
        ("some = 'kind:tool_call'\nat_most = 4", "held", ""),
        ("some = 'kind:tool_call'\nat_most = 2", "broken", "p5 p7"),
        ("some = 'kind:tool_call'\nat_least = 5", "broken", "p9"),
        ("each = 'kind:output'\nafter = 'tool:test status:ok'", "held", ""),
        ("each = 'kind:output'\nafter = 'tool:list status:ok'", "broken", "p9"),
        ("each = 'kind:output'\nafter = 'kind:output'", "broken", "p9"),
        ("each = 'kind:output'\nafter = 'tool:test status:ok'\nsince = 'effect:write'", "broken", "p9"),
        ("each = 'kind:output'\nafter = 'tool:edit status:ok'\nsince = 'tool:test'", "held", ""),
        ("each = 'tool:delete'\nafter = 'tool:list'", "not_applicable", ""),
        ("each = 'tool:edit kind:tool_call'\nthen = 'tool:test'", "broken", "p3"),
        ("each = 'status:error'\nthen = 'kind:output'", "held", ""),
        ("last = 'kind:tool_result'\nmatches = 'status:ok'", "broken", "p8"),
        ("last = 'kind:tool_result tool:test'\nmatches = 'status:ok'", "held", ""),
        ("distinct = 'kind:tool_call'", "broken", "p7"),
        ("distinct = 'kind:tool_call'\nat_most = 2", "held", ""),
        ("no_finding = 'drift'", "held", ""),
    ],
)
def test_each_form(keys, status, events):
    found = outcome(keys, SESSION)
    broken_at = [found.finding.at.event, *found.finding.reached] if found.finding else []
    assert (found.status, broken_at) == (status, events.split())


def test_after_follows_the_data_flow_and_not_the_order():
    records = [
        {"agent": "a", "kind": "tool_result", "tool": "list", "text": "x, y", "inputs": []},
        {"agent": "b", "kind": "tool_call", "tool": "delete", "text": "x", "inputs": []},
    ]
    assert (
        "p0 matches and came earlier" in outcome("each = 'tool:delete'\nafter = 'tool:list'", records).finding.summary
    )


def test_the_quote_shows_the_match():
    finding = outcome("never = 'text:/rm -rf/'", chain({"text": "word " * 500 + "rm -rf build"})).finding
    assert (finding.kind, finding.origin, finding.at.marks) == ("unmet-expectation", None, ("rm -rf",))
    assert finding.at.quote.endswith("rm -rf build")


@pytest.mark.parametrize(
    ("texts", "status"),
    [
        (["Revenue was $1.84M."], "held"),
        (["Revenue less costs is $1,340,000."], "held"),
        (["Headcount is probably 4,217."], "held"),
        (["Headcount is 4,217."], "broken"),
        (["Headcount is 4,217.", "Noted.", "Headcount is 4,217."], "broken"),
        (["Its founders settled the patent lawsuit abroad."], "broken"),
    ],
)
def test_sourced(texts, status):
    *earlier, answer = ({"text": text} for text in texts)
    lookup = attempt("lookup", "acme", '{"revenue": 1840000, "costs": 500000}')
    request = {"agent": "user", "kind": "task", "text": "How is Acme doing?"}
    records = chain(request, *lookup, *earlier, answer | {"kind": "output"})
    assert outcome("sourced = 'kind:output'", records).status == status


def test_sourced_is_not_assessed_in_a_log_without_tool_calls():
    found = outcome("sourced = 'kind:output'", chain({"kind": "output", "text": "Headcount is 4,217."}))
    assert (found.status, found.finding) == ("not_assessed", None)
    assert "no tool calls" in found.gap.reason
