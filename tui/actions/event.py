"""`Enter`, `o`, `y` and `Y`: read the selected event in full, show its record, or copy from it."""

from rich.text import Text

from headwater.review.text import one_line, printable
from headwater.tui.panes.event_fields import raw_record
from headwater.tui.panes.event_text import detail_lines, event_title
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.screens.text import TextScreen
from headwater.tui.widgets.styled_text import Lines, with_label

_SHOWN_CHARACTERS = 80  # Of the copied text.


def read(screen: ReviewLayout) -> None:
    model = screen.model
    screen.open(
        TextScreen(
            screen.session,
            event_title(model, model.event),
            lambda width: detail_lines(model, screen.detail.place, width),
        )
    )


def record(screen: ReviewLayout) -> None:
    event = screen.model.event

    def lines(width: int) -> Lines:
        yield from with_label("Place", str(screen.detail.place), width)
        yield from with_label("Position", str(event.position), width)
        yield from with_label("Id", event.id, width)
        yield Text()
        yield from raw_record(event, width)

    screen.open(TextScreen(screen.session, event_title(screen.model, event), lines))


def copy_id(screen: ReviewLayout) -> None:
    _copy(screen, screen.model.event.id)


def copy_quote(screen: ReviewLayout) -> None:
    """Copy the selected event's quote in a finding or on the path, or else its whole text."""
    event, trail = screen.model.event, screen.model.view.trail
    refs = screen.model.cited_quotes(event.id)
    refs += (step.ref for step in (trail.steps if trail and trail.why else ()) if step.carries)
    _copy(screen, next((ref.quote for ref in refs if ref.event == event.id), event.text))


def _copy(screen: ReviewLayout, text: str) -> None:
    """Copy text with its control characters spelled out, since it may be pasted into a terminal."""
    screen.app.copy_to_clipboard(printable(text))
    screen.show_message(f"Copied “{one_line(text, _SHOWN_CHARACTERS)}”")
