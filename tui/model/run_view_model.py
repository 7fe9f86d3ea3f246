"""The view model: one run, its analysis results and the user's position, in the form that the panes draw."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from rich.cells import cell_len

from headwater.graph.agents import agent_names
from headwater.graph.events import Basis, Event, Kind
from headwater.graph.explanation import Why
from headwater.graph.findings import Finding, NotAssessed, Ref, Suspect
from headwater.graph.overview import Overview
from headwater.graph.run import Run
from headwater.review.casefile.conclusions import Conclusion, Conclusions, RootCause
from headwater.review.root_cause import RootCauseTrace
from headwater.tui.model.call_folds import CallFolds
from headwater.tui.model.graph_layout import GraphLayout
from headwater.tui.model.results import RunResults, finding_quotes, with_gaps_of
from headwater.tui.model.tree_outline import TreeOutline
from headwater.tui.model.view_state import ViewState
from headwater.tui.theme import AGENT_COLOURS

# In columns. Longer ids and agent names are cut, to leave room for the text.
_MAX_ID_WIDTH = 12
_MAX_AGENT_WIDTH = 22
_CACHED_READERS = 256  # More events than have a rail on one screen.


class RunViewModel:
    """One run as the panes draw it. `results` is None until the analysis is done; the events can be read meanwhile."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.events = run.ordered
        self.lanes = {agent: lane for lane, agent in enumerate(dict.fromkeys(event.agent for event in self.events))}
        self.agent_count = len(agent_names(run))  # As the overview counts them: the user is no agent.
        self._first_ranks = sorted({event.agent: run.rank[event.id] for event in reversed(self.events)}.values())
        self.readers = lru_cache(_CACHED_READERS)(partial(_reader_ranks, run))
        self.graph_layout = GraphLayout(run)
        self.outline = TreeOutline(run)
        parents = {event.parent.event for event in self.events if event.parent}
        self.timeline_folds = CallFolds(self.events, parents)
        self.tree_folds = CallFolds([self.events[rank] for rank in self.outline.ranks], parents)
        self._failed = [event.id for event in self.events if event.failed]
        self.id_width = min(max(cell_len(event.id) for event in self.events), _MAX_ID_WIDTH)
        self.agent_width = min(max(map(cell_len, self.lanes)), _MAX_AGENT_WIDTH)
        self.has_times = any(event.time for event in self.events)
        self.results: RunResults | None = None
        self.analysis_progress: tuple[str, int, int] | None = None
        self.analysis_failed = False
        self.overview: Overview | None = None  # Fetched when it is first shown.
        self.overview_failed = False
        self.view = ViewState()

    @property
    def event(self) -> Event:
        """Return the selected event."""
        return self.events[self.view.rank]

    @property
    def lack_of_results(self) -> str:
        """Return why there are no results, or "" if there are."""
        return "" if self.results else "The analysis failed." if self.analysis_failed else "Still analysing."

    @property
    def visible_count(self) -> int:
        """Return how many events are visible: all of them, or those that a replay has reached."""
        return len(self.events) if self.view.replay_rank is None else self.view.replay_rank + 1

    @property
    def visible_lane_count(self) -> int:
        """Return how many agents have a visible event."""
        return bisect_left(self._first_ranks, self.visible_count)

    def is_visible(self, id: str) -> bool:
        """Return whether an event is visible, which is false only ahead of a replay."""
        return self.run.rank.get(id, 0) < self.visible_count

    def read_by(self, event: Event) -> Iterator[tuple[str, Basis]]:
        """Yield the id of each visible event that read `event`, with the basis of the link."""
        for rank in self.readers(self.run.rank[event.id]):
            if rank < self.visible_count:
                yield self.events[rank].id, self.run.inputs[self.events[rank].id][event.id]

    def migrate_view(self, view: ViewState, old: "RunViewModel") -> ViewState:
        """Return `view`, which belongs to an earlier load of this run, moved to the same events in this load."""

        def new_rank(rank: int) -> int:
            return self.run.rank.get(old.events[rank].id, min(rank, len(self.events) - 1))

        trail_still_exists = view.trail and all(step.ref.event in self.run for step in view.trail.steps)
        candidates = self.results.involved.get(view.finding.at.event, ()) if self.results and view.finding else ()
        return replace(
            view if trail_still_exists else view.without_trail(),
            rank=new_rank(view.rank),
            replay_rank=None if view.replay_rank is None else max(new_rank(view.replay_rank), new_rank(view.rank)),
            finding=next((finding for finding in candidates if view.finding and finding.id == view.finding.id), None),
        )

    def notable_events(self) -> set[str]:
        """Return the ids of the events that no fold may hide, and of the calls that they answer.

        They are the last event, failures, findings, leads, the user's entries, and what a search or a path found.
        """
        ids = {self.events[-1].id, *self._failed}
        if results := self.results:
            ids.update(results.involved, filter(None, results.entries), results.errors)
            ids.update(finding.at.event for finding in results.dismissed)
            ids.update(suspect.ref.event for suspect in results.why.suspects)
        if trail := self.view.trail:
            ids.update(step.ref.event for step in trail.steps if step.carries)
            ids.update(suspect.ref.event for suspect in (trail.why.suspects if trail.why else ()))
        ids &= self.run.rank.keys()
        answers = (id for id in ids if self.run[id].kind is Kind.TOOL_RESULT)
        return ids | {read for id in answers for read in self.run.inputs[id] if self.run[read].kind is Kind.TOOL_CALL}

    def colour(self, agent: str) -> str:
        """Return the name of an agent's style."""
        return f"agent{self.lanes.get(agent, 0) % AGENT_COLOURS}"

    @property
    def why(self) -> Why | None:
        """Return the latest `why` answer, or None while a replay has not reached the event that the answer is about."""
        why = (self.view.trail and self.view.trail.why) or (self.results and self.results.why)
        if not why:
            return None
        subject = why.divergence.at if why.divergence else why.target
        return why if self.is_visible(subject.event) else None

    @property
    def suspects(self) -> list[Suspect]:
        return [suspect for suspect in self.why.leads if self.is_visible(suspect.ref.event)] if self.why else []

    @property
    def findings(self) -> Sequence[Finding]:
        found = self.results.findings if self.results else ()
        return (
            found
            if self.view.replay_rank is None
            else [finding for finding in found if self.is_visible(finding.at.event)]
        )

    @property
    def dismissed(self) -> list[Finding]:
        return [found for found in self.results.dismissed if self.is_visible(found.at.event)] if self.results else []

    @property
    def conclusions(self) -> Conclusions:
        return self.results.conclusions if self.results else Conclusions()

    @property
    def root_cause(self) -> RootCause | None:
        return self.conclusions.root_cause(self.run.id)

    @property
    def leading_root_cause(self) -> RootCauseTrace | None:
        """Return the user's root cause, unless the user has asked another question or a replay has not reached it."""
        trail, root = self.view.trail, self.results.why.root_cause if self.results else None
        asked_otherwise = trail and trail.why and self.results and trail.why != self.results.why
        return root if root and not asked_otherwise and self.is_visible(root.at.event) else None

    def entries_on(self, id: str) -> Sequence[Conclusion]:
        """Return the user's notes, rulings and root cause on an event."""
        return self.results.entries.get(id, ()) if self.results else ()

    @property
    def finding(self) -> Finding | None:
        """Return the finding that confirm and dismiss act on, which may be a dismissed one."""
        found = [
            *self.findings_in(self.event.id),
            *(other for other in self.dismissed if other.at.event == self.event.id),
        ]
        return self.view.finding if self.view.finding in found else next(iter(found), None)

    @property
    def not_assessed(self) -> list[NotAssessed]:
        gaps = self.results.not_assessed if self.results else ()
        if self.view.trail and self.view.trail.why:
            gaps = with_gaps_of(self.view.trail.why, gaps)
        return [gap for gap in gaps if not gap.events or self.is_visible(gap.events[0])]

    def findings_in(self, id: str) -> list[Finding]:
        """Return the findings that involve an event: the selected one first, then those located at the event."""
        involved = self.results.involved.get(id, ()) if self.results else ()
        found = (finding for finding in involved if self.is_visible(finding.at.event))
        return sorted(
            found, key=lambda other: (other != self.view.finding, other.at.event != id, -other.severity.weight)
        )

    def cited_quotes(self, id: str) -> list[Ref]:
        """Return the quotes from an event that findings cite."""
        return [ref for finding in self.findings_in(id) for ref in finding_quotes(finding) if ref.event == id]


def _reader_ranks(run: Run, rank: int) -> list[int]:
    """Return the ranks of the events that read an event, in order."""
    return [run.rank[id] for id in run.readers[run.ordered[rank].id]]
