"""The Agent Trajectory Interchange Format (ATIF), with embedded sub-agents, sub-agents' files and continuations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any

from headwater.graph.events import Aside, Event, Kind
from headwater.loaders.building.conversation import Conversation
from headwater.loaders.building.event_builder import USER
from headwater.loaders.building.team import Team
from headwater.loaders.fields import mapping, objects, text_of
from headwater.loaders.messages.blocks import content_text, result_message
from headwater.loaders.messages.delegation import brief_parts
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.messages.parser import parse_message
from headwater.loaders.messages.usage import parse_usage
from headwater.loaders.records import Record, RecordStatus
from headwater.loaders.sources.siblings import on_disk
from headwater.loaders.sources.source import Source
from headwater.loaders.util import reject_on_error

Fields = dict[str, Any]

_ROLES = {"user": "user", "agent": "assistant", "system": "system"}
_MAX_DEPTH = 100  # Of sub-agents within sub-agents. Deeper ones become runs of their own.


@dataclass(slots=True, eq=False)
class _Trajectory:
    fields: Fields
    source: Source
    steps: list[Record] = field(default_factory=list)
    is_read: bool = False

    @property
    def agent(self) -> str:
        return text_of(mapping(self.fields.get("agent")), "name") or "agent"


def detect(source: Source) -> bool:
    return any(text_of(document, "schema_version").upper().startswith("ATIF") for document in source.sample)


def companions(source: Source) -> Iterator[Path]:
    """Yield the files that a trajectory refers to, and those that they do, if they lie in its own folder."""
    if (path := on_disk(source)) is None:
        return
    pending, seen = list(source.sample), {path.name}
    while pending:
        document = pending.pop()
        pending += objects(document.get("subagent_trajectories"))
        for name in {PurePath(reference).name for reference in _file_references(document)} - seen:
            seen.add(name)
            if (file := path.parent / name).is_file() and not file.is_symlink():
                pending.append(mapping(file.read_bytes()))
                yield file


def events(sources: Sequence[Source]) -> Iterator[Event]:
    trajectories = [trajectory for source in sources for trajectory in _trajectories(source)]
    index: dict[tuple[PurePath, str], list[_Trajectory]] = {}
    for trajectory in trajectories:
        path = PurePath(trajectory.source.name)
        for key in (path.name, *(text_of(trajectory.fields, name) for name in ("trajectory_id", "session_id"))):
            index.setdefault((path.parent, key), []).append(trajectory)
    referred = {
        PurePath(each.source.name).parent / PurePath(name).name
        for each in trajectories
        for name in _file_references(each.fields)
    }
    names: set[str] = set()
    # Sub-agents and continuations come last, by when their parents have read them.
    for root in sorted(
        trajectories, key=lambda each: (PurePath(each.source.name) in referred, not _references(each.fields))
    ):
        if not root.is_read:
            run = text_of(root.fields, "session_id") or root.source.run
            run = run if run not in names else f"{root.source.name}-{len(names)}"
            names.add(run)
            team = Team(run, root.agent, root.source.load_report)
            _AtifRun(team, index).read(root, team.main, 0)
            yield from team.events()


def _trajectories(source: Source) -> list[_Trajectory]:
    found: list[_Trajectory] = []
    owners: dict[int, _Trajectory] = {}

    def unpack(document: Fields) -> Iterator[Fields]:
        pending = [document]
        for fields in pending:
            pending += objects(fields.get("subagent_trajectories"))
            found.append(_Trajectory(fields, source))
            owners.update(dict.fromkeys(map(id, steps := objects(fields.get("steps"))), found[-1]))
            yield from steps

    for record in source.records(unpack):
        owners[id(record.value)].steps.append(record)
    return found


def _is_compaction(step: Fields) -> bool:
    """Return whether a step records a compaction: by the format's field, or in the words of older Terminus logs."""
    is_announced = step.get("source") == "system" and text_of(step, "message").startswith("Performed context summar")
    return is_announced or "context_management" in mapping(step.get("extra"))


def _results(step: Fields) -> list[Fields]:
    return objects(mapping(step.get("observation")).get("results"))


def _references(trajectory: Fields) -> list[Fields]:
    results = (result for step in objects(trajectory.get("steps")) for result in _results(step))
    return [reference for result in results for reference in objects(result.get("subagent_trajectory_ref"))]


def _file_references(trajectory: Fields) -> list[str]:
    paths = [text_of(reference, "trajectory_path") for reference in _references(trajectory)]
    return list(filter(None, [*paths, text_of(trajectory, "continued_trajectory_ref")]))


