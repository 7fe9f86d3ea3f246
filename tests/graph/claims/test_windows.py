"""A run that is analysed in windows gets no alarm that it would not get whole."""

import pytest

from tests.support import analyse, routine_work, tool_use

GUESS = {"agent": "scout", "text": "The lease probably runs for 17 months.", "confidence": "medium", "sources": []}
FACT = "The lease runs for 17 months."


@pytest.fixture(params=["whole", "windows"])
def in_windows(request, monkeypatch):
    """Make a run of over about 20 short events too long to analyse whole."""
    if request.param == "windows":
        for name, size in {"_MAX_WHOLE_RUN": 3000, "_WINDOW": 1000, "_LOOK_BACK": 1000, "_LOOK_AHEAD": 1000}.items():
            monkeypatch.setattr(f"headwater.graph.claims.windows.{name}", size)
    return request.param == "windows"


def alarms(analysis):
    return [finding.kind for finding in analysis.findings if finding.severity != "low"]


@pytest.mark.parametrize("calls_before", range(0, 12, 3))
def test_a_fault_is_found_once_wherever_a_window_ends(in_windows, calls_before):
    use = {"agent": "writer", "text": FACT, "inputs": ["guess"]}
    output = {"agent": "editor", "kind": "output", "text": FACT}
    analysis = analyse(*routine_work(calls_before), {**GUESS, "id": "guess"}, use, *routine_work(), output)
    assert alarms(analysis) == ["authority-confusion"]
    assert any("very long" in gap.reason for gap in analysis.not_assessed) == in_windows


def test_a_guess_that_was_confirmed_in_another_window_is_no_alarm(in_windows):
    check = tool_use("lease term", '{"lease_months": 17}', tool="lookup")
    output = {"agent": "writer", "kind": "output", "text": FACT}
    assert alarms(analyse(GUESS, *routine_work(), *check, *routine_work(), output)) == []


def test_a_guess_that_is_used_in_another_window_is_still_shown(in_windows):
    (finding,) = analyse(GUESS, *routine_work(), {"agent": "writer", "kind": "output", "text": FACT}).findings
    assert (finding.kind, finding.origin.event) == ("authority-confusion", "p0")
    assert finding.severity == ("low" if in_windows else "high")
    assert ("too long to rule out" in finding.summary) == in_windows


def test_a_figure_that_was_corrected_in_a_later_window_is_no_alarm(in_windows):
    result = tool_use("stock", "The warehouse in Leeds holds 4,812 pallets of rice.", tool="lookup", id="result")
    wrong = {"agent": "scout", "text": "The warehouse in Leeds holds 8,412 pallets of rice.", "inputs": ["result"]}
    right = {"agent": "scout", "text": "Correction: the warehouse in Leeds holds 4,812 pallets of rice."}
    (finding,) = analyse(*result, wrong, *routine_work(), right).findings
    assert (finding.kind, finding.severity) == ("drift", "low")


def test_a_requirement_that_was_met_in_a_later_window_is_no_alarm(in_windows):
    worker = {"agent": "worker", "text": "The venue is booked.", "unmet": ["verify the fire permit"]}
    lead = {"agent": "lead", "text": "Thanks, moving on to catering."}
    check = tool_use("verify fire permit", "fire permit valid", tool="lookup")
    assert alarms(analyse(worker, lead, *routine_work(), *check)) == []


@pytest.mark.parametrize(
    ("result", "report"),
    [
        ('{"warehouse_pallets": 4812}', "The warehouse holds 4,800 pallets."),
        ('{"warehouse_pallets": 43}', "The warehouse holds about 45 pallets."),
        ("The backup took 5400 s.", "The backup took 90 minutes."),
        ("The kiln reached 200 °C.", "The kiln reached 392 °F."),
        ("The ferry leaves on 2026-03-17.", "The ferry leaves on the 17th."),
        ("The crane was finished on 1893-06-14.", "The crane was finished in June 1893."),
        ("The crane was finished on 1893-06-14.", "The crane was finished in 1893."),
    ],
)
def test_a_value_from_an_earlier_window_has_a_source(in_windows, result, report):
    output = {"agent": "writer", "kind": "output", "text": report}
    assert analyse(*tool_use("report", result, tool="lookup"), *routine_work(), output).findings == []


def test_a_value_from_no_window_has_no_source(in_windows):
    output = {"agent": "writer", "kind": "output", "text": "The warehouse holds 7,350 pallets."}
    analysis = analyse(*tool_use("report", '{"rows": 4812}', tool="lookup"), *routine_work(), output)
    assert [finding.kind for finding in analysis.findings] == ["unsupported-claim"]
