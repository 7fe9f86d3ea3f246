"""Formats the verdict at the top of the review screen."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice

from rich.text import Text

from headwater.graph.explanation import Why
from headwater.graph.findings import Proposer
from headwater.review.casefile.conclusions import Standing
from headwater.review.text import SUMMARY_LENGTH, one_line, pluralize
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.panes.event_fields import event_link
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import Lines, Piece, joined, line, progress_bar, short_id, with_label

_AGENT_LENGTH = 30


def verdict_lines(model: RunViewModel, width: int, height: int, *, playing: bool) -> Lines:
    """Yield the verdict's sentence, cut to fit, and a status line under it."""
    symbol, sentence = _sentence(model)
    room = max(height - 1, 1)  # While the terminal is being resized, the pane may be a single row.
    lines = list(islice(with_label(symbol, sentence, width, 2), room + 1))
    if len(lines) > room:
        lines.pop()
        lines[-1].truncate(width - 1)
        lines[-1].append("…")
    yield from lines
    yield line(
        "  ", _status_line(model, width - 2) if model.view.replay_rank is None else _replay_line(model, playing=playing)
    )


def _sentence(model: RunViewModel) -> tuple[Piece, Piece]:
    """Return the verdict's symbol and sentence."""
    why = model.why
    if model.results is None and model.analysis_failed:
        return (symbols.FAILED, "high"), ("The analysis failed, so there is no verdict.", "bold")
    if model.results is None:
        return "·", (f"Following the claims through {pluralize(len(model.run.events), 'event')}…", "muted")
    if root := model.leading_root_cause:
        label = f"Your root cause: {one_line(root.at.agent, _AGENT_LENGTH)} at {short_id(root.at.event)}. "
        return (symbols.ROOT_CAUSE, "yours"), line(
            (label, "yours"), (one_line(root.entry.text, SUMMARY_LENGTH), "bold")
        )
    if why is None:
        return "·", ("No divergence so far.", "muted")
    symbol = symbols.finding_symbol(why.divergence) if why.divergence else ("?", "medium") if why.leads else "·"
    asked = model.view.trail and model.view.trail.event
    scope = f"Upstream of {short_id(asked)}: " if asked else ""
    aside = why.departure.summary if why.departure and why.departure.summary != why.verdict else ""
    verdict = one_line(why.verdict, SUMMARY_LENGTH)
    return symbol, line(
        (scope, "accent"), (aside and f"{one_line(aside, SUMMARY_LENGTH)} ", "accent"), (verdict, "bold")
    )


def _replay_line(model: RunViewModel, *, playing: bool) -> Text:
    bar = progress_bar("Replaying" if playing else "Replay paused", model.visible_count, len(model.events))
    return joined([bar, (f"event {model.visible_count:,} of {len(model.events):,}", "muted")])


def _status_line(model: RunViewModel, width: int) -> Text:
    """Return the line under the verdict: proof or leads, the path in short, and the counts."""
    why, root = model.why, model.root_cause
    if why is None:
        if model.analysis_failed:
            return line(("The events can still be read.", "muted"))
        progress = progress_bar(*model.analysis_progress) if model.analysis_progress else ""
        return joined([progress, ("The events can be read meanwhile.", "muted")])
    confirmed = why.divergence and model.conclusions.standing(why.divergence) is Standing.CONFIRMED
    counts = {"dismissed": len(model.dismissed), "not assessed": len(model.not_assessed)}
    standing = _standing(why)
    if model.leading_root_cause:
        standing, root = line(("Headwater's view: ", "heading"), standing), None
    before: list[Piece] = [
        standing,
        ("you confirmed it" if confirmed else "", "yours"),
        (f"your root cause: {short_id(root.event)}" if root and root.event else "", "yours"),
    ]
    after: list[Piece] = [
        (pluralize(len(model.findings), "finding"), "muted"),
        *((f"{count:,} {what}", "muted") for what, count in counts.items() if count),
    ]
    full = joined([*before, _short_path(model, why, with_agents=True), *after])
    return full if full.cell_len <= width else joined([*before, _short_path(model, why, with_agents=False), *after])


def _standing(why: Why) -> Piece:
    if why.divergence:
        view = "The judge's view" if why.divergence.by is Proposer.JUDGE else "The model's view"
        return "Proof" if why.proven else view, why.divergence.severity
    if why.support:
        return "Supported", "accent"
    return ("Leads only", "medium") if why.leads else ("No lead", "muted")


def _short_path(model: RunViewModel, why: Why, *, with_agents: bool) -> Text:
    """Return the path in short: where it begins, where it went wrong and where it ends."""
    if not why.path:
        return Text()
    key_refs = (why.path[0].ref, why.divergence and why.divergence.at, why.lost)
    key_events = {ref.event for ref in key_refs if ref}
    steps: list[Piece] = []
    shown = -1
    for index in sorted({0, *_indices_on_path(model, why, key_events), len(why.path) - 1}):
        id = why.path[index].ref.event
        if index > shown + 1:
            steps.append(("…", "muted"))
        steps.append(event_link(model, id) if with_agents and id in key_events else (short_id(id), "muted"))
        shown = index
    return joined(steps, " → ")


def _indices_on_path(model: RunViewModel, why: Why, events: Iterable[str]) -> Iterator[int]:
    """Yield the index of each of the events that is a later step of the path. Those steps are in causal order."""
    rank = model.run.rank
    for id in filter(rank.__contains__, events):
        index = bisect_left(why.path, rank[id], lo=1, key=lambda step: rank[step.ref.event])
        if index < len(why.path) and why.path[index].ref.event == id:
            yield index
