"""The outline of a trace: the little that it takes to tell which traces are one run, so that no spans need be kept.

Texts are held as hashes. An outline is plain data, and can be stored as JSON.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from operator import itemgetter
from typing import NamedTuple

from headwater.loaders.building.quotes import unescaped, words
from headwater.loaders.messages.delegation import brief_parts
from headwater.loaders.messages.model import Role
from headwater.loaders.messages.text_patterns import ANSWER_TOOLS
from headwater.loaders.spans.span import Span, SpanKind
from headwater.loaders.util import collapse_spaces, strings

_MIN_MATCH_BYTES = 40  # Shorter texts agree by chance.
_HEAD_WORDS = 3  # An answer is sought by its first words, and one with fewer is not sought.
_RECENT_PROMPTS = 256  # Traces of one application share their system prompts.


def text_hash(text: str) -> int:
    """Return a hash that is the same in every process; 0 for no text."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=7).digest()) if text else 0


class ToolOutline(NamedTuple):
    number: int  # Of the span in its trace.
    began: float
    ended: float
    asked: Sequence[int]  # The parts of the call's arguments.
    returned: Sequence[int]  # The result, and each string in it.


class Wording(NamedTuple):
    """An answer as it is sought in prompts, whatever its case, spacing, punctuation and escaping."""

    head: str
    last_word: str
    length: int
    hash: int


class Quotation(NamedTuple):
    """A place in a prompt that holds some trace's whole answer."""

    prompt: int  # Its number in the trace.
    start: int  # In words.
    length: int
    wording: int
    is_own: bool  # Whether the trace produced that text itself.
    began: float  # Of the first span with that prompt.
    path: str


class Prompts(NamedTuple):
    """A trace's distinct prompts, each with the start and the file of its first span; and its own texts."""

    texts: list[tuple[str, float, str]]
    own: set[int]


@dataclass(slots=True, eq=False)
class Outline:
    trace: str
    path: str  # This and the next two are those of the first span.
    position: int
    began: float
    ended: float
    request: int
    answer: int
    request_is_distinctive: bool
    answer_is_distinctive: bool
    wording: Wording | None
    tools: Sequence[ToolOutline]
    has_events: bool  # Whether the trace is sure to give an event.
    quotations: Sequence[Quotation] = ()


def outline_of(spans: list[Span]) -> Outline:
    """Return the outline of one trace's spans, which are in order of time. `AnswerFinder` gives its quotations."""
    first, request, answer = spans[0], _request(spans), answer_of(spans)
    request_is_distinctive, answer_is_distinctive = (len(t.encode()) >= _MIN_MATCH_BYTES for t in (request, answer))
    return Outline(
        trace=first.trace,
        path=first.record.place.path,
        position=first.record.place.position or 0,
        began=first.began,
        ended=max(span.ended for span in spans),
        request=text_hash(request),
        answer=text_hash(answer),
        request_is_distinctive=request_is_distinctive,
        answer_is_distinctive=answer_is_distinctive,
        wording=_wording(answer) if answer_is_distinctive else None,
        tools=[_tool_outline(number, span) for number, span in enumerate(spans) if span.call],
        has_events=any(s.kind is SpanKind.MODEL or (s.call and s.call.tool not in ANSWER_TOOLS) for s in spans),
    )


def _speakers(spans: list[Span]) -> list[Span]:
    models = [span for span in spans if span.kind is SpanKind.MODEL and span.reply]
    return models or [span for span in spans if span.kind is SpanKind.AGENT]


def _request(spans: list[Span]) -> str:
    asked = (m.text for span in _speakers(spans)[:1] for m in reversed(span.prompt) if m.role is Role.USER)
    return collapse_spaces(next(asked, ""))


def answer_of(spans: list[Span]) -> str:
    answering = [span for span in _speakers(spans) if span.answer]
    return collapse_spaces(max(reversed(answering), key=lambda span: span.ended).answer) if answering else ""


def _tool_outline(number: int, span: Span) -> ToolOutline:
    assert span.call
    result = span.result.text if span.result else ""
    return ToolOutline(
        number, span.began, span.ended, _hashes(brief_parts(span.call)), _hashes([result, *strings(result)])
    )


def _hashes(texts: Iterable[str]) -> list[int]:
    return list({text_hash(collapse_spaces(text)) for text in set(texts)})


def _wording(answer: str) -> Wording | None:
    found = words(unescaped(answer))
    if len(found) < _HEAD_WORDS:
        return None
    return Wording(" ".join(found[:_HEAD_WORDS]), found[-1], len(found), text_hash(" ".join(found)))


def prompts_of(spans: list[Span]) -> Prompts:
    own = {message.text for span in spans for message in (*span.reply, span.result) if message}
    own_hashes = set(_hashes(own))
    first_spans = {message.text: span for span in reversed(spans) for message in span.prompt}
    new = ((text, span) for text, span in first_spans.items() if text not in own)
    texts = [
        (text, s.began, s.record.place.path) for text, s in new if text_hash(collapse_spaces(text)) not in own_hashes
    ]
    return Prompts(texts, own_hashes)


class AnswerFinder:
    """Finds the answers of traces in prompts."""

    def __init__(self, outlines: Iterable[Outline]) -> None:
        self._ends: dict[tuple[str, ...], dict[int, set[str]]] = {}  # By first words, the last words at each length.
        self._answers: dict[int, set[int]] = {}  # By the hash of their wording.
        for outline in outlines:
            if wording := outline.wording:
                lengths = self._ends.setdefault(tuple(wording.head.split(" ")), {})
                lengths.setdefault(wording.length, set()).add(wording.last_word)
                self._answers.setdefault(wording.hash, set()).add(outline.answer)
        self._found_in = lru_cache(_RECENT_PROMPTS)(lambda prompt: list(self._search(prompt)))

    def quotations(self, prompts: Prompts) -> list[Quotation]:
        return [
            Quotation(number, start, length, wording, not self._answers[wording].isdisjoint(prompts.own), began, path)
            for number, (text, began, path) in enumerate(prompts.texts if self._ends else ())
            for start, length, wording in self._found_in(text)
        ]

    def _search(self, prompt: str) -> Iterator[tuple[int, int, int]]:
        found = words(unescaped(prompt))
        heads = zip(*(found[skipped:] for skipped in range(_HEAD_WORDS)), strict=False)
        for start, ends in filter(itemgetter(1), enumerate(map(self._ends.get, heads))):
            for length, last_words in (ends or {}).items():
                ends_alike = start + length <= len(found) and found[start + length - 1] in last_words
                if ends_alike and (wording := text_hash(" ".join(found[start : start + length]))) in self._answers:
                    yield start, length, wording
