"""Narrowing the timeline."""

import shlex
from bisect import bisect_left
from itertools import islice

from headwater.graph.events import Kind
from headwater.graph.findings import Fault
from headwater.tui.filters import passing
from headwater.tui.screens.prompt import Prompt
from headwater.tui.screens.stage import Stage

_ADVICE = (
    "agent:NAME  kind:tool  finding:any  after:09:30  before:2026-09-15T10:00\n"
    "A comma means “or”, and Tab completes a word. Leave it empty to show all."
)


async def show(stage: Stage) -> None:
    scene = stage.scene

    def answered(query: str | None) -> None:
        involved = scene.results.involved if scene.results else {}
        if query:
            finder = stage.session.finder
            stage.ask(lambda: passing(query, scene.events, involved), lambda ranks: apply(query, ranks), of=finder)
        elif query is not None:
            stage.change(query="", passing=None)

    def apply(query: str, ranks: list[int]) -> None:
        seen = ranks[: bisect_left(ranks, scene.elapsed)] or [scene.view.rank]
        nearest = seen[min(bisect_left(seen, scene.view.rank), len(seen) - 1)]
        stage.jump(query=query, passing=ranks, rank=nearest, pane="graph" if scene.view.pane == "graph" else "timeline")

    words = [f"agent:{shlex.quote(agent) if ' ' in agent else agent}" for agent in islice(scene.lanes, 200)]
    words += [*(f"kind:{kind}" for kind in Kind), *(f"finding:{fault}" for fault in ("any", *Fault))]
    await stage.app.push_screen(Prompt("Filter", _ADVICE, scene.view.query, words=words), answered)
