"""Lays out the data flow like a commit graph: each event keeps a column, its rail, until its last reader."""

from array import array
from dataclasses import dataclass

from headwater.graph.run import Run

MAX_RAILS = 12  # At two columns each, more would crowd out the text on an 80-column terminal.
_CHECKPOINT_ROWS = 16  # Only every so many rows' rails are kept. The others are quickly worked out from those.

Rails = tuple[int | None, ...]  # The rank of the event whose rail is in each column.


@dataclass(frozen=True, slots=True)
class GraphRow:
    """One event's row: its column and the rails above and below. A `column` of MAX_RAILS means that none was free."""

    column: int
    above: Rails
    below: Rails


class GraphLayout:
    """The rows of a run's events in causal order. `columns` is the width of the widest."""

    def __init__(self, run: Run) -> None:
        # An event that nothing read has its own rank here.
        self._last_reader = array("l", range(len(run.ordered)))
        for source, reader in run.graph.edges:
            rank = run.rank[source]
            self._last_reader[rank] = max(self._last_reader[rank], run.rank[reader])
        self._checkpoints: list[Rails] = []
        self.columns = 0
        rails: Rails = ()
        for rank in range(len(run.ordered)):
            if rank % _CHECKPOINT_ROWS == 0:
                self._checkpoints.append(rails)
            column, rails = self._place(rank, rails)
            self.columns = max(self.columns, len(rails), column + 1)

    def row(self, rank: int) -> GraphRow:
        above = self._checkpoints[rank // _CHECKPOINT_ROWS]
        for earlier in range(rank - rank % _CHECKPOINT_ROWS, rank):
            _, above = self._place(earlier, above)
        column, below = self._place(rank, above)
        return GraphRow(column, above, below)

    def _place(self, rank: int, above: Rails) -> tuple[int, Rails]:
        """Return an event's column, and the rails below its row."""
        rails = [None if source is None or self._last_reader[source] == rank else source for source in above]
        ending = [column for column, source in enumerate(above) if source is not None and rails[column] is None]
        column = ending[0] if ending else rails.index(None) if None in rails else len(rails)
        if self._last_reader[rank] > rank and column < MAX_RAILS:
            rails[column : column + 1] = [rank]
        while rails and rails[-1] is None:
            rails.pop()
        return column, tuple(rails)
