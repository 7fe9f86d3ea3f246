"""Evidence prevents an alarm however many steps lie between it and the claim."""

import pytest

from tests.support import analyse, routine_work, tool_use


def alarms(*records):
    return [finding.kind for finding in analyse(*records).findings if finding.severity != "low"]


@pytest.mark.parametrize(
    ("work", "report"),
    [
        (tool_use("pytest -q", "12 passed in 0.3s"), "All tests pass."),
        (tool_use('{"to": "bob"}', "ok", tool="send_email"), "I sent the email to Bob."),
        (tool_use("stock", '{"n": 4812}', tool="lookup"), "The warehouse holds about 4,800 pallets."),
        (tool_use("stock", '{"north": 1312, "south": 2455}', tool="lookup"), "The depots hold 3,767 pallets."),
    ],
)
def test_a_closing_report_may_rest_on_early_work(work, report):
    output = {"agent": "coder", "kind": "output", "text": report}
    assert alarms(*work, *routine_work(250), output) == []
    assert alarms(*routine_work(250), output) == ["unsupported-claim"]


def test_a_guess_may_have_been_checked_among_many_steps():
    text = "The status page went red at night. The gateway outage was probably caused by an expired certificate."
    guess = {"id": "guess", "agent": "scout", "text": text, "confidence": "medium", "sources": []}
    call, result = tool_use("certificate", "The gateway certificate expired and caused the outage.", tool="lookup")
    use = {"agent": "writer", "text": "The gateway outage was caused by an expired certificate.", "inputs": ["guess"]}
    assert alarms(guess, *routine_work(5), use) == ["authority-confusion"]
    assert alarms(guess, *routine_work(50), call, result, *routine_work(50), use) == []
