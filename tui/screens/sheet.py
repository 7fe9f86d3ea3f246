"""A whole screen of text to read."""

from textual.app import ComposeResult

from headwater.tui.screens.base import Base
from headwater.tui.session import Session
from headwater.tui.typeset import Content, Piece
from headwater.tui.widgets import Page


class Sheet(Base):
    def __init__(self, session: Session, subject: Piece, content: Content) -> None:
        super().__init__(session)
        self._subject, self.page = subject, Page(content, "sheet")

    def subject(self) -> Piece:
        return self._subject

    def body(self) -> ComposeResult:
        yield self.page

    def redraw(self) -> None:
        super().redraw()
        self.page.redraw()

    def action_visit(self, rank: int) -> None:
        """A click on an event's name belongs to the review beneath."""
        self.app.pop_screen()
        self.app.call_later(self.app.run_action, f"visit({rank})", self.app.screen)
