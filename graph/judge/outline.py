"""Fits a run into a prompt: whole if there is room, else as an outline that favours the events that matter most."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from headwater.graph.events import Event, Kind
from headwater.graph.judge.transcript import Transcript

# An event's share of the room for text. Tool results are the bulk of most runs, but the agents are judged.
_REQUESTED, _KEY, _STEP, _RESULT, _OFF_PATH = 400, 16, 4, 2, 1
_MIN_EXCERPT = 160  # Bytes: enough to tell what an event is about.
_NOTICE_BYTES = 90  # For the notices of a cut and of a gap, which an event may need.
_OUTLINE_SHARE = 0.7  # Of the room, for headers and shortest excerpts. The rest goes to the most important events.
_OUTLINE_SHARE_WHEN_READING = 0.3  # Less, to leave room for the events that the judge asked for.


def size(text: str) -> int:
    """Return the bytes in a text, which follow its tokens more closely than characters do across languages."""
    return len(text.encode(errors="replace"))


@dataclass(frozen=True, slots=True)
class EventListing:
    """The events' part of one prompt. `whole` and `cut` hold event ids; any other event was left out."""

    text: str
    whole: frozenset[str]
    cut: frozenset[str]


class EventPager:
    """`key_events` are those that the instructions and the rules' findings point to."""

    def __init__(self, transcript: Transcript, target: Event, key_events: Collection[str]) -> None:
        self._transcript, self._run = transcript, transcript.run
        self._target, self._key_events = target, {*key_events, target.id, self._run.events[0].id}
        self._bodies = {event.id: transcript.body(event) for event in self._run.ordered}
        self._sizes = {id: size(body) for id, body in self._bodies.items()}

    def page(self, room: int, requested: Collection[str] = ()) -> EventListing:
        """Return the events in at most `room` bytes."""
        if sum(self._sizes.values()) <= room and size((whole := self._render(self._sizes)).text) <= room:
            return whole
        weights = self._weights | dict.fromkeys(requested, _REQUESTED)
        listed, overhead = self._choose(weights, room * (_OUTLINE_SHARE_WHEN_READING if requested else _OUTLINE_SHARE))

        def limits(level: int) -> dict[str, int]:
            return {id: min(self._sizes[id], _MIN_EXCERPT + level * weights[id]) for id in listed}

        level = bisect_right(range(1, room), room - overhead, key=lambda level: sum(limits(level).values()))
        return self._render(limits(level))

    @cached_property
    def _weights(self) -> dict[str, int]:
        ancestors = {event.id for event in self._run.upstream(self._target.id)}

        def weight(event: Event) -> int:
            if event.id in self._key_events:
                return _KEY
            if event.id not in ancestors:
                return _OFF_PATH
            return _RESULT if event.kind is Kind.TOOL_RESULT and not event.failed else _STEP

        return {event.id: weight(event) for event in self._run.ordered}

    def _choose(self, weights: Mapping[str, int], room: float) -> tuple[list[str], int]:
        """Return the events to list, and the bytes that they take apart from their text.

        Among equals, tasks come first, and then the events nearest to the run's start or to the target.
        """
        run, end = self._run, self._run.rank[self._target.id]

        def priority(id: str) -> tuple[int, bool, int]:
            return -weights[id], run[id].kind is not Kind.TASK, min(run.rank[id], abs(end - run.rank[id]))

        listed: list[str] = []
        overhead, excerpts = _NOTICE_BYTES, 0
        for id in sorted(weights, key=priority):
            cost = size(self._transcript.group(run[id]) + self._transcript.header(run[id])) + _NOTICE_BYTES
            excerpts += min(self._sizes[id], _MIN_EXCERPT)
            if overhead + cost + excerpts > room:
                break
            listed.append(id)
            overhead += cost
        return listed, overhead

    def _render(self, limits: Mapping[str, int]) -> EventListing:
        whole = frozenset(id for id, limit in limits.items() if limit >= self._sizes[id])
        return EventListing("\n".join(self._lines(limits)).strip(), whole, frozenset(limits) - whole)

    def _lines(self, limits: Mapping[str, int]) -> Iterator[str]:
        transcript, group, next_rank = self._transcript, None, 0
        for id in sorted(limits, key=self._run.rank.__getitem__):
            event = self._run[id]
            yield from self._gap(next_rank, self._run.rank[id])
            if (heading := transcript.group(event)) != group:
                yield f"\n{heading}"
            yield transcript.header(event)
            if self._bodies[id]:
                yield _excerpt(self._bodies[id], limits[id])
            group, next_rank = heading, self._run.rank[id] + 1
        yield from self._gap(next_rank, len(self._run.ordered))

    def _gap(self, start: int, stop: int) -> Iterator[str]:
        if start < stop:
            ends = dict.fromkeys(self._transcript.labels[self._run.ordered[rank].id] for rank in (start, stop - 1))
            yield f"(not shown: {'..'.join(ends)})"


def _excerpt(body: str, limit: int) -> str:
    """Return a framed text cut to about `limit` bytes. Its end is kept too, since results and errors come last."""
    data = body.encode()
    if len(data) <= limit:
        return body
    head, tail = data[: limit - limit // 3], data[len(data) - limit // 3 :]
    left_out = len(data) - limit
    return f"{head.decode(errors='ignore')}\n(not shown: {left_out} bytes)\n| {tail.decode(errors='ignore')}"
