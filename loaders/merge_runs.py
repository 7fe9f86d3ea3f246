"""One run in several formats, such as a crew's database, its log and its trace. They share no id, only content."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from headwater.graph.events import Event, Kind, Link
from headwater.loaders.building.quotes import QuoteIndex
from headwater.loaders.parts import EventsPart, Part
from headwater.loaders.records import LoadReport, RecordStatus
from headwater.loaders.util import collapse_spaces, slug

# Those that record prompts come first.
FORMATS = (
    "otel",
    "langfuse",
    "jaeger",
    "langsmith",
    "openai-agents",
    "autogen",
    "langgraph",
    "crewai-db",
    "crewai-log",
)

_TRACERS = {"otel", "langfuse", "jaeger", "langsmith"}
_FORMAT_WITHOUT_ZONE = "crewai-log"
_ZONE_STEP_SECONDS = 900  # Every time zone is a whole number of quarter hours from UTC.
_MAX_ZONE_OFFSET_SECONDS = 15 * 3600
_CLOCK_SKEW_SECONDS = 5  # Between the moments at which two formats record one message.
_MIN_STATEMENT_BYTES = 24  # Shorter texts agree by chance.
_MAX_CANDIDATES = 64  # No more runs are compared with each, which keeps the search linear.


class _RunCopy:
    """One run, as one format or several recorded it. Its events are kept only once it has taken in another copy."""

    def __init__(self, format: str, part: Part, load_report: LoadReport) -> None:
        self.formats, self.part = {format}, part
        events = self.events(load_report)
        self.completeness = _completeness(events, format)
        self._describe(events)

    def events(self, load_report: LoadReport) -> list[Event]:
        return list(self.part.events(load_report))

    def _describe(self, events: list[Event]) -> None:
        messages = [event for event in events if _is_agent_message(event)]
        self.agents = {slug(event.agent) for event in messages}
        distinctive = (event for event in messages if len(event.text.encode()) >= _MIN_STATEMENT_BYTES)
        # The hash of the text, and the time, of each distinctive message of an agent.
        self.statements = [
            (hash(collapse_spaces(event.text)), event.time.timestamp()) for event in distinctive if event.time
        ]

    def absorb(self, copy: "_RunCopy", load_report: LoadReport) -> None:
        events = self.events(LoadReport())
        events += _additional_events(copy.events(LoadReport()), min(copy.formats), events, load_report)
        self.formats |= copy.formats
        self.part = EventsPart(self.part.run, events)
        self._describe(events)

    def may_be_same_run(self, other: "_RunCopy") -> bool:
        """Return whether the two are in different formats of one framework, and have an agent in common."""
        frameworks = {format.partition("-")[0] for format in (self.formats | other.formats) - _TRACERS}
        return len(frameworks) < 2 and not self.formats & other.formats and bool(self.agents & other.agents)


def merge_runs(parts: Mapping[str, list[Part]], load_report: LoadReport) -> list[Part]:
    """Return the parts with one copy of each run: the most complete, plus the events that only the others hold."""
    if sum(format in parts for format in FORMATS) < 2:
        return [part for group in parts.values() for part in group]
    copies = [_RunCopy(format, part, load_report) for format in FORMATS for part in parts.get(format, ())]
    merged: set[_RunCopy] = set()
    by_statement: defaultdict[tuple[int, int], list[tuple[_RunCopy, float]]] = defaultdict(list)
    for copy in sorted(copies, key=lambda copy: copy.completeness, reverse=True):
        if original := _find_original(copy, by_statement):
            original.absorb(copy, load_report)
            merged.add(copy)
        else:
            for text, time in copy.statements:
                by_statement[text, _time_bucket(time)].append((copy, time))
    others = [part for format, group in parts.items() if format not in FORMATS for part in group]
    return others + [copy.part for copy in copies if copy not in merged]


def _is_agent_message(event: Event) -> bool:
    return event.kind in (Kind.MESSAGE, Kind.OUTPUT) and not event.by_human


def _completeness(events: list[Event], format: str) -> tuple[int, int]:
    """Return a rank: the number of messages and tool results, and on a tie whether the format records prompts."""
    count = sum(bool(event.text) and (_is_agent_message(event) or event.kind is Kind.TOOL_RESULT) for event in events)
    return count, -FORMATS.index(format)


def _time_bucket(time: float) -> int:
    """Return a key for nearby times that is the same in every time zone."""
    return int(time % _ZONE_STEP_SECONDS // _CLOCK_SKEW_SECONDS)


def _find_original(
    copy: _RunCopy, by_statement: Mapping[tuple[int, int], list[tuple[_RunCopy, float]]]
) -> _RunCopy | None:
    """Return a run in another format that has this one's last message at the same time, and most of its others."""
    statements = copy.statements
    if not statements:
        return None
    text, time = max(reversed(statements), key=lambda each: each[1])
    near = []
    for bucket in {_time_bucket(time + shift) for shift in (-_CLOCK_SKEW_SECONDS, 0, _CLOCK_SKEW_SECONDS)}:
        for other, then in by_statement.get((text, bucket), [])[-_MAX_CANDIDATES:]:
            gap = abs(time - then)
            if _FORMAT_WITHOUT_ZONE in copy.formats | other.formats and gap < _MAX_ZONE_OFFSET_SECONDS:
                gap = min(gap % _ZONE_STEP_SECONDS, -gap % _ZONE_STEP_SECONDS)
            if gap <= _CLOCK_SKEW_SECONDS and copy.may_be_same_run(other):
                near.append((gap, other.part.run, other))
    own = {text for text, _ in statements}
    ranked = (other for *_, other in sorted(near, key=lambda each: each[:2]))
    return next((other for other in ranked if 2 * len(own & {text for text, _ in other.statements}) > len(own)), None)


def _keyed_events(events: list[Event]) -> Iterator[tuple[object, Event]]:
    """Yield each event with a key that its copies share. Tasks and results, whose wording varies, are counted."""
    turns: Counter[object] = Counter()
    for event in events:
        about = slug(event.to or "") if event.kind is Kind.TASK else event.tool or (slug(event.agent), event.key)
        key = collapse_spaces(event.text) if _is_agent_message(event) else (event.kind, about)
        turns[key] += 1
        yield (key, turns[key]), event


def _additional_events(copy: list[Event], format: str, original: list[Event], load_report: LoadReport) -> list[Event]:
    """Return the events that `original` lacks, linked to its own."""
    known = {key: event.id for key, event in _keyed_events(original)}
    quotes = QuoteIndex()
    for event in filter(_is_agent_message, original):
        quotes.add(event.id, event.text)
    new_ids: dict[str, str] = {}
    additional = []
    for key, event in _keyed_events(copy):
        repeated = (quote.source for quote in quotes.find(event.text) if quote.whole and _is_agent_message(event))
        if same := known.get(key) or next(repeated, None):
            new_ids[event.id] = same
        elif event.text:
            new_ids[event.id] = f"{format}.{event.id}"
            additional.append(event)
    for place in {event.place for event in copy} - {event.place for event in additional}:
        load_report.mark(place, RecordStatus.MERGED)

    def relinked(*links: Link | None) -> tuple[Link, ...]:
        return tuple(Link(new_ids[link.event], link.basis) for link in links if link and link.event in new_ids)

    return [
        replace(
            event,
            id=new_ids[event.id],
            run=original[0].run,
            kind=Kind.MESSAGE if event.kind is Kind.OUTPUT else event.kind,
            parent=next(iter(relinked(event.parent)), None),
            inputs=relinked(*event.inputs or ()),
        )
        for event in additional
    ]
