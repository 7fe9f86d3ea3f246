"""The answer, at the head of the review."""

from itertools import islice

from rich.text import Text

from headwater.review.conclusions import Standing
from headwater.review.text import counted, one_line
from headwater.tui import signs
from headwater.tui.scene import Scene
from headwater.tui.typeset import Lines, Piece, cell, joined, labelled, line, progress_bar

_NAMED_STEPS = 4


def verdict(scene: Scene, width: int, height: int, *, playing: bool) -> Lines:
    sign, sentence = _sentence(scene)
    lines = list(islice(labelled(sign, sentence, width, 2), height))
    if len(lines) == height:
        lines.pop()
        lines[-1].truncate(width - 1)
        lines[-1].append("…")
    yield from lines
    yield line("  ", _standing(scene) if scene.view.now is None else _replay(scene, playing=playing))


def _sentence(scene: Scene) -> tuple[Piece, Piece]:
    why = scene.why
    if scene.results is None:
        return "·", (f"Following the claims through {counted(len(scene.run.events), 'event')}…", "muted")
    if why is None:
        return "·", ("No divergence so far.", "muted")
    sign = signs.fault_sign(why.divergence) if why.divergence else ("?", "medium") if why.suspects else "·"
    return sign, (one_line(why.verdict, 600), "bold")


def _replay(scene: Scene, *, playing: bool) -> Text:
    bar = progress_bar("Replay playing" if playing else "Replay paused ", scene.elapsed, len(scene.events))
    return joined([bar, (f"event {scene.elapsed:,} of {len(scene.events):,}", "muted")])


def _standing(scene: Scene) -> Text:
    why, root = scene.why, scene.root_cause
    if why is None:
        return line(("The events can be read meanwhile.", "muted"))
    ids = [_short(step.ref.event) for step in why.path]
    if len(ids) > _NAMED_STEPS:
        ids[2:-1] = ["…"]
    proof = ("Proof", why.divergence.severity) if why.divergence else ("Leads only", "medium") if why.suspects else ""
    confirmed = why.divergence and scene.conclusions.standing(why.divergence) is Standing.CONFIRMED
    counts = {"dismissed": len(scene.dismissed), "not assessed": len(scene.not_assessed)}
    return joined(
        [
            proof,
            ("you confirmed it" if confirmed else "", "yours"),
            (f"your root cause: {_short(root.event)}" if root and root.event else "", "yours"),
            (" → ".join(ids), "muted"),
            (counted(len(scene.findings), "finding"), "muted"),
            *((f"{count:,} {what}", "muted") for what, count in counts.items() if count),
        ]
    )


def _short(id: str) -> str:
    return cell(id, 12, keep_end=True).rstrip()
