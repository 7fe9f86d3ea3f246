"""Find the commit that added each record of a file in git. The history is read on first use."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event
from headwater.loaders.records import LoadReport
from headwater.loaders.sources.git import TrackedFile
from headwater.loaders.sources.json_values import nested_objects
from headwater.loaders.sources.source import Source


class Blame:
    """Matches a record by its line if it has a line to itself, and otherwise by its content."""

    def __init__(self, source: Source, tracked: TrackedFile) -> None:
        self._source, self._tracked = source, tracked

    def commit_of(self, event: Event) -> str | None:
        """Return the commit that added an event's record, or None if the record is not committed."""
        line = event.place.line
        if line and self._has_one_record_a_line:
            return self._by_line[line - 1] if line <= len(self._by_line) else None
        return self._by_content.get(_identity(record)) if isinstance(record := event.record, dict) else None

    @cached_property
    def _has_one_record_a_line(self) -> bool:
        lines = [line.strip() for line in self._source.head.split(b"\n")]
        records = sum(line.startswith(b"{") and line.endswith(b"}") for line in lines)
        return not self._source.sample or (records > 0 and len(self._source.sample) > 1)

    @cached_property
    def _by_line(self) -> list[str | None]:
        """Return each line's commit. Of equal lines, the nth was added by the first commit that had n of them."""
        added: defaultdict[int, list[str]] = defaultdict(list)
        before, counts = b"", Counter[int]()
        is_plain_text = self._source.path == self._source.original
        for change, content in self._tracked.versions():
            content = content if is_plain_text else self._version(content).path.read_bytes()
            if not (before.endswith(b"\n") and content.startswith(before)):
                before, counts = b"", Counter()
            for line in _line_hashes(content[len(before) :]):
                counts[line] += 1
                if counts[line] > len(added[line]):
                    added[line].append(change.commit)
            before = content
        commits = {line: iter(found) for line, found in added.items()}
        return [next(commits.get(line, iter(())), None) for line in _line_hashes(self._source.path.read_bytes())]

    @cached_property
    def _by_content(self) -> dict[int, str]:
        added: dict[int, str] = {}
        for change, content in self._tracked.versions():
            with suppress(HeadwaterError):
                for value in _objects(self._version(content)):
                    added.setdefault(_identity(value), change.commit)
        return added

    def _version(self, content: bytes) -> Source:
        source = self._source
        path, scratch = (source.scratch.with_name(f"{source.scratch.name}-{use}") for use in ("then", "scratch"))
        path.write_bytes(content)
        return Source(source.name, path, scratch, LoadReport(), source.options, None)


def _line_hashes(content: bytes) -> Iterator[int]:
    return (hash(line.rstrip()) for line in content.removesuffix(b"\n").split(b"\n") if content)


def _objects(source: Source) -> Iterator[dict[str, Any]]:
    """Yield every row, or every object at any depth."""
    if source.database:
        yield from (row for table in source.tables for _, row in source.readable_rows(table))
    else:
        yield from nested_objects([record.value for record in source.records()])


def _identity(value: dict[str, Any]) -> int:
    """Return a hash of a record without its nulls, since a column that was added later is null in older rows."""
    return hash(frozenset((name, repr(item)) for name, item in value.items() if item is not None))
