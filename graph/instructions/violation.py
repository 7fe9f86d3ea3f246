"""The violation: one call against one rule."""

from dataclasses import dataclass

from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.graph.instructions.action import Action
from headwater.graph.instructions.matching import MatchLevel
from headwater.graph.instructions.retention import PassedRule
from headwater.graph.instructions.rules import Rule


@dataclass(frozen=True, slots=True)
class Violation:
    """A call against a rule. `lost_in` is the first handoff on the way that did not keep the rule."""

    source: Event
    rule: Rule
    call: Event
    action: Action
    match: MatchLevel
    carried_out: bool = True
    undone: bool = False
    in_force: MatchLevel = MatchLevel.PROVEN  # How surely the rule still held, and its precondition was not met.
    failed_step: Event | None = None
    kept_in: tuple[Ref, ...] = ()
    lost_in: Event | None = None
    loss: PassedRule | None = None

    @property
    def proven(self) -> bool:
        return self.match is self.in_force is MatchLevel.PROVEN and self.carried_out and not self.undone
