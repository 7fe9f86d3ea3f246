"""`P`: shows how far each agent kept to the memory protocol."""

from functools import partial
from itertools import groupby

from rich.text import Text

from headwater.graph.events import Event
from headwater.graph.protocol.compliance import Compliance, Escalation, Rate
from headwater.graph.protocol.heartbeat import Heartbeat
from headwater.graph.protocol.notes import missing_note_fields
from headwater.graph.protocol.policy import Duty
from headwater.review.protocol import ProtocolReview
from headwater.tui import queries
from headwater.tui.screens.base import BaseScreen
from headwater.tui.screens.menu import Menu, MenuScreen
from headwater.tui.widgets.styled_text import Lines, Piece, fixed_width, heading, joined, line, with_label, wrap

_SIGNED = {True: "signed", False: "not signed", None: "–"}
_MAX_LISTED_MISSES = 8
_LABEL_WIDTH = 13
_AGENT_WIDTH = 18
_SIGNED_WIDTH = 12
_MIN_DUTY_WIDTH = 6
_LOCATION_WIDTH = 22


def show(screen: BaseScreen) -> None:
    screen.ask(
        queries.protocol,
        then=lambda review: screen.open(MenuScreen(screen.session, _menu(screen, review))),
        topic="screen",
        label="Checking the protocol",
    )


def _menu(screen: BaseScreen, review: ProtocolReview) -> Menu[Compliance | Heartbeat]:
    target = review.policy.target

    def row(item: Compliance | Heartbeat, width: int) -> Text:
        if isinstance(item, Heartbeat):
            return line(
                fixed_width("Heartbeat", _AGENT_WIDTH),
                (item.status, "good" if item.ok else "high" if item.checks else "muted"),
            )
        rates = {rate.duty: rate for rate in item.rates}
        escalation = item.escalation if review.adopted and item.escalation is not Escalation.NONE else ""
        shares = (_rate_cell(duty, rates.get(duty), target if review.adopted else 0) for duty in Duty)
        return line(
            fixed_width(item.agent or "The team", _AGENT_WIDTH - 1) + " ",
            *shares,
            fixed_width(_SIGNED[item.signed], _SIGNED_WIDTH),
            (escalation, "medium"),
        )

    def visit(item: Compliance | Heartbeat) -> None:
        if isinstance(item, Compliance):
            for event in [*(trip.at for trip in item.trips), *(e for rate in item.rates for e in rate.missed)][:1]:
                screen.open_run(event.run, event.id)

    if not review.adopted:
        head, terms = "Nothing on record shows that this team adopted the protocol.", ""
    else:
        head = f"The protocol was {'breached' if review.breached else 'kept, as far as the record shows'}."
        terms = f" The target is {target:.0%}."
    since = f" Work before {review.since:%Y-%m-%d} is left out." if review.since and review.events_before else ""
    names = "".join(
        [fixed_width("agent", _AGENT_WIDTH), *(_duty_cell(duty, duty) for duty in Duty), "certificate escalation"]
    )
    return Menu(
        title=("Memory protocol", "bold"),
        head=lambda width: wrap(line((head, "bold"), (terms + since, "muted")), width),
        column_titles=lambda _width: line((names, "muted")),
        items=[*review.standings, review.heartbeat],
        row=row,
        page=partial(_page, review.adopted),
        choose=visit,
    )


def _duty_cell(duty: Duty, text: str) -> str:
    """Return `text` at the width of a duty's column."""
    return fixed_width(text, max(len(duty), _MIN_DUTY_WIDTH) + 2)


def _rate_cell(duty: Duty, rate: Rate | None, target: float) -> Piece:
    """Return a duty's compliance as a percentage, marked if it is below the target."""
    if rate is None or rate.rate is None:
        return _duty_cell(duty, "–"), "muted"
    percent = f"{100 * rate.kept // rate.occasions}%"
    return (_duty_cell(duty, f"{percent} ✗"), "high") if rate.rate < target else _duty_cell(duty, percent)


def _page(adopted: bool, item: Compliance | Heartbeat, width: int) -> Lines:
    if isinstance(item, Heartbeat):
        yield from _heartbeat_page(item, width)
        return
    yield from _agent_page(item, width)
    if adopted:
        for trip in item.trips:
            yield from with_label(("breaker", "high"), trip.describe(_event_label(trip.at)), width, _LABEL_WIDTH)
        yield from with_label("escalation", item.escalation, width, _LABEL_WIDTH)


def _agent_page(compliance: Compliance, width: int) -> Lines:
    signed = f"signed on {compliance.signed_at:%Y-%m-%d %H:%M}" if compliance.signed_at else ""
    yield heading(joined([(compliance.agent or "The team", "heading"), (signed, "muted")]), width)
    for rate in compliance.rates:
        yield from with_label(rate.duty, _rate_text(rate), width, _LABEL_WIDTH)
    for note in compliance.incomplete_notes:
        yield from with_label(
            "note", f"{_event_label(note)} lacks {', '.join(missing_note_fields(note))}", width, _LABEL_WIDTH
        )
    for recurrence in compliance.recurrences:
        yield from with_label("recurs", f"{recurrence.count} times: {recurrence.title}", width, _LABEL_WIDTH)


def _rate_text(rate: Rate) -> Piece:
    if rate.rate is None:
        return f"not assessed: {rate.not_assessed}", "muted"
    by_run = groupby(rate.missed[:_MAX_LISTED_MISSES], key=lambda event: event.run)
    missed = "; ".join(f"{', '.join(event.id for event in events)} in {run}" for run, events in by_run)
    missed += " and more" if rate.missed[_MAX_LISTED_MISSES:] else ""
    return joined([f"{rate.kept:,} of {rate.occasions:,}", (missed and f"missed at {missed}", "muted")])


def _event_label(event: Event) -> str:
    return f"{event.run}/{event.id}"


def _heartbeat_page(heartbeat: Heartbeat, width: int) -> Lines:
    yield heading("Heartbeat", width)
    for check in heartbeat.checks:
        symbol = ("✓ ", "good") if check.ok else ("✗ ", "high")
        yield from with_label(line(symbol, check.location), check.detail, width, _LOCATION_WIDTH)
    if not heartbeat.checks:
        yield line(("Not assessed: the evidence holds no workspace.", "muted"))
