import pytest

from headwater.graph.why import why
from tests.support import analyse


def says(agent, text, **fields):
    return {"agent": agent, "text": text, **fields}


def calls(tool, text, result):
    return says("clerk", text, kind="tool_call", tool=tool), says("clerk", result, kind="tool_result", tool=tool)


REFUND = (
    says("user", "Refund my order A-7731.", kind="task"),
    *calls("get_order", '{"order": "A-7731"}', '{"order": "A-7731", "refund_due": 120, "paid": 210, "items": 3}'),
    *calls("issue_refund", '{"order": "A-7731", "amount": 210}', "Done."),
    says("clerk", "Your refund is on its way.", kind="output"),
)


def ask(records, expected, **options):
    return why(analyse(*records), expected=expected, findings=[], **options)


@pytest.mark.parametrize(
    "expected",
    ["The refund should be $120", "refund 120, not 210", "The refund for order A-7731 should have been 120 dollars."],
)
def test_the_expectation_picks_the_call_that_used_another_value(expected):
    answer = ask(REFUND, expected)
    assert (answer.expected, answer.target.event, answer.departure.fate) == (expected, "p3", "replaced")
    assert [step.ref.event for step in answer.path] == ["p2", "p3"]
    assert '"refund_due": 120' in answer.verdict
    assert "“210” in its place" in answer.verdict
    assert answer.suspects[0].ref.event == "p3"
    assert not answer.proven


def test_a_named_event_stays_the_target():
    answer = ask(REFUND, "The refund should be $120", event="p5")
    assert (answer.target.event, answer.departure.seen[0].event) == ("p5", "p2")


@pytest.mark.parametrize(
    ("expected", "fate"),
    [
        ("It should not have refunded order A-7731", "ruled-out"),
        ("No refund should be issued.", "ruled-out"),
        ("It should not have refunded order B-1200", "not-assessed"),
        ("It should not have cancelled anything", "not-assessed"),
    ],
)
def test_a_change_that_was_ruled_out(expected, fate):
    answer = ask(REFUND, expected)
    assert (answer.departure.fate, answer.lost and answer.lost.event) == (fate, "p3" if fate == "ruled-out" else None)


def test_a_value_left_out_of_a_handoff_is_lost_there_and_not_where_the_gap_is_filled():
    answer = ask(
        [
            *calls("search", "ferry fare", "The ferry fare is $47 a head."),
            says("clerk", "Northline runs the ferry."),
            says("writer", "The ferry fare is $30.", kind="output"),
        ],
        "The fare is $47",
    )
    assert (answer.departure.fate, answer.lost.event) == ("dropped", "p2")
    assert [suspect.ref.event for suspect in answer.suspects[:2]] == ["p2", "p3"]


@pytest.mark.parametrize(
    ("request_", "page", "final", "expected"),
    [
        (
            "Which is the deepest harbour?",
            "Falmouth is the deepest harbour. Poole is wide.",
            "Answer: Poole",
            "falmouth",
        ),
        ("How many ferries sail daily?", "4 ferries sail daily. 7 buses run.", "Final answer: 7", "4"),
        ("退款是多少？", "退款金额是120元。订单金额是210元。", "退款是210元。", "退款应该是120元"),
        ("Book it for me.", "The only free date is 24 May 2026.", "Booked: the date is 25 May 2026.", "2026-05-24"),
    ],
)
def test_answers_of_every_type_are_followed(request_, page, final, expected):
    answer = ask([says("user", request_, kind="task"), says("scout", page), says("lead", final)], expected)
    assert (answer.departure.seen[0].event, answer.lost.event) == ("p1", "p2")


@pytest.mark.parametrize("expected", ["3", "The refund should be $119"])
def test_a_chance_match_or_a_near_value_was_not_seen(expected):
    answer = ask(REFUND, expected)
    assert (answer.departure.fate, answer.lost) == ("not-seen", None)


def test_an_output_that_holds_the_value_is_said_to():
    answer = ask([says("clerk", "The wait is 21 days.")], "three weeks")
    assert (answer.departure.fate, answer.lost) == ("present", None)


def test_a_finding_on_the_same_step_stays_the_divergence_and_one_elsewhere_does_not():
    analysis = analyse(
        says("clerk", '{"free_lockers": 57, "closing_time": "21:30"}', kind="tool_result", tool="lockers"),
        says("clerk", "There are 75 free lockers. Closing time is 21:30."),
        says("writer", "There are 75 free lockers.", kind="output"),
    )
    assert why(analysis, expected="57 free lockers").divergence.at.event == "p1"
    other = why(analysis, expected="Closing time is 21:30")
    assert (other.divergence, other.lost.event) == (None, "p2")
    assert [(suspect.ref.event, suspect.proven) for suspect in other.suspects[:2]] == [("p2", False), ("p1", True)]


def test_a_word_in_a_field_is_followed_and_the_users_own_choice_is_named():
    records = [
        says("user", "I want the window seat.", kind="task"),
        *calls("book_seat", '{"seat": "aisle", "meal": "fish"}', "Done."),
        says("clerk", "All set.", kind="output"),
    ]
    answer = ask(records, "The seat should be window")
    assert (answer.departure.fate, answer.lost.event, answer.lost.quote) == ("replaced", "p1", '"seat": "aisle"')
    assert "user gave" not in answer.verdict
    records.insert(1, says("user", "No, make it an aisle seat."))
    assert "The user gave that value too, at p1." in ask(records, "The seat should be window").verdict


def test_an_option_that_the_request_lists_was_not_found_and_lost():
    records = [says("user", "Falmouth or Poole?", kind="task"), says("scout", "Falmouth"), says("lead", "Poole")]
    answer = ask(records, "Falmouth")
    assert (answer.departure.fate, answer.lost) == ("not-assessed", None)


def test_values_that_are_not_followed_are_counted():
    answer = why(analyse(*REFUND), expected=", ".join(f"${amount}" for amount in range(501, 511)))
    assert answer.departure.summary.endswith("Of 10 missing values, only the first 8 were followed.")
