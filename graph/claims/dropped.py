"""What is kept of the claims in a very long run's earlier windows: enough to tell that a term or value is not new."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable

from headwater.graph.claims.claim import Claim
from headwater.graph.text.values import DECIMAL_SHIFTS, Value, ValueKind, agrees, rounds_to


class DroppedClaims:
    def __init__(self) -> None:
        self.anchors: set[str] = set()
        self._numbers = array("d")  # Sorted. Each is there as it was written, and in its base unit.
        self._dates: dict[tuple[object, ...], Value] = {}

    def add(self, claims: Iterable[Claim]) -> None:
        numbers: set[float] = set()
        for claim in claims:
            self.anchors |= claim.statement.anchors
            for value in claim.statement.specifics:
                if value.kind is ValueKind.QUANTITY:
                    numbers.update((abs(value.number), abs(value.amount)))
                elif value.kind is ValueKind.DATE:
                    self._dates[value.key, value.date] = value
        if numbers:
            self._numbers = array("d", sorted(numbers.union(self._numbers)))

    def may_give(self, value: Value) -> bool:
        """Return whether the value may be one of the dropped values: unchanged, converted or rounded."""
        if value.key in self.anchors or any(agrees(date, value) for date in self._dates.values()):
            return True
        scales = [(scale, 0.0) for scale in (1, *DECIMAL_SHIFTS)]
        scales += [(value.measure.factor, value.measure.offset)] if value.measure else []
        return value.kind is ValueKind.QUANTITY and any(self._has_number(value, *scale) for scale in scales)

    def _has_number(self, value: Value, factor: float, offset: float) -> bool:
        """Return whether a dropped number rounds to the value in another scale. The nearest two decide that."""
        place = bisect_left(self._numbers, abs(value.number * factor + offset))
        nearest = self._numbers[max(place - 1, 0) : place + 1]
        return any(rounds_to((number - offset) / factor, value, converted=factor != 1) for number in nearest)
