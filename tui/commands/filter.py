"""Narrowing the timeline."""

import shlex
from bisect import bisect_left
from functools import partial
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


def show(stage: Stage) -> None:
    scene = stage.scene
    words = [f"agent:{shlex.quote(agent) if ' ' in agent else agent}" for agent in islice(scene.lanes, 200)]
    words += [*(f"kind:{kind}" for kind in Kind), *(f"finding:{fault}" for fault in ("any", *Fault))]
    stage.app.push_screen(Prompt("Filter", _ADVICE, scene.view.query, words=words), partial(_apply, stage))


def _apply(stage: Stage, query: str | None) -> None:
    scene = stage.scene
    involved = scene.results.involved if scene.results else {}

    def narrow(ranks: list[int]) -> None:
        if stage.scene is not scene:  # The ledger grew meanwhile.
            _apply(stage, query)
            return
        seen = ranks[: bisect_left(ranks, scene.elapsed)] or [scene.view.rank]
        nearest = seen[min(bisect_left(seen, scene.view.rank), len(seen) - 1)]
        stage.jump(query=query, passing=ranks, rank=nearest, pane="graph" if scene.view.pane == "graph" else "timeline")

    if query:
        stage.ask(lambda: passing(query, scene.events, involved), narrow, of=stage.session.finder, doing="Filtering")
    elif query is not None:
        stage.change(query="", passing=None)
