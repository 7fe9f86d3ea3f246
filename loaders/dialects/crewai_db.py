"""CrewAI's `latest_kickoff_task_outputs.db`: one row a task, with the agent's whole conversation."""

from collections.abc import Iterator, Sequence

from headwater.graph.events import Event
from headwater.loaders.fields import mapping, text_of
from headwater.loaders.records import Fate
from headwater.loaders.sources.source import Source
from headwater.loaders.tracing.conventions import crew_task
from headwater.loaders.tracing.narrator import narrate
from headwater.loaders.tracing.shapes import run_name, time_of
from headwater.loaders.tracing.spans import Span, Work
from headwater.loaders.tracing.tree import planted

_TABLE = "latest_kickoff_task_outputs"


def detect(source: Source) -> bool:
    return "output" in source.tables.get(_TABLE, ())


def events(sources: Sequence[Source]) -> Iterator[Event]:
    account = sources[0].account
    kickoffs: dict[str, list[Span]] = {}
    for source in sources:
        if spans := list(_tasks(source)):
            held = kickoffs.setdefault(f"{spans[0].id} {spans[0].end}", [])
            for span in spans:
                span.trace = held[0].trace if held else run_name(source.run, spans[0].id, spans[0].end)
            held += spans
    for spans in kickoffs.values():
        yield from narrate(planted(spans, account), account)


def _tasks(source: Source) -> Iterator[Span]:
    for record in sorted(source.rows(_TABLE), key=lambda record: text_of(record.value, "task_index").zfill(9)):
        output = mapping(record.value.get("output"))
        if "raw" not in output:
            source.account.mark(record.place, Fate.REJECTED, "the column `output` does not hold a task's output")
            continue
        span = Span(
            record=record,
            trace="",
            id=text_of(record.value, "task_id") or str(record.place.row),
            end=time_of(record.value.get("timestamp"), record, source.account),
            work=Work.AGENT,
            agent=text_of(output, "agent").strip() or "agent",
        )
        yield crew_task(span, output)
