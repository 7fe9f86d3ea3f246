import pytest

from headwater import Case, HeadwaterError
from headwater.graph.why import why
from tests.support import SUPPLIER, analyse

RESULT = {"agent": "clerk", "kind": "tool_result", "tool": "lockers", "text": '{"free_lockers": 57}'}


def path(answer):
    return [step.ref.event for step in answer.path]


@pytest.fixture
def supplier():
    with Case.open(SUPPLIER) as case:
        yield case.analysis()


def test_the_path_passes_over_the_innocent_branch(supplier):
    answer = why(supplier)
    assert path(answer) == ["e8", "e10", "e11"]
    assert "compliance" not in [suspect.ref.agent for suspect in answer.suspects]


@pytest.mark.parametrize("words", ["14 months", "fourteen months", "cash runway"])
def test_one_statement_is_traced_however_it_is_typed(supplier, words):
    assert path(why(supplier, claim=words)) == ["e8", "e10", "e11"]


def test_a_sound_statement_goes_back_to_its_evidence(supplier):
    answer = why(supplier, claim="91%")
    assert answer.divergence is None
    assert path(answer) == ["e6", "e8", "e10", "e11"]
    assert "lookup_supplier_record" in answer.verdict


def test_a_statement_that_nobody_made_is_refused(supplier):
    with pytest.raises(HeadwaterError, match="No statement"):
        why(supplier, claim="99 years")


def test_an_error_that_was_corrected_is_not_the_divergence():
    analysis = analyse(
        RESULT,
        {"agent": "clerk", "text": "There are 75 free lockers."},
        {"agent": "lead", "text": "Correction: there are 57 free lockers, not 75.", "inputs": ["p0", "p1"]},
        {"agent": "writer", "kind": "output", "text": "57 lockers are free."},
    )
    assert [(finding.kind, finding.severity) for finding in analysis.findings] == [("drift", "low")]
    assert why(analysis).divergence is None


def test_a_fault_that_the_target_does_not_repeat_is_not_its_cause():
    analysis = analyse(
        RESULT,
        {"agent": "clerk", "text": "There are 75 free lockers."},
        {"agent": "writer", "kind": "output", "text": "The gym opens at seven."},
    )
    assert why(analysis).divergence is None
    assert why(analysis, "p1").divergence.at.event == "p1"


def test_the_earliest_of_two_faults_is_the_divergence():
    analysis = analyse(
        {"agent": "scout", "text": "The hall probably seats 340 guests.", "sources": []},
        {"agent": "planner", "text": "The hall seats 340 guests. Parking costs $12 a car."},
        {"agent": "writer", "kind": "output", "text": "The hall seats 340 guests. Parking costs $21 a car."},
    )
    assert len(analysis.findings) == 2
    assert path(why(analysis)) == ["p0", "p1", "p2"]


def test_a_stale_memory_is_traced_from_the_old_write():
    analysis = analyse(
        {"agent": "crm", "kind": "memory_write", "key": "terms", "text": "Payment terms are 30 days.", "inputs": []},
        {
            "agent": "crm",
            "kind": "memory_write",
            "key": "terms",
            "text": "Payment terms are 60 days.",
            "supersedes": "p0",
        },
        {"agent": "analyst", "kind": "output", "text": "Payment terms are 30 days.", "inputs": ["p0"]},
    )
    assert path(why(analysis)) == ["p0", "p2"]


def test_where_position_is_the_only_reason_nobody_is_named():
    answer = why(analyse({"agent": "scout", "text": "The gym is open."}, {"agent": "writer", "text": "Go today."}))
    assert answer.verdict == "No divergence is proven, and there is no lead: nothing on record points to one step."
    assert (answer.path, answer.leads) == ((), ())
    assert [suspect["position_only"] for suspect in answer.as_json()["suspects"]] == [True, True]


def test_a_very_long_run_is_searched_for_leads_at_its_ends_and_says_so(monkeypatch):
    steps = [{"agent": "clerk", "text": f"Shelf {n} holds {n + 100} crates."} for n in range(40)]
    steps[1] = {"agent": "clerk", "text": "I assume that the depot opens on Sundays. The depot has a ramp."}
    whole = why(analyse(*steps))
    monkeypatch.setattr("headwater.graph.claims.windows._WINDOW", 200)
    monkeypatch.setattr("headwater.graph.claims.windows._MAX_WHOLE_RUN", 200)
    monkeypatch.setattr("headwater.graph.ranking.upstream.END_CHARACTERS", 200)
    bounded = why(analyse(*steps))
    assert bounded.suspects[0].ref == whole.suspects[0].ref and bounded.suspects[0].ref.event == "p1"
    said = [any("searched for leads" in gap.reason for gap in answer.not_assessed) for answer in (whole, bounded)]
    assert said == [False, True]


def test_a_statement_whose_source_was_too_long_to_read_is_not_said_to_begin_with_its_speaker():
    result = {"agent": "scout", "kind": "tool_result", "text": "row\n" * 60_000 + "Revenue was $4,100."}
    answer = why(analyse(result, {"agent": "writer", "kind": "output", "text": "Revenue is $4,100."}), claim="4,100")
    assert answer.verdict.endswith("made at p1, may come from the part of p0 that was too long to read.")
