"""The verdict in full: the suspects with their reasons, and what could not be assessed."""

from rich.text import Text

from headwater.graph.findings import NotAssessed, Suspect
from headwater.tui import signs
from headwater.tui.panes.findings import entry_row, event_of, weight
from headwater.tui.scene import Scene
from headwater.tui.screens.listing import Listing, Menu
from headwater.tui.screens.stage import Stage
from headwater.tui.typeset import Lines, heading, joined, labelled, listed, quoted, wrapped


def show(stage: Stage) -> None:
    scene = stage.scene
    verdict = (scene.why.verdict, "bold") if scene.why else ("There is no verdict yet.", "muted")
    menu: Menu[Suspect | NotAssessed] = Menu(
        title=("Suspects", "bold"),
        head=lambda width: wrapped(verdict, width),
        items=[*scene.suspects, *scene.not_assessed],
        row=lambda entry, width: entry_row(scene, entry, width),
        page=lambda entry, width: _reasons(scene, entry, width) if isinstance(entry, Suspect) else _gap(entry, width),
        choose=lambda entry: stage.visit(event_of(entry)),
        nothing="There are no suspects.",
    )
    stage.open(Listing(stage.session, menu))


def _reasons(scene: Scene, suspect: Suspect, width: int) -> Lines:
    yield heading(joined([signs.name(scene, scene.run[suspect.ref.event]), weight(scene, suspect)]), width)
    for reason in suspect.reasons:
        yield from labelled("•", reason, width, 2)
    yield Text()
    yield from wrapped(quoted(suspect.ref), width)


def _gap(gap: NotAssessed, width: int) -> Lines:
    yield heading(joined([("Not assessed", "heading"), (gap.kind or "", "muted")]), width)
    yield from wrapped(gap.reason, width)
    if gap.events:
        yield from labelled("Events", listed(gap.events), width, 8)
