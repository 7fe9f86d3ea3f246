"""Finding words in events."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from headwater.graph.events import Event, Place
from headwater.graph.findings import Ref

_CONTEXT = 80


@dataclass(frozen=True, slots=True)
class Match:
    run: str
    ref: Ref
    place: Place

    def as_json(self) -> dict[str, object]:
        return {"run": self.run, **self.ref.as_json(), "place": str(self.place)}


def search(events: Iterable[Event], words: str) -> Iterator[Match]:
    """Plain text in any letter case, in what an event says or in its id, agent, tool or key."""
    pattern = re.compile(re.escape(words), re.IGNORECASE)
    for event in events:
        if found := pattern.search(event.text):
            quote = event.text[max(0, found.start() - _CONTEXT) : found.end() + _CONTEXT]
            yield Match(event.run, Ref.to(event, quote, found[0]), event.place)
        elif pattern.search(f"{event.id}\n{event.agent}\n{event.tool or ''}\n{event.key or ''}"):
            yield Match(event.run, Ref.to(event), event.place)
