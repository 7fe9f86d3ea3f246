"""Finding earlier texts inside a prompt, word for word but whatever the case, spacing, punctuation and escaping."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter

from headwater.loaders.util import collapse_spaces

_UNSPACED = "\u2e80-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"\\[nrt]|([{_UNSPACED}](?<=\w)|[^\W{_UNSPACED}]+)")
_ESCAPED_SPACE = re.compile(r"\\[nrt]")
_ASCII_WORDS = {code: chr(code).lower() if _WORD.match(chr(code)) else " " for code in range(128)}
_ESCAPE = re.compile(r"(?<!\\)\\u(?![dD][89a-fA-F]|00[0-9])([0-9a-fA-F]{4})")
_KEY_WORDS = 3
_MAX_HOLDERS = 6  # Of texts that share a key, only the latest are tried.
_MIN_WHOLE_BYTES = 12  # Shorter texts, and shorter parts of texts, agree by chance.
_MIN_PART_BYTES = 60

GAP = "[…]"


@dataclass(frozen=True, slots=True)
class Quote:
    source: str
    start: int
    end: int
    whole: bool


def unescaped(text: str) -> str:
    """Return the text without JSON's `\\uXXXX`, which hides non-Latin text that was pasted into a prompt."""
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "\\u" in text else text


def words(text: str) -> list[str]:
    if text.isascii():  # The same words, several times as quickly.
        return (_ESCAPED_SPACE.sub(" ", text) if "\\" in text else text).translate(_ASCII_WORDS).split()
    return [word.lower() for word in _WORD.findall(text) if word]


def without(text: str, quotes: list[Quote]) -> str:
    """Return the text with `GAP` in the place of each quote."""
    kept, start = [], 0
    for quote in quotes:
        kept.append(text[start : quote.start])
        start = quote.end + (text[quote.end : quote.end + 1] in (".", "。", "!", "?"))
    return GAP.join([*kept, text[start:]])


class QuoteIndex:
    """Texts are indexed when first searched, so a run without prompts pays nothing."""

    def __init__(self) -> None:
        self._waiting: list[tuple[str, str]] = []
        self._sources: defaultdict[str, list[str]] = defaultdict(list)  # By whole text.
        self._plain: dict[str, str] = {}  # Each prompt repeats the texts of the one before.
        self._texts: list[tuple[str, list[str]]] = []
        self._keys: defaultdict[tuple[str, ...], list[tuple[int, int]]] = defaultdict(list)

    def add(self, source: str, text: str) -> None:
        self._waiting.append((source, text))

    def exact(self, text: str) -> list[str]:
        """Return the sources that say exactly this, white space and escaping aside."""
        self._index()
        if (plain := self._plain.get(text)) is None:
            plain = self._plain[text] = collapse_spaces(unescaped(text))
        return self._sources.get(plain, [])

    def find(self, prompt: str) -> Iterator[Quote]:
        """Yield the quotes in a prompt from left to right, without overlaps, preferring the longest and the latest."""
        self._index()
        prompt_words = words(prompt) if self._keys else []
        positions: list[re.Match[str]] = []  # Slow to find, and needed only if there is a quote.
        keys = zip(*(prompt_words[skipped:] for skipped in range(_KEY_WORDS)), strict=False)
        floor = 0
        for at, holders in filter(itemgetter(1), enumerate(map(self._keys.get, keys))):
            found = (self._match(prompt_words, at, floor, *holder) for holder in holders or ()) if at >= floor else ()
            if best := max(filter(None, found), default=None):
                length, whole, number, start = best
                floor = start + length
                positions = positions or [match for match in _WORD.finditer(prompt) if match[1]]
                yield Quote(self._texts[number][0], positions[start].start(), positions[floor - 1].end(), whole)

    def _match(
        self, prompt_words: list[str], at: int, floor: int, number: int, offset: int
    ) -> tuple[int, bool, int, int] | None:
        """Return the length, wholeness, text number and start of the match round `at`; None if it is too short."""
        text, shift = self._texts[number][1], offset - at
        start, end = at, at + _KEY_WORDS
        while start > floor and start + shift > 0 and prompt_words[start - 1] == text[start + shift - 1]:
            start -= 1
        while end < len(prompt_words) and end + shift < len(text) and prompt_words[end] == text[end + shift]:
            end += 1
        whole = end - start == len(text)
        size = len(" ".join(prompt_words[start : min(end, start + _MIN_PART_BYTES)]).encode(errors="replace"))
        return (end - start, whole, number, start) if size >= (_MIN_WHOLE_BYTES if whole else _MIN_PART_BYTES) else None

    def _index(self) -> None:
        for source, text in self._waiting:
            self._sources[collapse_spaces(text := unescaped(text))].append(source)
            text_words = words(text)
            keys = {
                tuple(text_words[at : at + _KEY_WORDS]): at for at in reversed(range(0, len(text_words), _KEY_WORDS))
            }
            for key, offset in keys.items():
                holders = self._keys[key]
                holders.append((len(self._texts), offset))
                del holders[:-_MAX_HOLDERS]
            self._texts.append((source, text_words))
        self._waiting.clear()
