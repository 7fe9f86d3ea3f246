"""`p`: lists the findings, errors, agents and handoffs that recur across runs. A group opens its runs."""

from dataclasses import dataclass
from functools import partial
from typing import Self

from rich.text import Text

from headwater.review.batch.patterns import Pattern, Patterns
from headwater.review.batch.signatures import ERROR_TYPE, LEAD, MIN_RECURRING_RUNS, Signature
from headwater.review.batch.summary import Occurrence, TraitKind
from headwater.review.text import SUMMARY_LENGTH, one_line, pluralize
from headwater.tui import queries
from headwater.tui.screens.base import BaseScreen
from headwater.tui.screens.menu import Menu, MenuScreen
from headwater.tui.widgets.styled_text import Lines, comma_list, fixed_width, line, with_label, wrap

_BAR_WIDTH, _COUNT_WIDTH, _LABEL_WIDTH = 6, 12, 9
_SHOWN_VARIANTS = 5
_AGENT_WIDTH = 14
_LISTED_RUNS = 50
_LABELS = {
    TraitKind.ERROR: "error",
    ERROR_TYPE: "error",
    TraitKind.EMPTY_RESULT: "empty",
    TraitKind.ACTION: "change",
    LEAD: "lead",
}


@dataclass(frozen=True, slots=True)
class _PatternRow:
    """A row of the list. `facts` are labelled lines about the group, and `members` are the rows folded into it."""

    label: str
    name: str
    out_of: int
    occurrences: tuple[Occurrence, ...]
    facts: tuple[tuple[str, str], ...] = ()
    members: tuple["_PatternRow", ...] = ()

    @classmethod
    def of_signature(cls, group: Signature) -> Self:
        variants = list(group.variants.items())[:_SHOWN_VARIANTS]
        facts = {
            "Outcome": group.unresolved and f"unresolved in {pluralize(group.unresolved, 'run')}",
            "Baseline": group.baseline_share is not None and f"in {group.baseline_share:.0%} of the good runs",
            "Seen": group.seen and " to ".join(f"{time:%Y-%m-%d %H:%M}" for time in group.seen),
            "Agents": ", ".join(group.agents),
        }
        rows = [*((name, fact) for name, fact in facts.items() if fact), *((f"{n:,} ×", text) for text, n in variants)]
        if len(group.variants) > len(variants):
            rows.append(("", f"and {pluralize(len(group.variants) - len(variants), 'more wording')}"))
        return cls(_LABELS.get(group.kind, "finding"), group.signature, group.out_of, group.occurrences, tuple(rows))

    @classmethod
    def of_pattern(cls, pattern: Pattern) -> Self:
        occurrences = tuple(Occurrence(finding.run, finding.at) for finding in pattern.findings)
        facts = (("Kinds", ", ".join(pattern.kinds)), ("Finding", pattern.examples[0].summary))
        return cls("handoff" if pattern.sender else "agent", pattern.name, pattern.out_of, occurrences, facts)


def show(screen: BaseScreen) -> None:
    job = screen.session.checker.ask(queries.patterns)
    screen.wait_for(job, partial(_show_patterns, screen), topic="screen", label="Checking every run")


def _show_patterns(screen: BaseScreen, found: Patterns) -> None:
    groups = [
        *map(_PatternRow.of_signature, found.signatures),
        *map(_PatternRow.of_pattern, (*found.handoffs, *found.agents)),
    ]
    recurring = [group for group in groups if len(group.occurrences) >= MIN_RECURRING_RUNS]
    once = tuple(group for group in groups if len(group.occurrences) < MIN_RECURRING_RUNS)
    if recurring and once:
        groups = [
            *recurring,
            _PatternRow("", f"{len(once):,} more, seen in one run each", found.runs, (), members=once),
        ]

    def head(width: int) -> Lines:
        yield from wrap((found.coverage, "bold"), width)
        if found.not_assessed:
            gaps = f"{found.not_assessed:,} could not be assessed in full, so the rates may be higher."
            yield from wrap((gaps, "muted"), width)

    def open_groups(title: str, rows: list[_PatternRow]) -> None:
        menu = Menu(
            title=(title, "bold"),
            head=head,
            column_titles=lambda _width: line((" " * (_BAR_WIDTH + 1) + "runs", "muted")),
            items=rows,
            row=_row,
            page=_page,
            choose=choose,
            stays_open=True,
            empty_text="No run has a finding or an error.",
        )
        screen.app.push_screen(MenuScreen(screen.session, menu))

    def choose(group: _PatternRow) -> None:
        if group.members:
            open_groups("Seen in one run each", list(group.members))
        elif len(group.occurrences) == 1:
            _open_run(screen, group.occurrences[0])
        else:
            screen.app.push_screen(MenuScreen(screen.session, _runs_menu(screen, group)))

    if screen.is_active:
        open_groups("Patterns across runs", groups)


def _open_run(screen: BaseScreen, occurrence: Occurrence) -> None:
    screen.open_run(occurrence.run, occurrence.ref.event)


def _runs_menu(screen: BaseScreen, group: _PatternRow) -> Menu[Occurrence]:
    name_width = max(len(found.run) for found in group.occurrences)

    def row(found: Occurrence, width: int) -> Text:
        name = fixed_width(found.run, min(name_width, width // 3), keep_end=True)
        return line(
            name, (f"  {fixed_width(found.ref.agent, _AGENT_WIDTH)} ", "muted"), one_line(found.ref.quote, width)
        )

    return Menu(
        title=(pluralize(len(group.occurrences), "run"), "bold"),
        head=lambda width: wrap((one_line(group.name), "bold"), width),
        items=group.occurrences,
        row=row,
        page=lambda found, width: wrap(one_line(found.ref.quote, SUMMARY_LENGTH), width),
        choose=partial(_open_run, screen),
        stays_open=True,
    )


def _row(group: _PatternRow, width: int) -> Text:
    if group.members:
        return line((" " * (_BAR_WIDTH + 1) + group.name, "muted"))
    filled = max(1, round(_BAR_WIDTH * len(group.occurrences) / group.out_of))
    return line(
        ("━" * filled, "medium"),
        ("─" * (_BAR_WIDTH - filled), "faint"),
        f" {f'{len(group.occurrences):,} of {group.out_of:,} ':<{_COUNT_WIDTH}}",
        (fixed_width(group.label, _LABEL_WIDTH), "muted"),
        one_line(group.name, width),
    )


def _page(group: _PatternRow, width: int) -> Lines:
    yield from wrap((one_line(group.name), "bold"), width)
    for example in group.occurrences[:1]:
        quote = f"run {one_line(example.run)}: “{one_line(example.ref.quote)}”"
        yield from with_label("Example", quote, width, _LABEL_WIDTH)
    for label, text in group.facts:
        yield from with_label(label, one_line(text), width, _LABEL_WIDTH)
    if group.occurrences:
        yield from with_label(
            "Runs", comma_list([found.run for found in group.occurrences], _LISTED_RUNS), width, _LABEL_WIDTH
        )
