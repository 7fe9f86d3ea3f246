"""Where the user stands in a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from headwater.graph.events import Basis
from headwater.graph.findings import Finding, Ref
from headwater.graph.impact import Affected
from headwater.graph.why import Why


@dataclass(frozen=True, slots=True)
class Stop:
    ref: Ref
    link: Basis | None = None
    carries: bool = True


@dataclass(frozen=True, slots=True)
class Trail:
    """A path, an impact or the matches of a search, in the run's order. `event` and `claim` are what was asked."""

    name: str
    title: str
    stops: Sequence[Stop]
    why: Why | None = None
    event: str | None = None
    claim: str | None = None
    elsewhere: Sequence[Affected] = ()  # The part of an impact that lies in other runs.


@dataclass(frozen=True, slots=True)
class View:
    """Everything that going back restores. `now` is the last event that has happened in a replay."""

    pane: str = "timeline"
    rank: int = 0
    finding: Finding | None = None
    trail: Trail | None = None
    query: str = ""
    passing: Sequence[int] | None = None
    now: int | None = None

    @property
    def run_pane(self) -> str:
        """The pane in front, unless that holds only a trail."""
        return "timeline" if self.pane == "trail" else self.pane

    def without_trail(self) -> Self:
        return replace(self, trail=None, pane=self.run_pane)
