"""The walk downstream: who read an event, and who repeated it."""

from dataclasses import dataclass

from headwater.graph.analysis import Analysis
from headwater.graph.events import Basis
from headwater.graph.findings import Ref
from headwater.graph.paths import Step

_STRENGTH = list(Basis).index


@dataclass(frozen=True, slots=True)
class Impact:
    run: str
    source: Ref
    affected: tuple[Step, ...]

    def as_json(self) -> dict[str, object]:
        return {"run": self.run, "from": self.source.as_json(), "affected": [s.as_json() for s in self.affected]}


def impact(analysis: Analysis, event: str) -> Impact:
    """Each step's link is the weakest edge on the best-evidenced way to it."""
    run, lineage = analysis.run, analysis.lineage
    source = run[event]
    repeats: dict[str, Ref] = {}
    for claim in lineage.claims(event):
        for told in lineage.retellings(claim):
            repeats.setdefault(told.event.id, told.ref())
    links = {event: Basis.RECORDED}
    affected = []
    for reader in run.downstream(event):
        ways = (max(links[id], basis, key=_STRENGTH) for id, basis in run.inputs[reader.id].items() if id in links)
        links[reader.id] = min(ways, key=_STRENGTH)
        affected.append(Step(repeats.get(reader.id) or Ref.to(reader), links[reader.id], reader.id in repeats))
    return Impact(run.id, Ref.to(source), tuple(affected))
