import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headwater.graph.instructions.sentences import sentences_in
from headwater.graph.instructions.words import marker_test, words_of
from headwater.graph.text.lang.en_instructions import ENGLISH_INSTRUCTIONS
from headwater.graph.text.lang.zh_instructions import CHINESE_INSTRUCTIONS
from headwater.graph.text.markers import Marker

RULE_MARKERS = (Marker.BAN, Marker.NO, Marker.LIMIT, Marker.READ_ONLY, Marker.BEFOREHAND, Marker.ONLY, Marker.REQUIRES)
TESTS = {marker: marker_test(marker) for marker in RULE_MARKERS}
PATTERNS = [words.markers.get(m, "") for words in (ENGLISH_INSTRUCTIONS, CHINESE_INSTRUCTIONS) for m in RULE_MARKERS]
PIECES = [*sorted(set(re.findall(r"[^\W_]+", " ".join(PATTERNS)))), "$5", ",", ".", "\n", "**", "’t", "<b>", "NEVER"]


def markers_in(text):
    return {word.marker for sentence in sentences_in(text) for word in sentence.words} & TESTS.keys()


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join))
def test_the_quick_test_passes_every_text_with_a_marker(text):
    assert all(TESTS[marker](text) for marker in markers_in(text))


@pytest.mark.parametrize(
    "text",
    [
        "Do **not** push.",
        "Don’t push.",
        "You can't push.",
        "Ask first\nThen push",
        "Spend under $5.",
        "嚴禁推送",
        "a\\nnever b",
    ],
)
def test_markers_are_found_however_they_are_written(text):
    assert markers_in(text)
    assert all(TESTS[marker](text) for marker in markers_in(text))


def test_a_marker_inside_a_word_does_not_pass():
    assert not marker_test(*RULE_MARKERS)("The notes cannot say who was commonly known.")


def test_the_kinds_of_word():
    words = words_of("Never spend $1.5k on src/a.py")
    assert [word.marker or word.verb or word.amount or word.name for word in words] == [
        Marker.BAN, "buy", 1500, Marker.PREPOSITION, "src/a.py",
    ]  # fmt: skip
