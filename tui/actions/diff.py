"""`d`: shows this run beside a good one, starting where they first differ."""

from dataclasses import replace
from functools import partial

from rich.text import Text

from headwater.graph.diff import Diff
from headwater.graph.diff.differences import StepPair
from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.review.text import one_line, pluralize
from headwater.tui import queries
from headwater.tui.screens.menu import Menu, MenuScreen
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import (
    Lines,
    fit,
    fixed_width,
    heading,
    line,
    short_id,
    styled_quote,
    two_columns,
    with_label,
    wrap,
)

_CAVEAT = "A difference is a lead, not proof of a fault."
_MAX_RUN_WIDTH = 40
_STEP_LENGTH = 200
_ID_WIDTH = 6


def show(screen: ReviewLayout) -> None:
    session = screen.session
    runs = (
        session.baseline.run_ids if session.baseline else [r for r in session.case.run_ids if r != screen.model.run.id]
    )
    if not runs:
        screen.show_message("This is the only run here. Name a good one with --baseline PATH.")
    elif len(runs) == 1 or session.options.baseline_run:
        _compare(screen, session.options.baseline_run or runs[0])
    else:
        screen.open(MenuScreen(session, _baseline_menu(screen, runs)))


def _baseline_menu(screen: ReviewLayout, runs: list[str]) -> Menu[str | None]:
    """Return the menu of runs to compare with. None stands for the most similar run without findings."""
    summaries = {} if screen.session.baseline else {summary.run: summary for summary in screen.session.summaries}

    def row(run: str | None, width: int) -> Text:
        if run is None:
            return line(("The most similar run without findings", "bold"))
        summary = summaries.get(run)
        sizes = (
            f"  {pluralize(summary.events, 'event')}, {pluralize(len(summary.findings), 'finding')}" if summary else ""
        )
        return line(fixed_width(run, min(width // 2, _MAX_RUN_WIDTH)), (sizes, "muted"))

    return Menu(title=("Compare with", "bold"), items=[None, *runs], row=row, choose=partial(_compare, screen))


def _compare(screen: ReviewLayout, good: str | None) -> None:
    session, run = screen.session, screen.model.run.id
    screen.ask(
        queries.diff,
        run,
        good,
        then=lambda found: screen.open(MenuScreen(session, _menu(screen, found))),
        topic="screen",
        label="Aligning the runs",
    )


def _menu(screen: ReviewLayout, found: Diff) -> Menu[StepPair]:
    def head(width: int) -> Lines:
        yield from wrap((one_line(found.verdict, 3 * width - 20), "bold"), width)
        if gaps := found.not_assessed:
            count = f"1 of {len(gaps):,} not assessed: " if gaps[1:] else ""
            yield line((count + one_line(gaps[0].reason), "muted"))

    def widths(width: int) -> tuple[int, int]:
        agent = min(screen.model.agent_width, width // 7) + 1
        return agent, (width - agent - 3) // 2

    def titles(width: int) -> Text:
        agent, half = widths(width)
        return line(
            (f"{' ' * agent}{fixed_width(f'good: {found.good}', half)}   this: {one_line(found.bad)}", "heading")
        )

    def row(pair: StepPair, width: int) -> Text:
        agent, half = widths(width)
        good, bad = (pair.differences[0].good, pair.differences[0].bad) if pair.differs else (None, None)
        if found.is_first_divergence(pair):
            symbol = (" ◆ ", "high")
        else:
            symbol = (" ≠ ", "medium") if pair.differs else (" ~ " if pair.differences else " = ", "muted")
        return line(
            (fixed_width(pair.event.agent, agent - 1) + " ", screen.model.colour(pair.event.agent)),
            fit(_step_cell(pair.good, good, differs=pair.differs), half),
            symbol,
            _step_cell(pair.bad, bad, differs=pair.differs),
        )

    return Menu(
        title=("Beside a good run", "bold"),
        head=head,
        column_titles=titles,
        items=found.pairs,
        row=row,
        page=partial(_page, screen),
        choose=lambda pair: screen.select_event(pair.bad.id if pair.bad else None),
        starts_on=lambda pair: pair is (found.handoff or found.parting),
        jump_targets=[index for index, pair in enumerate(found.pairs) if pair.differs],
    )


def _step_cell(event: Event | None, ref: Ref | None, *, differs: bool) -> Text:
    if event is None:
        return line(("(no such step)", "muted"))
    summary = one_line(ref.quote) if ref else symbols.plain_summary(event, _STEP_LENGTH).plain
    text = styled_quote(replace(ref, quote=summary)) if ref else line((summary, "" if differs else "muted"))
    return line((short_id(event.id, _ID_WIDTH), "muted"), " ", text)


def _page(screen: ReviewLayout, pair: StepPair, width: int) -> Lines:
    def side(ref: Ref | None, width: int) -> Lines:
        return wrap(styled_quote(ref) if ref else ("nothing like it", "muted"), width)

    who = line(symbols.agent_name(screen.model, pair.event.agent), (f" · {symbols.kind_label(pair.event)}", "muted"))
    yield heading(who, width)
    for difference in pair.differences:
        symbol = ("~", "muted") if difference.minor else ("≠", "medium")
        yield from with_label(
            symbol, (f"This run {difference.summary}", "muted" if difference.minor else "bold"), width, 2
        )
        yield from two_columns(partial(side, difference.good), partial(side, difference.bad), width)
        yield Text()
    if not pair.differences:
        good, bad = (Ref.to(event) if event else None for event in (pair.good, pair.bad))
        yield from two_columns(partial(side, good), partial(side, bad), width)
    elif pair.differs:
        yield line((_CAVEAT, "muted"))
