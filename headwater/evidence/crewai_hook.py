"""Records CrewAI's kickoffs, tasks and tool calls from its event bus, as they happen."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from headwater.graph.errors import HeadwaterError

RecordFunction = Callable[..., str]

_DIVIDER = "\n\n----------\n\n"  # What CrewAI puts between the answers in a task's context.
_RUN_ID_DIGITS = 8  # Of the kickoff's id, in the name of its run.


@contextmanager
def recording_crews(record: RecordFunction, run: str | None) -> Iterator[None]:
    """Record every crew that runs inside the block, and raise HeadwaterError afterwards if an event was lost."""
    try:
        from crewai import events
    except ImportError as error:
        raise HeadwaterError("Recording a crew needs CrewAI: install headwater[crewai].") from error
    bus, listener = events.crewai_event_bus, _CrewListener(record, run)
    failures: list[Exception] = []
    handlers = {
        events.CrewKickoffStartedEvent: listener.kickoff_started,
        events.CrewKickoffCompletedEvent: listener.kickoff_completed,
        events.TaskStartedEvent: listener.task_started,
        events.TaskCompletedEvent: listener.task_completed,
        events.TaskFailedEvent: listener.task_failed,
        events.AgentExecutionStartedEvent: listener.agent_started,
        events.AgentExecutionCompletedEvent: listener.agent_completed,
        events.ToolUsageStartedEvent: listener.tool_started,
        events.ToolUsageFinishedEvent: listener.tool_ended,
        events.ToolUsageErrorEvent: listener.tool_ended,
    }

    # The bus runs plain functions on a pool of threads, in any order, and coroutines on one loop, in order.
    async def handle(source: Any, event: Any) -> None:
        try:
            handlers[type(event)](source, event)
        except Exception as error:  # The bus would only print it.
            failures.append(error)

    for kind in handlers:
        bus.on(kind)(handle)
    try:
        yield
    finally:
        bus.flush(timeout=None)
        for kind in handlers:
            bus.off(kind, handle)
    if failures:
        raise HeadwaterError(f"{len(failures)} of the crew's events were not recorded: {failures[0]}") from failures[0]


@dataclass(slots=True)
class _CrewTask:
    """A recorded task or kickoff. `read` holds the ids of the events that its agent has been given so far."""

    id: str | None
    run: str | None
    agent: str
    read: list[str] = field(default_factory=list)
    answer: str | None = None
    text: str = ""
    subtasks: list["_CrewTask"] = field(default_factory=list)
    asked_by: "_CrewToolCall | None" = None


@dataclass(slots=True)
class _CrewToolCall:
    id: str
    crew_task: _CrewTask
    answer: str | None = None  # What a coworker said, if the tool asked one.


class _CrewListener:
    """Turns CrewAI's events into format 1 events. Tasks are keyed by CrewAI's ids, and calls by their event's id."""

    def __init__(self, record: RecordFunction, run: str | None) -> None:
        self._record, self._run = record, run
        self._kickoffs: dict[str, _CrewTask] = {}
        self._tasks: dict[str, _CrewTask] = {}
        self._calls: dict[str, _CrewToolCall] = {}

    def kickoff_started(self, crew: Any, event: Any) -> None:
        name = crew.name or "crew"
        run = self._run or f"{name}-{event.event_id[:_RUN_ID_DIGITS]}"
        id = self._write(_CrewTask(None, run, "user"), event, "task", event.inputs or f"Run {name}.", to=name)
        self._kickoffs |= dict.fromkeys(
            (str(each.id) for each in (crew, *crew.tasks)), _CrewTask(id, run, "user", [id])
        )

    def kickoff_completed(self, crew: Any, event: Any) -> None:
        kickoff = self._kickoffs.get(str(crew.id))
        for crew_task in reversed(kickoff.subtasks if kickoff else []):
            if crew_task.answer and crew_task.text == event.output.raw:
                self._write(crew_task, event, "output", crew_task.text, inputs=[crew_task.answer])
                return

    def task_started(self, task: Any, event: Any) -> None:
        kickoff = self._kickoffs.get(str(task.id)) or _CrewTask(None, self._run, "user")
        if isinstance(task.context, list):
            context = [self._tasks.get(str(earlier.id)) for earlier in task.context]
        else:
            given = f"{_DIVIDER}{event.context}{_DIVIDER}"
            context = [
                crew_task
                for crew_task in kickoff.subtasks
                if crew_task.text and f"{_DIVIDER}{crew_task.text}{_DIVIDER}" in given
            ]
        crew_task = self._record_task(
            kickoff, event, task.agent, f"{task.description}\nExpected output: {task.expected_output}"
        )
        crew_task.read += [earlier.answer for earlier in context if earlier and earlier.answer]
        kickoff.subtasks.append(crew_task)

    def task_completed(self, task: Any, event: Any) -> None:
        if crew_task := self._tasks.get(str(task.id)):
            crew_task.answer, crew_task.text = (
                self._write(crew_task, event, "message", event.output.raw),
                event.output.raw,
            )

    def task_failed(self, task: Any, event: Any) -> None:
        if crew_task := self._tasks.get(str(task.id)):
            self._write(crew_task, event, "receipt", event.error, status="error")

    def agent_started(self, agent: Any, event: Any) -> None:
        """Record a delegation if the agent starts inside a tool call."""
        if (call := self._calls.get(event.parent_event_id)) and str(event.task.id) not in self._tasks:
            crew_task = self._record_task(call.crew_task, event, agent, event.task.description, inputs=[call.id])
            crew_task.read.append(call.id)
            crew_task.asked_by = call

    def agent_completed(self, _agent: Any, event: Any) -> None:
        if (crew_task := self._tasks.get(str(event.task.id))) and (call := crew_task.asked_by):
            call.crew_task.read.append(self._write(crew_task, event, "message", event.output, to=call.crew_task.agent))
            call.answer = event.output

    def tool_started(self, _source: Any, event: Any) -> None:
        crew_task = self._task_of_tool_event(event)
        id = self._write(crew_task, event, "tool_call", event.tool_args, tool=event.tool_name)
        self._calls[event.event_id] = _CrewToolCall(id, crew_task)

    def tool_ended(self, _source: Any, event: Any) -> None:
        call, raised = self._calls.pop(event.started_event_id, None), event.type == "tool_usage_error"
        crew_task, result = (
            call.crew_task if call else self._task_of_tool_event(event),
            event.error if raised else event.output,
        )
        if call and call.answer is not None and call.answer == result:
            return  # A coworker's answer is a claim, and must not come again as a tool's evidence.
        status = "error" if raised or getattr(event, "failure", None) else "ok"
        inputs = [call.id] if call else None
        crew_task.read.append(
            self._write(crew_task, event, "tool_result", result, tool=event.tool_name, status=status, inputs=inputs)
        )

    def _task_of_tool_event(self, event: Any) -> _CrewTask:
        return self._tasks.get(event.task_id) or _CrewTask(None, self._run, event.agent_role or "unknown")

    def _record_task(self, parent: _CrewTask, event: Any, agent: Any, text: str, **fields: object) -> _CrewTask:
        role = agent.role.strip()
        id = self._write(parent, event, "task", text, to=role, **fields)
        self._tasks[str(event.task.id)] = crew_task = _CrewTask(id, parent.run, role, [id])
        return crew_task

    def _write(self, crew_task: _CrewTask, event: Any, kind: str, content: object, **fields: object) -> str:
        is_structured = isinstance(content, dict | list)
        text = json.dumps(content, ensure_ascii=False, default=str) if is_structured else str(content)
        defaults = {
            "run": crew_task.run,
            "time": event.timestamp,
            "agent": crew_task.agent,
            "parent": crew_task.id,
            "inputs": crew_task.read,
        }
        return self._record(**defaults | fields, kind=kind, text=text)
