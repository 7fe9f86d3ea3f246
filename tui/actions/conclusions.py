"""`a`, `b`, `v`, `x`, `u` and `R`: save a note, a pin, a ruling on a finding, a cause class or a root cause."""

from collections.abc import Callable
from enum import Enum

from rich.text import Text

from headwater.graph.findings import Cause, Finding
from headwater.review.case import Case
from headwater.review.casefile.conclusions import Standing
from headwater.review.casefile.quotes import find_quote
from headwater.review.text import NAME_LENGTH, one_line
from headwater.tui import queries
from headwater.tui.model.results import RunResults
from headwater.tui.model.view_state import ViewState
from headwater.tui.screens.menu import Menu, MenuScreen
from headwater.tui.screens.prompt import PromptScreen
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.widgets.styled_text import fixed_width, line, wrap

_CAUSE_MEANINGS = {
    Cause.BAD_INPUT: "what the run was given was wrong",
    Cause.BAD_CONTEXT: "a handoff or a memory misled the agent",
    Cause.TOOL_FAILURE: "a tool failed or came back empty",
    Cause.REASONING: "the agent had what it needed, and erred",
}
_STORAGE_HELP = "It is kept in the case file, apart from the evidence, and shown in reports as yours."
_REASON_HELP = "Give a reason, or just press Enter. "
_ID_LENGTH = 20
_CAUSE_WIDTH = 14


class _PinChoice(Enum):
    EVENT = "The whole event"
    TYPED = "Type or paste a quote…"


class _RootCauseChoice(Enum):
    EDIT = "Change the reason…"
    WITHDRAW = "Withdraw it"


def note(screen: ReviewLayout) -> None:
    run, event = screen.model.run.id, screen.model.event.id

    def on_submit(text: str | None) -> None:
        if text:
            save(screen, lambda case: case.note(text, event, run=run), "Noted.")

    screen.app.push_screen(PromptScreen(f"Note on {event}", _STORAGE_HELP), on_submit)


def pin(screen: ReviewLayout) -> None:
    """Offer the selected event, each of its sentences, or a typed quote, to pin as evidence."""
    run, event = screen.model.run.id, screen.model.event

    def ask_reason(quote: str | None) -> None:
        def on_submit(reason: str | None) -> None:
            if reason is not None:
                save(screen, lambda case: case.pin(event.id, quote, run=run, reason=reason), "Pinned as evidence.")

        screen.app.push_screen(
            PromptScreen("What does it show?", "Say so, or just press Enter. " + _STORAGE_HELP), on_submit
        )

    def ask_quote(question: str, typed: str = "") -> None:
        def on_submit(words: str | None) -> None:
            if words and find_quote(event, words):
                ask_reason(words)
            elif words:
                ask_quote(f"{one_line(event.id, _ID_LENGTH)} does not say that; change the quote", words)

        screen.app.push_screen(PromptScreen(question, "A quote must match in every letter and sign.", typed), on_submit)

    def choose(choice: _PinChoice | str) -> None:
        if choice is _PinChoice.TYPED:
            ask_quote(f"Quote from {event.id}")
        else:
            ask_reason(choice if isinstance(choice, str) else None)

    def row(choice: _PinChoice | str, width: int) -> Text:
        return line(f"“{one_line(choice, width)}”" if isinstance(choice, str) else (choice.value, "bold"))

    def offer(sentences: list[str]) -> None:
        menu: Menu[_PinChoice | str] = Menu(
            title=(f"Pin evidence from {one_line(event.id, NAME_LENGTH)}", "bold"),
            items=[*_PinChoice, *sentences],
            row=row,
            page=lambda choice, width: wrap(choice if isinstance(choice, str) else event.text, width),
            choose=choose,
        )
        screen.open(MenuScreen(screen.session, menu))

    screen.ask(queries.sentences, run, event.id, then=offer, label="Reading the event")


def confirm(screen: ReviewLayout) -> None:
    _rule(screen, Standing.CONFIRMED, "Confirm", _STORAGE_HELP)


def dismiss(screen: ReviewLayout) -> None:
    _rule(screen, Standing.DISMISSED, "Dismiss", "The verdict, reports and `headwater check` will pass over it.")


