"""`s`: lists the suspects with their reasons, and what was not assessed."""

from rich.text import Text

from headwater.graph.findings import NotAssessed, Suspect
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.panes.findings import entry_row, event_of, suspect_strength
from headwater.tui.screens.menu import Menu, MenuScreen
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import Lines, comma_list, heading, joined, styled_quote, with_label, wrap

_EVENTS_INDENT = 8


def show(screen: ReviewLayout) -> None:
    model = screen.model
    verdict = (model.why.verdict, "bold") if model.why else ("There is no verdict yet.", "muted")
    menu: Menu[Suspect | NotAssessed] = Menu(
        title=("Suspects", "bold"),
        head=lambda width: wrap(verdict, width),
        items=[*model.suspects, *model.not_assessed],
        row=lambda entry, width: entry_row(model, entry, width),
        page=lambda entry, width: (
            _suspect_page(model, entry, width) if isinstance(entry, Suspect) else _not_assessed_page(entry, width)
        ),
        choose=lambda entry: screen.select_event(event_of(entry)),
        empty_text="There are no suspects.",
    )
    screen.open(MenuScreen(screen.session, menu))


def _suspect_page(model: RunViewModel, suspect: Suspect, width: int) -> Lines:
    yield heading(
        joined([symbols.event_name(model, model.run[suspect.ref.event]), suspect_strength(model, suspect)]), width
    )
    for reason in suspect.reasons:
        yield from with_label("•", reason, width, 2)
    yield Text()
    yield from wrap(styled_quote(suspect.ref), width)


def _not_assessed_page(gap: NotAssessed, width: int) -> Lines:
    yield heading(joined([("Not assessed", "heading"), (gap.kind or "", "muted")]), width)
    yield from wrap(gap.reason, width)
    if gap.events:
        yield from with_label("Events", comma_list(gap.events), width, _EVENTS_INDENT)
