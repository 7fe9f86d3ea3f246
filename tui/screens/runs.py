"""The first screen: the ledger being opened, then its runs, worst first."""

from collections.abc import Sequence
from itertools import islice
from pathlib import PurePath
from typing import ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult

from headwater.review.survey import RunSummary
from headwater.review.text import counted, one_line
from headwater.tui import signs
from headwater.tui.keys import key, opens
from headwater.tui.scene import Scene
from headwater.tui.screens import account
from headwater.tui.screens.base import Base
from headwater.tui.screens.prompt import Prompt
from headwater.tui.screens.review import Review
from headwater.tui.session import Session
from headwater.tui.typeset import Lines, Piece, cell, joined, labelled, line, progress_bar
from headwater.tui.widgets import Banner, Rows

_TICK_SECONDS = 0.2


class FirstEvents(Rows):
    def __init__(self, session: Session) -> None:
        super().__init__(id="first-events")
        self._session = session

    def count(self) -> int:
        return len(self._session.first_events)

    def nothing(self) -> str:
        return ""

    def row(self, index: int, width: int) -> Text:
        event = self._session.first_events[index]
        return line(
            (cell(event.id, 13, keep_end=True), "muted"), " ", cell(event.agent, 13), one_line(event.text, width)
        )


class RunList(Rows):
    HEADER_LINES = 1

    def __init__(self) -> None:
        super().__init__(id="runs")
        self.ids: Sequence[str] = ()
        self.summaries: dict[str, RunSummary] = {}
        self.id_width = 3
        self.touched = False

    def count(self) -> int:
        return len(self.ids)

    def nothing(self) -> str:
        return "No run matches."

    def moved(self) -> None:
        self.touched = True
        self.screen.query_one("#outlook", Banner).redraw()

    def header(self, width: int) -> Text:
        return line((f"  {'worst':<7}{cell('run', min(self.id_width, width // 3))}   events  findings", "muted"))

    def row(self, index: int, width: int) -> Text:
        name = cell(self.ids[index], min(self.id_width, width // 3), keep_end=True)
        summary = self.summaries.get(self.ids[index])
        if summary is None:
            return line((f"  {'…':<7}{name}", "muted"))
        sizes = (f"{summary.events:>9,}{len(summary.findings) or '–':>10}  ", "muted")
        if not summary.findings:
            return line(" " * 9, name, sizes, (one_line(", ".join(summary.agents), width), "muted"))
        worst = summary.findings[0]
        severity = (f" {worst.severity:<7}", worst.severity)
        return line(signs.fault_sign(worst), severity, name, sizes, one_line(worst.summary, width))


class Runs(Base):
    """It opens the worst run by itself once all are surveyed, unless the user has begun to choose."""

    BINDINGS: ClassVar = [
        key("choose", "enter", "Open what is selected", hint="open"),
        key("search", "slash", "Find runs by name, agent or kind of finding", hint="search"),
        opens("account", "l", "Account for the ledger: integrity, records, diagnostics", hint="ledger"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.list, self._first = RunList(), FirstEvents(session)
        self._all: list[str] = []
        self._flagged: dict[str, tuple[int, int]] = {}
        self._query = self._loading = ""

    def subject(self) -> Piece:
        names = [PurePath(path).name or str(path) for path in self.session.paths]
        return one_line(names[0] + (f" and {len(names) - 1} more" if names[1:] else ""))

    def body(self) -> ComposeResult:
        yield Banner(self._outlook, "outlook")
        yield self._first
        yield self.list

    def on_mount(self) -> None:
        self.list.display = False
        self.set_interval(_TICK_SECONDS, self._tick)
        self.ask(lambda: self.session.case.run_ids, self._opened)

    def failed(self, error: Exception) -> None:
        """With nothing else to show, the command line says what is wrong."""
        if len(self._all) > 1 and not self.session.run:
            self._loading = ""
            super().failed(error)
        else:
            self.app.exit(error)

    def _opened(self, ids: list[str]) -> None:
        self._all = ids
        self.list.id_width = max(3, *map(cell_len, ids))
        if len(ids) == 1 or self.session.run:
            self._open(self.session.run or ids[0])
        if len(ids) > 1:
            self._first.display, self.list.display = False, True
            self.list.focus()
            self._arrange()
            self.ask(self.session.survey, self._surveyed, of=self.session.surveyor)
        self.ask(self.session.verify, self._verified, of=self.session.archivist)

    def _verified(self, _: None) -> None:
        if isinstance(self.app.screen, Base):
            self.app.screen.redraw()

    def _surveyed(self, _: None) -> None:
        self._tick()
        if self.is_active and not self.list.touched and not self._loading:
            self._open(self.list.ids[0])

    def _tick(self) -> None:
        if not self.is_active:
            return
        if fresh := self.session.summaries[len(self.list.summaries) :]:
            self.list.summaries |= {summary.run: summary for summary in fresh}
            flagged = {summary.run: summary.badness for summary in fresh if summary.findings}
            self._flagged |= flagged
            if flagged or self._query:
                self._arrange()
            self.list.refresh()
        if self._first.display:
            self._first.show(self._first.cursor)
        self.redraw()

    def _arrange(self) -> None:
        runs = self.list
        chosen = runs.ids[runs.cursor] if runs.touched and runs.ids else None
        ids = sorted(self._flagged, key=self._flagged.__getitem__, reverse=True)
        ids += [id for id in self._all if id not in self._flagged]
        runs.ids = [id for id in ids if self._matches(id)] if self._query else ids
        runs.show(runs.ids.index(chosen) if chosen in runs.ids else 0)
        self.redraw()

    def _matches(self, id: str) -> bool:
        summary = self.list.summaries.get(id)
        words = (id, *summary.agents, *(finding.kind for finding in summary.findings)) if summary else (id,)
        return self._query.casefold() in "\n".join(words).casefold()

    def _outlook(self, width: int) -> Lines:
        runs = self.list
        if self._loading or not self._all:
            yield progress_bar(*((f"Reading {self._loading}", 0, 0) if self._loading else self.session.progress))
            yield line(("Meanwhile, the first events:" if self._first.display and self._first.count() else "", "muted"))
            return
        done, total = len(runs.summaries), len(self._all)
        yield joined(
            [
                (f"{len(self._flagged):,} of {counted(total, 'run')} with findings", "bold"),
                progress_bar("Checking", done, total) if done < total else "",
                (f"{len(runs.ids):,} matching “{one_line(self._query)}”" if self._query else "", "accent"),
            ]
        )
        summary = runs.summaries.get(runs.ids[runs.cursor]) if runs.ids else None
        for worst in summary.findings[:1] if summary else ():
            yield from islice(labelled(signs.fault_sign(worst), one_line(worst.summary, 600), width, 2), 2)

    def _open(self, run: str) -> None:
        self._loading, self.list.touched = run, True
        self.redraw()
        self.ask(lambda: Scene(self.session.case.analysis(run)), self._review, topic="run")

    def _review(self, scene: Scene) -> None:
        self._loading = ""
        while not self.is_active:
            self.app.pop_screen()
        self.app.push_screen(Review(self.session, scene))

    def action_choose(self) -> None:
        if self.list.ids:
            self._open(self.list.ids[self.list.cursor])

    async def action_search(self) -> None:
        self.list.touched = True
        await self.app.push_screen(Prompt("Find runs", "By name, agent or kind of finding.", self._query), self._narrow)

    def _narrow(self, query: str | None) -> None:
        if query is not None and self.list.display:
            self._query = query
            self._arrange()

    def action_back(self) -> None:
        self._narrow("")

    def action_show(self, _account: str) -> None:
        if self._all:
            account.show(self)
