"""How events read and write memory, and which came first when they are in different runs."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from headwater.graph.events import Event, Kind
from headwater.graph.text.lang import en, zh

DELETED = "deleted"  # The status of a write that removes a memory.

_EARLIEST = datetime.min.replace(tzinfo=UTC)
_MEMORY_TOOL = re.compile(f"{en.MEMORY_TOOL_PATTERN}|{zh.MEMORY_TOOL_PATTERN}", re.IGNORECASE)
_STORING = re.compile(f"{en.STORING_PATTERN}|{zh.STORING_PATTERN}")
_RETRIEVING = re.compile(en.RETRIEVING_PATTERN)
_CAMEL_CASE_BOUNDARY = re.compile("(?<=[a-z])(?=[A-Z])")

Address = tuple[str, str]  # A run, and an id in it.
TimeOrder = tuple[datetime, str, int]


def address(event: Event) -> Address:
    return (event.run, event.id)


def time_order(event: Event) -> TimeOrder:
    """Return a sort key: the time, then the place in the source. Events without a time come first."""
    return (event.time or _EARLIEST, event.place.path, event.position)


def precedes(earlier: Event, later: Event) -> bool:
    """Return whether the clocks, or else the positions in one file, show that `earlier` came first."""
    if earlier.time and later.time and earlier.time != later.time:
        return earlier.time < later.time
    return earlier.place.path == later.place.path and earlier.position < later.position


def memory_text(event: Event) -> str:
    return event.text or ("" if event.value is None else str(event.value))


def is_deletion(write: Event) -> bool:
    return write.status == DELETED or (not memory_text(write) and write.supersedes is not None)


@lru_cache(maxsize=1024)
def is_storing_tool(tool: str | None) -> bool:
    """Return whether a tool's name says that it writes: `memory_store` does, `search_memory_store` not."""
    words = _CAMEL_CASE_BOUNDARY.sub(" ", tool or "").lower()
    return bool(_STORING.search(words)) and not _RETRIEVING.search(words)


def is_memory_write_call(event: Event) -> bool:
    """Return whether an event calls a tool that writes to memory."""
    return event.kind is Kind.TOOL_CALL and bool(_MEMORY_TOOL.search(event.tool or "")) and is_storing_tool(event.tool)


def is_memory_read(event: Event) -> bool:
    """Return whether an event reads memory, or is the result of a tool that searches memory."""
    if event.kind is Kind.TOOL_RESULT:
        return _searches_memory(event.tool or "")
    return event.kind is Kind.MEMORY_READ


@lru_cache(maxsize=256)
def _searches_memory(tool: str) -> bool:
    return bool(_MEMORY_TOOL.search(tool)) and not is_storing_tool(tool)


def original_id(event: Event) -> str:
    """Return an event's id in its own run, without the `run/` prefix that another run may have added."""
    return event.id.removeprefix(f"{event.run}/")
