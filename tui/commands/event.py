"""The selected event: reading it in full, its record, and copying from it."""

from rich.text import Text

from headwater.review.text import one_line, printable
from headwater.tui.panes.detail import detail, title
from headwater.tui.panes.facts import raw_record
from headwater.tui.screens.sheet import Sheet
from headwater.tui.screens.stage import Stage
from headwater.tui.typeset import Lines, labelled


def read(stage: Stage) -> None:
    scene = stage.scene
    stage.open(Sheet(stage.session, title(scene, scene.event), lambda width: detail(scene, stage.detail.place, width)))


def record(stage: Stage) -> None:
    event = stage.scene.event

    def lines(width: int) -> Lines:
        yield from labelled("Place", str(stage.detail.place), width)
        yield from labelled("Position", str(event.position), width)
        yield from labelled("Id", event.id, width)
        yield Text()
        yield from raw_record(event, width)

    stage.open(Sheet(stage.session, title(stage.scene, event), lines))


def copy_id(stage: Stage) -> None:
    _copy(stage, stage.scene.event.id)


def copy_quote(stage: Stage) -> None:
    event, trail = stage.scene.event, stage.scene.view.trail
    refs = stage.scene.faulty(event.id)
    refs += (stop.ref for stop in (trail.stops if trail and trail.why else ()) if stop.carries)
    _copy(stage, next((ref.quote for ref in refs if ref.event == event.id), event.text))


def _copy(stage: Stage, text: str) -> None:
    """Made safe, since a clipboard ends up in a terminal too."""
    stage.app.copy_to_clipboard(printable(text))
    stage.tell(f"Copied “{one_line(text, 80)}”")
