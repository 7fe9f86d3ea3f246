"""A whole screen of text to read."""

from textual.app import ComposeResult

from headwater.tui.screens.base import Base
from headwater.tui.session import Session
from headwater.tui.typeset import Piece
from headwater.tui.widgets import Content, Page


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
