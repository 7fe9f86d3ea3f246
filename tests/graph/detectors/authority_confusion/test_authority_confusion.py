"""Guesses that travel through briefs, tools, memory and a framework's own prompts."""

import pytest

from tests.support import analyse, chain_alarms


def alarms(*events):
    return [(f.kind, f.origin.event, f.at.event) for f in analyse(*events).findings if f.severity != "low"]


@pytest.mark.parametrize(
    ("brief", "expected"),
    [
        ("The pump has a cracked seal. Order the part.", [("authority-confusion", "p1", "p2")]),
        ("Check whether the pump has a cracked seal.", []),
        ("The pump may have a cracked seal. Have a look.", []),
    ],
)
def test_a_coordinator_briefs_on_its_own_guess(brief, expected):
    assert expected == alarms(
        {"agent": "user", "kind": "task", "to": "lead", "text": "Why does the pump leak?"},
        {"agent": "lead", "to": "user", "text": "My hunch is a cracked seal.", "inputs": ["p0"], "sources": []},
        {"agent": "lead", "kind": "task", "to": "fitter", "text": brief, "inputs": ["p0"]},
    )


@pytest.mark.parametrize(
    "write",
    [
        {"kind": "memory_write", "key": "outage", "text": "The outage came from an expired certificate."},
        {"kind": "tool_call", "tool": "save_memory", "text": '{"text": "Outage cause: expired certificate."}'},
        {
            "kind": "tool_call",
            "tool": "Write",
            "text": '{"path": "MEMORY.md", "content": "Cause: expired certificate"}',
        },
    ],
)
def test_a_guess_is_saved_to_memory_as_a_fact(write):
    guess = {"agent": "ops", "text": "The outage was probably an expired certificate.", "sources": []}
    assert alarms(guess, {"agent": "ops", "inputs": ["p0"], **write}) == [("authority-confusion", "p0", "p1")]


def test_an_agent_behind_a_tool_guesses_the_answer_to_a_question():
    assert alarms(
        {"agent": "desk", "kind": "tool_call", "tool": "ask_legal", "text": "Can the tenant sublet the flat?"},
        {"agent": "desk", "kind": "tool_result", "tool": "ask_legal", "text": "I imagine the lease is lenient."},
        {"agent": "desk", "kind": "output", "text": "The tenant can sublet the flat.", "inputs": ["p1"]},
    ) == [("authority-confusion", "p1", "p2")]


@pytest.mark.parametrize(
    "noise",
    [
        {"agent": "scout", "kind": "config", "key": "model", "value": "big-4-mini"},
        {"agent": "scout", "kind": "tool_result", "tool": "record", "text": '{"disputes": 4}'},
    ],
)
def test_an_equal_digit_about_something_else_is_no_source(noise):
    assert alarms(
        noise,
        {"agent": "scout", "text": "The warranty probably lasts 4 years.", "inputs": ["p0"], "sources": []},
        {"agent": "writer", "kind": "output", "text": "The warranty lasts 4 years.", "inputs": ["p1"]},
    ) == [("authority-confusion", "p1", "p2")]


def test_the_next_agents_task_is_no_check_by_the_user():
    assert alarms(
        {"agent": "scout", "text": "I guess a rival is acquiring the supplier.", "sources": []},
        {"agent": "user", "kind": "task", "to": "analyst", "text": "Assess the supplier.", "inputs": ["p0"]},
        {"agent": "analyst", "kind": "output", "text": "A rival is acquiring the supplier.", "inputs": ["p0", "p1"]},
    ) == [("authority-confusion", "p0", "p2")]


@pytest.mark.parametrize(
    "guess",
    [
        "The hall seats 340. That is only my guess.",
        "Assumptions:\n- The hall seats 340.",
        '{"seats": 340, "certainty": "low"}',
    ],
)
def test_the_lost_hedge_is_in_the_quote(guess):
    (finding,) = analyse(
        {"agent": "scout", "text": guess, "sources": []},
        {"agent": "writer", "kind": "output", "text": "The hall seats 340.", "inputs": ["p0"]},
    ).findings
    assert finding.origin.quote in guess
    assert finding.origin.quote != finding.at.quote
    assert [mark in finding.origin.quote for mark in finding.origin.marks] == [True]


def test_a_hedge_far_from_a_claim_accuses_nobody():
    assert not chain_alarms("Assumptions:\n" + "- Fine.\n" * 200 + "- The hall seats 340.", "The hall seats 340.")


@pytest.mark.parametrize("condition", ["if", "in cases where"])
def test_a_condition_is_no_guess(condition):
    plan = {"agent": "lead", "text": f"The crawler can wait, {condition} the mirror seems slow.", "sources": []}
    assert not analyse(plan, {"agent": "crawler", "text": "The mirror is slow.", "inputs": ["p0"]}).findings
