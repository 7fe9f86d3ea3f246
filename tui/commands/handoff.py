"""One handoff: what was asked, what was answered, what arrived, and what the receiver made of it."""

from dataclasses import replace
from itertools import islice

from rich.text import Text

from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.graph.handoff import Handoff, handoff
from headwater.tui import signs
from headwater.tui.panes.detail import before_and_after
from headwater.tui.scene import Scene
from headwater.tui.screens.sheet import Sheet
from headwater.tui.screens.stage import Stage
from headwater.tui.typeset import TWO_PAGES, Lines, columns, heading, joined, labelled, line, marked, readable

_MOST_LINES = 14


def show(stage: Stage) -> None:
    scene, id = stage.scene, stage.scene.event.id

    def found(parts: Handoff) -> None:
        stage.open(Sheet(stage.session, ("Handoff", "bold"), lambda width: _lines(scene, parts, width)))

    stage.ask(lambda: handoff(scene.analysis, id), found, topic="screen", doing="Following the handoff")


def _lines(scene: Scene, parts: Handoff, width: int) -> Lines:
    def sent(width: int) -> Lines:
        yield from _part(scene, "Asked", parts.asked, "No request is on record.", width)
        yield from _part(scene, "Answered", parts.answered, "No answer is on record.", width)

    def received(width: int) -> Lines:
        yield from _part(scene, "Arrived", parts.arrived, _delivery(scene, parts), width)
        yield from _part(scene, "Made of it", parts.used, "Nobody is on record as having used it.", width)

    yield from columns(sent, received, width, TWO_PAGES)
    if parts.retold and parts.used and scene.happened(parts.used.id):
        yield heading("Claim by claim", width)
        for before, after in parts.retold:
            yield from before_and_after(scene, _with_marks(scene, before), _with_marks(scene, after), width)
            yield Text()


def _delivery(scene: Scene, parts: Handoff) -> str:
    answer, used = parts.answered, parts.used
    if not answer or not used or not scene.happened(used.id):
        return "No delivery is on record."
    links = ", ".join(f"{event.id} {event.agent} ({basis})" for event, basis in parts.route)
    way = f"It went on to {links}" if links else f"Only matching words join {answer.id} and {used.id}"
    return f"{way}. The log holds no copy of what arrived, so a change on the way is not assessed."


def _part(scene: Scene, title: str, event: Event | None, otherwise: str, width: int) -> Lines:
    if event is None or not scene.happened(event.id):
        yield heading((title, "key"), width)
        yield from labelled("", ("Not yet." if event else otherwise, "muted"), width, 2)
    else:
        yield heading(joined([(title, "key"), signs.addressed(scene, event), signs.standing(event)]), width)
        text = marked(readable(event.text) or event.withheld or "(no text)", next(iter(scene.faulty(event.id)), None))
        lines = labelled("", text, width, 2)
        yield from islice(lines, _MOST_LINES)
        if next(lines, None) is not None:
            yield line(("  … the event itself has the rest", "muted"))
        for requirement in event.unmet:
            yield from labelled(("  Unmet", "medium"), requirement, width, 9)
    yield Text()


def _with_marks(scene: Scene, ref: Ref) -> Ref:
    marks = (mark for told in scene.faulty(ref.event) if told.quote == ref.quote for mark in told.marks)
    return replace(ref, marks=tuple(marks))
