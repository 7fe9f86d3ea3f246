"""Whether one event is upstream of another, in near-constant time and near-linear space."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping

Spans = tuple[int, ...]  # Where each span starts and stops, in turn.


class Ancestry:
    """Interval labelling: numbered depth first from the last event back, an event's ancestors form a few spans."""

    def __init__(self, order: Iterable[str], inputs: Mapping[str, Iterable[str]]) -> None:
        self._spans: dict[str, Spans] = {}
        stack = list(order)
        while stack:
            if (event := stack.pop()) in self._spans:
                continue
            if waiting := [source for source in inputs[event] if source not in self._spans]:
                stack += event, *reversed(waiting)
            else:
                self._label(event, _merged([self._spans[source] for source in inputs[event]]))

    def _label(self, event: str, spans: Spans) -> None:
        number = len(self._spans)
        self._spans[event] = (*spans[:-1], number + 1) if spans[-1:] == (number,) else (*spans, number, number + 1)

    def reaches(self, source: str, target: str) -> bool:
        number = self._spans[source][-1] - 1  # An event is numbered after all its ancestors.
        return bisect_right(self._spans[target], number) % 2 == 1


def _merged(several: list[Spans]) -> Spans:
    if len(several) == 1:
        return several[0]
    merged: list[int] = []
    for start, stop in sorted(span for spans in several for span in zip(spans[::2], spans[1::2], strict=True)):
        if not merged or start > merged[-1]:
            merged += start, stop
        elif stop > merged[-1]:
            merged[-1] = stop
    return tuple(merged)
