"""The answer to `why` as plain data, which can be stored and shown without importing the analysis."""

from dataclasses import dataclass
from enum import StrEnum

from headwater.graph.findings import Cause, Finding, NotAssessed, Proposer, Ref, Suspect
from headwater.graph.paths import PathStep


@dataclass(frozen=True, slots=True)
class Lead:
    """A `decisive` lead shows where the run departed from what the user expected, and outranks any score."""

    ref: Ref
    reason: str
    cause: Cause = Cause.REASONING
    strength: float = 1
    proven: bool = False
    position_only: bool = False
    decisive: bool = False


class DepartureKind(StrEnum):
    """What became of the expectation."""

    REPLACED = "replaced"
    DROPPED = "dropped"
    RULED_OUT = "ruled-out"  # A call did what the user said should not happen.
    NOT_SEEN = "not-seen"
    PRESENT = "present"
    NOT_ASSESSED = "not-assessed"


@dataclass(frozen=True, slots=True)
class Departure:
    """`seen` quotes the first and the last event that held the right value, and `lost` the step that departed."""

    fate: DepartureKind
    summary: str
    target: Ref
    seen: tuple[Ref, ...] = ()
    lost: Ref | None = None
    leads: tuple[Lead, ...] = ()

    def as_json(self) -> dict[str, object]:
        seen = [ref.as_json() for ref in self.seen]
        return {"fate": self.fate, "summary": self.summary, "seen": seen, "lost": self.lost and self.lost.as_json()}


@dataclass(frozen=True, slots=True, kw_only=True)
class Why:
    """The answer to `why`.

    `expected` is the user's own text on what should have happened, and `departure` is what the run made of that.
    `support` quotes the tool result that supports the statement asked about.
    """

    run: str
    target: Ref
    verdict: str
    divergence: Finding | None
    path: tuple[PathStep, ...]
    suspects: tuple[Suspect, ...]
    not_assessed: tuple[NotAssessed, ...]
    expected: str | None = None
    departure: Departure | None = None
    support: Ref | None = None

    @property
    def proven(self) -> bool:
        """Return whether there is a divergence that rests on more than a model's opinion."""
        return self.divergence is not None and self.divergence.by is Proposer.RULES

    @property
    def lost(self) -> Ref | None:
        """Return the step that departed from what the user expected, if one was found."""
        return self.departure.lost if self.departure else None

    @property
    def leads(self) -> tuple[Suspect, ...]:
        """Return the suspects to show a person: none if nothing is proven and the best rests on position alone."""
        return self.suspects if self.proven or (self.suspects and not self.suspects[0].position_only) else ()

    def as_json(self) -> dict[str, object]:
        return {
            "run": self.run,
            "verdict": self.verdict,
            "proven": self.proven,
            "expected": self.expected,
            "departure": self.departure and self.departure.as_json(),
            "support": self.support and self.support.as_json(),
            "target": self.target.as_json(),
            "divergence": self.divergence and self.divergence.as_json(),
            "path": [step.as_json() for step in self.path],
            "suspects": [suspect.as_json() for suspect in self.suspects],
            "not_assessed": [gap.as_json() for gap in self.not_assessed],
        }
