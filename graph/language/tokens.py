"""A sentence as words, phrases, numbers and marks, each looked up once and remembered."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, pairwise

from headwater.graph.language import chinese
from headwater.graph.language.cues import CONTENTFUL, Cue
from headwater.graph.language.dates import MOMENT, read_moment
from headwater.graph.language.lexicon import CUES, NUMBERS, PERIODS, SCALES, WORDS, simplified, term
from headwater.graph.language.numerals import DIGITS, HAN_DIGITS, read_number
from headwater.graph.language.units import MONEY, UNITS, Unit
from headwater.graph.language.values import Sort, Value

HAN = "\u3400-\u9fff"
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏµͰ-ӿ"
_LONGEST = 120  # A longer stretch without a space is a blob, not a word.

_CHUNK = re.compile(
    rf"\s*+(?:[a-z]++(?=[ ,]|\.?$)(?! quarter)|(?=[0-9A-Zfst])(?:{MOMENT})|https?://[^\s<>\"'`)\]，。；]++(?<![.,;])"
    rf"|`[^`\n]{{1,80}}`|[0-9]:[0-9](?![0-9])|[A-Z]{{1,2}}\$|°[CF]"
    rf"|[{_LETTER}0-9]++(?:(?:[-_./@'’]|(?<=[0-9]),(?=[0-9]{{3}}(?![0-9])))[{_LETTER}0-9]++)*+(?:(?<=\.py|\.js|\.ts|\.go|\.rs):[0-9]+|²)?|[{HAN}]++|\S)"
)
_MOMENT = re.compile(MOMENT)
_LITERAL = re.compile(
    r"(?![0-9.]+x[0-9])(?:`.*`|.*:[0-9]+|(?:[A-Z]\.)+[A-Z]|https?:.*|.+@.+|[0-9]+(?:\.[0-9]+){2,}|.*[A-Za-z]{2}\.[a-z]{2,}.*|(?:[\w.-]+/){2}.*"
    r"|[A-Z]+-[0-9].*|.*[A-Za-z][0-9].*|.*_[0-9]+|(?:.*-)?0[0-9]{2,})"
)
_PIECE = re.compile(rf"{DIGITS}|[A-Z]?[a-z]+(?:['’][a-z]+)?(?![^\x00-\x7f])|[A-Z]+(?![a-z'’])|[{_LETTER}'’]+|.")
_NOT = re.compile(r"[a-z]+n't|cannot")

_SECOND_WORDS: defaultdict[str, set[str]] = defaultdict(set)
for _phrase in (word.split("_") for word in WORDS if "_" in word):
    _SECOND_WORDS[_phrase[0]].add(_phrase[1])


@dataclass(slots=True)
class Token:
    """`text` is verbatim, with the space before it, so that tokens join to a quote. `word` is its looked-up form."""

    text: str
    word: str
    terms: tuple[str, ...] = ()
    cues: tuple[Cue, ...] = ()
    number: tuple[float, float] | None = None
    unit: Unit | None = None
    value: Value | None = None
    continues: set[str] | None = None


def tokens_of(sentence: str) -> list[Token]:
    tokens = list(chain.from_iterable(map(_split, _CHUNK.findall(sentence))))
    for index, token in enumerate(tokens):
        if token.continues and index + 1 < len(tokens) and tokens[index + 1].word in token.continues:
            _join_phrase(tokens, index)
    return tokens


def in_chinese(text: str) -> bool:
    return not text.isascii() and re.search(f"[{HAN}]", text) is not None


def spelling(tokens: list[Token]) -> str:
    return "".join([token.text for token in tokens]).strip()


def _join_phrase(tokens: list[Token], start: int) -> None:
    for end in range(min(start + 6, len(tokens)), start + 1, -1):
        phrase = "_".join([token.word for token in tokens[start:end]])
        if phrase in WORDS:
            tokens[start:end] = [_word("".join([token.text for token in tokens[start:end]]), phrase)]
            return


@lru_cache(maxsize=1 << 15)
def _split(text: str) -> tuple[Token, ...]:
    chunk = text.lstrip()
    word = chunk.lower().replace("’", "'")
    if "\u3400" <= chunk[0] <= "\u9fff":
        return _bridged(list(_split_han(text)))
    if len(chunk) > _LONGEST and not word.startswith("http"):
        return (Token(text, ""),)
    if _MOMENT.fullmatch(chunk):
        return (Token(text, word, value=read_moment(chunk)),)
    if word not in WORDS and not chunk.isalpha() and _LITERAL.fullmatch(chunk):
        terms = () if word.startswith("http") else tuple(map(term, re.findall("[a-z]{3,}", word)))
        return (Token(text, word, terms, value=Value(Sort.LITERAL, word.strip("`"), chunk)),)
    pieces = [chunk] if word in WORDS or (chunk.isalpha() and chunk[0].isupper()) else _PIECE.findall(chunk)
    pieces[0] = text[: -len(chunk)] + pieces[0]
    return tuple(_word(piece, piece.strip().lower().replace("’", "'")) for piece in pieces)


def _word(text: str, word: str) -> Token:
    if word[0] in "0123456789":
        return Token(text, word, number=read_number(word))
    word = "not" if _NOT.fullmatch(word) else word if word in WORDS else word.removesuffix("'s")
    token = Token(text, word, cues=CUES.get(word, ()), unit=UNITS.get(word), continues=_SECOND_WORDS.get(word))
    if text.strip() in ("G", "M", "T", "S", "D", "H"):
        token.unit = None  # Not gram, metre, tonne or a length of time.
    if word in NUMBERS:
        token.number = (NUMBERS[word], 1 if NUMBERS[word] % 1 == 0 else 0.05)
    elif word in PERIODS:
        token.terms = (term(PERIODS[word]),)
    elif token.unit and token.unit.dimension == MONEY:
        pass
    elif len(word) > 1 and word[0].isalpha() and word not in SCALES and CONTENTFUL.issuperset(token.cues):
        token.terms = (term(token.unit.name if token.unit else word.partition("_")[0]),)
        if text.lstrip()[0].isupper() and not (token.cues or token.unit):
            token.value = Value(Sort.NAME, token.terms[0], text.strip())
    return token


@cache
def _han_words() -> re.Pattern[str]:
    def either(words: list[str]) -> str:
        return "|".join(sorted(words, key=lambda word: (-len(word), word)))

    known = [word for word in WORDS if "\u3400" <= word[0] <= "\u9fff"]
    counted = either([word for word in known if word in UNITS or word in SCALES] + chinese.MEASURE_WORDS.split())
    name = f"[{chinese.SURNAMES}](?:{either(chinese.TITLES.split())})(?![共计额价])|{either(chinese.PLACES.split())}"
    number = f"百分之{HAN_DIGITS}|(?<!第)(?!一[个次份种项])(?:{HAN_DIGITS}|半)(?={counted})"
    name = f"(?!(?:北京|台北)时间)(?:{name})"
    number = f"(?!{either([word for word in known if re.match(HAN_DIGITS, word) and word not in SCALES])})(?:{number})"
    return re.compile(f"(?P<moment>{MOMENT})|(?P<number>{number})|(?P<name>{name})|{either(known)}")


def _split_han(text: str) -> Iterator[Token]:
    """Known words are cut out, and what lies between them is indexed by its pairs of characters."""
    simple, done = simplified(text), 0
    for match in _han_words().finditer(simple):
        word = match[0]
        if len(word) == 1 and not match.lastgroup and word not in CUES and simple[done : match.start()].strip():
            continue  # A lone unit or measure word counts only straight after a number.
        if simple[done : match.start()].strip():
            yield _unknown(text[done : match.start()], simple[done : match.start()].strip())
            done = match.start()
        written, done = text[done : match.end()], match.end()
        if match.lastgroup == "moment":
            yield Token(written, word, value=read_moment(word))
        elif match.lastgroup == "name":
            yield Token(written, word, (word,), value=Value(Sort.NAME, word, written.strip()))
        elif match.lastgroup == "number":
            yield Token(written, word, number=(0.5, 0.1) if word == "半" else read_number(word.removeprefix("百分之")))
            yield from [_word("", "%")] if word.startswith("百分之") else ()
        else:
            yield _word(written, word)
    if done < len(text):
        yield _unknown(text[done:], simple[done:].strip())


def _bridged(tokens: list[Token]) -> tuple[Token, ...]:
    """A known word may be half of a longer one, so the pair of characters across its edge is indexed too."""
    for token, following in pairwise(tokens):
        if all(CONTENTFUL.issuperset(t.cues) and not (t.number or t.unit or t.value) for t in (token, following)):
            token.terms += (token.word[-1] + following.word[0],)
    return tuple(tokens)


def _unknown(text: str, han: str) -> Token:
    return Token(text, han, tuple(han[index : index + 2] for index in range(len(han) - 1)))
