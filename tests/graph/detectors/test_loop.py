"""Calls and handoffs that come round with nothing new."""

import pytest

from tests.support import analyse, tool_use


def loops(*rounds):
    found = analyse(*(record for records in rounds for record in records)).findings
    return [finding for finding in found if finding.kind == "loop" and finding.severity != "low"]


def test_the_same_error_is_one_finding_from_the_first_repeat():
    [loop] = loops(*(tool_use("./load.sh", f"try {n}: no such column (took 0.{n}s)", exit_code=1) for n in range(5)))
    assert (loop.origin.event, loop.at.event, loop.reached) == ("p0", "p2", ("p4", "p6", "p8"))


def test_the_label_of_a_round_is_no_difference():
    labels = ["Attempt 1", "Retry 2", "Retry 3", "Retry 4"]
    assert loops(*(tool_use("./load.sh", f"{label} failed: no such column", exit_code=1) for label in labels))


@pytest.mark.parametrize(
    "outputs",
    [
        ["Error: refused"] * 3,
        ["Error: refused"] * 5 + ["saved"],
        ["pending"] * 6,
        ["pending"] * 12 + ["done"],
        [f"copied {n}0%" for n in range(10)],
    ],
)
def test_retries_and_polling_are_no_loop(outputs):
    assert not loops(*(tool_use("job 7", output, "job_status") for output in outputs))


def test_polling_without_end():
    assert loops(*[tool_use("job 7", "pending", "job_status")] * 12)


def test_a_test_run_after_each_new_edit_is_no_loop_but_undoing_the_edit_is():
    def tries(*edits):
        return [tool_use(edit, "ok", "edit_file") + tool_use("pytest", "1 failed, 2 passed") for edit in edits]

    assert not loops(*tries(*"abcdef"))
    assert loops(*tries(*"ababab"))


def handoff(agent, to, text):
    return {"agent": agent, "kind": "task", "to": to, "text": text}


def test_a_request_passed_back_and_forth():
    [loop] = loops(*[[handoff("billing", "baggage", "A bag fee."), handoff("baggage", "billing", "A refund.")]] * 4)
    assert (loop.origin.event, loop.at.event) == ("p0", "p2")


def test_a_worker_that_rewords_the_same_failure():
    replies = ["It is paywalled.", "We lack a subscription.", "Try a library loan.", "Nothing has changed."]
    fetch = [handoff("lead", "coder", "Get the paper."), *tool_use("/paper", "403 Forbidden", "http_get")]
    assert loops(*([*fetch, {"agent": "coder", "to": "lead", "text": reply}] for reply in replies))


def test_one_brief_for_each_item_is_no_loop():
    done = {"agent": "clerk", "to": "lead", "text": "Filed."}
    assert not loops(*([handoff("lead", "clerk", f"File invoice {n} in the archive."), done] for n in range(6)))
