"""The panes of a review, and how they are kept in step with the view."""

from dataclasses import replace
from typing import Any, ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from headwater.graph.findings import Finding
from headwater.review.text import counted, one_line
from headwater.tui.panes.findings import Findings
from headwater.tui.panes.graph import Graph
from headwater.tui.panes.lower import Lower
from headwater.tui.panes.pane import Pane
from headwater.tui.panes.timeline import Timeline
from headwater.tui.panes.trail import TrailPane
from headwater.tui.panes.tree import Tree
from headwater.tui.panes.verdict import verdict
from headwater.tui.replay import Replay
from headwater.tui.scene import Scene, Trail, View
from headwater.tui.screens.base import Base
from headwater.tui.session import Session
from headwater.tui.typeset import Lines, Piece, heading, joined, line
from headwater.tui.widgets import Banner, clickable

_PANES = {"timeline": Timeline, "graph": Graph, "findings": Findings, "tree": Tree, "trail": TrailPane}
_ASIDE = ("findings", "tree")
_WIDE = 130


class Stage(Base):
    """A wide terminal keeps the findings and the tree at the side; a narrow one shows one list at a time."""

    AUTO_FOCUS: ClassVar = "#timeline"

    def __init__(self, session: Session, scene: Scene, wanted: str = "") -> None:
        """`wanted` is an event to open on, in place of the answer."""
        super().__init__(session)
        self.scene, self.wanted = scene, wanted
        self.history: list[View] = []
        self.panes: dict[str, Pane] = {name: pane(scene, self.change, name) for name, pane in _PANES.items()}
        self.detail = Lower(self)
        self._verdict: Banner = Banner(self._verdict_lines, "verdict")
        self._banners = [Banner(self._tabs, "tabs"), Banner(self.detail.title, "detail-title"), self._verdict]
        self._aside, self._middle = Vertical(id="aside"), Vertical(id="centre")
        self._tree_title = Banner(lambda width: [heading(self._tab("tree"), width)], "tree-title")
        self._centre = "timeline"
        self._keys: dict[str | None, str] = {}

    def subject(self) -> Piece:
        run = self.scene.run
        sizes = (counted(len(run.events), "event"), counted(len(run.agents), "agent"))
        account = self.session.case.ledger.account
        flaws = len(account.notes) + len(account.skipped_files)
        warning = clickable(line((counted(flaws, "warning"), "medium")), "do('account.show')") if flaws else ""
        return joined([(one_line(run.id, 40 if self._wide else 24), "bold"), warning, *((s, "muted") for s in sizes)])

    def body(self) -> ComposeResult:
        tabs, detail_title, _ = self._banners
        yield self._verdict
        with Vertical(id="stage"):
            yield tabs
            with Horizontal(id="lists"):
                with self._aside:
                    yield self.panes["findings"]
                    yield self._tree_title
                    yield self.panes["tree"]
                with self._middle:
                    yield from (pane for name, pane in self.panes.items() if name not in _ASIDE)
            yield detail_title
            yield self.detail

    def on_mount(self) -> None:
        self.replay = Replay(self)
        self._arrange()

    def on_resize(self) -> None:
        self._arrange()
        self._fit_findings()

    @property
    def _wide(self) -> bool:
        return self.app.size.width >= _WIDE

    def change(self, **changes: Any) -> None:
        self.restore(replace(self.scene.view, **changes))

    def jump(self, **changes: Any) -> None:
        """A change that going back undoes."""
        self.history.append(self.scene.view)
        self.change(**changes)

    def visit(self, event: str | None, finding: Finding | None = None) -> None:
        """Select an event, in a list that can show it."""
        scene, view = self.scene, self.scene.view
        if event is not None and event in scene.run:
            rank = scene.run.rank[event]
            hidden = view.passing is not None and rank not in view.passing
            self.jump(
                rank=rank,
                finding=finding,
                pane="timeline" if view.pane == "trail" else view.pane,
                now=None if view.now is None else max(view.now, rank),
                **({"query": "", "passing": None} if hidden else {}),
            )

    def follow(self, trail: Trail, event: str) -> None:
        rank = self.scene.run.rank[event] if self.scene.happened(event) else self.scene.view.rank
        self.jump(pane="trail", trail=trail, rank=rank, finding=trail.why.divergence if trail.why else None)

    def stage(self, scene: Scene) -> None:
        """Show another reading of the same run."""
        self.scene = scene
        for pane in self.panes.values():
            pane.scene = scene
        self._arrange()
        self.set_focus(self.detail if self.detail.has_focus else self.panes[scene.view.pane])
        self.redraw()

    def restore(self, view: View) -> None:
        before, self.scene.view = self.scene.view, view
        if view.pane != before.pane:
            self._arrange()
            self.set_focus(self.panes[view.pane])
        self._sync(from_top=view.rank != before.rank)

    def redraw(self) -> None:
        super().redraw()
        if self.is_mounted:
            self._sync()

    def _sync(self, *, from_top: bool = False) -> None:
        for pane in self.panes.values():
            if pane.display:
                pane.sync()
        for banner in self._banners:
            banner.redraw()
        self.detail.redraw(from_top=from_top)
        self._fit_findings()
        self.detail.look_up()

    def _arrange(self) -> None:
        front = self.scene.view.pane
        if front not in _ASIDE:
            self._centre = front
        elif self._centre == "trail" and not self.scene.view.trail:
            self._centre = "timeline"
        shown = {self._centre, *_ASIDE} if self._wide else {front}
        self.set_class(self._wide, "wide")
        for name, pane in self.panes.items():
            pane.display = name in shown
        self._aside.display = not shown.isdisjoint(_ASIDE)
        self._middle.display = self._centre in shown
        self._tree_title.display = self._wide

    def _fit_findings(self) -> None:
        findings = self.panes["findings"]
        findings.styles.height = min(max(findings.count(), 1) + 1, self.app.size.height // 5) if self._wide else None

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is self.focused and isinstance(event.widget, Pane) and event.widget.id != self.scene.view.pane:
            self.change(pane=event.widget.id)
        for banner in self.query(Banner):
            banner.redraw()

    def _tab(self, name: str) -> Text:
        view = self.scene.view
        label = view.trail.name if name == "trail" and view.trail else name.capitalize()
        self._keys = self._keys or {b.id: self.app.get_key_display(b) for _, b, *_ in self.active_bindings.values()}
        front = name == view.pane and not self.detail.has_focus
        style = "tab" if front else "key" if self.panes[name].display and name not in _ASIDE else "muted"
        return clickable(line((f" {self._keys.get(name, '')} {label} ", style)), f"front('{name}')")

    def _tabs(self, width: int) -> list[Text]:
        names = [name for name in _PANES if name != "trail" or self.scene.view.trail]
        if not self._wide:
            return [heading(joined(map(self._tab, names), ""), width)]
        aside = self._aside.outer_size.width
        centre = joined((self._tab(name) for name in names if name not in _ASIDE), "")
        return [line(heading(self._tab("findings"), aside - 2), "  ", heading(centre, width - aside))]

    def _verdict_lines(self, width: int) -> Lines:
        return verdict(self.scene, width, self._verdict.size.height, playing=self.replay.playing)

    def action_state(self) -> None:
        self.detail.showing_state = not self.detail.showing_state
        self.remove_class("zoomed")
        self._sync(from_top=True)

    def action_visit(self, rank: int) -> None:
        self.visit(self.scene.events[rank].id)

    def action_front(self, name: str) -> None:
        if name != "trail" or self.scene.view.trail:
            self.change(pane=name)
            self.set_focus(self.panes[name])

    def action_zoom(self) -> None:
        self.toggle_class("zoomed")
        if self.detail.has_focus:
            self.set_focus(self.panes[self.scene.view.pane])
