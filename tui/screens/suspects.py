"""The verdict in full: the suspects with their reasons, and what could not be assessed."""

from rich.text import Text

from headwater.tui import signs
from headwater.tui.scene import Scene
from headwater.tui.screens.review import Review
from headwater.tui.screens.sheet import Sheet
from headwater.tui.typeset import Lines, heading, joined, labelled, line, quoted, wrapped

_NAMED_EVENTS = 8


def show(review: Review) -> None:
    review.app.push_screen(Sheet(review.session, ("Suspects", "bold"), lambda width: _lines(review.scene, width)))


def _lines(scene: Scene, width: int) -> Lines:
    yield from wrapped((scene.why.verdict, "bold") if scene.why else ("There is no verdict yet.", "muted"), width)
    yield Text()
    for number, suspect in enumerate(scene.suspects, 1):
        standing = ("proof", "high") if suspect.proven else ("a lead, not proof", "medium")
        who = line((f"{number}. ", "heading"), signs.name(scene, scene.run[suspect.ref.event]))
        yield heading(joined([who, standing, (f"cause {suspect.cause}", "muted")]), width)
        yield from labelled(("   │", "faint"), quoted(suspect.ref), width, 5)
        for reason in suspect.reasons:
            yield from labelled("   •", reason, width, 5)
        yield Text()
    yield heading("Not assessed", width)
    for gap in scene.not_assessed:
        events = ", ".join(gap.events[:_NAMED_EVENTS]) + (" and more" if gap.events[_NAMED_EVENTS:] else "")
        yield from labelled("   –", joined([gap.reason, (gap.kind or "", "muted"), (events, "muted")]), width, 5)
    if scene.results and not scene.not_assessed:
        yield line(("   No check was passed over for want of a record.", "muted"))
