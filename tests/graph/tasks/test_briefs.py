"""The parts of a brief, and what a receipt declares."""

import pytest

from headwater.graph.tasks.briefs import declared_failure, deliverable_files, missing_parts
from tests.support import run_of


def test_a_blank_part_is_missing_but_a_brief_that_is_not_on_record_lacks_nothing():
    brief = {"context": "Q3 close", "deliverable": "a.csv", "boundary": " ", "report_format": "Missing"}
    run = run_of({"agent": "a", "kind": "task", "brief": brief}, {"agent": "a", "kind": "task", "text": "Go."})
    assert [missing_parts(task) for task in run.events] == [["boundary", "report_format", "failure_semantics"], []]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("GAVE_UP: denied", "gave_up"),
        ("Degraded, one table", "degraded"),
        ("放弃", "gave_up"),
        ("not degraded", None),
    ],
)
def test_a_failure_is_declared_by_the_opening_words(words, expected):
    assert declared_failure(words) == expected


@pytest.mark.parametrize(
    ("deliverable", "expected"),
    [
        ("report.md", {"report.md": True}),
        ("Check sales.csv and write to out/a.csv and b.csv", {"sales.csv": False, "out/a.csv": True, "b.csv": True}),
        ("读取 in.csv，生成 out.csv", {"in.csv": False, "out.csv": True}),
        ("A Node.js page for example.com", {}),
        (None, {}),
    ],
)
def test_a_deliverable_names_inputs_and_outputs(deliverable, expected):
    assert deliverable_files(deliverable) == expected
