"""OpenClaw's messages as events. Transcripts and telemetry hold them in the same shape."""

import re
from dataclasses import replace
from typing import Any

from headwater.graph.events import Usage
from headwater.loaders.building.conversation import Conversation
from headwater.loaders.building.team import Team
from headwater.loaders.fields import mapping, name_in, text_of
from headwater.loaders.messages.blocks import content_text, result_message
from headwater.loaders.messages.markup import inside
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.messages.parser import parse_message
from headwater.loaders.messages.usage import parse_usage, seconds_in
from headwater.loaders.records import Record, RecordStatus

AGENT = "openclaw"

_COMPLETION = "[Internal task completion event]"
_COMPLETION_FIELD = re.compile(r"^(session_key|session_id|task|status): (.*)", re.MULTILINE)
_RESULT_MARKERS = ("<<<BEGIN_UNTRUSTED_CHILD_RESULT>>>", "<<<END_UNTRUSTED_CHILD_RESULT>>>")
_OTHER_SESSION = re.compile(r"\[Inter-session message\] sourceSession=(\S+)")
_TIME_PREFIX = re.compile(r"\A\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,20}\] ")
_METADATA_BLOCK = re.compile(
    r"^(?:Conversation info|Sender) \(untrusted metadata\):\n```json\n[^`]*```\s*", re.MULTILINE
)
_SCHEDULED_OPENINGS = ("Read HEARTBEAT.md", "Run the following periodic tasks", "[cron:", "[OpenClaw heartbeat")
_INJECTED_OPENINGS = (
    "A new session was started via",
    "Pre-compaction memory flush",
    "OpenClaw runtime context",
    "<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT",
    "[System Message]",
    "[Retry after the previous",
)
_STOP_REASONS = {
    "error": "The model call failed.",
    "aborted": "The turn was aborted.",
    "length": "The reply was cut off.",
}


def prompt_text(content: object) -> str:
    """Return a user message's text without the time and the channel's metadata that OpenClaw puts before it."""
    return _TIME_PREFIX.sub("", _METADATA_BLOCK.sub("", content_text(content))).strip()


def parse_counts(counts: dict[str, Any], cost: object = None) -> Usage | None:
    """Return the usage in OpenClaw's counts, whose `input` leaves out the cached tokens."""
    cache = {"cache_read_input_tokens": counts.get("cacheRead"), "cache_write_input_tokens": counts.get("cacheWrite")}
    return parse_usage(counts | cache | {"cost": mapping(counts.get("cost")).get("total", cost)})


