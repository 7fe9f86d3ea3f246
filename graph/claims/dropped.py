"""What is kept of the claims in a very long run's earlier windows: enough to tell that a term or value is not new."""

from bisect import bisect_left
from collections.abc import Iterable

from headwater.graph.claims.claim import Claim
from headwater.graph.text.values import DAY, DECIMAL_SHIFTS, Value, ValueKind, agrees, rounds_to


class DroppedClaims:
    def __init__(self) -> None:
        self.anchors: set[str] = set()
        self._numbers: list[float] = []  # Sorted. Each is there as it was written, and in its base unit.
        self._days: dict[tuple[int, int, int], Value] = {}

    def add(self, claims: Iterable[Claim]) -> None:
        numbers = set(self._numbers)
        for claim in claims:
            self.anchors |= claim.statement.anchors
            for value in claim.statement.specifics:
                if value.kind is ValueKind.QUANTITY:
                    numbers.update((abs(value.number), abs(value.amount)))
                elif value.unit == DAY:
                    self._days[value.date] = value
        self._numbers = sorted(numbers)

    def may_give(self, value: Value) -> bool:
        """Return whether the value may be one of the dropped values: unchanged, converted or rounded."""
        if value.key in self.anchors:
            return True
        if (value.unit == DAY or value.is_year) and any(agrees(day, value) for day in self._days.values()):
            return True
        scales = (1, *DECIMAL_SHIFTS, value.measure.factor if value.measure else 1)
        return value.kind is ValueKind.QUANTITY and any(self._has_number(value, scale) for scale in scales)

    def _has_number(self, value: Value, scale: float) -> bool:
        """Return whether a dropped number, divided by `scale`, rounds to the value. The nearest two decide that."""
        place = bisect_left(self._numbers, abs(value.number) * scale)
        nearest = self._numbers[max(place - 1, 0) : place + 1]
        return any(rounds_to(number / scale, value, converted=scale != 1) for number in nearest)
