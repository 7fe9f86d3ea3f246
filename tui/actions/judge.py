"""`J` asks the judge to review the run, and `Q` asks it a question. Nothing else in the UI sends a run."""

from collections.abc import Iterable

from rich.text import Text

from headwater.graph.errors import HeadwaterError
from headwater.graph.findings import Ref
from headwater.graph.judge.judgment import Answer, Judgment
from headwater.graph.judge.rounds import Exchange
from headwater.models.options import SAVED
from headwater.review.text import LABEL_LENGTH, one_line, pluralize
from headwater.tui import queries
from headwater.tui.model.results import RunResults
from headwater.tui.model.view_state import Trail, TrailStep
from headwater.tui.screens.menu import Menu, MenuScreen
from headwater.tui.screens.prompt import PromptScreen
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.screens.text import TextScreen
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import Lines, line, styled_quote, wrap

_MESSAGE_SECONDS = 10


def review(screen: ReviewLayout) -> None:
    """Show the run's judgment if it has one, or else ask for one."""
    results = screen.model.results
    if results and results.why.judgment:
        _show_judgment(screen, results.why.judgment)
    else:
        _request(screen)


def _request(screen: ReviewLayout) -> None:
    """Send the run. A judge that the command line did not ask for is confirmed first, with the prompt on show."""
    if not (name := _judge_name(screen)):
        return
    run, models = screen.model.run.id, screen.session.case.models
    expected = screen.model.why.expected if screen.model.why else None

    def send(_choice: object = None) -> None:
        job = screen.session.judge.ask(queries.judge_run, run, expected)
        screen.wait_for(job, lambda judgment: _refresh(screen, judgment), topic="judge", label="Asking the judge")

    def confirm(prompt: str) -> None:
        menu = Menu(
            title=("Ask the judge?", "bold"),
            head=lambda width: wrap(f"The text below would be sent to {name}. Secrets are masked.", width),
            items=["Send it"],
            row=lambda item, _width: line((item, "bold")),
            page=lambda _item, width: wrap(prompt, width),
            choose=send,
        )
        screen.open(MenuScreen(screen.session, menu))

    if models.wants_judge and models.judge != SAVED:
        send()
    else:
        screen.ask(queries.judge_prompt, run, expected, then=confirm, topic="screen", label="Writing the prompt")


def _refresh(screen: ReviewLayout, judgment: Judgment) -> None:
    """Bring a new judgment into the verdict, the findings and the suspects, without moving the user."""
    if not (exchange := judgment.exchange):
        screen.show_error(HeadwaterError(f"The judge gave no answer. {judgment.failure}"))
        return

    def show(results: RunResults) -> None:
        screen.model.results = results
        screen.restore(screen.model.view.without_trail())
        screen.redraw_all()
        found = pluralize(len(judgment.review.findings), "finding")
        message = f"The judge has {found}; {screen.keys['judge']} shows its account. {exchange.statement}"
        screen.show_message(message, seconds=_MESSAGE_SECONDS)

    session = screen.session
    screen.wait_for(session.analyser.submit(lambda: session.refreshed_results(judgment.run)), show)


def _show_judgment(screen: ReviewLayout, judgment: Judgment) -> None:
    """List the judge's findings and suspects above its account. The last row asks again."""
    answer = judgment.review
    entries: list[tuple[str, Ref | None, str]] = [
        *((finding.kind, finding.at, finding.summary) for finding in answer.findings),
        *((f"suspect {place}", suspect.ref, suspect.reasons[0]) for place, suspect in enumerate(answer.suspects, 1)),
        ("Ask again", None, "The run is only sent again if the prompt or the judge has changed."),
    ]

    def page(entry: tuple[str, Ref | None, str], width: int) -> Lines:
        yield from wrap((entry[2], "bold"), width)
        yield from wrap(styled_quote(entry[1]), width) if entry[1] else ()
        yield Text()
        yield from wrap(line(("Its account, which nothing checks: ", "heading"), answer.account), width)
        yield from _limits(judgment.exchange, width) if judgment.exchange else ()

    menu = Menu(
        title=("The judge's view", "bold"),
        items=entries,
        row=lambda entry, width: line((f"{entry[0]:<20}", "accent"), _row(screen, entry[1], width) if entry[1] else ""),
        page=page,
        choose=lambda entry: screen.select_event(entry[1].event) if entry[1] else _request(screen),
    )
    screen.open(MenuScreen(screen.session, menu))


def question(screen: ReviewLayout) -> None:
    if not (name := _judge_name(screen)):
        return

    def on_submit(text: str | None) -> None:
        if text:
            job = screen.session.judge.ask(queries.ask_judge, screen.model.run.id, screen.model.event.id, text)
            screen.wait_for(job, lambda answer: _show_answer(screen, answer), topic="judge", label="Asking the judge")

    help_text = f"Enter sends the run and your question to {name}. Secrets are masked."
    screen.app.push_screen(PromptScreen("Ask the judge about this run", help_text), on_submit)


def _show_answer(screen: ReviewLayout, answer: Answer) -> None:
    """Show an answer under its citations. Choosing one goes to its event, with the others listed beside it."""
    run, title = screen.model.run, line(("The judge on ", "bold"), f"“{one_line(answer.question, LABEL_LENGTH)}”")
    citations = sorted(answer.citations, key=lambda ref: run.rank[ref.event])

    def page(ref: Ref | None, width: int) -> Lines:
        yield from wrap(answer.text, width)
        yield Text()
        yield from wrap(styled_quote(ref) if ref else ("No verified quote backs this answer.", "medium"), width)
        yield from _limits(answer.exchange, width)

    if not citations:
        screen.app.push_screen(TextScreen(screen.session, title, lambda width: page(None, width)))
        return
    steps = [TrailStep(ref) for ref in {ref.event: ref for ref in citations}.values()]
    trail = Trail("Answer", f"Cited by the judge on “{answer.question}”", steps)
    menu = Menu(
        title=title,
        items=citations,
        row=lambda ref, width: _row(screen, ref, width),
        page=page,
        choose=lambda ref: screen.show_trail(trail, ref.event),
    )
    screen.app.push_screen(MenuScreen(screen.session, menu))


def _row(screen: ReviewLayout, ref: Ref, width: int) -> Text:
    return line(symbols.event_name(screen.model, screen.model.run[ref.event]), "  ", one_line(ref.quote, width))


def _limits(exchange: Exchange, width: int) -> Iterable[Text]:
    yield Text()
    checked = "Headwater checked the quotes, not the reasoning."
    for sentence in (f"{checked} {exchange.statement}", *(reason for reason, _ in exchange.shortfalls())):
        yield from wrap((sentence, "muted"), width)


def _judge_name(screen: ReviewLayout) -> str | None:
    """Return where a run would go, or show why there is no judge."""
    try:
        return screen.session.case.judge.name
    except HeadwaterError as error:
        screen.show_error(error)
        return None
