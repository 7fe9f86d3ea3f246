"""The token, and the look-up of a word or phrase in the lexicon."""

from collections.abc import Container

from msgspec import Struct

from headwater.graph.text.cues import CONTENT_CUES, Cue
from headwater.graph.text.lang import en
from headwater.graph.text.lexicon import CUES, NUMBERS, PERIODS, SCALES, WORDS, term
from headwater.graph.text.numerals import read_number
from headwater.graph.text.units import MONEY, UNITS, Unit
from headwater.graph.text.values import Value, ValueKind

BRACKET_DEPTH = {"(": 1, "（": 1, "[": 1, ")": -1, "）": -1, "]": -1}

_CUES_OF_PLAIN_WORDS = ((), (Cue.STOP_WORD,))
_FRACTION_STEP = 0.05  # "A third" stands for anything that rounds to it at about this precision.
_CAPITALS_THAT_ARE_NOT_UNITS = frozenset("G M T S D H Mi".split())  # Unlike g, m, t, s, d, h and mi.

# For each beginning of a phrase, the words that can come next.
NEXT_WORDS: dict[str, set[str]] = {}
for _phrase in (word.split("_") for word in WORDS):
    for _length in range(1, len(_phrase)):
        NEXT_WORDS.setdefault("_".join(_phrase[:_length]), set()).add(_phrase[_length])


class Token(Struct, gc=False):
    """A word, phrase, number or punctuation mark.

    `text` is verbatim, with the space before it, so that tokens join into a quote. `word` is the form that was looked
    up. A plain token adds nothing to its clause but its terms.
    """

    text: str
    word: str
    terms: tuple[str, ...] = ()
    cues: tuple[Cue, ...] = ()
    number: tuple[float, float] | None = None
    unit: Unit | None = None
    value: Value | None = None
    continues: Container[str] = ()  # The words that follow it in some phrase.
    is_plain: bool = False


def look_up(text: str, word: str) -> Token:
    """Return the token for `text`, whose lower-case form is `word`."""
    if word[0] in "0123456789":
        return Token(text, word, number=read_number(word))
    if word[-1] == "t" and en.NEGATED_VERB.fullmatch(word):
        word = "not"
    elif word not in WORDS:
        word = word.removesuffix("'s")
    unit = None if text.strip() in _CAPITALS_THAT_ARE_NOT_UNITS else UNITS.get(word)
    token = Token(text, word, (), CUES.get(word, ()), None, unit, None, NEXT_WORDS.get(word, ()))
    if word in NUMBERS:
        token.number = (NUMBERS[word], 1 if NUMBERS[word] % 1 == 0 else _FRACTION_STEP)
    elif word in PERIODS:
        token.terms = (term(PERIODS[word]),)
    elif _is_content(token):
        token.terms = (term(unit.name if unit else word.partition("_")[0]),)
        if text.lstrip()[0].isupper() and not (token.cues or unit):
            token.value = Value(ValueKind.NAME, token.terms[0], text.strip())
    has_role = token.number or token.value or token.cues not in _CUES_OF_PLAIN_WORDS
    token.is_plain = not has_role and word not in BRACKET_DEPTH
    return token


def _is_content(token: Token) -> bool:
    part_of_an_amount = token.word in SCALES or (token.unit is not None and token.unit.dimension == MONEY)
    is_word = len(token.word) > 1 and token.word[0].isalpha()
    return is_word and not part_of_an_amount and CONTENT_CUES.issuperset(token.cues)
