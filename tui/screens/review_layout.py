"""The layout of the review screen, and the navigation that keeps its panes in step with the view state."""

from dataclasses import replace
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult

from headwater.graph.events import Place
from headwater.graph.findings import Finding
from headwater.graph.memory.state import State
from headwater.graph.overview import Overview
from headwater.review.state import state_after
from headwater.review.text import one_line, pluralize
from headwater.tui import queries
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.model.view_state import Trail, ViewState
from headwater.tui.panes.base import RunPane
from headwater.tui.panes.container import PaneContainer
from headwater.tui.panes.detail import DetailPane
from headwater.tui.panes.verdict import verdict_lines
from headwater.tui.screens.base import BaseScreen
from headwater.tui.screens.title_and_footer import SHOW_LEDGER
from headwater.tui.session import ReviewSession
from headwater.tui.widgets.banner import Banner
from headwater.tui.widgets.base import clickable
from headwater.tui.widgets.styled_text import Lines, Piece, joined, line

_MIN_TALL_HEIGHT = 30  # Rows. A taller terminal has room for padding around the verdict.
_WIDE_NAME_LENGTH = 40
_NARROW_NAME_LENGTH = 24


class ReviewLayout(BaseScreen):
    AUTO_FOCUS: ClassVar = "#timeline"

    def __init__(self, session: ReviewSession, model: RunViewModel, initial_event: str = "") -> None:
        """Build the panes. `initial_event` is an event to select in place of the verdict's."""
        super().__init__(session)
        self.model, self.initial_event = model, initial_event
        if initial_event in model.run:
            model.view = ViewState(rank=model.run.rank[initial_event])
        self.history: list[ViewState] = []
        self.playing = False  # Whether a replay is advancing by itself.
        self._overview_asked_for: RunViewModel | None = None
        self._container = PaneContainer(model, self.change, self.keys)
        self.panes, self.detail = self._container.panes, DetailPane(model)
        self._verdict: Banner = Banner(self._verdict_lines, "verdict")
        self._detail_title = Banner(self.detail.title, "detail-title")

    def subject(self) -> Piece:
        run = self.model.run
        sizes = (pluralize(len(run.events), "event"), pluralize(self.model.agent_count, "agent"))
        load_report = self.session.case.ledger.load_report
        warning_count = len(load_report.notes) + len(load_report.skipped_files)
        warning = clickable(line((pluralize(warning_count, "warning"), "medium")), SHOW_LEDGER) if warning_count else ""
        name = one_line(run.id, _WIDE_NAME_LENGTH if self._container.wide else _NARROW_NAME_LENGTH)
        return joined([(name, "bold"), warning, *((size, "muted") for size in sizes)])

    def body(self) -> ComposeResult:
        yield from (self._verdict, self._container, self._detail_title, self.detail)

    def on_mount(self) -> None:
        self.on_resize()

    def on_resize(self) -> None:
        self.set_class(self.app.size.height >= _MIN_TALL_HEIGHT, "tall")
        self.set_class(self._container.wide, "wide")
        self._container.lay_out(self.model)

    def change(self, **changes: Any) -> None:
        """Update fields of the view state."""
        self.restore(replace(self.model.view, **changes))

    def jump(self, **changes: Any) -> None:
        """Update fields of the view state, so that going back undoes the update."""
        self.history.append(self.model.view)
        self.change(**changes)
        self._footer.redraw()

    def select_event(self, event: str | None, finding: Finding | None = None) -> None:
        """Select an event, changing the pane, filter or replay position if they would hide it."""
        model, view = self.model, self.model.view
        if event is not None and event in model.run:
            rank = model.run.rank[event]
            is_filtered_out = view.filtered_ranks is not None and rank not in view.filtered_ranks
            self.jump(
                rank=rank,
                finding=finding,
                pane=view.run_pane,
                replay_rank=None if view.replay_rank is None else max(view.replay_rank, rank),
                **({"query": "", "filtered_ranks": None} if is_filtered_out else {}),
            )

    def show_trail(self, trail: Trail, event: str) -> None:
        """Show a trail in its pane, with an event selected."""
        rank = self.model.run.rank[event] if self.model.is_visible(event) else self.model.view.rank
        self.jump(pane="trail", trail=trail, rank=rank, finding=trail.why.divergence if trail.why else None)

    def replace_model(self, model: RunViewModel) -> None:
        """Show a newer load of the same run."""
        self.model = self.detail.model = model
        self._container.lay_out(model)
        self.set_focus(self.detail if self.detail.has_focus else self.panes[model.view.pane])
        self.redraw()

    def restore(self, view: ViewState) -> None:
        """Make `view` the view state, and update the panes."""
        before, self.model.view = self.model.view, view
        if view.pane != before.pane:
            self._container.lay_out(self.model)
            self.set_class(view.pane == "overview", "on-overview")
            self.set_focus(self.panes[view.pane])
            self._footer.redraw()
        self._sync(from_top=view.rank != before.rank)

    def redraw(self) -> None:
        super().redraw()
        if self.is_mounted:
            self._sync()

    def _sync(self, *, from_top: bool = False) -> None:
        self._container.sync()
        self._verdict.redraw()
        self._detail_title.redraw()
        self.detail.redraw(from_top=from_top)
        self._load_overview()
        self._load_state()
        self._load_place()

    def _load_overview(self) -> None:
        """Fetch the overview when its pane is first shown."""
        model = self.model

        def show(overview: Overview | None) -> None:
            model.overview, model.overview_failed = overview, overview is None
            self.redraw()

        if model.view.pane == "overview" and model.overview is None and self._overview_asked_for is not model:
            self._overview_asked_for = model
            self.ask(queries.overview, model.run.id, then=show, on_error=lambda: show(None))

    def _load_state(self) -> None:
        """Fetch memory and configuration as of the selected event, if the detail pane is to show them."""
        case, run, event = self.session.case, self.model.run, self.model.event

        def show(state: State) -> None:
            self.detail.state = event, state
            self.redraw()

        is_loaded = self.detail.state is not None and self.detail.state[0] is event
        if self.detail.showing_state and not is_loaded:
            job = self.session.searcher.submit(lambda: state_after(case, run, event.id))
            self.wait_for(job, show, topic="state", label="Recalling")

    def _load_place(self) -> None:
        """Fetch the commit that added the selected event, if its source is in git."""
        case, event = self.session.case, self.model.event

        def show(place: Place) -> None:
            self.detail.places[event.id] = place
            self.redraw_all()

        source = case.ledger.sources.get(event.place.path)
        is_in_git = source is not None and source.tracked
        if is_in_git and event.id not in self.detail.places:
            self.wait_for(self.session.verifier.submit(lambda: case.locate(event)), show, topic="place")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        list_has_focus = event.widget is self.focused and isinstance(event.widget, RunPane)
        if list_has_focus and event.widget.id != self.model.view.pane:
            self.change(pane=event.widget.id)
        for banner in self.query(Banner):
            banner.redraw()

    def _verdict_lines(self, width: int) -> Lines:
        return verdict_lines(self.model, width, self._verdict.size.height, playing=self.playing)

    def action_state(self) -> None:
        self.detail.showing_state = not self.detail.showing_state
        self.remove_class("zoomed")
        if self.model.view.pane == "overview":
            self.set_class(self.detail.showing_state, "with-detail")
        self._sync(from_top=True)

    def action_select_event(self, rank: int) -> None:
        self.select_event(self.model.events[rank].id)

    def action_show_pane(self, name: str) -> None:
        if name != "trail" or self.model.view.trail:
            self.change(pane=name)
            self.set_focus(self.panes[name])

    def action_overview(self) -> None:
        """Show the overview. It covers the whole run, so it ends a replay."""
        self.change(pane="overview", replay_rank=None)
        self.set_focus(self.panes["overview"])

    def action_fold_calls(self) -> None:
        folds_calls = not self.model.view.folds_calls
        self.history = [replace(view, folds_calls=folds_calls) for view in self.history]
        self.model.timeline_folds.opened.clear()
        self.model.tree_folds.opened.clear()
        self.change(folds_calls=folds_calls)
        self.show_message("Runs of tool calls are folded." if folds_calls else "Every tool call is shown.")

    def action_zoom(self) -> None:
        self.toggle_class("with-detail" if self.model.view.pane == "overview" else "zoomed")
        if self.detail.has_focus:
            self.set_focus(self.panes[self.model.view.pane])
