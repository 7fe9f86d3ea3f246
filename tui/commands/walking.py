"""Moving through a run: along the path, along a link, and from finding to finding."""

from bisect import bisect_left

from rich.text import Text

from headwater.graph.events import Basis
from headwater.graph.why import Why
from headwater.tui import signs
from headwater.tui.panes.detail import excerpt
from headwater.tui.results import tellings
from headwater.tui.screens.listing import Listing, Menu
from headwater.tui.screens.stage import Stage
from headwater.tui.typeset import line
from headwater.tui.view import Stop, Trail


def why(stage: Stage) -> None:
    """From the run's own divergence path, or from the lead that the review opened on, that whole path is shown."""
    scene, view = stage.scene, stage.scene.view
    if view.trail and view.trail.why and view.pane == "trail":
        path = stage.panes["trail"]
        path.go((path.cursor or path.count()) - 1)
    elif scene.results and scene.results.explains(scene.event.id, view.finding) and scene.why is scene.results.why:
        _show_path(stage, scene.results.why, None, None)
    else:
        awaited = scene.results is None and view.rank == 0  # The answer would have been selected by now.
        trace(stage, None if awaited else scene.event.id)


def trace(stage: Stage, event: str | None, claim: str | None = None) -> None:
    run = stage.scene.run.id
    stage.ask(
        lambda: stage.session.why(run, event, claim),
        lambda answer: _show_path(stage, answer, event, claim),
        topic="trail",
        doing="Walking upstream",
    )


def _show_path(stage: Stage, answer: Why, event: str | None, claim: str | None) -> None:
    told = {(ref.event, ref.quote): ref for ref in tellings(answer.divergence)} if answer.divergence else {}
    stops = [
        Stop(told.get((step.ref.event, step.ref.quote), step.ref), step.link if index else None, step.carries)
        for index, step in enumerate(answer.path)
    ]
    start = "the first telling" if claim else "where it began" if answer.proven else "the best lead"
    end = answer.target.event
    title = f"From {start} to {end}" if stops else f"Nothing upstream of {end} is suspect"
    stops = stops or [Stop(answer.target)]
    first = answer.divergence.at.event if answer.divergence else stops[0].ref.event
    stage.follow(Trail("Path", title + (f": “{claim}”" if claim else ""), stops, answer, event, claim), first)


def next_finding(stage: Stage) -> None:
    _to_finding(stage, 1)


def previous_finding(stage: Stage) -> None:
    _to_finding(stage, -1)


def _to_finding(stage: Stage, direction: int) -> None:
    scene, view = stage.scene, stage.scene.view
    findings = sorted(scene.findings, key=lambda finding: scene.run.rank[finding.at.event])
    if not findings:
        stage.tell("Still analysing." if scene.results is None else "There are no findings to go to.")
        return
    ranks = [scene.run.rank[finding.at.event] for finding in findings]
    if view.finding and view.finding.at.event == scene.event.id and view.finding in findings:
        index = findings.index(view.finding) + direction
    else:
        index = bisect_left(ranks, view.rank + 1) if direction > 0 else bisect_left(ranks, view.rank) - 1
    finding = findings[index % len(findings)]
    if (finding.at.event, finding) == (scene.event.id, view.finding):
        stage.tell("This is the only finding.")
    else:
        stage.visit(finding.at.event, finding)


def upstream(stage: Stage) -> None:
    event = stage.scene.event
    _along(stage, "What it read", stage.scene.run.inputs[event.id], f"{event.id} read nothing that is on record.")


def downstream(stage: Stage) -> None:
    event = stage.scene.event
    _along(stage, "What read it", dict(stage.scene.read_by(event)), f"Nothing on record read {event.id}.")


def _along(stage: Stage, title: str, links: dict[str, Basis], otherwise: str) -> None:
    scene = stage.scene

    def row(id: str, width: int) -> Text:
        event = scene.run[id]
        return line(signs.link(links[id]), signs.name_columns(scene, event, width), signs.gist(scene, event, width))

    if not links:
        stage.tell(otherwise)
    elif len(links) == 1:
        stage.visit(next(iter(links)))
    else:
        menu = Menu(
            title=line(signs.name(scene, scene.event), "  ", (title, "bold")),
            items=list(links),
            row=row,
            page=lambda id, width: excerpt(scene, scene.run[id], width),
            choose=stage.visit,
        )
        stage.open(Listing(stage.session, menu))
