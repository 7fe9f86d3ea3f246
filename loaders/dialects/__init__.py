"""One module a format, each with a `detect` and an `events`."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Protocol, cast

from headwater.graph.events import Event
from headwater.loaders.sources.source import Source


class Dialect(Protocol):
    """A dialect may also have `companions(source) -> Iterable[Path]`: files that belong with one that was named."""

    def detect(self, source: Source) -> bool: ...

    def events(self, sources: Sequence[Source]) -> Iterable[Event]:
        """All the sources of one dialect come together, so that the files of one run can be joined."""


# The first to recognise a source reads it, so the most particular come first.
_MODULES = (
    "claude_code",
    "codex",
    "crewai_db",
    "crewai_log",
    "langgraph",
    "otel",
    "langfuse",
    "openai_agents",
    "autogen",
    "zizkadb",
    "observations",
    "blackbox",
    "workspace",
    "native",
    "chat",
    "generic",
)


@cache
def dialects() -> dict[str, Dialect]:
    """By the name that `--format` takes."""
    return {
        module.replace("_", "-"): cast(Dialect, import_module(f"{__name__}.{module}"))
        for module in _MODULES
        if find_spec(f"{__name__}.{module}")
    }
