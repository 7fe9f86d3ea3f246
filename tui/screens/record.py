"""An event as its source holds it."""

from rich.text import Text

from headwater.tui.panes.detail import raw_record, title
from headwater.tui.screens.review import Review
from headwater.tui.screens.sheet import Sheet
from headwater.tui.typeset import Lines, labelled


def show(review: Review) -> None:
    event = review.scene.event

    def lines(width: int) -> Lines:
        yield from labelled("Place", str(review.place), width)
        yield from labelled("Position", str(event.position), width)
        yield from labelled("Id", event.id, width)
        yield Text()
        yield from raw_record(event, width)

    review.app.push_screen(Sheet(review.session, title(review.scene, event), lines))
