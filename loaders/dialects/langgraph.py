"""LangGraph's SQLite checkpoints."""

from collections.abc import Iterator, Sequence

from headwater.graph.events import Event
from headwater.loaders.checkpoints.steps import threads
from headwater.loaders.checkpoints.thread import Thread
from headwater.loaders.sources.source import Source
from headwater.loaders.tracing.shapes import mark_merged


def detect(source: Source) -> bool:
    return {"thread_id", "checkpoint_id", "checkpoint"} <= set(source.tables.get("checkpoints", ()))


def events(sources: Sequence[Source]) -> Iterator[Event]:
    account = sources[0].account
    for run, steps in threads(sources).items():
        told = Thread(run, steps, account).events()
        writes = (write for step in steps for job in step.jobs.values() for write in job.writes)
        mark_merged((write.record for write in writes if write.value and not write.steers), account, told)
        yield from told