def _rule(screen: ReviewLayout, standing: Standing, verb: str, effect: str) -> None:
    """Ask for a reason and save a ruling on the selected finding, or reopen the finding if it has that ruling."""
    finding = screen.model.finding
    if finding is None:
        screen.show_message("This event has no part in a finding.")
        return

    def on_submit(reason: str | None) -> None:
        if reason is not None:
            save(screen, lambda case: case.rule(finding, standing, reason=reason), f"{standing.capitalize()}.")

    if screen.model.conclusions.standing(finding) is standing:
        save(screen, lambda case: case.rule(finding, Standing.OPEN), "Reopened.")
    else:
        screen.app.push_screen(PromptScreen(f"{verb} {_finding_label(finding)}", _REASON_HELP + effect), on_submit)


def root_cause(screen: ReviewLayout) -> None:
    """Name the selected event as the root cause. If it is so named, offer to change the reason or to withdraw it."""
    run, event, root = screen.model.run.id, screen.model.event.id, screen.model.root_cause
    if not root or root.event != event:
        replacing = f", in place of {root.event}" if root and root.event else ""
        _ask_root_cause_reason(screen, f"Name {event} as the root cause{replacing}")
        return

    def choose(choice: _RootCauseChoice) -> None:
        if choice is _RootCauseChoice.WITHDRAW:
            save(screen, lambda case: case.name_root_cause(None, run=run), "Your root cause is withdrawn.")
        else:
            _ask_root_cause_reason(screen, f"Why {event} is the root cause", root.text, root.cause)

    menu = Menu(
        title=(f"{one_line(event, NAME_LENGTH)} is your root cause", "bold"),
        items=list(_RootCauseChoice),
        row=lambda choice, _width: line(choice.value),
        choose=choose,
    )
    screen.open(MenuScreen(screen.session, menu))


def _ask_root_cause_reason(screen: ReviewLayout, question: str, typed: str = "", cause: Cause | None = None) -> None:
    run, event = screen.model.run.id, screen.model.event.id
    message = f"{event} is your root cause. {screen.keys['case']} opens your post-mortem."

    def on_submit(reason: str | None) -> None:
        if reason is not None:
            save(screen, lambda case: case.name_root_cause(event, run=run, cause=cause, reason=reason), message)

    screen.app.push_screen(PromptScreen(question, _REASON_HELP + _STORAGE_HELP, typed), on_submit)


def cause(screen: ReviewLayout) -> None:
    """Offer the cause classes for the user's root cause if that is selected, and otherwise for the finding."""
    model, finding = screen.model, screen.model.finding
    root = model.root_cause if model.root_cause and model.root_cause.event == model.event.id else None
    if not root and not finding:
        screen.show_message("A cause class belongs to a finding or to your root cause, and this event is neither.")
        return

    def classify(case: Case, chosen: Cause) -> None:
        if root:
            case.name_root_cause(root.event, run=root.run, cause=chosen, reason=root.text)
        elif finding:
            case.rule(finding, cause=chosen)

    ruling = finding and model.conclusions.ruling(finding)
    current = root.cause if root else (ruling and ruling.cause) or (finding and finding.cause)
    menu = Menu(
        title=(f"Cause class of {_finding_label(finding) if finding and not root else 'your root cause'}", "bold"),
        items=list(Cause),
        starts_on=lambda each: each is current,
        row=lambda each, _width: line(fixed_width(each, _CAUSE_WIDTH), (_CAUSE_MEANINGS[each], "muted")),
        choose=lambda chosen: save(screen, lambda case: classify(case, chosen), f"The cause class is {chosen}."),
    )
    screen.open(MenuScreen(screen.session, menu))


def _finding_label(finding: Finding) -> str:
    return f"{finding.kind} at {finding.at.event}"


def save(
    screen: ReviewLayout, change: Callable[[Case], None], message: str, then: Callable[[], None] | None = None
) -> None:
    """Apply `change` to the case file, call `then`, refresh the results, and show `message`."""
    session, model = screen.session, screen.model

    saved = session.searcher.submit(lambda: change(session.case))  # At once, even while a long run is analysed.

    def refresh() -> RunResults:
        session.read_warning()
        return session.refreshed_results(model.run.id)

    def show(results: RunResults) -> None:
        before, model.results = model.results, results
        if before and before.why != results.why:
            screen.history = [*map(_without_path, screen.history)]
            screen.restore(_without_path(screen.model.view))
        screen.redraw()
        screen.show_message(message)

    def on_saved(_: None) -> None:
        if then:
            then()
        screen.wait_for(session.analyser.submit(refresh), show, label="Saving")

    screen.wait_for(saved, on_saved, label="Saving")


def _without_path(view: ViewState) -> ViewState:
    """Return the view without its divergence path, which was based on the conclusions before the change."""
    return view.without_trail() if view.trail and view.trail.why else view
