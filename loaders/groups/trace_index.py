"""Find where each trace's spans lie in one export."""

from array import array
from collections import deque
from typing import Any

from headwater.graph.events import Place
from headwater.loaders.cache import Cache, Index
from headwater.loaders.groups.group import NotIndexable
from headwater.loaders.index import without_tail
from headwater.loaders.options import Progress
from headwater.loaders.parts import FileState
from headwater.loaders.records import RecordStatus
from headwater.loaders.sources.json_values import ObjectLocator
from headwater.loaders.sources.source import Source
from headwater.loaders.spans.exports import Traces, paging_of

# Keys of the index that are no trace. The first two repeat entries that lie under other keys.
FLAGGED, PAGES, NO_TRACE = "\0flagged", "\0pages", "\0none"

_RECORDS_WITHOUT_TRACE = 1000  # So many make one group, which bounds the memory for reading it.
_REPORT_BYTES = 1 << 20
_RESUME_CANDIDATES = 8  # The last documents, which are tried as the point to resume from.


def index_traces(source: Source, file: FileState, format: str, traces: Traces, progress: Progress) -> Index:
    """Return the entries of a file's records by trace, from the cached index if that is current."""
    cache = Cache(source, file, format)
    index = cache.load(progress)
    if not cache.is_current:
        index = _scan(source, traces, without_tail(index), cache.size, progress)
        cache.save(index)
    return index


def _scan(source: Source, traces: Traces, index: Index, size: int, progress: Progress) -> Index:
    position, line, offset = index.resume
    resume_points: deque[tuple[int, int, int]] = deque(maxlen=_RESUME_CANDIDATES)
    next_report = 0

    def add(key: str, *entry: int) -> None:
        index.runs.setdefault(key, array("q")).extend(entry)

    with source.json_path.open("rb") as stream:
        for document in source.view(index.load_report).documents(traces.shape.unpack, (offset, line), size):
            if document.offset >= next_report:
                next_report = document.offset + _REPORT_BYTES
                progress(f"Indexing {source.name}", document.offset, size)
            if not document.recovered:
                resume_points.append((position, document.line, document.offset))
                if paging_of(document.value) is not None:
                    add(PAGES, position, document.line, document.offset, document.length)
            locator = ObjectLocator(document.data, source.respell)
            for item, line in document.items:
                extent = (0, document.length) if item is document.value else locator.find(item)
                if extent is None:
                    raise NotIndexable
                entry = (position, line, document.offset + extent[0], extent[1])
                add(_key(item, traces, source, position), *entry)
                if traces.is_flagged(item):
                    add(FLAGGED, *entry)
                if document.recovered:
                    index.load_report.mark(Place(source.name, position, line), RecordStatus.RECOVERED)
                position += 1
        for point in reversed(resume_points):
            stream.seek(max(point[2] - 1, 0))
            if stream.read(1) == b"\n":
                index.resume = point
                break
    index.load_report.totals[source.name] = position
    progress(f"Indexing {source.name}", size, size)
    return index


def _key(item: dict[str, Any], traces: Traces, source: Source, position: int) -> str:
    trace = traces.trace_of(item)
    return f"{NO_TRACE} {source.name} {position // _RECORDS_WITHOUT_TRACE}" if trace is None else trace
