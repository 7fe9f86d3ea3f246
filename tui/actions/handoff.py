"""`h`: shows one handoff: what was asked, what was answered, what arrived, and what the receiver made of it."""

from dataclasses import replace
from itertools import islice

from rich.text import Text

from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.graph.handoff import Handoff
from headwater.tui import queries
from headwater.tui.actions import rules
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.panes.event_text import before_and_after
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.screens.text import TextScreen
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import (
    TWO_COLUMN_WIDTH,
    Lines,
    format_json_fields,
    heading,
    highlight_quote,
    joined,
    line,
    two_columns,
    with_label,
)

_MAX_LINES = 14  # Of each part, so that all four fit on about one screen.
_UNMET_INDENT = 9


def show(screen: ReviewLayout) -> None:
    model, id = screen.model, screen.model.event.id

    def open_screen(parts: Handoff) -> None:
        screen.open(TextScreen(screen.session, ("Handoff", "bold"), lambda width: _lines(model, parts, width)))

    screen.ask(queries.handoff_at, model.run.id, id, then=open_screen, topic="screen", label="Following the handoff")


def _lines(model: RunViewModel, parts: Handoff, width: int) -> Lines:
    def sent(width: int) -> Lines:
        yield from _part_lines(model, "Asked", parts.asked, "No request is on record.", width)
        yield from _part_lines(model, "Answered", parts.answered, "No answer is on record.", width)

    def received(width: int) -> Lines:
        yield from _part_lines(model, "Arrived", parts.arrived, _delivery(model, parts), width)
        yield from _part_lines(model, "Made of it", parts.used, "Nobody is on record as having used it.", width)

    yield from rules.kept_and_lost(parts.rules, width)
    yield from two_columns(sent, received, width, TWO_COLUMN_WIDTH)
    if parts.retold and parts.used and model.is_visible(parts.used.id):
        yield heading("Claim by claim", width)
        for before, after in parts.retold:
            yield from before_and_after(model, _with_marks(model, before), _with_marks(model, after), width)
            yield Text()


def _delivery(model: RunViewModel, parts: Handoff) -> str:
    """Return what is known of the delivery when the log has no copy of what arrived."""
    answer, used = parts.answered, parts.used
    if not answer or not used or not model.is_visible(used.id):
        return "No delivery is on record."
    links = ", ".join(f"{event.id} {event.agent} ({basis})" for event, basis in parts.route)
    way = f"It went on to {links}" if links else f"Only matching words join {answer.id} and {used.id}"
    return f"{way}. The log holds no copy of what arrived, so a change on the way is not assessed."


def _part_lines(model: RunViewModel, title: str, event: Event | None, otherwise: str, width: int) -> Lines:
    if event is None or not model.is_visible(event.id):
        yield heading((title, "key"), width)
        yield from with_label("", ("Not yet." if event else otherwise, "muted"), width, 2)
    else:
        yield heading(
            joined([(title, "key"), symbols.event_with_recipient(model, event), symbols.reliability(event)]), width
        )
        text = highlight_quote(
            format_json_fields(event.text) or event.withheld or "(no text)",
            next(iter(model.cited_quotes(event.id)), None),
        )
        lines = with_label("", text, width, 2)
        yield from islice(lines, _MAX_LINES)
        if next(lines, None) is not None:
            yield line(("  … the event itself has the rest", "muted"))
        for requirement in event.unmet:
            yield from with_label(("  Unmet", "medium"), requirement, width, _UNMET_INDENT)
    yield Text()


def _with_marks(model: RunViewModel, ref: Ref) -> Ref:
    """Return a quote with the words marked that findings mark in it."""
    marks = (mark for cited in model.cited_quotes(ref.event) if cited.quote == ref.quote for mark in cited.marks)
    return replace(ref, marks=tuple(marks))
