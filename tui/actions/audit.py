"""`A`: audits one task in four steps: brief, boundary, exit code and artifacts."""

from rich.text import Text

from headwater.graph.events import Kind
from headwater.review.audit import Audit, AuditResult, AuditStep
from headwater.review.text import one_line
from headwater.tui import queries
from headwater.tui.screens.menu import Menu, MenuScreen
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import Lines, comma_list, fixed_width, heading, line, with_label, wrap

_RESULT_LABELS = {
    AuditResult.OK: ("✓ holds         ", "good"),
    AuditResult.FAULT: ("✗ fault         ", "high"),
    AuditResult.NOT_ASSESSED: ("– not assessed  ", "muted"),
}
_STEP_WIDTH = 13


def show(screen: ReviewLayout) -> None:
    session, run, event = screen.session, screen.model.run, screen.model.event
    if event.kind not in (Kind.TASK, Kind.RECEIPT) and not run.parent(event.id):
        screen.show_message(f"{event.id} is not a task, and ran under none.")
        return
    screen.ask(
        queries.audit_task,
        run.id,
        event.id,
        then=lambda found: screen.open(MenuScreen(session, _menu(screen, found))),
        topic="screen",
        label="Auditing",
    )


def _menu(screen: ReviewLayout, found: Audit) -> Menu[AuditStep]:
    task = screen.model.run[found.task.event]

    def row(step: AuditStep, width: int) -> Text:
        name = fixed_width(f"{found.steps.index(step) + 1} {_name(step)}", _STEP_WIDTH)
        return line((name, "bold"), _RESULT_LABELS[step.result], one_line(step.summary, width))

    return Menu(
        title=line(("Audit  ", "bold"), symbols.event_with_recipient(screen.model, task)),
        head=lambda width: wrap(one_line(task.text, 2 * width - 20), width),
        items=found.steps,
        row=row,
        page=_page,
        choose=lambda step: screen.select_event(
            step.findings[0].at.event if step.findings else (*step.events, task.id)[0]
        ),
        starts_on=lambda step: step.result is AuditResult.FAULT,
    )


def _name(step: AuditStep) -> str:
    return step.name.replace("-", " ").capitalize()


def _page(step: AuditStep, width: int) -> Lines:
    yield heading(_name(step), width)
    yield from wrap(step.summary, width)
    for finding in step.findings:
        if finding.summary != step.summary:
            yield from with_label(symbols.finding_symbol(finding), finding.summary, width, 2)
    yield Text()
    for fact in step.facts:
        yield from with_label("•", fact, width, 2)
    if step.events:
        yield from wrap((f"Rests on {comma_list(step.events)}", "muted"), width)
