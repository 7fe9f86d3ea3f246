"""The lists of a review. A wide terminal keeps the findings and the tree at the side; a narrow one shows one list."""

from collections.abc import Callable, Mapping

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from headwater.tui.panes.findings import Findings
from headwater.tui.panes.graph import Graph
from headwater.tui.panes.pane import Pane
from headwater.tui.panes.timeline import Timeline
from headwater.tui.panes.trail import TrailPane
from headwater.tui.panes.tree import Tree
from headwater.tui.scene import Scene
from headwater.tui.typeset import heading, joined, line
from headwater.tui.widgets import Banner, clickable

_PANES = {"timeline": Timeline, "graph": Graph, "findings": Findings, "tree": Tree, "trail": TrailPane}
_ASIDE = ("findings", "tree")
_WIDE = 130


class Deck(Vertical):
    def __init__(self, scene: Scene, change: Callable[..., None], keys: Mapping[str | None, str]) -> None:
        super().__init__(id="lists")
        self._scene, self._keys = scene, keys
        self.panes: dict[str, Pane] = {name: pane(scene, change, name) for name, pane in _PANES.items()}
        self._tabs = Banner(self._tab_row, "tabs")
        self._tree_title = Banner(lambda width: [heading(self._tab("tree"), width)], "tree-title")
        self._centre, self._aside = Vertical(id="centre"), Vertical(id="aside")
        self._in_centre = "timeline"

    def compose(self) -> ComposeResult:
        yield self._tabs
        with Horizontal():
            with self._centre:
                yield from (pane for name, pane in self.panes.items() if name not in _ASIDE)
            with self._aside:
                yield from (self.panes["findings"], self._tree_title, self.panes["tree"])

    @property
    def wide(self) -> bool:
        return self.app.size.width >= _WIDE

    def show(self, scene: Scene) -> None:
        """Lay the lists out for this scene and this terminal."""
        self._scene, front = scene, scene.view.pane
        if front not in _ASIDE:
            self._in_centre = front
        elif self._in_centre == "trail" and not scene.view.trail:
            self._in_centre = "timeline"
        shown = {self._in_centre, *_ASIDE} if self.wide else {front}
        for name, pane in self.panes.items():
            pane.scene, pane.display = scene, name in shown
        self._centre.display = self._in_centre in shown
        self._aside.display = not shown.isdisjoint(_ASIDE)
        self._tree_title.display = self.wide
        self._fit_findings()

    def sync(self) -> None:
        for pane in self.panes.values():
            if pane.display:
                pane.sync()
        self._fit_findings()
        self._tabs.redraw()

    def _fit_findings(self) -> None:
        findings = self.panes["findings"]
        findings.styles.height = min(max(findings.count(), 1) + 1, self.app.size.height // 5) if self.wide else None

    def _tab(self, name: str) -> Text:
        view, pane = self._scene.view, self.panes[name]
        label = view.trail.name if name == "trail" and view.trail else name.capitalize()
        front = name == view.pane and isinstance(self.screen.focused, Pane | None)
        style = "tab" if front else "key" if pane.display and name not in _ASIDE else "muted"
        return clickable(line((f" {self._keys[name]} {label} ", style)), f"front('{name}')")

    def _tab_row(self, width: int) -> list[Text]:
        names = [name for name in _PANES if name != "trail" or self._scene.view.trail]
        if not self.wide:
            return [heading(joined(map(self._tab, names), ""), width)]
        aside = self._aside.size.width
        centre = joined((self._tab(name) for name in names if name not in _ASIDE), "")
        return [line(heading(centre, width - aside - 1), " ", heading(self._tab("findings"), aside))]
