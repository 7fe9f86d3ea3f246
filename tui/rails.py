"""The data flow laid out in rails: each event keeps a column until the last event that read it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from headwater.graph.run import Run

MOST_RAILS = 12

Rails = tuple[int | None, ...]  # The rank of the event whose rail is in each column.


@dataclass(frozen=True, slots=True)
class Junction:
    """One event's row. A `column` of MOST_RAILS means that no rail was free for it."""

    column: int
    above: Rails
    below: Rails


def lay_rails(run: Run, readers: Mapping[int, Sequence[int]]) -> Iterator[Junction]:
    above: Rails = ()
    for rank in range(len(run.ordered)):
        rails = [None if source is None or readers[source][-1] == rank else source for source in above]
        ending = [column for column, source in enumerate(above) if source is not None and rails[column] is None]
        column = ending[0] if ending else rails.index(None) if None in rails else len(rails)
        if rank in readers and column < MOST_RAILS:
            rails[column : column + 1] = [rank]
        while rails and rails[-1] is None:
            rails.pop()
        junction = Junction(column, above, tuple(rails))
        above = junction.below
        yield junction
