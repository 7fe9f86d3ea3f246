"""The walk downstream: who read an event, and who repeated it or acted against its rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from headwater.graph.analysis import Analysis
from headwater.graph.events import Basis
from headwater.graph.findings import NotAssessed, Ref
from headwater.graph.instructions.forgery import forgeries_of
from headwater.graph.instructions.retention import Retention
from headwater.graph.instructions.tracing import rule_traces
from headwater.graph.json_fields import json_fields
from headwater.graph.memory_access import original_id
from headwater.graph.paths import PathStep, basis_rank


@dataclass(frozen=True, slots=True)
class Affected(PathStep):
    """An event downstream of the source. `ref` has the id that the event has in its own `run`."""

    run: str = field(kw_only=True)

    def as_json(self) -> dict[str, object]:
        return {"run": self.run, **PathStep.as_json(self)}


@dataclass(frozen=True, slots=True)
class Impact:
    run: str
    source: Ref
    affected: tuple[Affected, ...]
    not_assessed: tuple[NotAssessed, ...] = ()

    def as_json(self) -> dict[str, object]:
        return {"run": self.run, "from": self.source.as_json()} | json_fields(self, "affected", "not_assessed")


def impact(analysis: Analysis, event: str) -> Impact:
    """Return what is downstream of an event, within one run and the events that the run read from others."""
    source = Ref.to(analysis.run[event])
    return Impact(analysis.run.id, source, tuple(downstream_steps(analysis, {event: PathStep(source, Basis.RECORDED)})))


def downstream_steps(analysis: Analysis, sources: Mapping[str, PathStep]) -> list[Affected]:
    """Return the events downstream of `sources`. Each link is the weakest edge on the event's best-evidenced path."""
    run, lineage = analysis.run, analysis.lineage
    repeats = {ref.event: ref for id in sources for ref in _instruction_steps(analysis, id)}
    for id, step in sources.items():
        is_whole_event = step.ref.quote == Ref.to(run[id]).quote
        for claim in lineage.claims(id) if step.carries else ():
            if is_whole_event or claim.statement.text == step.ref.quote:
                for later in lineage.descendants(claim):
                    repeats.setdefault(later.event.id, later.ref())
    links = {id: step.link for id, step in sources.items()}
    affected = []
    for reader in run.ordered[min(map(run.rank.__getitem__, sources), default=0) :]:
        path_bases = [
            max(links[id], basis, key=basis_rank) for id, basis in run.inputs[reader.id].items() if id in links
        ]
        if path_bases and reader.id not in sources:
            links[reader.id] = min(path_bases, key=basis_rank)
            ref = repeats.get(reader.id) or Ref.to(reader)
            ref = ref if reader.run == run.id else replace(ref, event=original_id(reader))
            affected.append(Affected(ref, links[reader.id], reader.id in repeats, run=reader.run))
    return affected


def _instruction_steps(analysis: Analysis, id: str) -> Iterator[Ref]:
    """Yield the handoffs that restate or lose an event's rules, the calls that break them, and those that obey it."""
    for trace in rule_traces(analysis.lineage, analysis.run[id]):
        yield from (ref for ref, retention in trace.handoffs if retention is not Retention.DROPPED or trace.broken_by)
        yield from trace.broken_by
    for forgery in forgeries_of(analysis.lineage):
        if forgery.proven and id in (forgery.claimed.event.id, forgery.relay and forgery.relay.event):
            yield from filter(None, (forgery.relay, Ref.to(forgery.call)))
