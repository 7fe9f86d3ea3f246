"""The review screen of one run: requests its analysis, and keeps up with a ledger that grows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar

from rich.text import Text

from headwater.review.search import matching_ranks
from headwater.tui import queries
from headwater.tui.bindings import REVIEW_SECTIONS
from headwater.tui.model.results import RunResults
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.model.view_state import ViewState
from headwater.tui.panes.overview import OverviewPane
from headwater.tui.screens.menu import MenuScreen
from headwater.tui.screens.replay import Replay
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.screens.title_and_footer import hint

_PROGRESS_SECONDS = 0.2  # Between looks at how far the analysis is.


class ReviewScreen(ReviewLayout):
    BINDINGS: ClassVar = [binding for section in REVIEW_SECTIONS.values() for binding in section]

    def on_mount(self) -> None:
        self.replay = Replay(self)
        job = self.session.analyser.ask(queries.run_results, self.model.run.id)
        self.wait_for(job, self._show_results, on_error=self._show_failure)

        def show_progress() -> None:
            if job.done():
                timer.stop()
            elif job.progress != self.model.analysis_progress:
                self.model.analysis_progress = job.progress
                self._verdict.redraw()

        timer = self.set_interval(_PROGRESS_SECONDS, show_progress)

    def _show_failure(self) -> None:
        self.model.analysis_failed = True
        self.redraw()

    def _show_results(self, results: RunResults) -> None:
        """Show the results, and the verdict's event or else the overview, unless the user has already moved."""
        model = self.model
        model.results = results
        user_has_moved = model.view.rank != 0 or self.history or self.initial_event
        if not user_has_moved:
            self._select_verdict(results)
            if results.opens_on_overview and model.view.pane == "timeline" and not self.session.options.follow:
                self.change(pane="overview")
        self.redraw()

    def _select_verdict(self, results: RunResults) -> None:
        finding, ref = results.initial_selection
        self.change(rank=self.model.run.rank[ref.event], finding=finding)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "runs" or len(self.session.case.ledger.parts) > 1

    def back_label(self) -> str:
        if self.history or sum(isinstance(screen, ReviewScreen | MenuScreen) for screen in self.app.screen_stack) > 1:
            return "back"
        return f"all {len(self.session.case.ledger.parts):,} runs" if self.check_action("runs", ()) else ""

    def action_back(self) -> None:
        self.replay.pause()
        if self.history:
            self.restore(self.history.pop())
            self._footer.redraw()
        elif self.back_label():
            self.app.pop_screen()

    def action_runs(self) -> None:
        while isinstance(self.app.screen, ReviewScreen | MenuScreen):
            self.app.pop_screen()

    def action_choose(self) -> None:
        """Read the selected event. In the overview, unfold the list at the cursor or go to the row's event."""
        if not isinstance(self.focused, OverviewPane):
            self.action_do("event.read")
        elif not self.focused.toggle_at_cursor():
            self.select_event(self.model.event.id, self.model.view.finding)

    def leading_hints(self) -> list[Text]:
        if self.model.view.pane != "overview":
            return []
        return [
            hint(self.keys["choose"], "open", "choose"),
            hint(self.keys["timeline"], "timeline", "show_pane('timeline')"),
        ]

    def action_do(self, name: str) -> None:
        self.replay.pause()
        super().action_do(name)

    def action_play(self) -> None:
        self.replay.toggle()

    def action_step(self, events: int) -> None:
        self.replay.step(events)

    def rebuild(self) -> Callable[[], None]:
        """Rebuild the view model from reloaded evidence, in a worker, and return a function that displays it."""
        session, filter_queries = self.session, {view.query for view in (self.model.view, *self.history)} - {""}
        model = RunViewModel(session.case.analysis(self.model.run.id).run)
        model.results = results = session.refreshed_results(model.run.id)
        if self.model.overview:
            model.overview = session.analyser.call(queries.overview, model.run.id)
        filtered = {query: matching_ranks(query, model.run, results.involved) for query in filter_queries}
        return partial(self._show_rebuilt, model, filtered)

    def _show_rebuilt(self, model: RunViewModel, filtered: dict[str, list[int]]) -> None:
        """Display a rebuilt view model, keeping the selection, the filter and the history."""
        if not self.is_attached:
            return
        old, active_pane = self.model, self.panes[self.model.view.pane]

        def migrated(view: ViewState) -> ViewState:
            view = model.migrate_view(view, old)
            return replace(
                view, query=view.query if view.query in filtered else "", filtered_ranks=filtered.get(view.query)
            )

        model.view, self.history = migrated(old.view), [*map(migrated, self.history)]
        model.timeline_folds.opened = old.timeline_folds.opened
        follows_end = active_pane.sticks_to_end and active_pane.id not in ("trail", "overview")
        was_on_verdict = old.results and old.event.id == old.results.initial_selection[1].event
        self.replace_model(model)
        if follows_end:
            active_pane.action_last()
        elif was_on_verdict and not self.history and model.results:
            self._select_verdict(model.results)
