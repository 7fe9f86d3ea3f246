"""The records of one Codex thread as events."""

from collections.abc import Sequence
from typing import Any

from headwater.graph.events import Aside, Basis, Event, Kind, Place
from headwater.loaders.building.conversation import Checkpoint, Conversation
from headwater.loaders.building.team import Team
from headwater.loaders.dialects.codex import items
from headwater.loaders.dialects.codex.calls import CodexCallReader
from headwater.loaders.dialects.codex.items import is_injected, item_role, item_text, ordinal, payload
from headwater.loaders.dialects.codex.rollout import Rollout, RolloutHeader
from headwater.loaders.dialects.codex.tool_items import item_call, item_type
from headwater.loaders.fields import first, mapping, name_in, objects, text_of
from headwater.loaders.messages.blocks import content_text
from headwater.loaders.messages.markup import inside, leading_tag
from headwater.loaders.messages.model import Message, Role
from headwater.loaders.messages.outcomes import error_text
from headwater.loaders.messages.parser import parse_message
from headwater.loaders.records import Record, RecordStatus
from headwater.loaders.util import reject_on_error
from headwater.loaders.values import as_text

# `event_msg` records that repeat a `response_item`, and are read only where that is missing.
_DISPLAY_COPIES = ("user_message", "agent_message", "agent_reasoning", "agent_reasoning_raw_content")
_COMPLETED_MESSAGES = {"usermessage": "user_message", "agentmessage": "agent_message"}
_COMPLETED_COPIES = ("reasoning", "plan", "contextcompaction", "collabagenttoolcall", "subagentactivity")
# Types that hold nothing which the model read or wrote, or only a copy of it.
_BOOKKEEPING = """
    ghost_snapshot world_state task_started turn_started session_configured context_compacted
    thread_name_updated thread_settings_applied thread_goal_updated item_started plan_update turn_diff
    agent_reasoning_section_break agent_message_delta agent_reasoning_delta exited_review_mode undo_completed
    inter_agent_communication_metadata
""".split()


