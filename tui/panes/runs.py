"""The lists of the first screen: a preview of the first events, and the runs."""

from collections.abc import Sequence
from itertools import filterfalse

from rich.cells import cell_len
from rich.text import Text

from headwater.review.batch.summary import RunSummary
from headwater.review.text import one_line
from headwater.tui.session import ReviewSession
from headwater.tui.theme import AGENT_COLOURS
from headwater.tui.widgets import symbols
from headwater.tui.widgets.banner import Banner
from headwater.tui.widgets.styled_text import fixed_width, line
from headwater.tui.widgets.virtual_list import VirtualList

_MIN_WIDTH_FOR_SUMMARY = 100
_MEASURED_IDS = 500  # Ids measured at each end to size the column; a ledger may have a million.
_PREVIEW_COLUMN_WIDTH = 12
_KIND_WIDTH = 21


class EventPreview(VirtualList):
    def __init__(self, session: ReviewSession) -> None:
        super().__init__(id="first-events")
        self._session = session
        self._lanes: dict[str, int] = {}

    def cache_key(self) -> tuple[object, ...]:
        return ()

    def count(self) -> int:
        return len(self._session.first_events)

    def empty_text(self) -> str:
        return ""

    def row(self, index: int, width: int) -> Text:
        event = self._session.first_events[index]
        colour = f"agent{self._lanes.setdefault(event.agent, len(self._lanes)) % AGENT_COLOURS}"
        return line(
            (f"{event.time:%H:%M:%S} " if event.time else "", "muted"),
            (fixed_width(event.id, _PREVIEW_COLUMN_WIDTH, keep_end=True), "muted"),
            (f" {symbols.KIND_SYMBOLS[event.kind]} {fixed_width(event.agent, _PREVIEW_COLUMN_WIDTH)} ", colour),
            one_line(event.text, width),
        )


class RunList(VirtualList):
    HEADER_LINES = 1

    def __init__(self) -> None:
        super().__init__(id="runs")
        self.ids: Sequence[str] = ()
        self.summaries: dict[str, RunSummary] = {}
        self.id_width = 3
        self.user_has_moved = False
        self._version = 0
        self.search_text = ""
        self.flagged: dict[str, tuple[int, int]] = {}
        self.all_ids: dict[str, None] = {}

    def set_runs(self, ids: list[str]) -> None:
        """Set the ids of the ledger's runs, and forget the runs that are gone."""
        self.all_ids = dict.fromkeys(ids)
        self.id_width = max(3, *map(cell_len, ids[:_MEASURED_IDS] + ids[-_MEASURED_IDS:]))
        for gone in self.summaries.keys() - self.all_ids.keys():
            del self.summaries[gone]
            self.flagged.pop(gone, None)
        self.sort_runs()

    def add_summaries(self, summaries: Sequence[RunSummary]) -> None:
        """Add or replace the summaries of runs that have been checked."""
        before = len(self.flagged)
        self._version += 1
        for summary in (summary for summary in summaries if summary.run in self.all_ids):
            self.summaries[summary.run] = summary
            if summary.findings:
                self.flagged[summary.run] = summary.severity_key
            else:
                self.flagged.pop(summary.run, None)
        order_may_change = len(self.flagged) != before or any(summary.findings for summary in summaries)
        if self.search_text or order_may_change:
            self.sort_runs()
        self.refresh()

    def sort_runs(self) -> None:
        """Sort the runs worst first and apply the search. Once the user has moved, the cursor stays on their run."""
        selected = self.ids[self.cursor] if self.user_has_moved and self.ids else None
        ids = sorted(self.flagged, key=self.flagged.__getitem__, reverse=True)
        ids += filterfalse(self.flagged.__contains__, self.all_ids)
        self.ids = [id for id in ids if self._matches(id)] if self.search_text else ids
        self.show(self.ids.index(selected) if selected in self.ids else 0)

    def _matches(self, id: str) -> bool:
        summary = self.summaries.get(id)
        words = (id, *summary.agents, *(finding.kind for finding in summary.findings)) if summary else (id,)
        return self.search_text.casefold() in "\n".join(words).casefold()

    def cache_key(self) -> tuple[object, ...]:
        return self.ids, self._version

    def count(self) -> int:
        return len(self.ids)

    def empty_text(self) -> str:
        return "No run matches."

    def cursor_moved(self) -> None:
        self.user_has_moved = True
        self.screen.query_one("#runs-summary", Banner).redraw()

    def header(self, width: int) -> Text:
        return line((f"  {'worst':<7}{fixed_width('run', min(self.id_width, width // 3))}   events  findings", "muted"))

    def row(self, index: int, width: int) -> Text:
        name = fixed_width(self.ids[index], min(self.id_width, width // 3), keep_end=True)
        summary = self.summaries.get(self.ids[index])
        if summary is None:
            return line((f"  {'…':<7}{name}", "muted"))
        sizes = (f"{summary.events:>9,}{len(summary.findings) or '–':>10}  ", "muted")
        if not summary.findings:
            return line(" " * 9, name, sizes, (one_line(", ".join(summary.agents), width), "muted"))
        worst = summary.findings[0]
        severity = (f" {worst.severity:<7}", worst.severity)
        description = one_line(worst.summary, width) if width >= _MIN_WIDTH_FOR_SUMMARY else ""
        return line(
            symbols.finding_symbol(worst),
            severity,
            name,
            sizes,
            fixed_width(worst.kind, _KIND_WIDTH),
            (description, "muted"),
        )
