"""Each agent of a run, with what it was asked and what it answered."""

from collections import defaultdict
from dataclasses import dataclass

from headwater.graph.agents import actor_of, assignee_of
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Ref
from headwater.graph.json_fields import json_fields
from headwater.graph.overview.outcome import is_reply, reply_ref
from headwater.graph.run import Run


@dataclass(frozen=True, slots=True)
class TaskExchange:
    """A task, and the agent's last reply under it. `asked` is None for work under no task, as in a group chat."""

    asked: Ref | None
    answered: Ref | None

    as_json = json_fields


@dataclass(frozen=True, slots=True)
class AgentSummary:
    """`first` is the id of the agent's first event, or of its first task if the agent did nothing on record."""

    agent: str
    first: str
    events: int
    tool_calls: int
    assignments: tuple[TaskExchange, ...]
    unlisted: int = 0  # How many later assignments a view has left out.

    @property
    def asked(self) -> Ref | None:
        """Return the agent's first task."""
        return next((each.asked for each in self.assignments if each.asked), None)

    @property
    def answered(self) -> Ref | None:
        """Return the agent's last answer."""
        return next((each.answered for each in reversed(self.assignments) if each.answered), None)

    def as_json(self) -> dict[str, object]:
        return json_fields(self, "agent", "events", "tool_calls", "asked", "answered", "assignments")


def agent_summaries(run: Run) -> tuple[AgentSummary, ...]:
    """Return a summary of each of `agent_names`."""
    events: dict[str, list[Event]] = defaultdict(list)
    replies: dict[str, dict[str | None, Event | None]] = defaultdict(dict)  # By agent, and then by task.
    for event in run.events:
        if assignee := assignee_of(event):
            replies[assignee].setdefault(event.id, None)
        if actor_of(event) is None:
            continue
        events[event.agent].append(event)
        by_task = replies[event.agent]
        if is_reply(event):
            task = _task_of(run, event, latest=next(reversed(by_task), None))
            earlier = by_task.get(task)
            if event.kind is Kind.OUTPUT or not (earlier and earlier.kind is Kind.OUTPUT):
                by_task[task] = event
    return tuple(_summary(run, agent, events[agent], by_task) for agent, by_task in replies.items())


def _task_of(run: Run, reply: Event, latest: str | None) -> str | None:
    """Return the task that a reply ran under, if it was not given to another agent, else the agent's latest task."""
    task = run.parent(reply.id)
    return task.id if task and task.to in (None, reply.agent) and task.agent != reply.agent else latest


def _summary(run: Run, agent: str, events: list[Event], replies: dict[str | None, Event | None]) -> AgentSummary:
    return AgentSummary(
        agent=agent,
        first=events[0].id if events else next(task for task in replies if task),
        events=len(events),
        tool_calls=sum(event.kind is Kind.TOOL_CALL for event in events),
        assignments=tuple(
            TaskExchange(Ref.to(run[task]) if task else None, reply_ref(reply) if reply else None)
            for task, reply in replies.items()
        ),
    )
