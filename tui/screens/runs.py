"""The first screen: progress while the ledger is opened, then its runs, worst first."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import PurePath
from typing import ClassVar

from textual.app import ComposeResult

from headwater.review.text import SUMMARY_LENGTH, one_line, pluralize
from headwater.tui.bindings import LEDGER_KEYS
from headwater.tui.keys import method_key
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.panes.runs import EventPreview, RunList
from headwater.tui.screens.base import BaseScreen
from headwater.tui.screens.menu import MenuScreen
from headwater.tui.screens.prompt import PromptScreen
from headwater.tui.screens.review import ReviewScreen
from headwater.tui.session import ReviewSession
from headwater.tui.widgets import symbols
from headwater.tui.widgets.banner import Banner
from headwater.tui.widgets.styled_text import Lines, Piece, joined, line, progress_bar, with_label
from headwater.tui.workers.thread import BackgroundJob

_TICK_SECONDS = 0.2  # Between redraws of the progress and the list.
_POLL_SECONDS = 1  # Between looks at the evidence, with --follow.
_WARNING_SECONDS = 10


class RunsScreen(BaseScreen):
    """The list of runs. Once all are checked it opens the worst, unless the user has begun to choose."""

    BINDINGS: ClassVar = [
        method_key("choose", "enter", "Open what is selected", hint="open"),
        method_key("search", "slash", "Find runs by name, agent or kind of finding", hint="search"),
        *LEDGER_KEYS,
    ]

    def __init__(self, session: ReviewSession) -> None:
        super().__init__(session)
        self.run_list, self._preview = RunList(), EventPreview(session)
        self._summaries_shown = 0
        self._loading = ""  # The id of the run that is being opened.
        self._polling = False
        self._recheck: BackgroundJob[None] | None = None  # The check of all runs that the latest reload began.

    def subject(self) -> Piece:
        names = [PurePath(path).name or str(path) for path in self.session.options.paths]
        return one_line(names[0] + (f" and {len(names) - 1} more" if names[1:] else ""))

    def body(self) -> ComposeResult:
        yield Banner(self._summary_lines, "runs-summary")
        yield self._preview
        yield self.run_list

    def on_mount(self) -> None:
        self.run_list.display = False
        self.set_interval(_TICK_SECONDS, self._tick)
        self.wait_for(self.session.opening, self._opened)

    def show_error(self, error: Exception) -> None:
        """Show an error, or exit with it if there is nothing else on screen, so that the command line reports it."""
        if self.run_list.display or self._reviews():
            self._loading = ""
            super().show_error(error)
        else:
            self.app.exit(error)

    def _reviews(self) -> list[ReviewScreen]:
        return [screen for screen in self.app.screen_stack if isinstance(screen, ReviewScreen)]

    def _opened(self, ids: list[str]) -> None:
        options = self.session.options
        if len(ids) == 1 or options.run:
            self.open_review(options.run or ids[0])
        self._show_runs(ids)
        if options.follow:
            self.set_interval(_POLL_SECONDS, self.poll)

    def _show_runs(self, ids: list[str]) -> None:
        session, runs, is_reload = self.session, self.run_list, bool(self.run_list.all_ids)
        runs.set_runs(ids)
        if len(ids) > 1:
            self._preview.display, runs.display = False, True
            self.set_focus(runs)
            check = session.checker.submit(session.check_runs)
            self._recheck = check if is_reload else None
            self.wait_for(check, self._all_checked)
        self.wait_for(session.verifier.submit(session.verify), self._verified, topic="verify")
        self.redraw()

    def poll(self) -> None:
        """Reload the evidence if it changed. Reloading and rebuilding are one job, so no answer mixes two loads."""
        if self._polling or self._loading:
            return
        self._polling, reviews = True, self._reviews()

        def reread() -> list[Callable[[], None]]:
            try:
                if (ids := self.session.reopen()) is None:
                    return []
                if gone := {review.model.run.id for review in reviews}.difference(ids):
                    return [partial(self._close_reviews, ids, min(gone))]
                return [partial(self._show_runs, ids), *(review.rebuild() for review in reviews)]
            finally:
                self._polling = self.session.is_reloading = False

        self.wait_for(self.session.analyser.submit(reread), lambda updates: [update() for update in updates])

    def _close_reviews(self, ids: list[str], gone: str) -> None:
        """Close the reviews because an open run has left the ledger, as when a log is rotated."""
        self._return_to(self)
        if len(ids) == 1:
            self.open_review(ids[0])
        self._show_runs(ids)
        self.show_message(f"Run {gone} is no longer in the ledger.", seconds=_WARNING_SECONDS)

    def _verified(self, _: None) -> None:
        if self.session.warning and not self.session.options.follow:
            self.show_message(self.session.warning, seconds=_WARNING_SECONDS)
        self.redraw_all()

    def _all_checked(self, _: None) -> None:
        self._tick()
        if self.is_active and not self.run_list.user_has_moved:
            self.open_review(self.run_list.ids[0])

    def on_screen_resume(self) -> None:
        self._tick()

    def _tick(self) -> None:
        is_updating = self.session.is_reloading or bool(self._recheck and not self._recheck.done())
        if is_updating != self.session.is_updating:
            self.session.is_updating = is_updating
            self.redraw_all()
        if not self.is_active:
            return
        if new_summaries := self.session.summaries[self._summaries_shown :]:
            self._summaries_shown += len(new_summaries)
            self.run_list.add_summaries(new_summaries)
        preview_has_grown = self._preview.display and self._preview.virtual_size.height < self._preview.count()
        if preview_has_grown:
            self._preview.show(self._preview.cursor)
        self.redraw()

    def _summary_lines(self, width: int) -> Lines:
        runs = self.run_list
        if self._loading or not runs.all_ids:
            yield progress_bar(*((f"Reading {self._loading}", 0, 0) if self._loading else self.session.progress))
            yield line(
                ("Meanwhile, the first events:" if self._preview.display and self._preview.count() else "", "muted")
            )
            return
        done, total = len(runs.summaries), len(runs.all_ids)
        yield joined(
            [
                (f"{len(runs.flagged):,} of {pluralize(total, 'run')} with findings", "bold"),
                progress_bar("Checking", done, total) if done < total else "",
                (f"{len(runs.ids):,} matching “{one_line(runs.search_text)}”" if runs.search_text else "", "accent"),
            ]
        )
        summary = runs.summaries.get(runs.ids[runs.cursor]) if runs.ids else None
        for worst in summary.findings[:1] if summary else ():
            yield from islice(
                with_label(symbols.finding_symbol(worst), one_line(worst.summary, SUMMARY_LENGTH), width, 2), 2
            )

    def open_review(self, run: str, event: str | None = None) -> None:
        """Open a run's review over any other, so that going back returns there, or return to it if it is open."""

        def show(model: RunViewModel) -> None:
            self._loading = ""
            while not self._keeps_place(self.app.screen):
                self.app.pop_screen()
            self.app.push_screen(ReviewScreen(self.session, model, event or ""))

        if already_open := next((review for review in self._reviews() if review.model.run.id == run), None):
            self._return_to(already_open)
            already_open.select_event(event)
            return
        self._loading, self.run_list.user_has_moved = run, True
        self.redraw()
        job = self.session.analyser.submit(lambda: RunViewModel(self.session.case.analysis(run).run))
        self.wait_for(job, show, topic="run")

    def _keeps_place(self, screen: object) -> bool:
        """Return whether a screen stays under a review that opens, for the back key to return to."""
        is_lasting_menu = isinstance(screen, MenuScreen) and screen.menu.stays_open
        return screen is self or isinstance(screen, ReviewScreen) or is_lasting_menu

    def _return_to(self, screen: BaseScreen) -> None:
        while not screen.is_active:
            self.app.pop_screen()

    def action_choose(self) -> None:
        if self.run_list.ids:
            self.open_review(self.run_list.ids[self.run_list.cursor])

    def action_search(self) -> None:
        if self.run_list.display:
            self.run_list.user_has_moved = True
            prompt = PromptScreen("Find runs", "By name, agent or kind of finding.", self.run_list.search_text)
            self.app.push_screen(prompt, self._apply_search)

    def _apply_search(self, query: str | None) -> None:
        if query is not None and self.run_list.display:
            self.run_list.search_text = query
            self.run_list.sort_runs()
            self.redraw()

    def back_label(self) -> str:
        return "all runs" if self.run_list.search_text else ""

    def action_back(self) -> None:
        self._apply_search("")

    def action_do(self, name: str) -> None:
        if self.run_list.all_ids:
            self.run_list.user_has_moved = True
            super().action_do(name)
