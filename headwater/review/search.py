"""Finds events by their text, or by a filter."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from headwater.graph.events import Event, Place
from headwater.graph.filters import EventFields, Filter, FindingsByEvent, other_texts
from headwater.graph.findings import QUOTE_LENGTH, Ref
from headwater.graph.run import Run
from headwater.graph.text_pattern import TextPattern
from headwater.loaders.times import parse_time
from headwater.loaders.values import as_text

_CONTEXT_CHARACTERS = 80  # On each side of a match: about one line on screen.
_BETWEEN_SLASHES = re.compile(r"\s*/(.+)/\s*", re.DOTALL)
_PATH_OR_COMMENT = re.compile(r"[\w./~-]+|\*.*", re.DOTALL)  # As in /var/log/ and /* note */.


@dataclass(frozen=True, slots=True)
class Match:
    run: str
    ref: Ref
    place: Place

    def as_json(self) -> dict[str, object]:
        return {"run": self.run, **self.ref.as_json(), "place": str(self.place)}


def parse_filter(query: str) -> Filter:
    """Return a filter whose times may be spelt in any way that a log's may."""
    return Filter(query, parse_time)


def matching_ranks(query: str, run: Run, involved: FindingsByEvent) -> list[int]:
    """Return the indices in `run.ordered` of the events that match a filter."""
    wanted, fields = parse_filter(query), EventFields(run, lambda: involved)
    return [rank for rank, event in enumerate(run.ordered) if wanted.matches(event, fields)]


def search(events: Callable[[], Iterable[Event]], text: str, *, regex: bool = False) -> Iterator[Match]:
    """Yield a match for each event that holds `text`, in any letter case: in its text, other fields or names.

    `text` is a regular expression with `regex`, or if it stands between slashes. A path such as /var/log/ is plain
    text if any event holds the path.
    """
    slashed = None if regex else _BETWEEN_SLASHES.fullmatch(text)
    if not slashed:
        yield from _matches(events(), TextPattern(text) if regex else TextPattern.literal(text))
    elif _PATH_OR_COMMENT.fullmatch(slashed[1]) and any(_matches(events(), TextPattern.literal(text))):
        yield from _matches(events(), TextPattern.literal(text))
    else:
        yield from _matches(events(), TextPattern(slashed[1]))


def _matches(events: Iterable[Event], pattern: TextPattern) -> Iterator[Match]:
    for event in events:
        contents = filter(None, (event.text, as_text(event.value), *other_texts(event)))
        names = filter(None, (event.id, event.agent, event.tool, event.key))
        if match := next(filter(None, map(pattern.search, contents)), None):
            end = min(match.end(), match.start() + QUOTE_LENGTH)
            quote = match.string[max(0, match.start() - _CONTEXT_CHARACTERS) : end + _CONTEXT_CHARACTERS]
            yield Match(event.run, Ref.to(event, quote, match.string[match.start() : end]), event.place)
        elif any(map(pattern.search, names)):
            yield Match(event.run, Ref.to(event), event.place)
