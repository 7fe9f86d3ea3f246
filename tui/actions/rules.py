"""Shows rules for `c` and `h`: one rule's way downstream, and what one handoff kept and lost."""

from collections.abc import Sequence

from rich.text import Text

from headwater.graph.findings import Ref
from headwater.graph.instructions.retention import PassedRule, Retention
from headwater.graph.instructions.tracing import RuleTrace
from headwater.review.text import one_line
from headwater.tui.model.run_view_model import RunViewModel
from headwater.tui.model.view_state import Trail, TrailStep
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.widgets import symbols
from headwater.tui.widgets.styled_text import Lines, fixed_width, heading, line, short_id, styled_quote, with_label

_LABEL_WIDTH = 12


def row(trace: RuleTrace, width: int) -> Text:
    label = ("broken", "high") if trace.broken_by else ("rule", "muted")
    return line("  ", (fixed_width(label[0], _LABEL_WIDTH), label[1]), one_line(trace.given.quote, width))


def page(model: RunViewModel, trace: RuleTrace, width: int) -> Lines:
    yield heading("The rule, from where it was given", width)
    for label, ref in _steps(trace):
        if model.is_visible(ref.event):
            yield line(
                (fixed_width(label, _LABEL_WIDTH), _style(label)), symbols.event_name(model, model.run[ref.event])
            )
            yield from with_label("", styled_quote(ref), width, 2) if label != Retention.DROPPED else ()


def show_path(screen: ReviewLayout, trace: RuleTrace, selected: str) -> None:
    """List a rule's handoffs and the calls that break it."""
    rank = screen.model.run.rank
    labelled = sorted(_steps(trace), key=lambda step: rank[step[1].event])
    steps = [TrailStep(ref, carries=label != Retention.DROPPED) for label, ref in labelled]
    title = ", ".join(f"{label} at {short_id(ref.event)}" for label, ref in labelled)
    screen.show_trail(Trail("Rule", title[0].upper() + title[1:], steps), selected)


def kept_and_lost(passed: Sequence[PassedRule], width: int) -> Lines:
    """Yield the rules of a brief or a summary, the lost ones first."""
    if not passed:
        return
    kept = sum(rule.retention is Retention.KEPT for rule in passed)
    yield heading(f"Rules: {kept} of {len(passed)} kept, going by their words", width)
    for rule in sorted(passed, key=lambda rule: rule.retention is Retention.KEPT):
        given = line(styled_quote(rule.given), (f"  {short_id(rule.given.event)} {rule.given.agent}", "muted"))
        yield from with_label((f"  {rule.retention}", _style(rule.retention)), given, width, _LABEL_WIDTH)
        if rule.wording and rule.retention is not Retention.DROPPED and rule.wording.quote != rule.given.quote:
            yield from with_label(("    as", "muted"), styled_quote(rule.wording), width, _LABEL_WIDTH)
    yield Text()


def _steps(trace: RuleTrace) -> list[tuple[str, Ref]]:
    handoffs = ((str(retention), ref) for ref, retention in trace.handoffs)
    return [("given", trace.given), *handoffs, *(("broken", ref) for ref in trace.broken_by)]


def _style(label: str) -> str:
    return "muted" if label in ("given", Retention.KEPT) else "high" if label == "broken" else "medium"
