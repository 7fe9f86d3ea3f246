"""The tool calls of one Codex thread as events, including those that start sub-agents and collect their answers."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from headwater.loaders.building.conversation import Conversation
from headwater.loaders.building.team import Team
from headwater.loaders.dialects.codex.items import readable_message
from headwater.loaders.dialects.codex.rollout import Rollout, RolloutHeader, is_user_command
from headwater.loaders.dialects.codex.tool_items import item_call, item_result
from headwater.loaders.fields import first, mapping, name_in, text_of
from headwater.loaders.messages.blocks import content_text
from headwater.loaders.messages.model import Message, ToolCall
from headwater.loaders.messages.outcomes import tool_outcome
from headwater.loaders.messages.usage import seconds_in
from headwater.loaders.records import Record, RecordStatus
from headwater.loaders.values import as_text

_FOLLOW_UP_TOOLS = ("send_input", "send_message", "followup_task", "assign_task")
_COLLECTING_TOOLS = ("wait", "wait_agent", "close_agent", "resume_agent")
_HANDLE_FIELDS = ("new_thread_id", "agent_id", "agent_thread_id", "agent_path", "task_name")
_WALL_TIME = re.compile(r"(?:.*\n){0,2}?Wall time:? (\d{1,9}(?:\.\d+)?) seconds")


class CodexCallReader:
    def __init__(
        self, team: Team, rollout: Rollout, conversation: Conversation, children: Sequence[RolloutHeader]
    ) -> None:
        self._team, self._rollout, self._conversation, self._children = team, rollout, conversation, children
        self._targets: dict[str, str | None] = {}  # The agent that a call is about, by the call's id.

    def add_call(self, record: Record, call: ToolCall) -> None:
        team, arguments, details = self._team, call.fields, self._rollout.call_details[call.id]
        self._targets[call.id] = name_in(arguments, "id", "target")
        earlier = team.current_task(self._targets[call.id])
        if call.tool != "spawn_agent" and not (call.tool in _FOLLOW_UP_TOOLS and earlier):
            self._conversation.add_call(record, call)
            return
        handles = [as_text(found[name]) for found in (details, arguments) for name in _HANDLE_FIELDS if found.get(name)]
        name = next((child.name for child in self._children if {child.id, child.path} & set(handles)), None)
        name = (
            name or name_in(details, "nickname", "new_agent_nickname") or name_in(arguments, "task_name", "agent_type")
        )
        worker = earlier.to if earlier else team.name(name or "subagent")
        brief = readable_message(content_text(first(arguments, "message", "prompt", "items")))
        task = team.delegate(self._conversation, record, call, worker, brief.text, withheld=brief.withheld)
        if not earlier:
            team.register(task, *handles, overwrite=True)

    def add_result(self, record: Record, result: Message) -> None:
        call, body = self._conversation.call_with_id(result.call_id), mapping(result.text)
        if call and call.tool in _COLLECTING_TOOLS:
            status = first(body, "status", "previous_status")
            states = {target: status} if (target := self._targets.get(result.call_id)) else mapping(status)
            answered = [self.add_answer(record, handle, state) for handle, state in states.items()]
            if any(answered):
                return
        details = self._rollout.call_details[result.call_id]
        nested = self._rollout.nested_runs[result.call_id]
        deciding = [run for run in nested if item_result(run).failed][-1:] or nested[-1:]
        outcome = tool_outcome(result.text, details, *deciding)
        wall_time = _WALL_TIME.match(result.text)
        result = replace(
            result,
            text=as_text(body["output"]) if body.keys() == {"output", "metadata"} else result.text,
            failed=outcome.failed or (result.failed and not details),
            exit_code=outcome.exit_code,
            seconds=seconds_in(details) or (float(wall_time[1]) if wall_time else None),
        )
        self._conversation.add_result(record, result, launch=True)

    def add_side_record(self, record: Record, item: dict[str, Any]) -> None:
        """Add what Codex's own record of a tool's run says, where the model's call or its result is not on record."""
        call, conversation = item_call(item), self._conversation
        has_ended = not text_of(item, "type").endswith("_begin")
        has_no_call = call and call.id not in self._rollout.call_ids and call.id not in self._rollout.nested_ids
        is_lost_failure = has_no_call and has_ended and item_result(item).failed
        stands_alone = is_user_command(item) or is_lost_failure or not self._rollout.call_ids
        if call and stands_alone and not conversation.call_with_id(call.id):
            conversation.add_call(record, call, **{"agent": "user"} if is_user_command(item) else {})
        known = call and conversation.call_with_id(call.id)
        if call and known and has_ended and conversation.is_open(known) and call.id not in self._rollout.answered_ids:
            conversation.add_result(record, item_result(item), launch=True)
        else:
            self._team.load_report.mark(record.place, RecordStatus.MERGED)

    def add_answer(self, record: Record, handle: str | None, state: object) -> bool:
        """Add the answer in a sub-agent's state, and return whether there is one."""
        if text := name_in(mapping(state), "completed", "errored"):
            sender = handle if handle and self._team.current_task(handle) else "subagent"
            self._team.receive(self._conversation, record, sender, readable_message(text), "errored" in mapping(state))
        return bool(text)
