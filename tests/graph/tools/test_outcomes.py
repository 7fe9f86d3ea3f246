"""How a call came out."""

import pytest

from headwater.graph.tools.outcomes import outcome
from tests.support import run_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{'licence': 'active', 'cover_eur': 5000000, 'permit': 'no record returned'}", "ok"),
        ('{"名称": "远山物流", "保额": 500, "许可": "未找到"}', "ok"),
        ("{'company': 'Acme', 'permit': 'no record returned'}", "came back empty"),
        ('{"query": "acme permit", "total": 0, "message": "No results found"}', "came back empty"),
    ],
)
def test_one_empty_field_does_not_empty_a_result(text, expected):
    assert outcome(run_of({"agent": "a", "kind": "tool_result", "tool": "lookup", "text": text})["p0"]) == expected


def test_a_framework_error_is_a_failure_in_a_ledger_as_it_is_in_a_transcript():
    text = "An error occurred while running the tool."
    assert outcome(run_of({"agent": "a", "kind": "tool_result", "tool": "lookup", "text": text})["p0"]) == "failed"
