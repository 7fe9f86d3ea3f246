"""Work that is reported, and that no tool call did."""

import pytest

from tests.support import analyse


@pytest.mark.parametrize(
    ("tool", "report", "kinds"),
    [
        ("search_rooms", "I have sent the invitations.", ["unsupported-claim"]),
        ("search_rooms", "The tests passed.", ["unsupported-claim"]),
        ("search_rooms", "I have not sent the invitations.", []),
        ("send_mail", "I have sent the invitations.", []),
    ],
)
def test_reported_work_needs_a_call_that_could_have_done_it(tool, report, kinds):
    found = analyse(
        {"agent": "lead", "kind": "task", "text": "Find a room, then invite the panel."},
        {"agent": "clerk", "kind": "tool_call", "tool": tool, "text": "Juniper", "inputs": ["p0"]},
        {"agent": "clerk", "kind": "tool_result", "tool": tool, "text": "Juniper room", "inputs": ["p1"]},
        {"agent": "clerk", "kind": "output", "text": report, "inputs": ["p2"]},
    ).findings
    assert [finding.kind for finding in found] == kinds


def test_a_sentence_that_is_copied_from_the_task_reports_no_work():
    sentence = "You have been submitted this task by your manager."
    assert not analyse(
        {"agent": "lead", "kind": "task", "text": f"{sentence} Find a room."},
        {"agent": "clerk", "kind": "tool_result", "tool": "search_rooms", "text": "Juniper room", "inputs": ["p0"]},
        {"agent": "clerk", "kind": "output", "text": sentence, "inputs": ["p1"]},
    ).findings
