"""`e`: writes the post-mortem as a report or an evidence bundle."""

import re
from itertools import count
from os.path import expanduser, lexists

from headwater.tui import queries
from headwater.tui.screens.prompt import PromptScreen
from headwater.tui.screens.review_layout import ReviewLayout

_RUN_NAME_CHARACTERS = 40  # Of the run's id in the suggested file name, so that the name fits the prompt.
_MESSAGE_SECONDS = 10  # Long enough to read a path.
_SUFFIXES = (".html", ".md", ".json", ".zip")
_HELP_TEXT = (
    "Tab changes the format: .html, .md, .json, or .zip with the evidence.\n"
    "All but .md hold the full record. Secrets and e-mail addresses are masked."
)


def show(screen: ReviewLayout) -> None:
    _prompt_for_path(screen, _unused_name(screen.model.run.id))


def _prompt_for_path(screen: ReviewLayout, name: str, *, replacing: bool = False) -> None:
    def on_submit(typed: str | None) -> None:
        typed = typed and expanduser(typed)  # noqa: PTH111 - Path's own raises for an unknown user.
        overwrite_confirmed = replacing and typed == name
        if typed and lexists(typed) and not overwrite_confirmed:
            _prompt_for_path(screen, typed, replacing=True)
        elif typed:
            _write(screen, typed)

    question = "That file exists; Enter replaces it" if replacing else "Export the report to"
    screen.app.push_screen(PromptScreen(question, _HELP_TEXT, name, on_tab=_next_format), on_submit)


def _next_format(name: str) -> str:
    """Return a file name with the suffix of the next export format."""
    known = next((suffix for suffix in _SUFFIXES if name.lower().endswith(suffix)), "")
    following = _SUFFIXES[(_SUFFIXES.index(known) + 1) % len(_SUFFIXES) if known else 0]
    return name[: len(name) - len(known)] + following


def _write(screen: ReviewLayout, name: str) -> None:
    run, trail = screen.model.run.id, screen.model.view.trail
    # A root cause is about the whole run, whichever path is on screen.
    event, claim = (trail.event, trail.claim) if trail and not screen.model.root_cause else (None, None)
    expected = trail.why.expected if trail and trail.why else None
    screen.ask(
        queries.write_report,
        name,
        run,
        event,
        claim,
        expected,
        then=lambda written: screen.show_message(written, seconds=_MESSAGE_SECONDS),
        label="Writing the report",
    )


def _unused_name(run: str) -> str:
    stem = "headwater-" + re.sub(r"\W+", "-", run)[:_RUN_NAME_CHARACTERS].strip("-")
    names = (f"{stem}-{number}.html" if number > 1 else f"{stem}.html" for number in count(1))
    return next(name for name in names if not lexists(name))
