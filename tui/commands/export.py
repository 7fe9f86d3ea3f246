"""Writing the path on screen as a report."""

import re
from itertools import count
from os.path import expanduser, lexists

from headwater.tui.screens.prompt import Prompt
from headwater.tui.screens.stage import Stage

_SUFFIXES = (".html", ".md", ".json", ".zip")
_ADVICE = (
    "Tab changes the format: .html, .md, .json, or .zip with the evidence.\n"
    "Keys, tokens and e-mail addresses are masked."
)


def show(stage: Stage) -> None:
    _ask(stage, _unused_name(stage.scene.run.id))


def _ask(stage: Stage, name: str, *, replacing: bool = False) -> None:
    def answered(typed: str | None) -> None:
        typed = typed and expanduser(typed)  # noqa: PTH111 - Path's own raises for an unknown user.
        if typed and lexists(typed) and not (replacing and typed == name):
            _ask(stage, typed, replacing=True)
        elif typed:
            _write(stage, typed)

    question = "That file exists; Enter replaces it" if replacing else "Export the report to"
    stage.app.push_screen(Prompt(question, _ADVICE, name, vary=_next_format), answered)


def _next_format(name: str) -> str:
    known = next((suffix for suffix in _SUFFIXES if name.lower().endswith(suffix)), "")
    following = _SUFFIXES[(_SUFFIXES.index(known) + 1) % len(_SUFFIXES) if known else 0]
    return name[: len(name) - len(known)] + following


def _write(stage: Stage, name: str) -> None:
    session, run, trail = stage.session, stage.scene.run.id, stage.scene.view.trail
    event, claim = (trail.event, trail.claim) if trail else (None, None)
    stage.ask(
        lambda: session.report(name, run, event, claim),
        lambda written: stage.tell(str(written), seconds=10),
        doing="Writing the report",
    )


def _unused_name(run: str) -> str:
    stem = "headwater-" + re.sub(r"\W+", "-", run)[:40].strip("-")
    names = (f"{stem}-{number}.html" if number > 1 else f"{stem}.html" for number in count(1))
    return next(name for name in names if not lexists(name))
