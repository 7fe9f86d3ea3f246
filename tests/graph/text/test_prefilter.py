"""The prefilter in front of a regular expression never changes a result."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headwater.graph.text.prefilter import FilteredPattern


@pytest.mark.parametrize(
    ("source", "text"),
    [(r"no \w+ found", "no données found"), (r"exit\s\d", "exit\xa0３"), (r"[\w-]:", "态:"), (r"x\Z", "\ud800x")],
)
def test_classes_match_beyond_ascii(source, text):
    assert FilteredPattern(source).search(text)


def test_a_text_without_a_match_does_not_pass():
    assert not FilteredPattern(r"(?<!\d)0 rows", "killed", ignore_case=True).may_match("no rows were skipped")


def joined(template, parts):
    return st.tuples(parts, parts).map(lambda pair: template.format(*pair))


SOURCES = st.recursive(
    st.sampled_from(
        ["a", "ab", "Ba", "c", "[ab]", "[^a]", "[a-c]", ".", r"\w", r"\ba", "(?!ab)", r"(?<!\w)", "(?i:B)"]
    ),
    lambda parts: st.one_of(
        joined(template, parts) for template in ("{}{}", "(?:{}|{})", "({})?{}", "(?:{})+{}", "(?:{}){{0,2}}?{}")
    ),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(SOURCES, st.text("abcABé ", max_size=8), st.booleans())
def test_a_search_finds_what_re_finds(source, text, ignore_case):
    expected = re.search(source, text, re.IGNORECASE if ignore_case else 0)
    assert repr(FilteredPattern(source, ignore_case=ignore_case).search(text)) == repr(expected)
