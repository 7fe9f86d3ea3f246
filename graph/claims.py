"""A claim is a statement that someone made in an event."""

from dataclasses import dataclass

from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.graph.language.statements import Statement, statements


@dataclass(slots=True, eq=False)
class Claim:
    event: Event
    said: Statement

    def ref(self, *marks: str) -> Ref:
        return Ref.to(self.event, self.said.text, *marks)


def claims_of(event: Event) -> list[Claim]:
    return [Claim(event, said) for said in statements(event.text)]
