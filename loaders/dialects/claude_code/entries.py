"""The entries of one Claude Code thread as events."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from headwater.graph.events import Aside, Event, Kind, Link, Usage, sum_usage
from headwater.loaders.building.conversation import Checkpoint, Conversation
from headwater.loaders.building.team import Team
from headwater.loaders.dialects.claude_code import agent_tools, user_text
from headwater.loaders.dialects.claude_code.attachments import add_attachment
from headwater.loaders.dialects.claude_code.threads import result_details
from headwater.loaders.dialects.claude_code.user_text import PeerMessage, TaskNotification
from headwater.loaders.fields import first, listed, mapping, name_in, text_of
from headwater.loaders.messages.blocks import content_text
from headwater.loaders.messages.markup import inside, leading_tag
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.messages.parser import parse_message
from headwater.loaders.messages.usage import parse_usage, seconds_in
from headwater.loaders.records import Record, RecordStatus
from headwater.loaders.util import reject_on_error, strings
from headwater.loaders.values import as_text

_BRIEF_FIELDS = ("prompt", "message", "content", "description")
# Types and `system` subtypes that hold nothing which the model read or wrote, or only a copy of it.
_BOOKKEEPING = """
    summary file-history-snapshot file-history-delta queue-operation custom-title ai-title last-prompt tag agent-name
    agent-color agent-setting permission-mode mode pr-link worktree-state attribution-snapshot stream_event
    tool_progress tool_use_summary rate_limit_event auth_status control_request control_response prompt_suggestion
    init status turn_duration stop_hook_summary local_command informational away_summary bridge_status
    microcompact_boundary hook_started hook_progress hook_response task_started task_progress task_updated
    files_persisted
