"""`i`: shows what is downstream of the selected event, in this run and in others."""

from collections.abc import Sequence

from rich.text import Text

from headwater.graph.impact import Affected, Impact
from headwater.review.text import one_line, pluralize
from headwater.tui import queries
from headwater.tui.model.view_state import Trail, TrailStep
from headwater.tui.screens.menu import Menu, MenuScreen
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import Lines, fixed_width, heading, joined, line, short_id, styled_quote, wrap

_ID_WIDTH = 6


def show(screen: ReviewLayout) -> None:
    """Show the impact in this run, or list the impact in other runs if that is already shown for this event."""
    view, run, event = screen.model.view, screen.model.run.id, screen.model.event.id
    is_already_shown = view.pane == "trail" and view.trail and view.trail.steps[0].ref.event == event
    if is_already_shown and view.trail and view.trail.elsewhere:
        screen.open(MenuScreen(screen.session, _other_runs(screen, view.trail.elsewhere)))
        return
    key = screen.keys["impact"]
    screen.ask(
        queries.impact,
        run,
        event,
        then=lambda found: screen.show_trail(_trail(found, key), event),
        topic="trail",
        label="Walking downstream",
    )


def _trail(found: Impact, key: str) -> Trail:
    own = [step for step in found.affected if step.run == found.run]
    elsewhere = [step for step in found.affected if step.run != found.run]
    source, repeats = short_id(found.source.event), sum(step.carries for step in own)
    title = [
        f"{pluralize(len(own), 'event')} downstream of {source}, {repeats:,} repeating it"
        if own
        else f"Nothing on record {'in this run ' * bool(elsewhere)}read {source}",
        *([f"{key} again for {len(elsewhere):,} in other runs"] if elsewhere else []),
        *(gap.reason for gap in found.not_assessed),
    ]
    steps = [TrailStep(found.source), *(TrailStep(step.ref, step.link, step.carries) for step in own)]
    return Trail("Impact", "; ".join(title), steps, elsewhere=elsewhere)


def _other_runs(screen: ReviewLayout, steps: Sequence[Affected]) -> Menu[Affected]:
    def row(step: Affected, width: int) -> Text:
        return line(
            symbols.link_label(step.link),
            (fixed_width(step.run, width // 6, keep_end=True), "bold"),
            (f" {fixed_width(step.ref.event, _ID_WIDTH, keep_end=True)} ", "muted"),
            fixed_width(step.ref.agent, width // 7),
            ("  " + one_line(step.ref.quote, width), "" if step.carries else "muted"),
        )

    def page(step: Affected, width: int) -> Lines:
        how = "repeats it" if step.carries else "downstream"
        yield heading(joined([(step.run, "heading"), f"{step.ref.event} {step.ref.agent}", (how, "muted")]), width)
        yield from wrap(styled_quote(step.ref), width)

    return Menu(
        title=line(symbols.event_name(screen.model, screen.model.event), ("  Downstream in other runs", "bold")),
        items=steps,
        row=row,
        page=page,
        choose=lambda step: screen.open_run(step.run, step.ref.event),
    )