class OpenClawMessageReader:
    def __init__(self, team: Team, conversation: Conversation, requester: str | None = None) -> None:
        """Prepare to read one session.

        `requester` is the agent that a sub-agent takes its tasks from.
        """
        self.conversation, self._team, self._requester = conversation, team, requester

    def add(self, record: Record, message: dict[str, Any]) -> None:
        conversation = self.conversation
        match text_of(message, "role"):
            case "user":
                self.add_prompt(record, prompt_text(message.get("content")), mapping(message.get("provenance")))
            case "assistant":
                self._add_reply(record, message)
            case "toolResult":
                details = mapping(message.get("details"))
                result = result_message(message.get("content") or "", message, details)
                self.add_result(
                    record, replace(result, call_id=text_of(message, "toolCallId"), seconds=seconds_in(details))
                )
            case "bashExecution":  # A command that the user ran.
                conversation.add_call(record, ToolCall("bash", text_of(message, "command")), agent="user")
                conversation.add_result(record, result_message(message.get("output"), message))
            case "custom" | "hookMessage" | "system" as role:
                text = content_text(message.get("content"))
                if _COMPLETION in text:
                    self.add_prompt(record, text, {})
                else:
                    conversation.add_instruction(record, name_in(message, "customType") or f"{role}_prompt", text)
            case "compactionSummary" | "branchSummary":
                conversation.compact(record, text_of(message, "summary"))
            case role:
                self._team.skip_unknown(record, role)

    def add_prompt(self, record: Record, text: str, provenance: dict[str, Any]) -> None:
        """Add text in the user's role under its real author: a person, a schedule, another session or OpenClaw."""
        conversation, other = self.conversation, _OTHER_SESSION.match(text)
        sender = name_in(provenance, "sourceSessionKey") or (other[1] if other else None)
        is_internal = sender or text.startswith((_COMPLETION, *_INJECTED_OPENINGS))
        if is_internal and _COMPLETION in text:
            for completion in text.split(_COMPLETION)[1:]:
                self._add_completion(record, completion, sender)
        elif self._requester:
            brief = text.rpartition("[Subagent Task]")[2].lstrip(": \n")
            task = self._team.task_quoted_in(brief)
            is_only_wrapped = task and task.to == conversation.agent
            message = Message(Role.ASSISTANT, task.text if task and is_only_wrapped else brief)
            self._team.add_brief(conversation, record, message, self._requester)
        elif sender:
            self._team.receive(conversation, record, sender, Message(Role.ASSISTANT, text))
        elif is_internal or provenance.get("kind") == "internal_system":
            conversation.add_instruction(record, "context", text)
        elif text:
            author = "scheduler" if text.startswith(_SCHEDULED_OPENINGS) else "user"
            author = "caller" if text.startswith("[Subagent Context]") else author
            conversation.add_request(record, Message(Role.USER, text), agent=author, to=conversation.agent)

    def add_call(self, record: Record, call: ToolCall, reply: object = None) -> None:
        if call.tool != "sessions_spawn":
            self.conversation.add_call(record, call, reply=reply)
            return
        worker = self._team.name(name_in(call.fields, "label", "agentId") or "subagent")
        task = self._team.delegate(self.conversation, record, call, worker, text_of(call.fields, "task"), reply=reply)
        self._team.register(task, name_in(call.fields, "label"), overwrite=True)

    def add_result(self, record: Record, result: Message) -> None:
        if task := self._team.registered_task(result.call_id):
            self._team.register(task, name_in(mapping(result.text), "childSessionKey"))
        self.conversation.add_result(record, result, launch=True)

    def _add_reply(self, record: Record, message: dict[str, Any]) -> None:
        conversation, reply, last = self.conversation, object(), self.conversation.last
        parts = parse_message({"role": "assistant", "content": message.get("content")})
        is_delivery_copy = message.get("model") == "delivery-mirror"
        if is_delivery_copy and last and all(part.text.strip() in last.text for part in parts):
            self._team.load_report.mark(record.place, RecordStatus.MERGED)
            return
        for part in parts:
            conversation.add_reply(record, replace(part, calls=()), reply)
            for call in part.calls:
                self.add_call(record, call, reply)
        if parts:
            conversation.record_usage(Message(Role.ASSISTANT, usage=parse_counts(mapping(message.get("usage")))))
        if stopped := _STOP_REASONS.get(text_of(message, "stopReason")):
            conversation.add_notice(record, text_of(message, "errorMessage") or stopped)
        if not is_delivery_copy:
            conversation.configure(record, "model", message.get("model"))

    def _add_completion(self, record: Record, completion: str, sender: str | None) -> None:
        """Add a sub-agent's answer, without the instructions that OpenClaw puts around it."""
        fields = dict(reversed(_COMPLETION_FIELD.findall(completion)))
        marked = completion.partition(_RESULT_MARKERS[0])[2].rpartition(_RESULT_MARKERS[1])[0].strip()
        answer = Message(Role.ASSISTANT, marked or inside(completion, "prompt-data") or completion.strip())
        failed = not fields.get("status", "completed").startswith(("completed", "ok"))
        if task := self._team.current_task(fields.get("session_key"), sender, fields.get("task")):
            self._team.register(task, fields.get("session_id"))
            self._team.deliver(self.conversation, record, task, answer, failed)
        else:
            self._team.receive(self.conversation, record, "subagent", answer, failed)
