"""The messages of Gemini CLI's saved chats as events."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from headwater.graph.events import Aside, Event
from headwater.loaders.building.conversation import Checkpoint, Conversation
from headwater.loaders.building.team import Team
from headwater.loaders.dialects.gemini_cli.files import GeminiChat, read_chat
from headwater.loaders.fields import first, mapping, name_in, objects, text_of
from headwater.loaders.messages.blocks import content_text, parse_call, result_message
from headwater.loaders.messages.markup import leading_tag
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.messages.parser import parse_message
from headwater.loaders.messages.usage import parse_usage
from headwater.loaders.records import Record
from headwater.loaders.sources.source import Source
from headwater.loaders.util import mark_merged, reject_on_error, strings

_DELEGATING_TOOLS = ("invoke_agent", "delegate_to_agent")
_BUILT_IN_AGENTS = ("codebase_investigator", "cli_help", "generalist", "browser_agent")
_ANSWER_HEADER = re.compile(r"\ASubagent '[^'\n]*' finished\.\nTermination Reason: (\w+)\nResult:\n")
_INJECTED_OPENINGS = ("System: ", "<session_context>", "<hook_context>", "This is the Gemini CLI. We are setting up")
_ATTACHED_FILES = "--- Content from referenced files ---"
_SUMMARY_ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"  # Gemini CLI writes it in the model's role.
_STOPPED = re.compile(r"cancelled|loop was detected|maximum number of turns|Response (?:stopped|truncated)")


def chat_events(sources: Sequence[Source]) -> Iterator[Event]:
    """Yield a run for each main chat. A sub-agent's chat joins the run whose call names it."""
    teams: dict[str, Team] = {}
    seen: set[tuple[str, str]] = set()  # A chat that is resumed from one document is copied to JSON Lines.
    for chat in sorted(map(read_chat, sources), key=lambda chat: chat.is_subagent):
        chat.superseded += [record for record in chat.records if (chat.id, text_of(record.value, "id")) in seen]
        chat.records = [record for record in chat.records if (chat.id, text_of(record.value, "id")) not in seen]
        seen |= {(chat.id, id) for record in chat.records if (id := text_of(record.value, "id"))}
        team = next((team for team in teams.values() if team.registered_task(chat.id)), None)
        if team and chat.records:
            conversation = team.open_worker(chat.id, chat.records[0], team.registered_task(chat.id))
        else:
            team = teams.setdefault(chat.id, Team(chat.id, "gemini", sources[0].load_report))
            conversation = team.main
        _ChatReader(team, conversation, chat).read()
    for team in teams.values():
        yield from team.events()


def add_call(
    team: Team, conversation: Conversation, record: Record, call: ToolCall, reply: object, agent_id: str | None = None
) -> None:
    """Add a tool call, which is a task if the tool is a sub-agent."""
    if agent_id or call.tool in (*_DELEGATING_TOOLS, *_BUILT_IN_AGENTS):
        worker = team.name(name_in(call.fields, "agent_name") or call.tool)
        brief = "\n\n".join(strings({name: value for name, value in call.fields.items() if name != "agent_name"}))
        team.register(team.delegate(conversation, record, call, worker, brief, reply=reply), agent_id)
    else:
        conversation.add_call(record, call, reply=reply)


def add_result(team: Team, conversation: Conversation, record: Record, result: Message) -> None:
    """Add a tool's result, which is the sub-agent's own message if the call was a task."""
    if (task := team.registered_task(result.call_id)) and not result.failed:
        header = _ANSWER_HEADER.match(result.text)
        answer = Message(Role.ASSISTANT, _ANSWER_HEADER.sub("", result.text), withheld=result.withheld)
        team.deliver(conversation, record, task, answer, failed=bool(header and header[1].upper() != "GOAL"))
    else:
        conversation.add_result(record, result)