class _AtifRun:
    def __init__(self, team: Team, index: dict[tuple[PurePath, str], list[_Trajectory]]) -> None:
        self._team, self._index = team, index
        self._after_compaction = False  # The next user step is then the summary.
        self._texts: dict[str, Event] = {}  # The latest event with each text, for steps that are copied context.

    def read(self, trajectory: _Trajectory | None, conversation: Conversation, depth: int) -> None:
        """Add a trajectory's steps and those of its continuations."""
        while trajectory:
            trajectory.is_read = True
            for step in trajectory.steps:
                with reject_on_error(step, conversation.load_report):
                    self._add_step(step, trajectory, conversation, depth)
                self._after_compaction = _is_compaction(step.value)
            continuation = text_of(trajectory.fields, "continued_trajectory_ref")
            trajectory = self._resolve({"trajectory_path": continuation}, trajectory) if continuation else None

    def _resolve(self, reference: Fields, parent: _Trajectory) -> _Trajectory | None:
        """Return the unread trajectory that a reference names; None, with a warning, if it is not among the input."""
        path, folder = text_of(reference, "trajectory_path"), PurePath(parent.source.name).parent
        keys = [
            key
            for key in (text_of(reference, "trajectory_id"), PurePath(path).name, text_of(reference, "session_id"))
            if key
        ]
        found = next((each for key in keys for each in self._index.get((folder, key), ()) if not each.is_read), None)
        if found is None and keys and parent.steps:
            parent.source.load_report.note(
                parent.steps[0].place, f"the trajectory {keys[0]} is referred to, but was not found"
            )
        return found

    def _add_step(self, record: Record, trajectory: _Trajectory, conversation: Conversation, depth: int) -> None:
        step, text = record.value, content_text(record.value.get("message"))
        role = _ROLES.get(text_of(step, "source").lower())
        if role is None:
            raise ValueError("its `source` is not user, agent or system")
        if step.get("is_copied_context") and (original := self._texts.get(text)):
            conversation.add_to_context(original)
            conversation.load_report.mark(record.place, RecordStatus.MERGED)
            return
        if role == "assistant":
            self._add_reply(record, conversation)
        elif role == "system" and conversation.task is None:
            conversation.add_instruction(record, "system_prompt", text)
        elif role == "system" and text:
            conversation.add_turn(record, text, aside=Aside.NOTICE)
        elif role == "user":
            self._add_request(record, Message(Role.USER, text), conversation)
        if text and conversation.last:
            self._texts[text] = conversation.last
        for result in _results(step):
            self._add_result(record, result, trajectory, conversation, depth)

    def _add_request(self, record: Record, message: Message, conversation: Conversation) -> None:
        if self._after_compaction:
            conversation.add_message(record, replace(message, aside=Aside.COMPACTION))
        elif conversation is self._team.main:
            conversation.add_request(record, message, agent=USER, to=conversation.agent)
        else:
            self._team.add_brief(conversation, record, message, self._team.main.agent)

    def _add_reply(self, record: Record, conversation: Conversation) -> None:
        step = record.value
        reply = {
            "role": "assistant",
            "content": step.get("message"),
            "reasoning_content": step.get("reasoning_content"),
        }
        for message in parse_message(reply):
            conversation.add_reply(record, message, record.place)
        delegating = {
            text_of(result, "source_call_id") for result in _results(step) if result.get("subagent_trajectory_ref")
        }
        for fields in objects(step.get("tool_calls")):
            call = ToolCall(*(text_of(fields, name) for name in ("function_name", "arguments", "tool_call_id")))
            if call.id in delegating:
                conversation.add_call(
                    record, call, record.place, kind=Kind.TASK, text=max(brief_parts(call), key=len, default="")
                )
            else:
                conversation.add_reply(record, Message(Role.ASSISTANT, calls=(call,)), record.place)
        conversation.record_usage(Message(Role.ASSISTANT, usage=parse_usage(mapping(step.get("metrics")))))
        conversation.configure(record, "model", step.get("model_name"))

    def _add_result(
        self, record: Record, result: Fields, trajectory: _Trajectory, conversation: Conversation, depth: int
    ) -> None:
        message = result_message(result.get("content"), mapping(result.get("extra")))
        message = replace(message, call_id=text_of(result, "source_call_id"))
        references, task = objects(result.get("subagent_trajectory_ref")), conversation.call_with_id(message.call_id)
        for reference in references:
            child = self._resolve(reference, trajectory) if depth < _MAX_DEPTH else None
            worker = self._team.name(child.agent if child else "subagent")
            if task:
                conversation.amend(task, to=worker)
                self._team.assign(task := conversation.events[task.id])
            if child:
                inner = self._team.open(worker, worker, task)
                self.read(child, inner, depth + 1)
                if inner.last and not (task and message.text):
                    conversation.add_to_context(inner.last)
        if references and task and message.text:
            self._team.deliver(conversation, record, task, Message(Role.ASSISTANT, message.text), message.failed)
        elif message.text or not references:
            conversation.add_result(record, message)
