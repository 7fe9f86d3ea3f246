"""The keyword filter in front of a regular expression never changes a result."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headwater.graph.filtered_pattern import FilteredPattern


@pytest.mark.parametrize(
    ("source", "keywords"),
    [
        (r"\bdry[ _-]?run\b", {"dry"}),
        (r"\d+ (?:Failed|failures)|^Killed$", {"failed", "failures", "killed"}),
        (r"failed|fail\b", {"fail"}),
        (r"[测測]\d", {"测", "測"}),
        (r"(?:optional )?ok(?! never)", {"ok"}),
        (r"error|\d+", {""}),
    ],
)
def test_keywords_come_from_the_pattern(source, keywords):
    assert set(FilteredPattern(source).keywords) == keywords


def joined(template, parts):
    return st.tuples(parts, parts).map(lambda pair: template.format(*pair))


SOURCES = st.recursive(
    st.sampled_from(["a", "ab", "Ba", "c", "[ab]", "[^a]", "[a-c]", ".", r"\b", "(?!ab)", "(?<=c)", "(?i:B)"]),
    lambda parts: st.one_of(
        joined(template, parts) for template in ("{}{}", "(?:{}|{})", "({})?{}", "(?:{})+{}", "(?:{}){{0,2}}?{}")
    ),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(SOURCES, st.text("abcAB ", max_size=8), st.sampled_from([0, re.IGNORECASE]))
def test_a_search_finds_what_re_finds(source, text, flags):
    assert repr(FilteredPattern(source, flags=flags).search(text)) == repr(re.search(source, text, flags))
