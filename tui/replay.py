"""Stepping and playing through a run. The panes show only what had happened by `view.now`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from headwater.tui.screens.stage import Stage

_SECONDS_AN_EVENT = 0.6


class Replay:
    def __init__(self, stage: "Stage") -> None:
        self._stage = stage
        self._timer = stage.set_interval(_SECONDS_AN_EVENT, self._advance, pause=True)
        self.playing = False

    def toggle(self) -> None:
        stage, now = self._stage, self._stage.scene.view.now
        if self.playing:
            self.pause()
            return
        self.playing = True
        self._timer.reset()
        if now is None:
            self._begin(0)
        else:
            self._go(0 if now == len(stage.scene.events) - 1 else now)

    def pause(self) -> None:
        if self.playing:
            self.playing = False
            self._timer.pause()
            self._stage.redraw()

    def step(self, events: int) -> None:
        """The first step begins the replay at the selected event."""
        self.pause()
        if self._stage.scene.view.now is None:
            self._begin(self._stage.scene.view.rank)
        self._advance(events)

    def _begin(self, now: int) -> None:
        self._stage.jump(now=now, rank=now, trail=None, finding=None, pane=self._stage.scene.view.run_pane)

    def _advance(self, events: int = 1) -> None:
        scene = self._stage.scene
        self._go(max(0, min(scene.elapsed - 1 + events, len(scene.events) - 1)))
        if scene.elapsed == len(scene.events):
            self.pause()

    def _go(self, now: int) -> None:
        self._stage.change(now=now, rank=now)
