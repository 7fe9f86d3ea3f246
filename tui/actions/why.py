"""`w`: shows the divergence path, then steps upstream along it."""

from headwater.graph.explanation import Why
from headwater.review.root_cause import RootCauseTrace
from headwater.tui import queries
from headwater.tui.model.results import finding_quotes
from headwater.tui.model.view_state import Trail, TrailStep
from headwater.tui.screens.review_layout import ReviewLayout


def show(screen: ReviewLayout) -> None:
    """Show the divergence path to the selected event, or step upstream if a path is already shown."""
    model, view = screen.model, screen.model.view
    results = model.results
    path_is_shown = view.trail and view.trail.why and view.pane == "trail"
    run_path_applies = results and model.why is results.why and results.explains(model.event.id, view.finding)
    if path_is_shown:
        path = screen.panes["trail"]
        path.move_to((path.cursor or path.count()) - 1)
    elif results and results.why.root_cause and run_path_applies:
        _show_root_cause_path(screen, results.why, results.why.root_cause)
    elif results and run_path_applies:
        _show_path(screen, results.why, None, None)
    else:
        awaits_verdict = model.results is None and view.rank == 0
        trace(screen, None if awaits_verdict else model.event.id)


def trace(screen: ReviewLayout, event: str | None, claim: str | None = None, expected: str | None = None) -> None:
    """Ask why an event, one claim of it or by default the run's output went wrong, and show the path."""
    run = screen.model.run.id
    screen.ask(
        queries.why,
        run,
        event,
        claim,
        expected,
        then=lambda answer: _show_path(screen, answer, event, claim),
        topic="trail",
        label="Walking upstream",
    )


def _show_root_cause_path(screen: ReviewLayout, answer: Why, root: RootCauseTrace) -> None:
    steps = [TrailStep(step.ref, step.link if index else None, step.carries) for index, step in enumerate(root.path)]
    title = f"From your root cause to {root.target}" if root.reaches_target else root.reach
    screen.show_trail(Trail("Path", title, steps, answer), root.at.event)


def _show_path(screen: ReviewLayout, answer: Why, event: str | None, claim: str | None) -> None:
    highlighted = (
        {(ref.event, ref.quote): ref for ref in finding_quotes(answer.divergence)} if answer.divergence else {}
    )
    steps = [
        TrailStep(
            highlighted.get((step.ref.event, step.ref.quote), step.ref), step.link if index else None, step.carries
        )
        for index, step in enumerate(answer.path)
    ]
    start = "the first mention" if claim else "where it began" if answer.divergence else "the best lead"
    if answer.departure and answer.departure.seen and not answer.proven:
        start = "where the expected value was seen"
    end = answer.target.event
    title = f"From {start} to {end}" if steps else f"There is no lead upstream of {end}"
    steps = steps or [TrailStep(answer.target)]
    first = answer.divergence.at.event if answer.divergence else (answer.lost or steps[0].ref).event
    screen.show_trail(Trail("Path", title + (f": “{claim}”" if claim else ""), steps, answer, event, claim), first)
