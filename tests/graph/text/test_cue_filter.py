"""The quick test for a cue is true wherever parsing finds that cue."""

import pytest

from headwater.graph.text.cue_filter import may_have_cue
from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en
from headwater.graph.text.statements import statements


@pytest.mark.parametrize("cue", [Cue.ALL, Cue.UNDONE, Cue.NEGATION, Cue.PLAN, Cue.SPEAKER])
def test_no_cue_is_missed(cue):
    phrases = [word.replace("_", " ") for word in en.CUES[cue].split()]
    spellings = [
        spelling
        for phrase in phrases
        for spelling in (
            phrase,
            phrase.upper(),
            phrase.replace("'", "’"),
            phrase.replace("not ", "didn’t "),
            phrase.replace(" ", " <b>"),
            phrase.replace(" ", "\\n"),
        )
    ]
    texts = [
        template.format(spelling)
        for spelling in [*spellings, "全部", "沒有", "跳過"]
        for template in ("{}", "We **{}** them.", '{{"note": "x\\n{} rows"}}', "rows-{}")
    ]
    texts += [f"rows{phrase.title()}Now" for phrase in phrases]
    cued = [text for text in texts if any(cue in statement.cues for statement in statements(text))]
    assert len(cued) > len(phrases)
    assert [text for text in cued if not may_have_cue(text, cue)] == []


def test_a_part_of_a_word_is_no_cue():
    assert not may_have_cue("Call the small hall, finally.", Cue.ALL)
