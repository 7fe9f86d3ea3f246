"""Tell, without parsing a text, that none of its clauses can have a cue."""

import re
from functools import cache

from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.prefilter import Prefilter

_WORD_BREAK = r"(?:[\W_]|\\[nrt]|<[^<>]*>)*"  # Parsing also drops escaped white space and tags.


def may_have_cue(text: str, *cues: Cue) -> bool:
    """Return False only if no clause of the text has any of the cues. Any Chinese text may have them."""
    return _filter_for(cues).may_match(text)


@cache
def _filter_for(cues: tuple[Cue, ...]) -> Prefilter:
    words = {word for cue in cues for word in en.CUES[cue].split()}
    in_any_case = "|".join(map(_spellings, words))
    in_camel_case = "|".join(f"{re.escape(word[0].upper())}(?i:{_spellings(word[1:])})" for word in words)
    after_a_break = rf"(?:^|[^A-Za-z]|\\[nrt])(?i:{in_any_case})"
    contraction = r"(?i:n['’]t|cannot)" * any(word.startswith("not") for word in words)
    return Prefilter(rf"(?:{after_a_break}|{in_camel_case})(?:[^a-z]|$)", contraction, rf"[{zh.CHARACTERS}]|\\u")


def _spellings(word: str) -> str:
    return re.escape(word).replace("_", _WORD_BREAK).replace("'", "['’]")
