"""Picking one sentence of an event, to trace that claim alone."""

from collections.abc import Sequence

from rich.text import Text

from headwater.graph.claims import Claim
from headwater.graph.language.statements import Stance
from headwater.review.text import one_line
from headwater.tui import signs
from headwater.tui.commands.walking import trace
from headwater.tui.results import tellings
from headwater.tui.screens.listing import Listing, Menu
from headwater.tui.screens.stage import Stage
from headwater.tui.typeset import Lines, cell, heading, labelled, line, quoted

Tellings = Sequence[Claim]  # Of one claim, from the first to the one in this event.


def show(stage: Stage) -> None:
    analysis, id = stage.scene.analysis, stage.scene.event.id
    stage.ask(
        lambda: [analysis.lineage.trail(claim) for claim in analysis.lineage.claims(id)],
        lambda claims: _offer(stage, id, claims) if claims else stage.tell("This event states nothing to trace."),
        topic="screen",
        doing="Following the claims",
    )


def _offer(stage: Stage, id: str, claims: Sequence[Tellings]) -> None:
    scene = stage.scene
    faulty = {
        ref.quote: signs.fault_sign(finding, id)
        for finding in reversed(scene.findings_in(id))
        for ref in tellings(finding)
        if ref.event == id
    }

    def row(told: Tellings, width: int) -> Text:
        said = told[-1].said
        stance = "no claim" if said.stance is Stance.NONE else said.stance
        return line(faulty.get(said.text, " "), " ", (cell(stance, 10), "muted"), one_line(said.text, width))

    def page(told: Tellings, width: int) -> Lines:
        yield heading("Told before, in matching words" if told[1:] else "First told here", width)
        for claim in told:
            yield signs.name(scene, claim.event)
            yield from labelled("", quoted(claim.ref(claim.said.cue)), width, 2)

    menu = Menu(
        title=line(signs.name(scene, scene.run[id]), ("  Pick a claim to trace", "bold")),
        items=claims,
        row=row,
        page=page,
        choose=lambda told: trace(stage, id, told[-1].said.text),
        start=next((index for index, told in enumerate(claims) if told[-1].said.text in faulty), 0),
    )
    stage.open(Listing(stage.session, menu))