class _ChatReader:
    def __init__(self, team: Team, conversation: Conversation, chat: GeminiChat) -> None:
        self._team, self._conversation, self._chat = team, conversation, chat
        self._before: dict[str, Checkpoint] = {}  # By message id.
        self._events: dict[str, list[Event]] = {}  # By message id.
        self._answered: set[str] = set()

    def read(self) -> None:
        for record in self._chat.records:
            id, before = text_of(record.value, "id"), self._conversation.checkpoint()
            with reject_on_error(record, self._team.load_report):
                self._add_record(record)
            self._before[id], self._events[id] = before, self._conversation.events_since(before)
        mark_merged(self._chat.superseded, self._team.load_report)

    def _add_record(self, record: Record) -> None:
        entry, conversation = record.value, self._conversation
        match text_of(entry, "type"):
            case "user":
                self._add_user_message(record)
            case "gemini":
                self._add_reply(record)
            case "info" | "warning" | "error" as kind:
                text = content_text(entry.get("content"))
                conversation.add_notice(record, text, failed=kind == "error" or bool(_STOPPED.search(text)))
            case _ if "$rewindTo" in entry:
                conversation.add_notice(record, "The conversation was rewound.", failed=False)
                conversation.rewind(self._before.get(text_of(entry, "$rewindTo"), Checkpoint()))
            case kind if not entry.keys() & {"$set", "sessionId"}:
                self._team.skip_unknown(record, kind or next(iter(entry), ""))

    def _add_user_message(self, record: Record) -> None:
        conversation, blocks = self._conversation, _blocks(record.value.get("content"))
        for block in filter(_is_response, blocks):
            self._add_result(record, text_of(mapping(block["functionResponse"]), "id"), [block], {})
        whole = content_text([block for block in blocks if not _is_response(block)] or "")
        text, _, files = (part.strip() for part in whole.partition(_ATTACHED_FILES))
        if leading_tag(text) in ("state_snapshot", "scratchpad"):
            kept_ids = self._chat.kept_ids.get(text_of(record.value, "id"), ())
            conversation.compact(record, text, [event for id in kept_ids for event in self._events.get(id, ())])
        elif text.startswith(_INJECTED_OPENINGS):
            conversation.add_instruction(record, leading_tag(text) or "context", text)
        elif text and conversation is not self._team.main:
            self._team.add_brief(conversation, record, Message(Role.ASSISTANT, text), self._team.main.agent)
        elif text:
            requester = "caller" if self._chat.is_subagent else "user"
            conversation.add_request(record, Message(Role.USER, text), agent=requester, to=conversation.agent)
        if files:
            conversation.add_message(record, Message(Role.DOCUMENT, files, name="attachment"))

    def _add_reply(self, record: Record) -> None:
        entry, conversation, reply = record.value, self._conversation, record.place
        if content_text(entry.get("content")) == _SUMMARY_ACKNOWLEDGEMENT:
            mark_merged([record], self._team.load_report)
            return
        conversation.configure(record, "model", entry.get("model"), label="model")
        thoughts = [f"{text_of(t, 'subject')}: {text_of(t, 'description')}" for t in objects(entry.get("thoughts"))]
        parts = parse_message({"role": "assistant", "content": _blocks(entry.get("content"))})
        if thoughts:
            parts = [Message(Role.ASSISTANT, "\n".join(thoughts), aside=Aside.THOUGHT), *parts]
        for part in parts:
            conversation.add_reply(record, replace(part, calls=()), reply)
        runs = objects(entry.get("toolCalls"))
        calls = [(parse_call(run), name_in(run, "agentId")) for run in runs]
        for call, agent_id in calls or [(call, None) for part in parts for call in part.calls]:
            add_call(self._team, conversation, record, call, reply, agent_id)
        if parts or calls:
            conversation.record_usage(Message(Role.ASSISTANT, usage=parse_usage(_counts(entry))))
        for run in runs:
            self._add_result(record, text_of(run, "id"), _blocks(run.get("result")), run)

    def _add_result(self, record: Record, call_id: str, blocks: list[Any], run: dict[str, Any]) -> None:
        """Add a call's result once, though newer versions repeat it in the next user message."""
        if call_id and call_id in self._answered:
            return
        self._answered.add(call_id)
        responses = [mapping(block["functionResponse"]) for block in filter(_is_response, blocks)]
        own = [response for response in responses if response.get("id") == call_id] or responses
        body = mapping(own[0].get("response")) if own else {}
        output = body.get("output") if body.keys() & {"output", "error"} else body or None
        if others := [block for block in blocks if not _is_response(block)]:
            output = f"{content_text(output)}\n{content_text(others)}".strip()
        if not blocks:
            output = first(run, "resultDisplay")
        result = result_message(output, body, {"status": run.get("status")})
        add_result(self._team, self._conversation, record, replace(result, call_id=call_id))


def _blocks(content: object) -> list[Any]:
    """Return content, which may be a string, a part or a list of either, as a list of parts."""
    blocks = content if isinstance(content, list) else [content] if content else []
    return [{"text": block} if isinstance(block, str) else block for block in blocks]


def _is_response(block: object) -> bool:
    return isinstance(block, dict) and "functionResponse" in block


def _counts(message: dict[str, Any]) -> dict[str, Any]:
    """Return a message's token counts, with thinking included in the output as other APIs count it."""
    counts = mapping(message.get("tokens"))
    output, thinking = counts.get("output"), counts.get("thoughts")
    return counts | {"output": output + thinking} if isinstance(output, int) and isinstance(thinking, int) else counts
