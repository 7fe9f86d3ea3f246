from headwater.graph.claims.claim import READ_LIMIT
from tests.support import analyse

USE = {"agent": "planner", "text": "The hall seats 340 guests."}


def gaps(analysis):
    return {gap.kind for gap in analysis.not_assessed}


def test_a_log_without_tools_cannot_show_a_missing_source():
    analysis = analyse({"agent": "scout", "text": "The hall seats 340 guests.", "confidence": "medium"}, USE)
    assert analysis.findings == []
    assert gaps(analysis) == {"authority-confusion", "unsupported-claim"}


def test_what_the_logger_cut_may_have_held_the_source():
    analysis = analyse(
        {"agent": "scout", "kind": "tool_result", "tool": "venue", "text": "The hall has", "truncated": True},
        {"agent": "scout", "text": "The hall seats 340 guests."},
    )
    assert [finding.severity for finding in analysis.findings] == ["low"]
    assert gaps(analysis) == {"truncated-handoff"}


def test_text_past_the_limit_is_named():
    analysis = analyse({"agent": "scout", "text": "All is well. " * (READ_LIMIT // 12)})
    assert any("first 200,000 characters" in gap.reason for gap in analysis.not_assessed)


def test_a_value_past_the_limit_is_named():
    analysis = analyse({"agent": "scout", "kind": "memory_write", "key": "k", "value": "Well. " * (READ_LIMIT // 5)})
    assert any("first 200,000 characters" in gap.reason for gap in analysis.not_assessed)
