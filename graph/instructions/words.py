"""Split an instruction into words: markers, verbs, names, amounts and plain terms."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from msgspec import Struct

from headwater.graph.instructions.terms import GLOSSARY, VERBS, folded, term
from headwater.graph.text.han import has_chinese
from headwater.graph.text.lang import zh
from headwater.graph.text.lang.en_instructions import ENGLISH_INSTRUCTIONS as EN
from headwater.graph.text.lang.zh_instructions import CHINESE_INSTRUCTIONS as ZH
from headwater.graph.text.markers import Marker
from headwater.graph.text.prefilter import Prefilter

_NAME = (
    r"`[^`\n]{1,120}`|(?<![\w-])--?[a-z][\w-]*|(?:https?|s3|gs)://[\w./:@%~*-]*[\w/*]"
    r"|(?<![\w.~/*@-])(?=[\w.~/*@-]{0,120}?(?:[/_*@]|\.[a-z]|[a-z]-?\d))[\w.~/*@-]{0,120}[\w/*]"
)
_AMOUNT = r"[$€£¥]\s?\d[\d,]*(?:\.\d+)?k?|\d[\d,]*(?:\.\d+)?\s?(?:万元?|元|块|(?:usd|eur|gbp|dollars|euros|pounds)\b)"
_PIECE = re.compile(rf"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[{zh.CHARACTERS}]+")
_CAMEL_CASE = re.compile(r"[a-z]{2,}[A-Z]\w+")
_EMPHASIS = re.compile(r"(?<![\w/.*])\*\*(?=\w)|(?<=[\w.:!`])\*\*(?![/.])")


class Word(Struct, frozen=True, gc=False):
    """A marker, a name such as a path or a command, an amount of money, or a plain word with its terms."""

    text: str
    marker: Marker | None = None
    name: str = ""
    amount: float | None = None
    terms: tuple[str, ...] = ()

    @property
    def verb(self) -> str | None:
        return self.terms[0] if self.terms and self.terms[0] in VERBS and not self.name else None


Words = Sequence[Word]


@lru_cache(maxsize=1 << 12)
def words_of(sentence: str) -> tuple[Word, ...]:
    """Return a sentence's words, without fillers."""
    sentence = _without_emphasis(sentence)
    text, may_be_chinese = folded(sentence), not sentence.isascii()
    found: list[Word | None] = []
    end = 0
    for match in _pattern(may_be_chinese).finditer(text):
        if may_be_chinese:
            found += _unknown_chinese(text[end : match.start()])
        start, end = match.span()
        found.append(_word(match.lastgroup or "", sentence[start:end]))
    return (*filter(None, found), *_unknown_chinese(text[end:]))


@lru_cache(maxsize=1 << 14)
def _word(kind: str, written: str) -> Word | None:
    """Return the word for one match of `_pattern`, where `kind` names the group that matched. A filler gives None."""
    text = folded(written)
    if kind == "name" or _CAMEL_CASE.fullmatch(written):
        return Word(written, name=text.strip("`"), terms=tuple(terms_of(written)))
    if kind == "amount":
        scale = 10_000 if "万" in text else 1000 if text.endswith("k") else 1
        return Word(written, amount=float(re.sub(r"[^\d.]", "", text)) * scale)
    if kind == "plain":
        return Word(written, terms=(term(text.removesuffix("'s")),))
    marker = Marker(kind.removeprefix("zh_"))
    return None if marker in (Marker.FILLER, Marker.STOP_WORD) else Word(written, marker)


def _without_emphasis(text: str) -> str:
    return _EMPHASIS.sub("", text) if "**" in text else text


def marker_test(*markers: Marker) -> Callable[[str], bool]:
    """Return a quick test that is true of every text in whose sentences `words_of` would find one of the markers."""
    english = [p if "(?=" in p else f"{p}(?:[^a-z]|$)" for marker in markers for p in EN.markers[marker].split()]
    chinese = [pattern for marker in markers for pattern in ZH.markers.get(marker, "").split()]
    prefilter = Prefilter(f"(?:^|[^a-z])(?:{_alternatives(english)})|{_alternatives(chinese)}")
    # An escape or a tag can hide a marker until the text is split into sentences.
    return lambda text: "\\" in text or "<" in text or prefilter.may_match(folded(_without_emphasis(text)))


def terms_of(text: str) -> Iterator[str]:
    """Yield the terms of an identifier, a path or a value, such as `sendEmail` or `prod/orders.sql`."""
    yield from re.findall(r"\b20\d\d(-[01]\d)\b", text)  # The month of a date.
    for piece in _PIECE.findall(text):
        if has_chinese(piece):
            yield from terms_in(words_of(piece))
        else:
            yield term(piece.lower())


def terms_in(words: Iterable[Word]) -> frozenset[str]:
    return frozenset([term for word in words for term in word.terms])


def names_in(words: Iterable[Word]) -> list[str]:
    return [word.name for word in words if word.name]


def has(words: Iterable[Word], *markers: Marker) -> bool:
    for word in words:  # noqa: SIM110 - `any` takes longer over a few words.
        if word.marker in markers:
            return True
    return False


def partition(words: Words, *markers: Marker) -> tuple[Words, Word | None, Words]:
    """Return the words before the first of the markers, that marker, and the words after it."""
    for index, word in enumerate(words):
        if word.marker in markers:
            return words[:index], word, words[index + 1 :]
    return words, None, ()


def split(words: Words, *markers: Marker) -> list[Words]:
    """Return the stretches of words between the markers, without empty ones."""
    cuts = [-1, *(index for index, word in enumerate(words) if word.marker in markers), len(words)]
    return [words[start + 1 : stop] for start, stop in pairwise(cuts) if stop > start + 1]


def _unknown_chinese(text: str) -> list[Word]:
    """Return a word for each stretch of Chinese that no list has, with its pairs of characters as terms."""
    stretches = re.findall(f"[{zh.CHARACTERS}]{{2,}}", text) if not text.isascii() else ()
    return [Word(stretch, terms=tuple(map("".join, pairwise(stretch)))) for stretch in stretches]


def _alternatives(patterns: Iterable[str]) -> str:
    return "|".join(patterns).replace("_", r"\s")


def _marker_pattern(patterns: Mapping[Marker, str], prefix: str = "") -> str:
    """Return a pattern for all markers. Each ends in an empty group that names it, which costs less than a full one."""
    return "|".join(f"(?:{_alternatives(patterns[m].split())})(?P<{prefix}{m}>)" for m in Marker if m in patterns)


@cache
def _pattern(with_chinese: bool) -> re.Pattern[str]:
    markers = rf"(?:{_marker_pattern(EN.markers)})(?:(?<![a-z])|(?![a-z0-9']|-[a-z]))"
    plain = r"[a-z]+(?:'s)?|\d+"
    if with_chinese:
        known = sorted(filter(has_chinese, GLOSSARY), key=len, reverse=True)
        markers += f"|(?!{'|'.join(word for word in known if len(word) > 1)})(?:{_marker_pattern(ZH.markers, 'zh_')})"
        plain = "|".join([*known, plain])
    name_or_amount = rf"(?![a-z]++[\s,])(?:(?P<amount>{_AMOUNT})|(?P<name>{_NAME}))"  # Letters alone are neither.
    return re.compile(rf"(?=\S)(?:{name_or_amount}|{markers}|(?P<plain>{plain}))", re.ASCII)
