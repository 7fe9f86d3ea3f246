"""Codex: rollout files with the threads of their sub-agents, and the output of `codex exec --json`."""

from collections.abc import Iterator, Sequence

from headwater.graph.events import Event
from headwater.loaders.dialects.codex.exec_json import exec_events, exec_keys, is_exec_output
from headwater.loaders.dialects.codex.files import companions, is_rollout, rollout_keys, rollouts_in
from headwater.loaders.dialects.codex.session import rollout_events
from headwater.loaders.groups.files import FileKeys
from headwater.loaders.sources.source import Source

__all__ = ["companions", "detect", "events", "file_keys"]


def detect(source: Source) -> bool:
    return is_rollout(source) or is_exec_output(source)


def file_keys(source: Source) -> FileKeys:
    return exec_keys(source) if is_exec_output(source) else rollout_keys(source)


def events(sources: Sequence[Source]) -> Iterator[Event]:
    rollouts = rollouts_in([source for source in sources if not is_exec_output(source)])
    yield from rollout_events(rollouts, sources[0].load_report)
    yield from exec_events([source for source in sources if is_exec_output(source)], taken=set(rollouts))
