"""Writing the path on screen as a report."""

import re
from itertools import count
from os.path import expanduser, lexists

from headwater.tui.screens.prompt import Prompt
from headwater.tui.screens.review import Review

_ADVICE = "End the name in .html, .md, .json, or .zip for an evidence bundle. Keys, tokens and e-mail are masked."


async def show(review: Review) -> None:
    await _ask(review, _unused_name(review.scene.run.id))


async def _ask(review: Review, name: str, *, replacing: bool = False) -> None:
    async def answered(typed: str | None) -> None:
        typed = typed and expanduser(typed)  # noqa: PTH111 - Path's own raises for an unknown user.
        if typed and lexists(typed) and not (replacing and typed == name):
            await _ask(review, typed, replacing=True)
        elif typed:
            _write(review, typed)

    question = "That file exists; Enter replaces it" if replacing else "Export the path to"
    await review.app.push_screen(Prompt(question, _ADVICE, name), answered)


def _write(review: Review, name: str) -> None:
    session, run, trail = review.session, review.scene.run.id, review.scene.view.trail
    event, claim = (trail.event, trail.claim) if trail else (None, None)
    review.tell(f"Writing {name}…", seconds=60)
    review.ask(
        lambda: session.case.report(name, event, run=run, claim=claim, anchor=session.anchor),
        lambda written: review.tell(str(written), seconds=10),
    )


def _unused_name(run: str) -> str:
    stem = "headwater-" + re.sub(r"\W+", "-", run)[:40].strip("-")
    names = (f"{stem}-{number}.html" if number > 1 else f"{stem}.html" for number in count(1))
    return next(name for name in names if not lexists(name))
