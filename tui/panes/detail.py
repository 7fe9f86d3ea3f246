"""The selected event: what went wrong in it, what it says, what it rests on, and its record."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import islice

from rich.text import Text

from headwater.graph.events import Basis, Event, Place
from headwater.graph.findings import Fault, Finding, Ref
from headwater.review.text import one_line
from headwater.tui import signs
from headwater.tui.scene import Scene, Stop, tellings
from headwater.tui.typeset import Lines, Piece, heading, joined, labelled, line, marked, quoted, side_by_side, wrapped

_MOST_LINKS = 12
_MOST_FINDINGS = 5
_JSON_KEY = re.compile(r'^\s*"[^"]*":')


def title(scene: Scene, event: Event) -> Text:
    to = line((" → ", "muted"), signs.agent(scene, event.to)) if event.to else ""
    when = f"{event.time:%Y-%m-%d %H:%M:%S}" if event.time else ""
    return joined([line(signs.name(scene, event), to), (event.kind.replace("_", " "), "muted"), (when, "muted")])


def detail(scene: Scene, place: Place, width: int) -> Lines:
    event, findings = scene.event, scene.findings_in(scene.event.id)
    previous, stop = _stops(scene)
    for finding in findings[:_MOST_FINDINGS]:
        yield from _finding(scene, finding, width)
        yield Text()
    if not findings and previous and stop and stop.carries:
        yield from before_and_after(scene, previous.ref, stop.ref, width)
        yield Text()
    yield from _suspicion(scene, findings, width)
    told = (ref for finding in findings for ref in tellings(finding) if ref.event == event.id)
    if event.text:
        yield from wrapped(marked(event.text.strip(), next(told, stop.ref if stop else None)), width)
        yield Text()
    yield from facts(scene, event, place, width)
    yield Text()
    yield from raw_record(event, width)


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
    refs = [ref for ref in tellings(finding) if scene.happened(ref.event)]
    here = next((ref for ref in reversed(refs) if ref.event == scene.event.id), finding.at)
    after = finding.at if here is finding.origin or finding.at.event == here.event else here
    before = finding.origin if after is finding.at else refs[max(refs.index(after) - 1, 0)]
    lost = finding.origin.marks if finding.origin and finding.kind is Fault.AUTHORITY_CONFUSION else ()
    yield joined(
        [
            line(signs.fault_sign(finding, scene.event.id), (f" {finding.kind}", finding.severity)),
            (f"{finding.severity} severity", "muted"),
            line(("hedge lost: ", "muted"), (one_line(lost[0], 40), "mark")) if lost else "",
            (f"cause {finding.cause}", "muted"),
        ]
    )
    if before:
        yield from before_and_after(scene, before, after, width)
    else:
        yield from wrapped(quoted(after), width)
    if not scene.why or scene.why.divergence != finding:
        yield from wrapped((finding.summary, "muted"), width)


def before_and_after(scene: Scene, before: Ref, after: Ref, width: int) -> Lines:
    def side(label: str, ref: Ref) -> Iterator[Piece]:
        event = scene.run[ref.event]
        yield line((f"{label}  ", "heading"), signs.name(scene, event))
        yield quoted(ref)
        if standing := signs.standing(event):
            yield standing

    return side_by_side(side("Before", before), side("After", after), width)


def _suspicion(scene: Scene, findings: list[Finding], width: int) -> Lines:
    for number, suspect in enumerate(scene.suspects, 1):
        if suspect.ref.event == scene.event.id and not (suspect.proven and findings):
            standing = "proof" if suspect.proven else "a lead, not proof"
            yield joined([(f"? Suspect {number}", "medium"), (standing, "muted"), (f"cause {suspect.cause}", "muted")])
            for reason in suspect.reasons:
                yield from labelled("•", reason, width, 2)
            yield Text()


def facts(scene: Scene, event: Event, place: Place, width: int) -> Lines:
    for label, value in _facts(scene, event):
        if value:
            yield from labelled(label, value, width, 14)
    yield from labelled("Place", str(place), width, 14)


def _facts(scene: Scene, event: Event) -> Iterator[tuple[str, Piece | None]]:
    run, unknown = scene.run, ("not recorded", "muted")
    yield "Confidence", event.confidence or unknown
    yield "Sources", unknown if event.sources is None else ", ".join(event.sources) or "declared none"
    yield from (("Unmet", (requirement, "medium")) for requirement in event.unmet)
    for claim in event.claims:
        sources = "" if claim.sources is None else ", ".join(claim.sources) or "no source"
        yield "Claim", joined([claim.text, (claim.confidence or "", "muted"), (sources, "muted")])
    yield "Tool", joined([event.tool or "", (event.status or "", "high" if event.failed else "muted")])
    yield "Exit code", None if event.exit_code is None else joined([str(event.exit_code), event.failure or ""])
    yield "Key", event.key and (event.key if event.value is None else f"{event.key} = {event.value}")
    yield from ((name.replace("_", " ").capitalize()[:13], part) for name, part in _brief(event).items())
    yield "Cut", "the text was cut before it was stored" if event.truncated else None
    yield "From run", event.run if event.run != run.id else None
    yield "Under", _links(scene, [(event.parent.event, event.parent.basis)] if event.parent else [])
    yield "Read", _links(scene, run.inputs[event.id].items())
    readers = (scene.events[rank].id for rank in scene.readers.get(run.rank[event.id], ()) if rank < scene.elapsed)
    yield "Read by", _links(scene, ((id, run.inputs[id][event.id]) for id in readers))
    yield from (("Not assessed", gap.reason) for gap in scene.not_assessed if event.id in gap.events)


def _brief(event: Event) -> dict[str, str | None]:
    return asdict(event.brief) if event.brief else {}


def _links(scene: Scene, links: Iterable[tuple[str, Basis]]) -> Text:
    first = list(islice(links, _MOST_LINKS + 1))
    names = [
        line(signs.name(scene, scene.run[id]) if id in scene.run else one_line(id), (f" ({basis})", "muted"))
        for id, basis in first[:_MOST_LINKS]
    ]
    return joined([*names, "and more" if first[_MOST_LINKS:] else ""], ", ")


def raw_record(event: Event, width: int) -> Lines:
    yield heading("Raw record", width)
    for part in wrapped(raw_text(event), width):
        part.highlight_regex(_JSON_KEY, "muted")
        yield part


def raw_text(event: Event) -> str:
    try:
        return (
            event.raw
            if isinstance(event.raw, str)
            else json.dumps(event.raw, ensure_ascii=False, indent=2, default=str)
        )
    except (RecursionError, TypeError, ValueError):
        return "This record cannot be shown as JSON; read it at its place."
