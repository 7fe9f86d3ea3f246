"""`c`: lists the claims and the rules of the selected event, to trace one of them."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text

from headwater.graph.claims.claim import Claim
from headwater.graph.instructions.tracing import RuleTrace
from headwater.graph.text.statements import Stance
from headwater.review.text import one_line
from headwater.tui import queries
from headwater.tui.actions import rules
from headwater.tui.actions.why import trace
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.screens.menu import Menu, MenuScreen
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import Lines, fixed_width, heading, line, styled_quote, with_label

ClaimHistory = Sequence[Claim]  # The mentions of one claim, from the first to the one in the selected event.
_STANCE_WIDTH = 10


def show(screen: ReviewLayout) -> None:
    run, id = screen.model.run.id, screen.model.event.id
    screen.ask(
        queries.claims_and_rules,
        run,
        id,
        then=partial(_show_menu, screen, id),
        topic="screen",
        label="Following the claims",
    )


def _show_menu(screen: ReviewLayout, id: str, claims: Sequence[ClaimHistory | RuleTrace]) -> None:
    if not claims:
        screen.show_message("This event states nothing to trace.")
        return
    model = screen.model

    def row(history: ClaimHistory | RuleTrace, width: int) -> Text:
        if isinstance(history, RuleTrace):
            return rules.row(history, width)
        statement = history[-1].statement
        stance = "no claim" if statement.stance is Stance.NONE else statement.stance
        return line(
            _finding_symbol(model, history[-1]) or " ",
            " ",
            (fixed_width(stance, _STANCE_WIDTH), "muted"),
            one_line(statement.words, width),
        )

    def page(history: ClaimHistory | RuleTrace, width: int) -> Lines:
        if isinstance(history, RuleTrace):
            yield from rules.page(model, history, width)
            return
        yield heading("Stated before, in matching words" if history[1:] else "First stated here", width)
        for claim in history:
            yield symbols.event_name(model, claim.event)
            yield from with_label(
                "", styled_quote(claim.ref(claim.statement.cue_text if claim.statement.unsure else "")), width, 2
            )

    def choose(history: ClaimHistory | RuleTrace) -> None:
        if isinstance(history, RuleTrace):
            rules.show_path(screen, history, id)
        else:
            trace(screen, id, history[-1].statement.words)

    def is_at_fault(history: ClaimHistory | RuleTrace) -> bool:
        return bool(history.broken_by if isinstance(history, RuleTrace) else _finding_symbol(model, history[-1]))

    has_rules = isinstance(claims[0], RuleTrace)
    menu = Menu(
        title=line(
            symbols.event_name(model, model.run[id]), (f"  Pick a {'rule or a ' * has_rules}claim to trace", "bold")
        ),
        items=claims,
        row=row,
        page=page,
        choose=choose,
        starts_on=is_at_fault,
    )
    screen.open(MenuScreen(screen.session, menu))


def _finding_symbol(model: RunViewModel, claim: Claim) -> tuple[str, str] | None:
    """Return a claim's finding symbol, if any. A finding quotes a sentence, and its marked words pick the clause."""
    id, statement = claim.event.id, claim.statement
    for finding in model.findings_in(id):
        for ref in filter(None, (finding.origin, *finding.hops, finding.at, *finding.repeats)):
            at_fault = not ref.marks or any(mark in statement.words for mark in ref.marks)
            if at_fault and (ref.event, ref.quote) == (id, statement.text):
                return symbols.finding_symbol(finding, id)
    return None
