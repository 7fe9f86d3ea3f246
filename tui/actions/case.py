"""`C`: the user's post-mortem of this run, where each entry can be added, changed or removed."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from rich.text import Text

from headwater.review.case import Case
from headwater.review.casefile.conclusions import ActionItem, Conclusion, Description, Pin, Topic
from headwater.review.text import one_line
from headwater.tui.actions.conclusions import save
from headwater.tui.bindings import CASE_KEYS
from headwater.tui.panes.conclusions import entry_lines, entry_title
from headwater.tui.screens.menu import Menu, MenuScreen
from headwater.tui.screens.prompt import PromptScreen
from headwater.tui.screens.review_layout import ReviewLayout
from headwater.tui.widgets.styled_text import Lines, fixed_width, line, with_label, wrap

_QUESTIONS = {
    Topic.TITLE: "What is the incident called?",
    Topic.EXPECTED: "What should have happened?",
    Topic.IMPACT: "What did it cost, and whom?",
}
_ACTION_QUESTION = "What should be done, and by whom?"
_TITLE_WIDTH = 11  # Lines up the texts of the descriptions and the action items.
_EVENT_WIDTH = 8
_HELP_TEXT = "It is kept in the case file, and shown in reports as yours."


class CaseFileScreen(MenuScreen):
    BINDINGS: ClassVar = [*CASE_KEYS]

    def __init__(self, screen: ReviewLayout, menu: Menu[Conclusion]) -> None:
        super().__init__(screen.session, menu)
        self._review = screen

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.session.warning) if action == "accept_evidence" else super().check_action(action, parameters)

    def action_choose(self) -> None:
        """Go to the selected entry's event, or edit an entry that has none."""
        if self.selected.event:
            super().action_choose()
        else:
            self.action_edit_entry()

    def action_edit_entry(self) -> None:
        entry = self.selected
        shown = " ".join(entry.text.split())

        def write(case: Case, text: str) -> None:
            if isinstance(entry, Description):
                case.file.describe(str(entry.run), entry.topic, text)
            elif _is_blank(entry):
                case.add_action(text, run=entry.run)
            else:
                case.edit(entry, text)

        def on_submit(text: str | None) -> None:
            if text is not None and text != shown:
                self._save(lambda case: write(case, text), "Saved.", move_on=_is_blank(entry))

        self.app.push_screen(PromptScreen(_question(entry), _HELP_TEXT, shown), on_submit)

    def action_remove_note(self) -> None:
        entry = self.selected
        if not _is_blank(entry):
            self._save(lambda case: case.remove(entry), "Removed.")

    def action_accept_evidence(self) -> None:
        self.app.pop_screen()
        save(self._review, lambda case: case.file.accept_evidence(), "Your conclusions now rest on this evidence.")

    def _save(self, change: Callable[[Case], None], message: str, *, move_on: bool = False) -> None:
        """Save a change and update the list. With `move_on`, the cursor goes to the next row."""
        row = self.items.cursor

        def update() -> None:
            if self.is_attached:
                cursor = self.items.cursor
                self.menu = replace(self.menu, items=_entries(self._review))
                self.on_resize()
                self.items.replace_menu(self.menu, cursor + (move_on and cursor == row))

        save(self._review, change, message, then=update)


def show(screen: ReviewLayout) -> None:
    session = screen.session

    def head(width: int) -> Lines:
        if session.warning:
            yield from with_label(("!", "medium"), (session.warning, "medium"), width, 2)
        yield from wrap((f"Kept in {session.case.file.path}", "muted"), width)

    def page(entry: Conclusion, width: int) -> Lines:
        if not _is_blank(entry):
            return entry_lines(entry, width)
        root, pin, export = (screen.keys[name] for name in ("root_cause", "pin", "export"))
        advice = f"Enter fills this in. In the run, {root} names the cause, {pin} pins evidence and {export} exports."
        return wrap((advice, "muted"), width)

    menu: Menu[Conclusion] = Menu(
        title=("Your post-mortem", "bold"),
        head=head,
        items=_entries(screen),
        row=_row,
        page=page,
        choose=lambda entry: screen.select_event(entry.event),
    )
    screen.open(CaseFileScreen(screen, menu))


def _entries(screen: ReviewLayout) -> list[Conclusion]:
    """Return the run's conclusions, with a blank entry for each missing description and for a new action item."""
    run = screen.model.run.id
    conclusions = screen.session.case.conclusions.for_run(run)
    described = {entry.topic: entry for entry in conclusions.descriptions}
    return [
        *(described.get(topic) or Description(run=run, topic=topic) for topic in Topic),
        *conclusions.actions,
        ActionItem(run=run),
        *conclusions.root_causes,
        *conclusions.pins,
        *conclusions.rulings,
        *conclusions.notes,
    ]


def _is_blank(entry: Conclusion) -> bool:
    return isinstance(entry, Description | ActionItem) and not entry.text


def _question(entry: Conclusion) -> str:
    if isinstance(entry, Description):
        return _QUESTIONS[entry.topic]
    return _ACTION_QUESTION if isinstance(entry, ActionItem) else entry_title(entry).plain


def _row(entry: Conclusion, width: int) -> Text:
    where = fixed_width(entry.event or ("" if entry.run else "case"), _EVENT_WIDTH, keep_end=True)
    title = entry_title(entry)
    title.pad_right(max(_TITLE_WIDTH - title.cell_len, 0))
    quote = f"“{entry.quote}”" if isinstance(entry, Pin) and entry.quote else ""
    text = (_question(entry), "muted") if _is_blank(entry) else one_line(entry.text or quote, width)
    return line((where, "muted"), ("!" if entry.warning else " ", "medium"), title, "  ", text)
