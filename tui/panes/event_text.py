"""Formats the selected event in full: its findings, its text, its fields and its raw record."""

from bisect import bisect_left
from functools import partial

from rich.text import Text

from headwater.graph.events import Event, Place
from headwater.graph.findings import Fault, Finding, Ref
from headwater.review.text import NAME_LENGTH, one_line
from headwater.tui.model.results import finding_quotes
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.model.view_state import TrailStep
from headwater.tui.panes.conclusions import entry_lines
from headwater.tui.panes.event_fields import event_link, field_lines, raw_record
from headwater.tui.panes.findings import suspect_strength
from headwater.tui.widgets import symbols
from headwater.tui.widgets.structured_text import structured_lines
from headwater.tui.widgets.styled_text import (
    TWO_COLUMN_WIDTH,
    Lines,
    heading,
    joined,
    line,
    short_id,
    styled_quote,
    two_columns,
    with_label,
    wrap,
)

_MAX_FINDINGS = 5  # More would push the text far down; the findings pane has them all.


def event_title(model: RunViewModel, event: Event) -> Text:
    when = f"{event.time:%Y-%m-%d %H:%M:%S}" if event.time else ""
    return joined([symbols.event_with_recipient(model, event), (symbols.kind_label(event), "muted"), (when, "muted")])


def detail_lines(model: RunViewModel, place: Place, width: int, *, folded: bool = False) -> Lines:
    """Yield all that is known of the selected event. With `folded`, long JSON and unchanged lines are shortened."""
    event = model.event
    previous, step = _trail_steps(model)
    annotations = list(_annotation_lines(model, previous, step, width))
    yield from annotations

    def text_column(width: int) -> Lines:
        if event.text or event.withheld or event.arguments:
            if annotations:
                yield heading("Full text", width)
            yield from _text_lines(model, event, width, step, folded=folded)
            yield Text()

    def record_column(width: int) -> Lines:
        if annotations:
            yield heading("On record", width)
        yield from field_lines(model, event, place, width)
        yield Text()
        yield from raw_record(event, width, with_base64=False)

    yield from two_columns(text_column, record_column, width, TWO_COLUMN_WIDTH)


def _annotation_lines(model: RunViewModel, previous: TrailStep | None, step: TrailStep | None, width: int) -> Lines:
    """Yield the findings, the user's entries and the suspicions that concern the selected event."""
    findings = model.findings_in(model.event.id)
    for finding in findings[:_MAX_FINDINGS]:
        yield from _finding_lines(model, finding, width)
        yield Text()
    if unlisted := findings[_MAX_FINDINGS:]:
        yield from (line((f"And {len(unlisted):,} more in the list of findings.", "muted")), Text())
    if previous and step and step.carries and not findings:
        yield from before_and_after(model, previous.ref, step.ref, width)
        yield Text()
    for entry in model.entries_on(model.event.id):
        yield from entry_lines(entry, width)
        yield Text()
    yield from _suspect_lines(model, findings, width)


def excerpt(model: RunViewModel, event: Event, width: int) -> Lines:
    """Yield an event's title and text."""
    yield heading(event_title(model, event), width)
    yield from _text_lines(model, event, width)


def _text_lines(
    model: RunViewModel, event: Event, width: int, step: TrailStep | None = None, *, folded: bool = False
) -> Lines:
    """Yield an event's text with its quote highlighted, and the reason if the source withholds the text."""
    quote = next(iter(model.cited_quotes(event.id)), step.ref if step and step.carries else None)
    if event.text or event.arguments:
        yield from structured_lines(event, quote, width, folded=folded)
    if event.withheld:
        yield from wrap((event.withheld, "muted"), width)


def _trail_steps(model: RunViewModel) -> tuple[TrailStep | None, TrailStep | None]:
    """Return the previous step of a path that carries the claim, and the selected event's step on the trail."""
    trail = model.view.trail
    steps = trail.steps if trail else ()
    index = bisect_left(steps, model.view.rank, key=lambda step: model.run.rank[step.ref.event])
    if not trail or index == len(steps) or steps[index].ref.event != model.event.id:
        return None, None
    earlier = (steps[at] for at in reversed(range(index if trail.why else 0)))
    return next((step for step in earlier if step.carries), None), steps[index]


def _finding_lines(model: RunViewModel, finding: Finding, width: int) -> Lines:
    before, after = _quotes_to_compare(model, finding)
    lost_hedges = finding.origin.marks if finding.origin and finding.kind is Fault.AUTHORITY_CONFUSION else ()
    where = "" if finding.at.event == model.event.id else f" at {short_id(finding.at.event)}"
    yield joined(
        [
            line(symbols.finding_symbol(finding, model.event.id), (f" {finding.kind}{where}", finding.severity)),
            (finding.severity, "muted"),
            line(("hedge lost: ", "muted"), (one_line(lost_hedges[0], NAME_LENGTH), "mark")) if lost_hedges else "",
            (f"cause {finding.cause}", "muted"),
        ]
    )
    if before:
        yield from before_and_after(model, before, after, width)
    else:
        yield from wrap(styled_quote(after), width)
    if not model.why or model.why.divergence != finding:
        yield from wrap((finding.summary.removesuffix(f": “{after.quote}”"), "muted"), width)


def _quotes_to_compare(model: RunViewModel, finding: Finding) -> tuple[Ref | None, Ref]:
    """Return the two quotes to compare: origin and fault, or the selected event's repeat and the quote before it."""
    refs, at = finding_quotes(finding), len(finding.hops) + bool(finding.origin)
    here = next((index for index, ref in enumerate(refs) if ref.event == model.event.id), at)
    if here == 0 or model.event.id == finding.at.event:
        return finding.origin, refs[at]
    return refs[here - 1], refs[here]


def before_and_after(model: RunViewModel, before: Ref, after: Ref, width: int) -> Lines:
    """Yield two quotes side by side, each with its event and declared reliability."""

    def side(label: str, ref: Ref, width: int) -> Lines:
        event = model.run[ref.event]
        yield line((f"{label}  ", "heading"), event_link(model, event.id))
        yield from wrap(styled_quote(ref), width)
        if reliability := symbols.reliability(event):
            yield reliability

    return two_columns(partial(side, "Before", before), partial(side, "After", after), width)


def _suspect_lines(model: RunViewModel, findings: list[Finding], width: int) -> Lines:
    """Yield the reasons why the selected event is a suspect, unless a finding already gives them."""
    for number, suspect in enumerate(model.suspects, 1):
        shown_as_finding = suspect.proven and findings
        if suspect.ref.event == model.event.id and not shown_as_finding:
            yield joined([(f"? Suspect {number}", "medium"), suspect_strength(model, suspect)])
            for reason in suspect.reasons:
                yield from with_label("•", reason, width, 2)
            yield Text()
