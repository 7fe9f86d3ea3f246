"""The review of one run: its keys, and what each asks of the case."""

from bisect import bisect_left
from collections.abc import Sequence
from importlib import import_module
from inspect import isawaitable
from typing import ClassVar

from headwater.graph.impact import Impact
from headwater.graph.why import Why
from headwater.review.text import counted, one_line, printable
from headwater.tui.keys import key, opens
from headwater.tui.scene import Results, Stop, Trail, tellings
from headwater.tui.screens.stage import Stage

_REPLAY_SECONDS = 0.6


class Review(Stage):
    BINDINGS: ClassVar = [
        key("why", "w", "Why: show the divergence path, then step upstream along it", hint="why"),
        key("impact", "i", "Impact: show what lies downstream", hint="impact"),
        opens("export", "e", "Export the path as a report", hint="export"),
        opens("search", "slash", "Search for text", hint="search"),
        opens("claims", "c", "Pick one claim of this event and trace it", hint="claim"),
        opens("handoff", "h", "Handoff: asked, answered, arrived, made of it", hint="handoff"),
        opens("suspects", "s", "Suspects with their reasons, and what was not assessed", hint="suspects"),
        key("next_finding", "n", "Next finding", action="finding(1)", hint="next finding"),
        key("previous_finding", "N", "Previous finding", action="finding(-1)"),
        opens("filter", "f", "Filter by agent, kind, finding or time", hint="filter"),
        key("play", "space", "Replay: play or pause", hint="replay"),
        key("step", "full_stop", "Replay: one event on", action="step(1)"),
        key("step_back", "comma", "Replay: one event back", action="step(-1)"),
        key(
            "choose",
            "enter",
            "Read the event on a whole screen",
        ),
        opens("record", "o", "Show the original record and its place", hint="record"),
        opens("account", "l", "Account for the ledger: integrity, records, diagnostics", hint="ledger"),
        key("runs", "r", "List the runs, worst first", hint="runs"),
        key("copy_id", "y", "Copy the event's id"),
        key("copy_quote", "Y", "Copy the quote"),
        key("timeline", "1", "Show the timeline", action="front('timeline')"),
        key("graph", "2", "Show the causal graph", action="front('graph')"),
        key("tree", "3", "Show the delegation tree", action="front('tree')"),
        key("findings", "4", "Show the findings", action="front('findings')"),
        key("trail", "5", "Show the last path, impact or search again", action="front('trail')"),
        key("next_pane", "tab", "Go to the next pane", action="app.focus_next"),
        key("previous_pane", "shift+tab", "Go to the previous pane", action="app.focus_previous"),
        key("zoom", "z", "Hide or show the detail pane"),
    ]

    _playing = False
    _opened_on: int | None = None

    def on_mount(self) -> None:
        self._player = self.set_interval(_REPLAY_SECONDS, self._advance, pause=True)
        self.ask(lambda: Results.of(self.session.case, self.scene.analysis), self._analysed)

    def _analysed(self, results: Results) -> None:
        scene, why = self.scene, results.why
        scene.results = results
        if scene.view.rank == 0 and not self.history:
            found = why.divergence or (None if why.suspects else next(iter(results.findings), None))
            ref = found.at if found else why.suspects[0].ref if why.suspects else why.target
            self._opened_on = scene.run.rank[ref.event]
            self.change(rank=self._opened_on, finding=found)
        self.redraw()

    async def action_show(self, name: str) -> None:
        self._play(playing=False)
        if isawaitable(shown := import_module(f"{__package__}.{name}").show(self)):
            await shown

    async def action_choose(self) -> None:
        await self.action_show("event")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "runs" or len(self.session.case.ledger.parts) > 1

    def action_back(self) -> None:
        self._play(playing=False)
        if self.history:
            self.restore(self.history.pop())
        elif self.check_action("runs", ()):
            self.action_runs()

    def action_runs(self) -> None:
        self.app.pop_screen()

    def action_why(self) -> None:
        """On the run's own divergence path, or on the lead that the review opened on, that whole path is shown."""
        scene, view = self.scene, self.scene.view
        if view.trail and view.trail.why and view.pane == "trail":
            path = self.panes["trail"]
            path.go((path.cursor or path.count()) - 1)
            return
        why = scene.results and scene.results.why
        on_path = why and why.proven and any(s.carries and s.ref.event == scene.event.id for s in why.path)
        if why and (on_path or view.rank == self._opened_on) and view.finding in (None, why.divergence):
            self._show_path(why, None, None)
        else:
            self.trace(scene.event.id)

    def trace(self, event: str, claim: str | None = None) -> None:
        case, run = self.session.case, self.scene.run.id
        self._if_still_analysing()
        self.ask(
            lambda: case.why(event, run=run, claim=claim), lambda why: self._show_path(why, event, claim), topic="trail"
        )

    def _show_path(self, why: Why, event: str | None, claim: str | None) -> None:
        stops = [Stop(step.ref, step.link if index else None, step.carries) for index, step in enumerate(why.path)]
        stops = stops or [Stop(why.target)]
        start = "the divergence" if why.proven else "the first telling" if claim else "the best lead"
        title = (
            f"From {start} to {why.target.event}" if why.path else f"Nothing upstream of {why.target.event} is suspect"
        )
        first = why.divergence.at.event if why.divergence else stops[0].ref.event
        self.follow(Trail("Path", title + (f": “{claim}”" if claim else ""), stops, why, event, claim), first)

    def action_impact(self) -> None:
        case, run, event = self.session.case, self.scene.run.id, self.scene.event.id
        self._if_still_analysing()
        self.ask(lambda: _impact_trail(case.impact(event, run=run)), lambda t: self.follow(t, event), topic="trail")

    def _if_still_analysing(self) -> None:
        if self.scene.results is None:
            self.tell("That will show when the analysis is done.")

    def follow(self, trail: Trail, event: str) -> None:
        rank = self.scene.run.rank[event] if self.scene.happened(event) else self.scene.view.rank
        self.jump(pane="trail", trail=trail, rank=rank, finding=trail.why.divergence if trail.why else None)

    def action_finding(self, direction: int) -> None:
        scene = self.scene
        findings = sorted(scene.findings, key=lambda finding: scene.run.rank[finding.at.event])
        if not findings:
            self.tell("Still analysing." if scene.results is None else "There are no findings to go to.")
            return
        ranks = [scene.run.rank[finding.at.event] for finding in findings]
        chosen = scene.view.finding
        if chosen in findings and chosen and chosen.at.event == scene.event.id:
            index = findings.index(chosen) + direction
        else:
            index = (
                bisect_left(ranks, scene.view.rank + 1) if direction > 0 else bisect_left(ranks, scene.view.rank) - 1
            )
        index %= len(findings)
        if (ranks[index], findings[index]) != (scene.view.rank, chosen):
            pane = "timeline" if scene.view.pane == "trail" else scene.view.pane
            self.jump(rank=ranks[index], finding=findings[index], pane=pane)

    def action_play(self) -> None:
        now = self.scene.view.now
        if now is None:
            self._begin_replay(0)
        elif now == len(self.scene.events) - 1:
            self.change(now=0, rank=0)
        self._play(playing=not self._playing)

    def action_step(self, events: int) -> None:
        self._play(playing=False)
        if self.scene.view.now is None:
            self._begin_replay(self.scene.view.rank)
        self._advance(events)

    def _begin_replay(self, now: int) -> None:
        pane = self.scene.view.pane
        self.jump(now=now, rank=now, trail=None, finding=None, pane="timeline" if pane == "trail" else pane)

    def _advance(self, events: int = 1) -> None:
        last = len(self.scene.events) - 1
        now = max(0, min(self.scene.elapsed - 1 + events, last))
        self.change(now=now, rank=now)
        if now == last:
            self._play(playing=False)

    def _play(self, *, playing: bool) -> None:
        self._playing = playing
        if playing:
            self._player.reset()
        else:
            self._player.pause()

    def action_copy_id(self) -> None:
        self._copy(self.scene.event.id)

    def action_copy_quote(self) -> None:
        event, trail = self.scene.event, self.scene.view.trail
        refs = [ref for finding in self.scene.findings_in(event.id) for ref in tellings(finding)]
        stops: Sequence[Stop] = trail.stops if trail and trail.why else ()
        refs += (stop.ref for stop in stops if stop.carries)
        self._copy(next((ref.quote for ref in refs if ref.event == event.id), event.text))

    def _copy(self, text: str) -> None:
        """Made safe, since a clipboard ends up in a terminal too."""
        self.app.copy_to_clipboard(printable(text))
        self.tell(f"Copied “{one_line(text, 80)}”")


def _impact_trail(impact: Impact) -> Trail:
    repeats = sum(step.carries for step in impact.affected)
    title = (
        f"{counted(len(impact.affected), 'event')} downstream of {impact.source.event}; its claims recur in {repeats:,}"
    )
    stops = [Stop(impact.source), *(Stop(step.ref, step.link, step.carries) for step in impact.affected)]
    return Trail("Impact", title if impact.affected else f"Nothing on record read {impact.source.event}", stops)
