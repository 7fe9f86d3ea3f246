"""`X`: drafts an expectations file from the run's confirmed findings and root cause."""

from os.path import expanduser, lexists

from headwater.review.drafting import Draft, concluded_runs
from headwater.review.text import one_line, pluralize
from headwater.tui import queries
from headwater.tui.screens.prompt import PromptScreen
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.screens.text import TextScreen
from headwater.tui.widgets.styled_text import Lines, line, wrap

_HELP_TEXT = (
    "Rules from your conclusions, each verified to fail on this run.\n"
    "Hold other runs to them with: headwater check PATH --expect FILE"
)
_MESSAGE_SECONDS = 6


def draft(screen: ReviewLayout) -> None:
    results, keys = screen.model.results, screen.keys
    if results and not concluded_runs(results.conclusions):
        screen.show_message(
            f"First confirm a finding with {keys['confirm']}, or name the root cause with {keys['root_cause']}.",
            seconds=_MESSAGE_SECONDS,
        )
    else:
        _prompt_for_path(screen, "expectations.toml")


def _prompt_for_path(screen: ReviewLayout, name: str, *, replacing: bool = False) -> None:
    def on_submit(typed: str | None) -> None:
        path = typed and expanduser(typed)  # noqa: PTH111 - Path's own raises for an unknown user.
        if path and lexists(path) and not (replacing and path == name):
            _prompt_for_path(screen, path, replacing=True)
        elif path:
            run = screen.model.run.id
            screen.ask(queries.expect, path, run, then=lambda found: _show(screen, path, found), label="Drafting")

    question = "That file exists; Enter replaces it" if replacing else "Draft expectations to"
    screen.app.push_screen(PromptScreen(question, _HELP_TEXT, name), on_submit)


def _show(screen: ReviewLayout, path: str, found: Draft) -> None:
    def content(width: int) -> Lines:
        for text in found.text.splitlines():
            yield from wrap((text, "muted") if text.startswith("#") else text, width) if text else [line("")]

    title = f"Wrote {pluralize(len(found.expectations), 'expectation')} to {one_line(path)}"
    screen.open(TextScreen(screen.session, (title, "bold"), content))
