"""Finding spans wherever an export wraps them, and noticing an export that is only one page of several."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from headwater.graph.events import Place
from headwater.loaders.fields import first, objects
from headwater.loaders.records import LoadReport, Record
from headwater.loaders.sources.source import Source
from headwater.loaders.spans.span import Span

Fields = dict[str, Any]

_MAX_WRAPPERS = 12  # OTLP inside an API's reply is eight levels deep.
_SAMPLED_ITEMS = 20  # So many items of a list show whether it lists spans.
_CONTENT_MARKS = frozenset({"role", "tool_call_id", "text"})  # A span inside a message is a tool's output, not a trace.
_CURSORS = ("cursor", "next", "next_cursor", "nextCursor")


@dataclass(frozen=True, slots=True)
class SpanShape:
    """How one tracer's spans are recognised."""

    matches: Callable[[Fields], bool]
    list_names: tuple[str, ...] = ()  # Fields that list spans, even damaged ones. In a span, they list its children.

    def is_in(self, source: Source) -> bool:
        return any(True for document in source.sample for _ in self._search(document, _MAX_WRAPPERS, sampling=True))

    def read(self, sources: Sequence[Source]) -> list[Record]:
        """Return a record for each span, and warn if pages are missing. A document without spans is one record."""
        records: list[Record] = []
        pages: list[tuple[str, Fields]] = []
        for source in sources:

            def unpack(document: Fields, path: str = source.name) -> list[Fields]:
                if (paging := paging_of(document)) is not None:
                    pages.append((path, paging))
                return self.unpack(document)

            records += source.records(unpack)
        warn_of_missing_pages(pages, sources[0].load_report)
        return records

    def unpack(self, document: Fields) -> list[Fields]:
        return list(self._with_children(self._search(document, _MAX_WRAPPERS))) or [document]

    def _search(self, value: object, depth: int, *, sampling: bool = False, name: str = "") -> Iterator[Fields]:
        if isinstance(value, dict) and self.matches(value):
            yield value
        elif isinstance(value, dict) and depth and _CONTENT_MARKS.isdisjoint(value):
            # Langfuse's download lists the observations in full, and again without their text inside `trace`.
            own_lists = {key: held for key, held in value.items() if self._lists_spans(held)}
            own_lists |= {key: value[key] for key in self.list_names if own_lists and key in value}
            for key, held in (own_lists or value).items():
                if isinstance(held, dict | list):
                    yield from self._search(held, depth - 1, sampling=sampling, name=key)
        elif isinstance(value, list) and depth:
            items = value[:_SAMPLED_ITEMS] if sampling else value
            if self._lists_spans(items) or (name in self.list_names and not sampling):
                yield from objects(items)  # With the damaged ones, which the dialect then rejects.
            else:
                for item in items:
                    yield from self._search(item, depth - 1, sampling=sampling)

    def _lists_spans(self, value: object) -> bool:
        return isinstance(value, list) and any(map(self.matches, objects(value[:_SAMPLED_ITEMS])))

    def _with_children(self, spans: Iterator[Fields]) -> Iterator[Fields]:
        stack = list(spans)[::-1]
        while stack:
            yield (span := stack.pop())
            lists = (held for name in self.list_names if isinstance(held := span.get(name), list))
            stack += [child for held in lists for child in held if isinstance(child, dict)][::-1]


@dataclass(frozen=True, slots=True)
class Traces:
    """How a dialect's records become spans. With this, a large export is indexed by run."""

    shape: SpanShape
    trace_of: Callable[[Fields], str | None]  # Records with the same are read together. None is for no span.
    spans: Callable[[list[Record], LoadReport], list[Span]]
    is_flagged: Callable[[Fields], bool]  # Whether a record counts towards its file's warning.
    # Given the first flagged record of a file, the number of those, and the number of all its spans.
    warn: Callable[[Place, int, int, LoadReport], None]

    def records(self, sources: Sequence[Source]) -> list[Record]:
        """Return a record for each span, and warn of what whole files lack."""
        records = self.shape.read(sources)
        by_file = groupby(records, key=lambda record: record.place.path) if sources[0].selection is None else ()
        for in_file in (list(group) for _, group in by_file):
            if flagged := [record for record in in_file if self.is_flagged(record.value)]:
                spans = sum(self.trace_of(record.value) is not None for record in in_file)
                self.warn(flagged[0].place, len(flagged), spans, sources[0].load_report)
        return records


def paging_of(document: Fields) -> Fields | None:
    paging = document if "next_cursor" in document else first(document, "meta", "cursors")
    return paging if isinstance(paging, dict) else None


def warn_of_missing_pages(pages: list[tuple[str, Fields]], load_report: LoadReport) -> None:
    if pages and _lacks_pages([paging for _, paging in pages]):
        message = "the export says that it has more pages, so runs may be incomplete; fetch them all and name them"
        load_report.note(Place(pages[-1][0]), message + " together")


def _lacks_pages(pages: list[Fields]) -> bool:
    """Return whether a numbered page is absent, or every page has a cursor to a further one."""
    totals = [total for paging in pages if isinstance(total := first(paging, "totalPages", "total_pages"), int)]
    if totals:
        return len({str(paging.get("page")) for paging in pages}) < max(totals)
    return all(first(paging, *_CURSORS) for paging in pages)


def warn_of_dropped_data(place: Place, count: int, _total: int, load_report: LoadReport) -> None:
    """Warn of a file's spans that say that the tracer dropped some of their data."""
    spans = "1 span" if count == 1 else f"{count:,} spans"
    advice = "raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT or OTEL_SPAN_EVENT_COUNT_LIMIT"
    load_report.note(place, f"the tracer dropped attributes or events of {spans}, so text may be missing; {advice}")
