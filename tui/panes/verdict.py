"""The answer, at the head of the review."""

from itertools import islice

from rich.text import Text

from headwater.review.text import counted, one_line
from headwater.tui import signs
from headwater.tui.scene import Scene
from headwater.tui.typeset import Lines, Piece, cell, joined, labelled, line, progress_bar

_NAMED_STEPS = 4


def verdict(scene: Scene, width: int, height: int) -> Lines:
    sign, sentence = _sentence(scene)
    lines = list(islice(labelled(sign, sentence, width, 2), height))
    if len(lines) == height:
        lines.pop()
        lines[-1].truncate(width - 1)
        lines[-1].append("…")
    yield from lines
    yield line("  ", _standing(scene))


def _sentence(scene: Scene) -> tuple[Piece, Piece]:
    why = scene.why
    if scene.results is None:
        return "·", (f"Following the claims through {counted(len(scene.run.events), 'event')}…", "muted")
    if why is None:
        return "·", ("No divergence so far.", "muted")
    sign = signs.fault_sign(why.divergence) if why.divergence else ("?", "medium") if why.suspects else "·"
    return sign, (one_line(why.verdict, 600), "bold")


def _standing(scene: Scene) -> Text:
    why = scene.why
    if scene.view.now is not None:
        bar = progress_bar("Replay", scene.elapsed, len(scene.events))
        return joined([bar, (f"event {scene.elapsed:,} of {len(scene.events):,}", "muted")])
    if why is None:
        return line(("The events can be read meanwhile.", "muted"))
    ids = [cell(step.ref.event, 12, keep_end=True).rstrip() for step in why.path]
    if len(ids) > _NAMED_STEPS:
        ids[2:-1] = ["…"]
    proof = ("Proof", why.divergence.severity) if why.divergence else ("Leads only", "medium") if why.suspects else ""
    gaps = f"{len(scene.not_assessed):,} not assessed" if scene.not_assessed else ""
    return joined(
        [proof, (" → ".join(ids), "muted"), (counted(len(scene.findings), "finding"), "muted"), (gaps, "muted")]
    )
