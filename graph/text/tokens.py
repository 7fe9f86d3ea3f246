"""Split a sentence into tokens: words, phrases, numbers and punctuation."""

import re
from functools import lru_cache
from itertools import chain

from headwater.graph.text.dates import MAY, MOMENT, MOMENT_START, read_moment
from headwater.graph.text.han import has_chinese, split_han
from headwater.graph.text.lang import en, zh
from headwater.graph.text.lexicon import WORDS, term
from headwater.graph.text.numerals import DIGITS
from headwater.graph.text.values import Value, ValueKind
from headwater.graph.text.words import NEXT_WORDS, Token, look_up

_LETTER = "A-Za-zÀ-ÖØ-öø-ɏµͰ-ӿ"
_MAX_WORD_CHARACTERS = 120  # A longer stretch without a space is encoded data.

_CHUNK = re.compile(
    r"\s*+(?:"
    + "|".join(
        (
            r"""[a-z]++(?=[ ,;)"]|:(?!/)|\.?$)(?! quarter)|[,.:()"]""",  # Most chunks are these, so they come first.
            f"(?=[0-9A-Zfst])(?={MOMENT_START})(?:{MOMENT})",
            r"""https?://[^\s<>"'`)\]，。；]+(?<![.,;:!?])""",
            r"`[^`\n]{1,80}`",
            r"[0-9]{4}(?=-?Q[1-4])|[0-9]:[0-9](?![0-9])|[A-Z]{1,2}\$|°[CF]",  # 2027-Q3, 3:1, US$, °C
            rf"[{_LETTER}0-9]++(?:(?:[-_./@'’]|(?<=[0-9]),(?=[0-9]{{3}}(?![0-9])))[{_LETTER}0-9]++)*+"
            r"(?:(?<=\.py|\.js|\.ts|\.go|\.rs):[0-9]+|²)?",
            f"[{zh.CHARACTERS}]++",
            r"\S",
        )
    )
    + ")"
)
_LITERAL = re.compile(
    r"""(?![0-9.]+x[0-9]) (?:                             # But not 6x4
        `.*` | https?:.* | .+@.+
      | .*:[0-9]+                                         # app.py:12
      | (?:[A-Z]\.)+[A-Z]                                 # U.K.
      | [0-9]+(?:\.[0-9]+){2,}                            # 3.8.2
      | .*[A-Za-z]{2}\.[a-z]{2,}.* | (?:[\w.-]+/){2}.*    # A file or a host
      | [a-z]{2}(?:-[a-z]+)+-[0-9]                        # eu-west-1
      | [A-Z]+-[0-9].* | .*[A-Za-z][0-9].* | .*_[0-9]+ | (?:.*-)?0[0-9]{2,}  # An id
    )""",
    re.VERBOSE,
)
_INTERNAL_ID = re.compile(r"(?:call|toolu|msg|resp|chatcmpl)[_-]\w{16,}")  # What a model's API calls its own records.
_MOMENT = re.compile(f"(?={MOMENT_START})(?:{MOMENT})")
_BARE_WORD = re.compile(f"[1-9][0-9]{{0,15}}|[a-z]{{1,40}}|(?!{MOMENT_START})[A-Z][a-z]{{0,40}}")
_NUMBER_WITH_UNIT = re.compile(rf"({DIGITS})([A-Za-z]+)")
_PIECE = re.compile(
    rf"{DIGITS}|(?<=_)(?:[mµ]L|[kM]Wh?)\b|[A-Z]?[a-z]+(?:['’][a-z]+)?(?![^\x00-\x7f])|[A-Z]+(?![a-z'’])|[{_LETTER}'’]+|."
)


def tokens_of(sentence: str) -> list[Token]:
    tokens = list(chain.from_iterable(map(_chunk_tokens, _CHUNK.findall(sentence.rstrip()))))
    for index, token in enumerate(tokens):
        if token.continues and index + 1 < len(tokens) and tokens[index + 1].word in token.continues:
            _join_phrase(tokens, index)
        elif token.word == "may" and _may_is_the_month(tokens, index):
            tokens[index] = Token(token.text, "may", value=MAY)
    return tokens


def join_tokens(tokens: list[Token]) -> str:
    return "".join([token.text for token in tokens]).strip()


def _may_is_the_month(tokens: list[Token], index: int) -> bool:
    following = tokens[index + 1].word if index + 1 < len(tokens) else ""
    mid_sentence = index > 0 and tokens[index - 1].word.isalnum()
    return "May" in tokens[index].text and (mid_sentence or following not in en.WORDS_AFTER_MODAL_MAY)


def _join_phrase(tokens: list[Token], start: int) -> None:
    """Replace the tokens of the longest known phrase at `start` with one token."""
    phrase, end, longest = tokens[start].word, start + 1, None
    while end < len(tokens) and tokens[end].word in NEXT_WORDS.get(phrase, ()):
        phrase, end = f"{phrase}_{tokens[end].word}", end + 1
        clause_continues = end < len(tokens) and tokens[end].word.isalnum()
        if phrase in WORDS and not (clause_continues and phrase in en.PHRASES_ONLY_AT_CLAUSE_END):
            longest = phrase, end
    if longest:
        phrase, end = longest
        tokens[start:end] = [look_up("".join([token.text for token in tokens[start:end]]), phrase)]


@lru_cache(maxsize=1 << 14)
def _chunk_tokens(text: str) -> tuple[Token, ...]:
    """Return the tokens of one match of `_CHUNK`."""
    chunk = text.lstrip()
    if _BARE_WORD.fullmatch(chunk):
        return (look_up(text, chunk.lower()),)
    word = _normalized(chunk)
    if has_chinese(chunk[0]):
        return split_han(text)
    if (len(chunk) > _MAX_WORD_CHARACTERS and not word.startswith("http")) or _INTERNAL_ID.fullmatch(chunk):
        return (Token(text, ""),)
    if _MOMENT.fullmatch(chunk):
        return (Token(text, word, value=read_moment(chunk)),)
    if word not in WORDS and not chunk.isalpha() and _LITERAL.fullmatch(chunk):
        terms = () if word.startswith("http") else tuple(map(term, re.findall("[a-z]{3,}", word)))
        return (Token(text, word, terms, value=Value(ValueKind.LITERAL, word.strip("`"), chunk)),)
    is_one_word = word in WORDS or (chunk.isalpha() and chunk[0].isupper())
    pieces = [chunk] if is_one_word else _split_compound(chunk)
    pieces[0] = text[: -len(chunk)] + pieces[0]
    return tuple(_piece_token(piece, len(pieces) > 1) for piece in pieces)


def _split_compound(chunk: str) -> list[str]:
    """Return the parts of a chunk such as "leadTime", "14-day" or "606MHz"."""
    measured = _NUMBER_WITH_UNIT.fullmatch(chunk)
    return list(measured.groups()) if measured else _PIECE.findall(chunk)


@lru_cache(maxsize=1 << 13)
def _piece_token(text: str, in_compound: bool) -> Token:
    if in_compound and _MOMENT.fullmatch(text.strip()):
        return Token(text, _normalized(text), value=read_moment(text.strip()))
    return look_up(text, _normalized(text))


def _normalized(text: str) -> str:
    return text.strip().lower().replace("’", "'")
