"""Claude Code: session transcripts with their sub-agents' files, and the output of `claude -p` as JSON."""

from collections.abc import Iterator, Sequence

from headwater.graph.events import Event
from headwater.loaders.dialects.claude_code.files import companions, detect, file_keys, sessions_in
from headwater.loaders.dialects.claude_code.session import ClaudeSessionReader
from headwater.loaders.sources.source import Source

__all__ = ["companions", "detect", "events", "file_keys"]


def events(sources: Sequence[Source]) -> Iterator[Event]:
    for run, threads in sessions_in(sources).items():
        yield from ClaudeSessionReader(run, threads, sources[0].load_report).events()
