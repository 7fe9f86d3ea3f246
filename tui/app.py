"""The Textual application: themes, the keymap, help and the command palette."""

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

from headwater.tui.bindings import HELP_SECTIONS, MOVEMENT_KEYS
from headwater.tui.keys import display_keys, read_keymap
from headwater.tui.screens.base import OpenRunRequest
from headwater.tui.screens.help import HelpScreen
from headwater.tui.screens.palette import PaletteScreen
from headwater.tui.screens.runs import RunsScreen
from headwater.tui.session import ReviewSession
from headwater.tui.theme import DARK, LIGHT
from headwater.tui.widgets.errors import notify_error

_HIDDEN_FROM_PALETTE = {"palette", *(binding.id for binding in MOVEMENT_KEYS)}
_LIGHT_BACKGROUNDS = ("7", "15")  # ANSI white and bright white.
_MOUNT_POLL_SECONDS = 0.001


class HeadwaterApp(App[Exception], inherit_bindings=False):
    """The application. `run` returns the error if the evidence could not be opened."""

    CSS_PATH = "app.tcss"
    TITLE = "Headwater"
    BINDINGS: ClassVar = [Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True)]

    def __init__(self, session: ReviewSession) -> None:
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.session, self._runs_screen = session, RunsScreen(session)
        self._user_keymap = read_keymap(chain.from_iterable(HELP_SECTIONS.values()))
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = "ansi-dark" if self.no_color else LIGHT.name if _prefers_light() else DARK.name

    def on_mount(self) -> None:
        self.set_keymap(self._user_keymap)
        self.push_screen(self._runs_screen)
        self._runs_screen.call_after_refresh(self.session.first_paint.set)

    def on_open_run_request(self, message: OpenRunRequest) -> None:
        self._runs_screen.open_review(message.run, message.event)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            await self.wait_until_mounted()
        await super().on_event(event)

    async def wait_until_mounted(self) -> None:
        """Wait until the active screen is mounted, so that a key never reaches a half-built screen."""
        while self.is_running and not self.screen.is_mounted:
            await asyncio.sleep(_MOUNT_POLL_SECONDS)

    def get_key_display(self, binding: Binding) -> str:
        return display_keys(binding, self._user_keymap)[0]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        active = {binding.id: (node, binding) for node, binding, *_ in screen.active_bindings.values() if binding.id}
        for node, binding in active.values():
            if binding.id not in _HIDDEN_FROM_PALETTE:
                name = f"{str(binding.id).replace('_', ' ')} ({self.get_key_display(binding)})"
                yield SystemCommand(f"{name:<21} {binding.tooltip}", "", partial(self.run_action, binding.action, node))

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        """Run the action of a key or a click. A fault in the action is shown, and does not end the review."""
        try:
            return await super().run_action(*arguments, **options)
        except Exception as error:
            notify_error(self, error)
            return True

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, PaletteScreen):
            self.push_screen(PaletteScreen())

    def action_help(self) -> None:
        if isinstance(self.screen, HelpScreen):
            self.pop_screen()
        else:
            self.push_screen(HelpScreen(self.session, HELP_SECTIONS, self._user_keymap))

    def action_toggle_theme(self) -> None:
        if not self.no_color:
            self.theme = LIGHT.name if self.current_theme.dark else DARK.name


def _prefers_light() -> bool:
    """Return whether HEADWATER_THEME, or else the terminal's background in COLORFGBG, asks for the light theme."""
    background = os.environ.get("COLORFGBG", "").rpartition(";")[2]
    return os.environ.get("HEADWATER_THEME", "light" if background in _LIGHT_BACKGROUNDS else "dark") == "light"
