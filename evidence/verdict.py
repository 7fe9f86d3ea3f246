"""What verification concludes, worded so that "unaltered" is never read as "correct"."""

from dataclasses import dataclass
from enum import StrEnum

from headwater.graph.events import Diagnostic

_NOT_TRUTH = "this says nothing about whether what was recorded is true"


class Status(StrEnum):
    """Weakest first."""

    BROKEN = "broken"
    UNSEALED = "unsealed"
    CONSISTENT = "consistent"
    ANCHORED = "anchored"


@dataclass(frozen=True, slots=True)
class Integrity:
    """`chained` counts the records whose links were checked, and `limits` says what could not be."""

    status: Status
    problems: tuple[Diagnostic, ...] = ()
    chained: int = 0
    limits: tuple[str, ...] = ()

    @property
    def headline(self) -> str:
        if self.status is Status.BROKEN:
            return f"Broken: the record is not as it was written, first at {self.problems[0].place}."
        if self.status is Status.ANCHORED:
            return f"Anchored: unaltered up to its anchor; {_NOT_TRUTH}."
        if self.status is Status.CONSISTENT:
            return f"Consistent: the chain holds, but without an anchor a full rewrite would not show; {_NOT_TRUTH}."
        if self.chained:
            return f"Unsealed: what is chained holds, but not all is sealed, so a cut would not show; {_NOT_TRUTH}."
        return "Unsealed: there is no hash chain, so nothing shows whether the record was edited."

    def as_json(self) -> dict[str, object]:
        return {
            "status": self.status,
            "headline": self.headline,
            "problems": [problem.as_json() | {"commit": problem.place.commit} for problem in self.problems],
            "chained": self.chained,
            "limits": list(self.limits),
        }
