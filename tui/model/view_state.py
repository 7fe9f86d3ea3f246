"""The user's position in a run: the selection, the filter, the replay and the current trail."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from headwater.graph.events import Basis
from headwater.graph.explanation import Why
from headwater.graph.findings import Finding, Ref
from headwater.graph.impact import Affected


@dataclass(frozen=True, slots=True)
class TrailStep:
    """One event of a trail. `carries` is whether the event repeats the claim that is being followed."""

    ref: Ref
    link: Basis | None = None
    carries: bool = True


@dataclass(frozen=True, slots=True)
class Trail:
    """The events of a path, an impact or a search, in the run's order. `event` and `claim` are what was asked about."""

    name: str
    title: str
    steps: Sequence[TrailStep]
    why: Why | None = None
    event: str | None = None
    claim: str | None = None
    elsewhere: Sequence[Affected] = ()  # The part of an impact that lies in other runs.


@dataclass(frozen=True, slots=True)
class ViewState:
    """Everything that going back restores."""

    pane: str = "timeline"
    rank: int = 0  # The selected event's index in causal order.
    finding: Finding | None = None
    trail: Trail | None = None
    query: str = ""
    filtered_ranks: Sequence[int] | None = None  # The ranks that match the filter in `query`.
    replay_rank: int | None = None  # In a replay, the rank of the last event shown.
    folds_calls: bool = True

    @property
    def run_pane(self) -> str:
        """Return the active pane if it lists every event, and otherwise the timeline."""
        return "timeline" if self.pane in ("trail", "overview") else self.pane

    def without_trail(self) -> Self:
        return replace(self, trail=None, pane=self.run_pane)
