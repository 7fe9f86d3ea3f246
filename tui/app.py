"""The application: themes, keys, help and the command palette. The work is in the screens."""

import asyncio
import os
from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from headwater.tui.keys import CASE_KEYS, named, read_keymap, shown
from headwater.tui.palette import DARK, LIGHT
from headwater.tui.panes.tree import Tree
from headwater.tui.screens.base import Base, RunWanted
from headwater.tui.screens.help import Help
from headwater.tui.screens.review import SECTIONS
from headwater.tui.screens.runs import Runs
from headwater.tui.session import Session
from headwater.tui.widgets import MOVES

_SWEEP_SECONDS = 30
_NOT_COMMANDS = {"palette", *(binding.id for binding in MOVES)}
KEYS = SECTIONS | {
    "Conclude": [*SECTIONS["Conclude"], *CASE_KEYS],
    "Moving": [*MOVES, *named(Tree.BINDINGS)],
    "Anywhere": named(Base.BINDINGS),
}


class Headwater(App[Exception], inherit_bindings=False):
    """Exits with the error, if the evidence could not be opened."""

    CSS_PATH = "app.tcss"
    TITLE = "Headwater"
    BINDINGS: ClassVar = [Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True)]

    def __init__(self, session: Session) -> None:
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.session, self._runs = session, Runs(session)
        self._remapped = read_keymap(chain.from_iterable(KEYS.values()))
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = "ansi-dark" if self.no_color else LIGHT.name if _prefers_light() else DARK.name

    def on_mount(self) -> None:
        self.set_keymap(self._remapped)
        self.push_screen(self._runs)
        self._runs.call_after_refresh(self.session.traffic.go)
        self.set_interval(_SWEEP_SECONDS, self.session.traffic.sweep)

    def on_run_wanted(self, message: RunWanted) -> None:
        self._runs.review(message.run, message.event)

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key):
            return await super().on_event(event)
        self.session.traffic.stop()
        await self.mounted()
        await super().on_event(event)
        self.call_after_refresh(self.session.traffic.go)
        return None

    async def mounted(self) -> None:
        """So that a key, however soon it comes, finds a new screen whole."""
        while self.is_running and not self.screen.is_mounted:
            await asyncio.sleep(0.001)

    def get_key_display(self, binding: Binding) -> str:
        return shown(binding, self._remapped)[0]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        active = {binding.id: (node, binding) for node, binding, *_ in screen.active_bindings.values() if binding.id}
        for node, binding in active.values():
            if binding.id not in _NOT_COMMANDS:
                name = f"{str(binding.id).replace('_', ' ')} ({self.get_key_display(binding)})"
                yield SystemCommand(f"{name:<21} {binding.tooltip}", "", partial(self.run_action, binding.action, node))

    def action_help(self) -> None:
        if isinstance(self.screen, Help):
            self.pop_screen()
        else:
            self.push_screen(Help(self.session, KEYS, self._remapped))

    def action_toggle_theme(self) -> None:
        if not self.no_color:
            self.theme = LIGHT.name if self.current_theme.dark else DARK.name


def _prefers_light() -> bool:
    """Some terminals give their background in COLORFGBG."""
    background = os.environ.get("COLORFGBG", "").rpartition(";")[2]
    return os.environ.get("HEADWATER_THEME", "light" if background in ("7", "15") else "dark") == "light"
