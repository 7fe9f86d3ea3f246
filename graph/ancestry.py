"""Whether one event is upstream of another, in near-constant time and near-linear space."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence

Spans = list[tuple[int, int]]


class Ancestry:
    """Interval labelling: numbered depth first from the last event back, an event's ancestors form a few spans."""

    def __init__(self, order: Sequence[str], inputs: Mapping[str, Iterable[str]]) -> None:
        self._number: dict[str, int] = {}
        self._spans: dict[str, Spans] = {}
        for number, event in enumerate(_inputs_first(order, inputs)):
            self._number[event] = number
            inherited = [span for source in inputs[event] for span in self._spans[source]]
            self._spans[event] = _merged([*inherited, (number, number)])

    def reaches(self, source: str, target: str) -> bool:
        number, spans = self._number[source], self._spans[target]
        index = bisect_right(spans, (number, len(self._number))) - 1
        return index >= 0 and number <= spans[index][1]


def _inputs_first(order: Sequence[str], inputs: Mapping[str, Iterable[str]]) -> Iterator[str]:
    seen: set[str] = set()
    stack: list[tuple[str | None, Iterator[str]]] = [(None, reversed(order))]
    while stack:
        event, pending = stack[-1]
        for source in pending:
            if source not in seen:
                seen.add(source)
                stack.append((source, iter(inputs[source])))
                break
        else:
            stack.pop()
            if event is not None:
                yield event


def _merged(spans: Spans) -> Spans:
    merged: Spans = []
    for low, high in sorted(spans):
        if not merged or low > merged[-1][1] + 1:
            merged.append((low, high))
        elif high > merged[-1][1]:
            merged[-1] = (merged[-1][0], high)
    return merged