""".split()


@dataclass(slots=True)
class ClaudeSessionState:
    """What the threads of one session share."""

    team: Team
    checkpoints: dict[str | None, Checkpoint] = field(default_factory=dict)  # After each entry, by `uuid`.
    entries: dict[str, dict[str, Any]] = field(default_factory=dict)  # By `uuid`.
    call_ids: set[str] = field(default_factory=set)
    summaries: list[tuple[Conversation, Event]] = field(default_factory=list)
    forked_skills: dict[str, str | None] = field(default_factory=dict)  # The agent's type, by the call's id.


class ClaudeEntryReader:
    def __init__(self, state: ClaudeSessionState, conversation: Conversation, requester: str) -> None:
        """Prepare to read one thread. `requester` is the agent, or the user, that gives the thread its tasks."""
        self._state, self._team, self._conversation, self._requester = state, state.team, conversation, requester
        self._is_subagent = conversation is not state.team.main
        self._events_by_uuid: dict[str, list[Event]] = {}
        self._collected_tasks: dict[str, Event] = {}  # By the id of the call that fetches a task's answer.
        self._boundary: Record | None = None  # A compaction whose summary has not come yet.

    def read(self, records: Iterable[Record]) -> None:
        for record in records:
            uuid, before = name_in(record.value, "uuid"), self._conversation.checkpoint()
            if uuid and uuid in self._state.checkpoints and self._skip_copy(record, uuid):
                continue
            with reject_on_error(record, self._team.load_report):
                self._add_entry(record)
            if uuid:
                self._events_by_uuid[uuid] = self._conversation.events_since(before)
                self._state.checkpoints[uuid] = self._conversation.checkpoint()
                self._state.entries[uuid] = record.value

    def _skip_copy(self, record: Record, uuid: str) -> bool:
        """Turn a copy of an earlier entry into a link, and return True. An entry that only shares an id is kept."""
        original = self._state.entries[uuid]
        is_from_other_thread = uuid not in self._events_by_uuid  # Such a copy may be trimmed, or lack its usage.
        same_time = "timestamp" in record.value and record.value["timestamp"] == original.get("timestamp")
        if _content(record.value) != _content(original) and not (is_from_other_thread and same_time):
            self._team.load_report.note(record.place, f"another record has the id {uuid}; both are kept")
            return False
        if is_from_other_thread:
            inherited = [Link(link.event) for link in self._state.checkpoints[uuid].context]
            self._conversation.resume([*inherited, *filter(None, [self._conversation.task])])
        self._team.load_report.mark(record.place, RecordStatus.MERGED)
        return True

    def _add_entry(self, record: Record) -> None:
        entry, attachment = record.value, mapping(record.value.get("attachment"))
        match text_of(entry, "type"):
            case "assistant":
                self._add_reply(record, user_text.message_of(entry))
            case "user":
                for part in user_text.user_parts(user_text.message_of(entry)):
                    self._add_user_part(record, part)
            case "attachment" if attachment.get("type") == "queued_command":
                self._add_user_text(record, content_text(attachment.get("prompt")))
            case "attachment":
                add_attachment(self._conversation, record, attachment)
            case "progress":
                if task := self._team.registered_task(name_in(entry, "parentToolUseID")):
                    self._team.register(task, name_in(mapping(entry.get("data")), "agentId"))
            case "system":
                self._add_system_entry(record)
            case "result":
                self._add_final_result(record)
            case kind if kind not in _BOOKKEEPING:
                self._team.skip_unknown(record, kind)
        self._conversation.configure(record, "permission_mode", entry.get("permissionMode"))

    def _add_system_entry(self, record: Record) -> None:
        entry = record.value
        match text_of(entry, "subtype"):
            case "compact_boundary":
                self._boundary = record
            case "api_error" | "api_retry":
                self._conversation.add_notice(
                    record, f"API error: {text_of(entry, 'content', 'error', 'error_status')}"
                )
            case "task_notification":
                self._add_stream_notification(record)
            case kind if kind not in _BOOKKEEPING and entry.get("level") not in ("info", "suggestion"):
                self._team.skip_unknown(record, kind or "system")

    def _add_reply(self, record: Record, message: dict[str, Any]) -> None:
        conversation = self._conversation
        if message.get("model") == "<synthetic>":  # Claude Code wrote it, for instance about an API error.
            failed = bool(first(record.value, "isApiErrorMessage", "error"))
            conversation.add_notice(record, content_text(message.get("content")), failed=failed)
            return
        if self._boundary:
            self._add_summary(self._boundary, "")
        reply = name_in(message, "id") or record.place
        for part in parse_message({"role": "assistant"} | message):
            if part.role is Role.TOOL:
                conversation.add_result(record, part)
                continue
            if part.aside == Aside.NOTICE:
                conversation.add_notice(record, part.text)
                continue
            conversation.add_reply(record, replace(part, calls=(), usage=None), reply)
            for call in part.calls:
                self._add_call(record, call, reply)
            conversation.record_usage(part)
        conversation.configure(record, "model", message.get("model"))

    def _add_call(self, record: Record, call: ToolCall, reply: object) -> None:
        team, arguments = self._team, call.fields
        self._state.call_ids.update(filter(None, [call.id]))
        earlier = team.current_task(name_in(arguments, "resume", "to", "recipient", "task_id", "agentId"))
        worker = earlier.to if earlier else None

        def delegate(worker: str | None, brief: str) -> Event:
            return team.delegate(self._conversation, record, call, worker, brief, reply=reply)

        if self._is_subagent and (answer := agent_tools.reported_answer(call)):
            self._conversation.add_turn(record, answer, reply=reply)
        elif call.tool in agent_tools.SPAWNING_TOOLS or (call.tool == "SendMessage" and worker):
            worker = worker or team.name(name_in(arguments, "name", "subagent_type") or "general-purpose")
            task = delegate(worker, text_of(arguments, *_BRIEF_FIELDS))
            team.register(task, name_in(arguments, "name"), overwrite=True)
        elif call.tool == "Skill" and call.id in self._state.forked_skills:
            skill = text_of(arguments, "skill", "command")
            worker = team.name(self._state.forked_skills[call.id] or skill or "skill")
            delegate(worker, f"{skill} {text_of(arguments, 'args')}".strip())
        elif call.tool == "Workflow":
            delegate(None, name_in(arguments, "description") or call.arguments)
        else:
            self._conversation.add_call(record, call, reply=reply)
            if call.tool in agent_tools.COLLECTING_TOOLS and earlier and worker:
                self._collected_tasks[call.id] = earlier

    def _add_user_part(self, record: Record, part: Message) -> None:
        if part.role is Role.TOOL:
            self._add_result(record, part)
        elif part.role is Role.DOCUMENT:
            self._conversation.add_message(record, part)
        else:
            self._add_user_text(record, part.text)

    def _add_result(self, record: Record, result: Message) -> None:
        team, conversation = self._team, self._conversation
        if task := team.registered_task(result.call_id):
            team.register(task, agent_tools.started_agent_id(record.value, result))
        returns_answer = task and task.tool in (*agent_tools.SPAWNING_TOOLS, "Skill") and not result.failed
        # The call became a sub-agent's answer, or it is in the history that a forked sub-agent copied.
        if result.call_id in self._state.call_ids and not conversation.call_with_id(result.call_id):
            team.load_report.mark(record.place, RecordStatus.MERGED)
        elif (collected := self._collected_tasks.get(result.call_id)) and not result.failed:
            answer = inside(result.text, "output") or result.text
            team.deliver(conversation, record, collected, Message(Role.ASSISTANT, answer))
        elif task and returns_answer and not agent_tools.is_launch(record.value, result):
            team.deliver(conversation, record, task, Message(Role.ASSISTANT, agent_tools.unwrapped_answer(result.text)))
        else:
            conversation.add_result(
                record, replace(result, seconds=seconds_in(result_details(record.value))), launch=True
            )

    def _add_user_text(self, record: Record, text: str) -> None:
        """Add text in the user's role under its real author: a person, another agent or Claude Code."""
        entry, conversation, tag = record.value, self._conversation, leading_tag(text)
        opens_subagent = self._is_subagent and not conversation.events and not tag  # A forked skill's brief is meta.
        if tag == "task-notification":
            self._add_notification(record, TaskNotification.parse(text))
        elif (messages := user_text.peer_messages(entry, text)) is not None:
            for message in messages:
                self._add_peer_message(record, message)
        elif user_text.is_summary(entry, text):
            self._add_summary(record, text)
        elif text.startswith("[Request interrupted"):
            conversation.add_notice(record, text)
        elif tag in ("bash-stdout", "bash-stderr"):
            output = f"{inside(text, 'bash-stdout')}\n{inside(text, 'bash-stderr')}".strip()
            conversation.add_turn(record, output, kind=Kind.TOOL_RESULT, tool="shell")
        elif user_text.is_injected(entry, text) and not opens_subagent:
            conversation.add_instruction(record, tag or "context", text)
        elif self._is_subagent:
            self._team.add_brief(conversation, record, Message(Role.ASSISTANT, text), self._requester)
        elif user_text.is_local_command(text):
            conversation.add_message(record, Message(Role.USER, user_text.as_typed(text)), agent="user")
        else:
            self._add_request(record, user_text.as_typed(text))

    def _add_request(self, record: Record, text: str) -> None:
        conversation = self._conversation
        parent = self._state.checkpoints.get(name_in(record.value, "parentUuid"))
        is_first_of_record = conversation.last and conversation.last.place != record.place
        if parent and parent.task != conversation.task and is_first_of_record:
            conversation.rewind(parent)  # The user went back to an earlier request.
        conversation.add_request(record, Message(Role.USER, text), agent="user", to=conversation.agent)

    def _add_summary(self, record: Record, text: str) -> None:
        summary = self._conversation.compact(record, text, self._preserved_events())
        self._state.summaries.append((self._conversation, summary))
        self._boundary = None

    def _preserved_events(self) -> list[Event]:
        """Return the events that a partial compaction keeps word for word."""
        metadata = mapping(self._boundary and first(self._boundary.value, "compactMetadata", "compact_metadata"))
        segment = mapping(first(metadata, "preservedSegment", "preserved_segment"))
        head, tail = text_of(segment, "headUuid", "head_uuid"), text_of(segment, "tailUuid", "tail_uuid")
        if head not in self._events_by_uuid or tail not in self._events_by_uuid:
            return []
        uuids = list(self._events_by_uuid)
        kept = uuids[uuids.index(head) : uuids.index(tail) + 1]
        return [event for uuid in kept for event in self._events_by_uuid[uuid] if event.kind is not Kind.CONFIG]

    def _add_peer_message(self, record: Record, peer: PeerMessage) -> None:
        task, message = self._team.current_task(peer.sender), Message(Role.ASSISTANT, peer.text)
        is_from_worker = task and task.to != self._requester
        if self._is_subagent and not is_from_worker:
            self._team.add_brief(self._conversation, record, message, self._requester)
        else:
            self._team.receive(self._conversation, record, peer.sender, message)

    def _add_stream_notification(self, record: Record) -> None:
        """Add the end of a background task. A stream also announces tasks that answer through their call's result."""
        entry = record.value
        ids = text_of(entry, "tool_use_id"), text_of(entry, "task_id")
        notification = TaskNotification(*ids, text_of(entry, "status"), text_of(entry, "summary"))
        call = self._conversation.call_with_id(notification.call_id)
        if call and not self._conversation.is_open(call):
            self._add_notification(record, notification)

    def _add_notification(self, record: Record, notification: TaskNotification) -> None:
        team, answer = self._team, Message(Role.ASSISTANT, agent_tools.unwrapped_answer(notification.text))
        if task := team.current_task(notification.call_id, notification.task_id):
            team.register(task, notification.task_id)
            team.deliver(self._conversation, record, task, answer, notification.failed)
        elif notification.is_from_agent:
            team.receive(self._conversation, record, team.name("subagent"), answer, notification.failed)
        else:
            result = Message(Role.TOOL, notification.text, call_id=notification.call_id, failed=notification.failed)
            self._conversation.add_result(record, result)

    def _add_final_result(self, record: Record) -> None:
        """Add the `result` record of `claude -p`: the answer unless it is a repeat, or why the run stopped."""
        entry, conversation = record.value, self._conversation
        text, subtype = text_of(entry, "result", "structured_output"), text_of(entry, "subtype")
        earlier = (event for event in reversed(conversation.events.values()) if event.kind is not Kind.CONFIG)
        last = next((event for event in earlier if event.aside != Aside.THOUGHT), None)
        is_repeat = last is not None and last.text.strip() == text.strip()
        if subtype.startswith("error"):
            errors = strings([text, *map(as_text, listed(entry.get("errors")))])
            ending = f"The run stopped after {text_of(entry, 'num_turns') or 'some'} turns: {subtype}"
            conversation.add_notice(record, "\n".join([ending, *errors]))
        elif entry.get("is_error") and not (last and is_repeat and last.failed):
            conversation.add_notice(record, text or "The run ended with an error.")
        elif text and not is_repeat:
            conversation.add_turn(record, text)
        else:
            self._team.load_report.mark(record.place, RecordStatus.MERGED)
        self._team.total_usage = _total_usage(entry) or self._team.total_usage


def _content(entry: dict[str, Any]) -> object:
    return mapping(entry.get("message")).get("content")


def _total_usage(result: dict[str, Any]) -> Usage | None:
    """Return a `result` record's totals. Only `modelUsage` includes the sub-agents."""
    by_model = sum_usage(parse_usage(mapping(counts)) for counts in mapping(result.get("modelUsage")).values())
    cost = {"cost": first(result, "total_cost_usd", "cost_usd")}
    return by_model or parse_usage(mapping(result.get("usage")) | cost)
