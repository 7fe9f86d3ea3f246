"""A finding's severity depends on what became of the claim."""

import pytest

from tests.support import analyse, chain_alarms


def test_only_a_correction_of_the_claim_counts_as_one():
    said, retold = "The ticket cannot be passed on.", "The ticket can be passed on."
    other = "The ticket holder's name is printed. A refund is possible instead."
    assert chain_alarms(said, retold, other) == [("drift", "p0", "p1")]
    assert chain_alarms(said, retold, "Correction: the ticket cannot be passed on.") == []


GUESS = {"agent": "scout", "text": "The hall probably seats 340 guests.", "sources": []}
USE = {"agent": "planner", "text": "The hall seats 340 guests."}


def test_a_fault_is_high_only_if_it_reaches_the_output():
    repeated = analyse(GUESS, USE, {"agent": "writer", "kind": "output", "text": "There is room for 340 guests."})
    dropped = analyse(GUESS, USE, {"agent": "writer", "kind": "output", "text": "The date is fixed."})
    assert [(f.severity, f.reached) for f in repeated.findings] == [("high", ("p2",))]
    assert [(f.severity, f.reached) for f in dropped.findings] == [("medium", ())]


def test_the_lost_hedge_is_marked():
    [finding] = analyse(GUESS, USE).findings
    assert (finding.origin.marks, finding.at.marks) == (("probably",), ("340",))


def severities(said, retold, *, chatter, kind="message"):
    events = [{"agent": "clock", "kind": kind, "tool": "ping", "text": "pong in 41 ms", "inputs": []}] * chatter
    events.append({"agent": "scout", "text": said, "inputs": [f"p{chatter - 1}"], "kind": "message"})
    events.append({"agent": "writer", "kind": "output", "text": retold, "inputs": [f"p{chatter}"]})
    return [finding.severity for finding in analyse(*events).findings if finding.at.agent == "writer"]


@pytest.mark.parametrize(
    ("said", "retold"),
    [
        ("We need 2 points more accuracy.", "Accuracy is up 3.6 points."),
        ("I suppose the grant is unrestricted.", "The money carries no strings and can fund staff salaries."),
    ],
)
def test_a_loose_match_is_a_lead_among_many_reports_but_not_among_unrelated_results(said, retold):
    assert "high" in severities(said, retold, chatter=1)
    assert set(severities(said, retold, chatter=12)) == {"low"}
    assert severities(said, retold, chatter=12, kind="tool_result") == severities(said, retold, chatter=1)


@pytest.mark.parametrize(
    ("said", "retold"),
    [
        ("Of the debt, $184k is long overdue.", "Of the debt, $148k is long overdue."),
        ("The files were not encrypted before upload.", "The files were encrypted before upload."),
        ("The coach probably seats 57.", "The coach seats 57."),
        ("Presumably the replica is caught up.", "The replica is fully caught up."),
        ("The timetable page would not load.", "The island ferry sails at 16:20 and costs £14.50."),
    ],
)
def test_a_plain_fault_is_still_an_alarm(said, retold):
    assert severities(said, retold, chatter=12, kind="tool_result") == ["high"]
