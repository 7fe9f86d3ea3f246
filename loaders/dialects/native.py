"""Format 1, as JSON text or as the SQLite table `events`."""

from collections.abc import Iterator, Sequence

from headwater.graph.events import Event
from headwater.loaders import format1
from headwater.loaders.sources.source import Source


def detect(source: Source) -> bool:
    return any("agent" in fields or "text" in fields for fields in (source.tables.get("events", ()), *source.sample))


def events(sources: Sequence[Source]) -> Iterator[Event]:
    for source in sources:
        for record in source.rows("events") if source.database else source.records():
            yield format1.to_event(record, format1.run_of(record.value, source.run), source.account)
