"""The word lists of every language, merged for look-up.

A list is a string of lower-case words, with `_` for the spaces in a phrase. Synonyms have a group on each line. A line
of opposites holds groups that exclude each other, with bars between them.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import permutations

from Stemmer import Stemmer

from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.units import UNITS

_stem: Callable[[str], str] = Stemmer("english", 0).stemWord

NUMBERS, SCALES = en.NUMBERS | zh.NUMBERS, en.SCALES | zh.SCALES
PERIODS = {word: unit for unit, words in (*en.PERIODS.items(), *zh.PERIODS.items()) for word in words.split()}
CUES: dict[str, tuple[Cue, ...]] = {}
for _cue, _words in (*en.CUES.items(), *zh.CUES.items()):
    CUES |= {word: (*CUES.get(word, ()), _cue) for word in _words.split()}

_SYNONYM_GROUPS = map(str.split, (en.SYNONYMS + zh.SYNONYMS).splitlines())
_SYNONYMS = {_stem(word): _stem(group[0]) for group in _SYNONYM_GROUPS for word in group}


def term(word: str) -> str:
    """Return the normal form that a lower-case word shares with its inflections and synonyms."""
    stem = _stem(word)
    return _SYNONYMS.get(stem, stem)


OPPOSITES: defaultdict[str, set[str]] = defaultdict(set)
for _line in (en.OPPOSITES + zh.OPPOSITES).splitlines():
    for _one, _other in permutations(_line.split("|"), 2):
        for _word in _one.split():
            OPPOSITES[term(_word)].update(map(term, _other.split()))

WORDS = {*NUMBERS, *SCALES, *PERIODS, *CUES, *UNITS, *zh.MEASURE_WORDS.split(), *zh.CONTENT.split()}
WORDS.update((en.SYNONYMS + en.OPPOSITES + zh.SYNONYMS + zh.OPPOSITES).split())
