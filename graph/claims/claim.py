"""A claim is a statement that someone made in an event."""

from collections.abc import Iterable

from msgspec import Struct

from headwater.graph.events import Event, Kind
from headwater.graph.findings import Ref
from headwater.graph.text.statements import Statement, statements
from headwater.graph.text.values import Value

READ_LIMIT = 200_000  # Characters of one event's text that are split into claims.


class Claim(Struct, eq=False, gc=False):
    """`rank` is the place of the event in the run's order, and `position` that of the claim in the event."""

    event: Event
    statement: Statement
    rank: int = 0
    position: int = 0

    def ref(self, *marks: str) -> Ref:
        """Return a reference that quotes the claim, with the words in `marks` highlighted."""
        return Ref.to(self.event, self.statement.text, *marks)


Mention = tuple[Claim, Value]  # One value, with the claim that holds it.


def mentions_in(claims: Iterable[Claim]) -> list[Mention]:
    """Return the claims' values, other than names."""
    return [(claim, value) for claim in claims for value in claim.statement.specifics]


def claims_of(event: Event, rank: int) -> list[Claim]:
    """Return the claims in an event. The numbers in a model's name are no evidence for anything."""
    if event.kind is Kind.CONFIG and event.key == "model":
        return []
    parsed = statements(text_of(event)[:READ_LIMIT])
    return [Claim(event, statement, rank, position) for position, statement in enumerate(parsed)]


def text_of(event: Event) -> str:
    """Return an event's text, with any declared claim or stored value that the text leaves out."""
    if not event.claims and event.value is None:
        return event.text
    if not event.text and event.value is not None:
        has_label = event.key and event.kind is not Kind.MESSAGE and not isinstance(event.value, dict)
        return f"{event.key}: {event.value}" if has_label else str(event.value)
    return "\n".join((event.text, *(claim.text for claim in event.claims if claim.text not in event.text)))
