"""GitHub Copilot CLI: a session's `events.jsonl`, which holds its sub-agents' events too."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from headwater.graph.events import Aside, Event, Usage, sum_usage
from headwater.loaders.building.conversation import Conversation
from headwater.loaders.building.team import Team
from headwater.loaders.fields import first, mapping, name_in, objects, text_of
from headwater.loaders.groups.files import FileKeys
from headwater.loaders.messages.blocks import parse_call, result_message
from headwater.loaders.messages.markup import leading_tag
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.messages.usage import parse_usage
from headwater.loaders.records import Record
from headwater.loaders.sources.source import Source
from headwater.loaders.util import mark_merged, reject_on_error, run_name

_TELLING_TYPES = ("session.start", "user.message", "assistant.message", "tool.execution_start")
_BOOKKEEPING = re.compile(
    r"session\.(?:start|resume|info|warning|context_changed|compaction_start|plan_changed|workspace_file_changed"
    r"|usage_\w+|title_changed)|assistant\.turn_\w+|subagent\.(?:completed|selected|deselected)|(?:hook|permission)\..*"
)
_SETTINGS = {"session.model_change": ("model", "newModel"), "session.mode_changed": ("mode", "newMode")}
_BACKGROUND_AGENT = re.compile(r"Agent started in background with agent_id: ([\w-]+)")
_ANSWER_HEADER = re.compile(r"\AAgent completed\. agent_id: .*\n\s*(?:Result:\n)?")
_NOT_FINISHED = "Agent is still running"
_INJECTED_TAGS = ("system_notification", "system_reminder", "skill-context", "reminder")


def detect(source: Source) -> bool:
    return any(
        entry.get("type") in _TELLING_TYPES and isinstance(entry.get("data"), dict) and "id" in entry
        for entry in source.sample
    )


def file_keys(source: Source) -> FileKeys:
    said = (mapping(entry.get("data")) for entry in source.sample if entry.get("type") == "assistant.message")
    return FileKeys([], list(_records_by_session([source])), any(text_of(data, "content").strip() for data in said))


def _records_by_session(sources: Sequence[Source]) -> dict[str, list[Record]]:
    sessions: defaultdict[str, list[Record]] = defaultdict(list)
    for source in sources:
        session = run_name(source.run, source.sample[:1])  # Every session's file has the same name.
        for record in source.records():
            if record.value.get("type") == "session.start":
                session = name_in(mapping(record.value.get("data")), "sessionId") or session
            sessions[session].append(record)
    return sessions


def events(sources: Sequence[Source]) -> Iterator[Event]:
    for session, records in _records_by_session(sources).items():
        yield from _CopilotReader(Team(session, "copilot", sources[0].load_report)).events(records)


class _CopilotReader:
    def __init__(self, team: Team) -> None:
        self._team = team
        self._workers: dict[str, Conversation] = {}  # By the id of the task's event.
        self._collected_tasks: dict[str, Event] = {}  # By the id of the call that fetches a task's answer.

    def events(self, records: list[Record]) -> list[Event]:
        for record in records:
            if not record.value.get("ephemeral"):  # Deltas and progress, which only a live stream has.
                with reject_on_error(record, self._team.load_report):
                    self._add_record(record, text_of(record.value, "type"), mapping(record.value.get("data")))
        events = list(self._team.events())
        starts = (record for record in records if record.value.get("type") == "tool.execution_start")
        mark_merged(starts, self._team.load_report, events)
        return events

    def _add_record(self, record: Record, kind: str, data: dict[str, Any]) -> None:
        if kind.startswith("subagent."):
            self._add_subagent_record(record, kind, data)
            return
        conversation = self._conversation_of(record, data)
        match kind:
            case "user.message":
                self._add_user_message(conversation, record, data)
            case "assistant.message":
                self._add_reply(conversation, record, data)
            case "assistant.reasoning":
                if not _is_last_turn(conversation, text_of(data, "content")):
                    conversation.add_to_context(conversation.add(record, text_of(data, "content"), aside=Aside.THOUGHT))
            case "tool.user_requested":
                conversation.add_call(record, parse_call(data), agent="user")
            case "tool.execution_start":
                if not conversation.call_with_id(name_in(data, "toolCallId")):
                    self._add_call(conversation, record, parse_call(data), None)
            case "tool.execution_complete":
                self._add_result(conversation, record, data)
            case "system.message" | "system.notification" | "skill.invoked":
                key = "system_prompt" if kind == "system.message" else kind.replace(".", "_")
                conversation.add_instruction(record, key, text_of(data, "content"))
            case _:
                self._add_session_record(conversation, record, kind, data)

    def _add_session_record(self, conversation: Conversation, record: Record, kind: str, data: dict[str, Any]) -> None:
        match kind:
            case _ if kind in _SETTINGS:
                key, name = _SETTINGS[kind]
                conversation.configure(record, key, data.get(name))
            case "session.task_complete" if data.get("summary"):
                conversation.add_turn(record, text_of(data, "summary"))
            case "session.compaction_complete" if data.get("success") is not False:
                conversation.compact(record, text_of(data, "summaryContent"))
            case "session.error" | "session.compaction_complete":
                conversation.add_notice(record, text_of(data, "message", "error") or kind)
            case "abort":
                conversation.add_notice(record, f"Turn aborted: {text_of(data, 'reason')}")
            case "session.truncation":
                count = text_of(data, "messagesRemovedDuringTruncation")
                conversation.add_notice(record, f"Messages dropped from the context: {count or 'some'}.", failed=False)
            case "session.shutdown":
                if data.get("shutdownType") == "error":
                    conversation.add_notice(record, text_of(data, "errorReason") or "The session ended with an error.")
                totals = (_usage(mapping(model)) for model in mapping(data.get("modelMetrics")).values())
                self._team.total_usage = sum_usage([self._team.total_usage, *totals])
            case _ if not _BOOKKEEPING.fullmatch(kind):
                self._team.skip_unknown(record, kind)

    def _add_subagent_record(self, record: Record, kind: str, data: dict[str, Any]) -> None:
        if task := self._team.registered_task(name_in(data, "toolCallId")):
            self._team.register(task, name_in(record.value, "agentId"))
        if kind == "subagent.failed":
            worker = self._conversation_of(record, {"parentToolCallId": data.get("toolCallId")})
            worker.add_notice(record, text_of(data, "error") or "The sub-agent failed.")

    def _conversation_of(self, record: Record, data: dict[str, Any]) -> Conversation:
        """Return the conversation of the agent that a record is from."""
        handles = name_in(data, "parentToolCallId"), name_in(record.value, "agentId")
        if not (handle := handles[0] or handles[1]):
            return self._team.main
        task = self._team.registered_task(*handles)
        key = task.id if task else handle
        if key not in self._workers:
            self._workers[key] = self._team.open_worker(handle, record, task)
        return self._workers[key]

    def _add_user_message(self, conversation: Conversation, record: Record, data: dict[str, Any]) -> None:
        text = text_of(data, "content")
        is_injected = not text or leading_tag(text) in _INJECTED_TAGS
        if conversation is not self._team.main and not is_injected:
            self._team.add_brief(conversation, record, Message(Role.ASSISTANT, text), self._team.main.agent)
        elif is_injected or text_of(data, "source").startswith(("system", "skill", "autopilot", "agent", "hook")):
            conversation.add_instruction(record, "context", text or text_of(data, "transformedContent"))
        else:
            unread = ("attachments",) if data.get("attachments") else ()
            conversation.add_request(
                record, Message(Role.USER, text, unread=unread), agent="user", to=conversation.agent
            )

    def _add_reply(self, conversation: Conversation, record: Record, data: dict[str, Any]) -> None:
        before, thought = conversation.checkpoint(), text_of(data, "reasoningText")
        if thought and not _is_last_turn(conversation, thought):
            conversation.add_turn(record, thought, reply=record.place, aside=Aside.THOUGHT)
        if (text := text_of(data, "content")).strip():
            conversation.add_turn(record, text, reply=record.place)
        for request in objects(data.get("toolRequests")):
            self._add_call(conversation, record, parse_call(request), record.place)
        if conversation.events_since(before):
            usage = parse_usage({"output_tokens": data.get("outputTokens")})
            conversation.record_usage(Message(Role.ASSISTANT, usage=usage))

    def _add_call(self, conversation: Conversation, record: Record, call: ToolCall, reply: object) -> None:
        team, arguments = self._team, call.fields
        earlier = team.current_task(name_in(arguments, "agent_id"))
        if call.tool == "task" or (call.tool == "write_agent" and earlier):
            worker = earlier.to if earlier else team.name(name_in(arguments, "agent_type", "name") or "subagent")
            team.delegate(conversation, record, call, worker, text_of(arguments, "prompt", "message"), reply=reply)
            return
        conversation.add_call(record, call, reply=reply)
        if call.tool == "read_agent" and earlier:
            self._collected_tasks[call.id] = earlier

    def _add_result(self, conversation: Conversation, record: Record, data: dict[str, Any]) -> None:
        call_id, returned = text_of(data, "toolCallId"), mapping(data.get("result"))
        output = first(returned, "content", "detailedContent") or returned.get("content")
        result = replace(result_message(output, data), call_id=call_id)
        call, before = conversation.call_with_id(call_id), conversation.checkpoint()
        task = call if call and call.tool == "task" else self._collected_tasks.get(call_id)
        if task and (launch := _BACKGROUND_AGENT.match(result.text)):
            self._team.register(task, launch[1])
        elif task and not result.failed and not result.text.startswith(_NOT_FINISHED):
            self._team.deliver(conversation, record, task, Message(Role.ASSISTANT, _ANSWER_HEADER.sub("", result.text)))
            return
        conversation.add_result(record, result, launch=True)
        if call and call.tool == "task_complete" and not result.failed:
            conversation.rewind(before)  # The result only repeats the model's summary, and is no evidence for it.


def _is_last_turn(conversation: Conversation, text: str) -> bool:
    return bool(conversation.last and conversation.last.text == text)


def _usage(metrics: dict[str, Any]) -> Usage | None:
    counts = mapping(metrics.get("usage"))
    return parse_usage(counts | {"cached_tokens": counts.get("cacheReadTokens")})
