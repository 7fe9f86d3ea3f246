"""Lines that are labelled as the final answer."""

import pytest

from headwater.graph.text.final_answer import closing_answers, final_answers


@pytest.mark.parametrize(
    ("text", "labelled", "closes_the_run"),
    [
        ("Done.\nFINAL ANSWER: 70\nbye", ["FINAL ANSWER: 70"], True),
        ("FINAL ANSWER:\n70", ["FINAL ANSWER:\n70"], True),
        ("Final Answer: 70", ["Final Answer: 70"], False),
        ("End with FINAL ANSWER: a number", ["FINAL ANSWER: a number"], False),
        ("**最終答案**：70", ["最終答案**：70"], False),
        ("FINAL ANSWER:", [], False),
    ],
)
def test_only_a_line_in_capitals_closes_a_run(text, labelled, closes_the_run):
    assert ([found[0] for found in final_answers(text)], bool(closing_answers(text))) == (labelled, closes_the_run)
