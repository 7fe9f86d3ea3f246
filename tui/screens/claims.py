"""Picking one sentence of an event, to trace that claim alone."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult

from headwater.graph.claims import Claim
from headwater.graph.language.statements import Stance
from headwater.graph.lineage import Lineage
from headwater.review.text import one_line
from headwater.tui import signs
from headwater.tui.keys import key
from headwater.tui.scene import Scene, tellings
from headwater.tui.screens.base import Base
from headwater.tui.screens.review import Review
from headwater.tui.typeset import Lines, Piece, cell, heading, labelled, line, quoted
from headwater.tui.widgets import Page, Rows

Tellings = Sequence[Claim]  # Of one claim, from the first to the one in this event.


def show(review: Review) -> None:
    scene, id = review.scene, review.scene.event.id

    def found(claims: list[Tellings]) -> None:
        if not claims:
            review.tell("This event states nothing to trace.")
        elif review.is_active and scene.event.id == id:
            review.app.push_screen(Claims(review, claims))

    review.ask(lambda: _traced(scene.analysis.lineage, id), found, topic="screen")


def _traced(lineage: Lineage, id: str) -> list[Tellings]:
    return [lineage.trail(claim) for claim in lineage.claims(id)]


class ClaimList(Rows):
    def __init__(self, scene: Scene, claims: Sequence[Tellings]) -> None:
        super().__init__(id="claims")
        self.claims, id = claims, scene.event.id
        self._signs = {
            ref.quote: signs.fault_sign(finding, id)
            for finding in reversed(scene.findings_in(id))
            for ref in tellings(finding)
            if ref.event == id
        }
        self.cursor = next((index for index, told in enumerate(claims) if told[-1].said.text in self._signs), 0)

    def count(self) -> int:
        return len(self.claims)

    def row(self, index: int, width: int) -> Text:
        said = self.claims[index][-1].said
        stance = "no claim" if said.stance is Stance.NONE else said.stance
        return line(self._signs.get(said.text, " "), " ", (cell(stance, 10), "muted"), one_line(said.text, width))

    def moved(self) -> None:
        self.screen.query_one(Page).redraw(from_top=True)


class Claims(Base):
    BINDINGS: ClassVar = [key("choose", "enter", "Trace this claim", hint="trace this claim")]

    def __init__(self, review: Review, claims: Sequence[Tellings]) -> None:
        super().__init__(review.session)
        self._review, self._list = review, ClaimList(review.scene, claims)

    def subject(self) -> Piece:
        return line(("Claims of ", "bold"), signs.name(self._review.scene, self._review.scene.event))

    def body(self) -> ComposeResult:
        yield self._list
        yield Page(self._tellings, "tellings")

    def _tellings(self, width: int) -> Lines:
        told = self._list.claims[self._list.cursor]
        yield heading("Told before, in matching words" if told[1:] else "First told here", width)
        for claim in told:
            yield signs.name(self._review.scene, claim.event)
            yield from labelled("", quoted(claim.ref(claim.said.cue)), width, 2)

    def action_choose(self) -> None:
        claim = self._list.claims[self._list.cursor][-1]
        self.app.pop_screen()
        self._review.trace(claim.event.id, claim.said.text)