class CodexThreadReader:
    def __init__(
        self,
        team: Team,
        rollout: Rollout,
        conversation: Conversation,
        requester: str,
        children: Sequence[RolloutHeader],
        turns: dict[str, list[Event]],
    ) -> None:
        """Prepare to read one thread.

        `requester` gives this thread its tasks. `turns` holds the events of all the run's threads by fingerprint.
        """
        self.conversation, self._team, self._rollout = conversation, team, rollout
        self._requester, self._turns = requester, turns
        self._calls = CodexCallReader(team, rollout, conversation, children)
        self._unmatched_texts = rollout.model_texts.copy()
        self._may_be_replaying = rollout.header.is_subagent
        self._reviews: dict[Place, Event] = {}
        self._before_ordinal: dict[int | None, Checkpoint] = {}
        self._before_requests: list[Checkpoint] = []
        self._requests: dict[str, Event] = {}  # By text.
        self._first_of_reply: Event | None = None  # Of the model call whose token count comes next.
        self._total_tokens: object = None

    def read(self) -> None:
        for record in self._rollout.records:
            before = self.conversation.checkpoint()
            self._before_ordinal.setdefault(ordinal(record), before)
            with reject_on_error(record, self._team.load_report):
                record_type, item = items.unwrap(record)
                if not item and not isinstance(record.value.get("payload"), dict):
                    raise ValueError("it has no payload")
                fingerprint = items.fingerprint(record_type, item)
                if self._is_display_copy(record_type, item) or self._link_replay(record, item, fingerprint):
                    self._team.load_report.mark(record.place, RecordStatus.MERGED)
                    continue
                self._add_record(record, record_type, item)
                added = self.conversation.events_since(before)
                if fingerprint and added:
                    self._turns.setdefault(fingerprint, added)
                self._first_of_reply = self._first_of_reply or next(filter(self._is_model_output, added), None)

    def checkpoint_at(self, end: int) -> Checkpoint:
        """Return the state of the conversation before the record with the ordinal `end`, or else after the last."""
        return self._before_ordinal.get(end) or self.conversation.checkpoint()

    def infer_task(self, child: Rollout) -> Event | None:
        """Return the task of a child that no id ties to its call."""
        if request := self._rollout.review_request(child.header):
            return self._reviews.get(request.place)
        briefs = (item_text(item) for item in map(payload, child.records) if item_role(item) == "user")
        return next(filter(None, map(self._team.task_with_text, briefs)), None)

    def _is_model_output(self, event: Event) -> bool:
        is_written = event.kind in (Kind.MESSAGE, Kind.TOOL_CALL, Kind.TASK) and event.aside != Aside.NOTICE
        return is_written and event.agent == self.conversation.agent

    def _is_display_copy(self, record_type: str, item: dict[str, Any]) -> bool:
        if record_type != "event_msg" or item.get("type") not in _DISPLAY_COPIES:
            return False
        self._unmatched_texts[item_text(item)] -= 1
        return self._unmatched_texts[item_text(item)] >= 0

    def _link_replay(self, record: Record, item: dict[str, Any], fingerprint: str | None) -> bool:
        """Turn a child's copy of its parent's history into a link, and return whether the record was such a copy."""
        is_marked = self._rollout.is_copied(record)
        if not is_marked and not (self._may_be_replaying and fingerprint):
            return False
        role, text, task = item_role(item), item_text(item), self.conversation.task
        is_brief = role == "user" and not is_marked and self._team.task_with_text(text)
        originals = [] if is_brief else self._turns.get(fingerprint or "", [])
        for event in originals:
            self.conversation.add_to_context(event, task.basis if task else Basis.INFERRED)
        is_own_turn = not originals and not is_marked and role != "developer" and not is_injected(text)
        self._may_be_replaying &= not is_own_turn
        return bool(originals) or (is_marked and not fingerprint)

    def _add_record(self, record: Record, record_type: str, item: dict[str, Any]) -> None:
        if record_type == "session_meta":
            if base_end := RolloutHeader.parse([record.value], "").base_end:  # A further file of the same thread.
                self.conversation.rewind(self.checkpoint_at(base_end))
            prompt = first(item, "base_instructions", "instructions")
            self.conversation.add_instruction(record, "system_prompt", as_text(mapping(prompt).get("text", prompt)))
        elif record_type == "turn_context":
            for key in ("model", "approval_policy", "sandbox_policy"):
                self.conversation.configure(record, key, item.get(key))
        elif record_type == "compacted" or item.get("type") in ("compaction", "context_compaction"):
            self._add_compaction(record, item)
        elif "author" in item and "recipient" in item:
            self._add_agent_message(record, item)
        elif record_type == "response_item":
            self._add_response_item(record, item)
        elif record_type == "event_msg":
            self._add_event_message(record, item)
        elif record_type == "token_usage_record":
            self._add_usage(item)
        elif record_type not in _BOOKKEEPING:
            self._team.skip_unknown(record, record_type)

    def _add_compaction(self, record: Record, item: dict[str, Any]) -> None:
        """Add a summary. `replacement_history` lists the requests and instructions that the model keeps beside it."""
        history = [kept for kept in objects(item.get("replacement_history")) if item_role(kept) != "assistant"]
        texts = [text for kept in history for text in _split_injected(kept)]
        self.conversation.compact(record, item_text(item), filter(None, (self._requests.get(t.strip()) for t in texts)))
        for text in filter(is_injected, texts):
            self.conversation.add_instruction(record, leading_tag(text) or "AGENTS.md", text)

    def _add_response_item(self, record: Record, item: dict[str, Any]) -> None:
        kind, role = text_of(item, "type"), item.get("role")
        if role in ("developer", "system"):
            self.conversation.add_instruction(record, leading_tag(item_text(item)) or f"{role}_prompt", item_text(item))
        elif role == "user":
            for text in _split_injected(item):
                self._add_user_text(record, text)
        elif role or kind == "reasoning" or kind.endswith(("_call", "_output")):
            for part in parse_message(item):
                if part.role is Role.TOOL:
                    self._calls.add_result(record, part)
                elif part.has_text:
                    self.conversation.add_message(record, part)
                for call in part.calls:
                    self._calls.add_call(record, call)
        elif kind not in _BOOKKEEPING:
            self._team.skip_unknown(record, kind)

    def _add_event_message(self, record: Record, item: dict[str, Any]) -> None:
        conversation, text = self.conversation, item_text(item)
        match text_of(item, "type"):
            case "user_message":
                self._add_user_text(record, text)
            case kind if kind in _DISPLAY_COPIES and text:
                conversation.add_turn(record, text, aside=None if kind == "agent_message" else Aside.THOUGHT)
            case "item_completed":
                self._add_completed_item(record, mapping(item.get("item")))
            case "token_count":
                self._add_usage(mapping(item.get("info")) or item)
            case "thread_rolled_back":
                self._roll_back(record, int(item["num_turns"]))
            case "entered_review_mode":
                brief, worker = text_of(item, "prompt", "user_facing_hint", "target"), self._team.name("review")
                self._reviews[record.place] = conversation.add_turn(record, brief, kind=Kind.TASK, to=worker)
                self._team.assign(self._reviews[record.place])
            case "exited_review_mode" if self._reviews and item.get("review_output"):
                review = Message(Role.ASSISTANT, text_of(item, "review_output"))
                self._team.deliver(conversation, record, next(reversed(self._reviews.values())), review)
            case "turn_aborted" | "error" | "stream_error" | "warning" | "task_complete" | "turn_complete":
                self._add_notice(record, item)
            case _ if name_in(item, "call_id", "event_id"):
                self._calls.add_side_record(record, item)
            case kind if kind not in _BOOKKEEPING:
                self._team.skip_unknown(record, kind)

    def _add_completed_item(self, record: Record, item: dict[str, Any]) -> None:
        kind = item_type(item)
        if item_call(item):
            self._calls.add_side_record(record, item)
        elif kind in _COMPLETED_MESSAGES and not self._rollout.model_texts:
            self._add_event_message(record, item | {"type": _COMPLETED_MESSAGES[kind]})
        elif kind in _COMPLETED_MESSAGES or kind in _COMPLETED_COPIES or text_of(item, "id") in self._rollout.call_ids:
            self._team.load_report.mark(record.place, RecordStatus.MERGED)
        else:
            self._team.skip_unknown(record, text_of(item, "type"))

    def _add_notice(self, record: Record, item: dict[str, Any]) -> None:
        """Add an interruption, an error or a warning. The end of a turn may repeat the error that caused it."""
        kind, last = item["type"], self.conversation.last
        text = f"Turn aborted: {item.get('reason')}" if kind == "turn_aborted" else error_text(item) or item_text(item)
        is_repeat = kind.endswith("_complete") and last and last.text == text
        if text and not is_repeat:
            self.conversation.add_notice(record, text, failed=kind != "warning")

    def _add_usage(self, counts: dict[str, Any]) -> None:
        """Put the last model call's tokens on its first event. Codex repeats a count until the next call ends."""
        usage = items.parse_counts(mapping(first(counts, "last_token_usage", "usage")) or counts)
        total = counts.get("total_token_usage")
        if usage and self._first_of_reply and (total is None or total != self._total_tokens):
            self.conversation.amend(self._first_of_reply, usage=usage)
            self._first_of_reply = None
        self._total_tokens = total or self._total_tokens

    def _roll_back(self, record: Record, turns: int) -> None:
        if turns > 0 and (dropped := self._before_requests[-turns:]):
            self.conversation.add_notice(record, f"Turns rolled back: {len(dropped)}.", failed=False)
            self.conversation.rewind(dropped[0])
            del self._before_requests[-turns:]

    def _add_user_text(self, record: Record, text: str) -> None:
        """Add text in the user's role under its real author: a person, Codex, the parent or a child."""
        conversation = self.conversation
        if leading_tag(text) == "subagent_notification":
            state = mapping(inside(text, "subagent_notification"))
            if not self._calls.add_answer(record, name_in(state, "agent_id", "agent_path"), state.get("status")):
                self._team.receive(conversation, record, "subagent", Message(Role.ASSISTANT, text))
        elif is_injected(text):
            conversation.add_instruction(record, leading_tag(text) or "AGENTS.md", text)
        elif text.strip() and self._rollout.header.is_subagent:
            self._team.add_brief(conversation, record, items.readable_message(text), self._requester)
        elif text.strip():
            self._before_requests.append(conversation.checkpoint())
            request = conversation.add_request(record, Message(Role.USER, text), agent="user", to=conversation.agent)
            self._requests[text.strip()], self._first_of_reply = request, None

    def _add_agent_message(self, record: Record, item: dict[str, Any]) -> None:
        message, author = items.agent_message(item), text_of(item, "author")
        task = self._team.current_task(author)
        is_from_worker = task and task.to != self._requester
        if self._rollout.header.is_subagent and not is_from_worker:
            self._team.add_brief(self.conversation, record, message, self._requester)
        else:
            self._team.receive(self.conversation, record, author, message)


def _split_injected(message: dict[str, Any]) -> list[str]:
    """Return each block that Codex injected into a message, and then the rest as one text."""
    content = message.get("content")
    blocks = content if isinstance(content, list) else [content]
    texts = [content_text([block]) if isinstance(block, dict) else as_text(block) for block in blocks]
    return [*filter(is_injected, texts), "\n".join(text for text in texts if not is_injected(text))]
