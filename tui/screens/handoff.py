"""One handoff: what was asked, what was answered, what arrived, and what the receiver made of it."""

from dataclasses import replace
from itertools import islice

from rich.text import Text

from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.graph.handoff import Handoff, handoff
from headwater.tui import signs
from headwater.tui.panes.detail import before_and_after
from headwater.tui.scene import Scene, tellings
from headwater.tui.screens.review import Review
from headwater.tui.screens.sheet import Sheet
from headwater.tui.typeset import Lines, heading, joined, labelled, line, marked

_MOST_LINES = 14


def show(review: Review) -> None:
    scene, id = review.scene, review.scene.event.id

    def found(parts: Handoff) -> None:
        if review.is_active:
            review.app.push_screen(
                Sheet(review.session, ("Handoff", "bold"), lambda width: _lines(scene, parts, width))
            )

    review.ask(lambda: handoff(scene.analysis, id), found, topic="screen")


def _lines(scene: Scene, parts: Handoff, width: int) -> Lines:
    yield from _part(scene, "Asked", parts.asked, "No request is on record.", width)
    yield from _part(scene, "Answered", parts.answered, "No answer is on record.", width)
    yield from _part(scene, "Arrived", parts.arrived, _delivery(scene, parts), width)
    yield from _part(scene, "Made of it", parts.used, "Nobody is on record as having used it.", width)
    if parts.retold and parts.used and scene.happened(parts.used.id):
        yield heading("Claim by claim", width)
        for before, after in parts.retold:
            yield from before_and_after(scene, _with_marks(scene, before), _with_marks(scene, after), width)
            yield Text()


def _delivery(scene: Scene, parts: Handoff) -> str:
    answer, used = parts.answered, parts.used
    if not answer or not used or not scene.happened(used.id):
        return "No delivery is on record."
    basis = scene.run.inputs[used.id].get(answer.id)
    link = f"The link from {answer.id} to {used.id} is {basis or 'indirect'}"
    return f"{link}. The log holds no copy of what arrived, so a change on the way is not assessed."


def _part(scene: Scene, title: str, event: Event | None, otherwise: str, width: int) -> Lines:
    if event is None or not scene.happened(event.id):
        yield heading((title, "key"), width)
        yield from labelled("", ("Not yet." if event else otherwise, "muted"), width, 2)
    else:
        to = line((" → ", "muted"), signs.agent(scene, event.to)) if event.to else ""
        yield heading(joined([(title, "key"), line(signs.name(scene, event), to), signs.standing(event)]), width)
        text = marked(event.text.strip() or event.withheld or "(no text)", next(iter(_faulty(scene, event.id)), None))
        lines = labelled("", text, width, 2)
        yield from islice(lines, _MOST_LINES)
        if next(lines, None) is not None:
            yield line(("  … the event itself has the rest", "muted"))
        for requirement in event.unmet:
            yield from labelled(("  Unmet", "medium"), requirement, width, 9)
    yield Text()


def _faulty(scene: Scene, id: str) -> list[Ref]:
    return [ref for finding in scene.findings_in(id) for ref in tellings(finding) if ref.event == id]


def _with_marks(scene: Scene, ref: Ref) -> Ref:
    marks = (mark for told in _faulty(scene, ref.event) if told.quote == ref.quote for mark in told.marks)
    return replace(ref, marks=tuple(marks))
