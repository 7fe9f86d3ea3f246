"""One module a format, each with a `detect` and an `events`."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from headwater.graph.events import Event
from headwater.loaders.sources.source import Source

ENTRY_POINTS = "headwater.dialects"


class Dialect(Protocol):
    """A dialect may also have `companions(source) -> Iterable[Path]`: files that belong with one that was named.

    With a `file_keys` or a `TRACES`, a large input is indexed by run; see `groups/`.
    """

    def detect(self, source: Source) -> bool: ...

    def events(self, sources: Sequence[Source]) -> Iterable[Event]:
        """Return the events of all the dialect's sources, which come together so that one run can span files."""


# The first to recognise a source reads it, so the most particular come first.
PARTICULAR = (
    "claude-code",
    "codex",
    "gemini-cli",
    "copilot-cli",
    "openclaw",
    "crewai-db",
    "crewai-log",
    "langgraph",
    "otel",
    "langfuse",
    "jaeger",
    "langsmith",
    "openai-agents",
    "autogen",
    "ag2",
    "adk",
    "atif",
    "inspect-ai",
    "zizkadb",
    "observations",
    "blackbox",
    "workspace",
)
_FORMATS = (*PARTICULAR, "native", "chat", "generic")


def format_names() -> list[str]:
    """Return the names that `--format` takes, with the plug-ins first."""
    return [*(name for name, found in plug_ins().items() if not isinstance(found, str)), *_FORMATS]


def dialect(format: str) -> Dialect:
    """Return the dialect of one of `format_names`. Only that one is imported."""
    if format in _FORMATS:
        return cast(Dialect, import_module(f"{__name__}.{format.replace('-', '_')}"))
    return cast(Dialect, plug_ins()[format])


@cache
def plug_ins() -> dict[str, Dialect | str]:
    """Return other packages' dialects, or for each that cannot be used, why not."""
    from importlib.metadata import entry_points  # Slow to import, and format 1 has no need of it.

    found: dict[str, Dialect | str] = {}
    for point in entry_points(group=ENTRY_POINTS):
        try:
            dialect = point.load()
        except (Exception, SystemExit) as error:
            found[point.name] = f"it failed to load ({type(error).__name__}: {error})"
            continue
        if point.name.replace("_", "-") in _FORMATS:
            found[point.name] = "Headwater has a format of that name"
        elif all(callable(getattr(dialect, name, None)) for name in ("detect", "events")):
            found[point.name] = dialect
        else:
            found[point.name] = "it lacks `detect` or `events`"
    return found
