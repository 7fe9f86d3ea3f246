"""Split instructions into sentences and clauses of words."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from headwater.graph.instructions.words import Word, Words, has, words_of
from headwater.graph.text.layout import Form, passages
from headwater.graph.text.markers import Marker as M

READ_CHARACTERS = 50_000  # Of one text. Several times the longest system prompts in use.
_MAX_SENTENCE_CHARACTERS = 600  # A longer one is data.

BANS = (M.BAN, M.KEEP_OUT)
SEPARATORS = (M.OR, M.AND, M.COMMA)
_MAY_END_CLAUSE = frozenset({*SEPARATORS, M.COLON, M.BREAK})


@dataclass(frozen=True, slots=True)
class Sentence:
    quote: str
    words: Words

    @property
    def is_question(self) -> bool:
        return self.quote.endswith(("?", "？"))


@lru_cache(maxsize=1 << 10)
def sentences_in(text: str) -> tuple[Sentence, ...]:
    """Return the sentences of a text, without code. An item under a heading such as "Never:" begins with it."""
    found = []
    for passage in passages(text[:READ_CHARACTERS]):
        if passage.form is not Form.CODE and len(passage.words) <= _MAX_SENTENCE_CHARACTERS:
            heading = words_of(passage.heading[-_MAX_SENTENCE_CHARACTERS:].rstrip("*:： "))
            opens_ban = has(heading[:1], *BANS) and all(word.verb or word.marker for word in heading)
            found.append(Sentence(passage.quote, (*(heading if opens_ban else ()), *words_of(passage.words))))
    return tuple(found)


def clauses(words: Words) -> Iterator[Words]:
    """Yield a sentence's clauses. A comma ends one unless it is in a list, or follows a condition."""
    start = 0
    for index, word in enumerate(words):
        if word.marker not in _MAY_END_CLAUSE:
            continue
        before = words[start:index]
        if word.marker is M.BREAK or _ends_clause(before, word, words[index + 1 :]):
            yield from [before] if before else ()
            start = index + 1
    yield from [words[start:]] if words[start:] else ()


def _ends_clause(before: Words, separator: Word, after: Words) -> bool:
    opens_sentence = has(before[:1], M.CONDITION, M.BEFORE, M.UNTIL, M.EXCEPT) or has(before[-1:], M.BEFOREHAND)
    if (opens_sentence and not has(before, M.COMMA)) or has(after[:1], M.EXCEPT, M.UNTIL, M.CONDITION, M.SOFTENER):
        return False
    if has(before[:1], M.CONDITION):
        return False
    if has(after[:1], *BANS, M.NO, M.KEEP, M.ONLY, M.PERMISSION, M.SPEAKER, M.LISTENER, M.POINTER):
        return True
    if after and after[0].text.lower() == "leave":
        return True
    lacks_object = has(before[:1], *BANS) and len(before) <= 2
    if separator.marker is M.COLON:
        return not (lacks_object or has(before[-1:], M.FORBIDDEN, M.UNCHANGED))
    if separator.marker is M.AND:
        return has(before, *BANS, M.NO) and not lacks_object and bool(after and after[0].verb)
    if separator.marker is M.COMMA:
        in_list = has(after, M.OR, M.AND) or has(before, M.COLON) or bool(after and after[0].name)
        return separator.text == "，" or not in_list
    return False
