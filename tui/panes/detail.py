"""The selected event: what went wrong in it, what it says, what it rests on, and its record."""

from bisect import bisect_left
from functools import partial

from rich.text import Text

from headwater.graph.events import Event, Place
from headwater.graph.findings import Fault, Finding, Ref
from headwater.review.text import one_line
from headwater.tui import signs
from headwater.tui.panes.conclusions import entry_lines
from headwater.tui.panes.facts import facts, raw_record, visitable
from headwater.tui.panes.findings import weight
from headwater.tui.results import tellings
from headwater.tui.scene import Scene
from headwater.tui.typeset import (
    TWO_PAGES,
    Lines,
    columns,
    heading,
    joined,
    labelled,
    line,
    marked,
    quoted,
    readable,
    short_id,
    wrapped,
)
from headwater.tui.view import Stop

_MOST_FINDINGS = 5
_MOST_CHARACTERS = 100_000


def title(scene: Scene, event: Event) -> Text:
    when = f"{event.time:%Y-%m-%d %H:%M:%S}" if event.time else ""
    return joined([signs.addressed(scene, event), (signs.kind(event), "muted"), (when, "muted")])


def detail(scene: Scene, place: Place, width: int) -> Lines:
    event = scene.event
    previous, stop = _stops(scene)
    remarks = list(_remarks(scene, previous, stop, width))
    yield from remarks

    def words(width: int) -> Lines:
        if event.text or event.withheld:
            if remarks:
                yield heading("Full text", width)
            yield from wrapped(_text(scene, event, stop), width)
            yield Text()

    def record(width: int) -> Lines:
        if remarks:
            yield heading("On record", width)
        yield from facts(scene, event, place, width)
        yield Text()
        yield from raw_record(event, width)

    yield from columns(words, record, width, TWO_PAGES)


def _remarks(scene: Scene, previous: Stop | None, stop: Stop | None, width: int) -> Lines:
    """What Headwater and the user make of the event."""
    findings = scene.findings_in(scene.event.id)
    for finding in findings[:_MOST_FINDINGS]:
        yield from _finding(scene, finding, width)
        yield Text()
    if not findings and previous and stop and stop.carries:
        yield from before_and_after(scene, previous.ref, stop.ref, width)
        yield Text()
    for entry in scene.entries_on(scene.event.id):
        yield from entry_lines(entry, width)
        yield Text()
    yield from _suspicion(scene, findings, width)


def excerpt(scene: Scene, event: Event, width: int) -> Lines:
    yield heading(title(scene, event), width)
    yield from wrapped(_text(scene, event), width)


def _text(scene: Scene, event: Event, stop: Stop | None = None) -> Text:
    """Cut, since even marking up megabytes of text would hold up a key. The raw record is whole."""
    text = marked(
        readable(event.text[:_MOST_CHARACTERS]), next(iter(scene.faulty(event.id)), stop.ref if stop else None)
    )
    cut = "… the raw record has the rest" if len(event.text) > _MOST_CHARACTERS else ""
    return line(text, (cut or event.withheld or "", "muted"))


def _stops(scene: Scene) -> tuple[Stop | None, Stop | None]:
    """The selected event's stop on the trail and, on a path, the telling before it."""
    trail = scene.view.trail
    stops = trail.stops if trail else ()
    index = bisect_left(stops, scene.view.rank, key=lambda stop: scene.run.rank[stop.ref.event])
    if not trail or index == len(stops) or stops[index].ref.event != scene.event.id:
        return None, None
    earlier = (stops[at] for at in reversed(range(index if trail.why else 0)))
    return next((stop for stop in earlier if stop.carries), None), stops[index]


def _finding(scene: Scene, finding: Finding, width: int) -> Lines:
    before, after = _pair(scene, finding)
    lost = finding.origin.marks if finding.origin and finding.kind is Fault.AUTHORITY_CONFUSION else ()
    where = "" if finding.at.event == scene.event.id else f" at {short_id(finding.at.event)}"
    yield joined(
        [
            line(signs.fault_sign(finding, scene.event.id), (f" {finding.kind}{where}", finding.severity)),
            (finding.severity, "muted"),
            line(("hedge lost: ", "muted"), (one_line(lost[0], 40), "mark")) if lost else "",
            (f"cause {finding.cause}", "muted"),
        ]
    )
    if before:
        yield from before_and_after(scene, before, after, width)
    else:
        yield from wrapped(quoted(after), width)
    if not scene.why or scene.why.divergence != finding:
        yield from wrapped((finding.summary.removesuffix(f": “{after.quote}”"), "muted"), width)


def _pair(scene: Scene, finding: Finding) -> tuple[Ref | None, Ref]:
    """The fault beside its origin; or, where the selected event only retells it, that beside the telling before."""
    refs, at = tellings(finding), len(finding.hops) + bool(finding.origin)
    here = next((index for index, ref in enumerate(refs) if ref.event == scene.event.id), at)
    if here == 0 or scene.event.id == finding.at.event:
        return finding.origin, refs[at]
    return refs[here - 1], refs[here]


def before_and_after(scene: Scene, before: Ref, after: Ref, width: int) -> Lines:
    def side(label: str, ref: Ref, width: int) -> Lines:
        event = scene.run[ref.event]
        yield line((f"{label}  ", "heading"), visitable(scene, event.id))
        yield from wrapped(quoted(ref), width)
        if standing := signs.standing(event):
            yield standing

    return columns(partial(side, "Before", before), partial(side, "After", after), width)


def _suspicion(scene: Scene, findings: list[Finding], width: int) -> Lines:
    for number, suspect in enumerate(scene.suspects, 1):
        if suspect.ref.event == scene.event.id and not (suspect.proven and findings):
            yield joined([(f"? Suspect {number}", "medium"), weight(scene, suspect)])
            for reason in suspect.reasons:
                yield from labelled("•", reason, width, 2)
            yield Text()
