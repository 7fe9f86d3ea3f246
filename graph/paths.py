"""The path of a statement through a run, with the basis of each link."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from headwater.graph.events import Basis
from headwater.graph.findings import Ref
from headwater.graph.grouping import unique_by
from headwater.graph.run import Run

basis_rank = list(Basis).index  # 0 for the strongest basis.


@dataclass(frozen=True, slots=True)
class PathStep:
    """One event on a path. `carries` is false if the event lacks the statement and only passes it along."""

    ref: Ref
    link: Basis
    carries: bool = True

    def as_json(self) -> dict[str, object]:
        return {**self.ref.as_json(), "link": self.link, "carries": self.carries}


def path_through(run: Run, mentions: Sequence[Ref], target: str) -> tuple[PathStep, ...]:
    """Return the path through a statement's mentions to `target`. The first step shows the basis of its link out."""
    chain = _chain_to(run, mentions, target)
    steps = [step for earlier, later in pairwise(chain) for step in _steps_between(run, earlier, later)]
    if chain[-1].event != target:
        steps += [PathStep(Ref.to(event), basis, carries=False) for event, basis in run.route(chain[-1].event, target)]
    return (PathStep(chain[0], steps[0].link if steps else Basis.RECORDED), *steps)


def _chain_to(run: Run, mentions: Sequence[Ref], target: str) -> list[Ref]:
    """Return the first mention, and those later ones that form one chain ending at or upstream of `target`."""
    first, *rest = unique_by(mentions, lambda ref: ref.event)
    chain: list[Ref] = []
    for ref in reversed(rest):
        if run.reaches(ref.event, chain[-1].event if chain else target):
            chain.append(ref)
    return [first, *reversed(chain)]


def _steps_between(run: Run, earlier: Ref, later: Ref) -> list[PathStep]:
    """Return the steps after `earlier` up to `later`. If only log order joins them, the link is one inferred step."""
    route = run.route(earlier.event, later.event)
    relies_on_order = len(route) > 1 and any(basis is Basis.ADJACENT for _, basis in route)
    if not route or relies_on_order:
        return [PathStep(later, Basis.INFERRED)]
    passed = [PathStep(Ref.to(event), basis, carries=False) for event, basis in route[:-1]]
    return [*passed, PathStep(later, route[-1][1])]
