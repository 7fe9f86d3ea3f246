"""One Claude Code session as events."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from headwater.graph.events import Basis, Event, Kind, Link
from headwater.loaders.records import Account, Fate, Record
from headwater.loaders.transcripts.claude_files import MAIN, Files, Thread
from headwater.loaders.transcripts.conversation import Conversation, rejecting
from headwater.loaders.transcripts.parts import Call, Result, Words, mapping, name_in, parts_of, text_of
from headwater.loaders.transcripts.team import Team
from headwater.loaders.transcripts.text import inside, leading_tag
from headwater.loaders.values import as_text

_COMPACTION = "compaction"
_SPAWNING = ("Task", "Agent")
_COLLECTING = ("TaskOutput", "AgentOutputTool")
_LOCAL_COMMANDS = ("/compact", "/clear", "/model", "/context", "/cost", "/exit", "/resume", "/config", "/login")
_INJECTED = ("system-", "local-command-", "ide_", "bash-std", "user-prompt-submit-hook")
_TRAILER = re.compile(
    r"\nagentId: (\S+) \((?:for resuming|use SendMessage|internal ID)[^\n]*(?:\n<usage>[^<]*</usage>)?"
)
_FIELD = re.compile(r"<(task-id|tool-use-id|status)>([^<]*)</")


class Session:
    def __init__(self, run: str, files: Files, account: Account) -> None:
        self._files, self._account = files, account
        self._team = Team(run, "claude", account)
        self._calls: dict[str, Event] = {}  # By the id of the call, and of the agent or workflow that it started.
        self._after: dict[str | None, tuple[tuple[Link, ...], Link | None]] = {}  # Context and task, by `uuid`.
        self._seen: dict[str, object] = {}
        self._collecting: dict[str | None, Event] = {}
        self._summaries: list[tuple[Conversation, Event]] = []
        self._sender = "user"

    def events(self) -> Iterator[Event]:
        self._files.settle_echoes(self._account)
        threads = dict(self._files.threads)
        self._read(self._team.main, threads.pop(MAIN, Thread()))
        while threads:
            # A sub-agent may have been started by another, whose thread must be read first.
            ready = [id for id, thread in threads.items() if self._spawner(id, thread)]
            for id in ready or [min(threads, key=lambda id: as_text(threads[id].records[0].value.get("timestamp")))]:
                self._join(id, threads.pop(id))
        return self._team.events()

    def _spawner(self, id: str, thread: Thread) -> Event | None:
        handles = (name_in(thread.sidecar, "toolUseId"), id, thread.workflow)
        return next((call for h in handles if (call := self._calls.get(h or "")) and call.kind is Kind.TASK), None)

    def _join(self, id: str, thread: Thread) -> None:
        opening = thread.records[0]
        if id.startswith("acompact"):
            self._compaction(id, thread)
            return
        task, basis = self._spawner(id, thread), Basis.RECORDED
        if task is None:
            brief = text_of(mapping(opening.value.get("message")).get("content"))
            task, basis = self._team.task_worded(brief), Basis.INFERRED
        if task is None:
            self._account.note(opening.place, f"the call that started the sub-agent {id} is not on record")
        agent = (task and task.to) or self._team.name(name_in(thread.sidecar, "agentType") or "subagent")
        talk = self._team.open(id, agent, task, basis)
        self._sender = task.agent if task else self._team.main.agent
        self._read(talk, thread)
        for record in thread.results:
            talk.turn(record, as_text(record.value["result"]), id=f"{talk.prefix}result")

    def _compaction(self, id: str, thread: Thread) -> None:
        """The agent hands its own history to itself, and the summary that it later reads is drawn from the reply."""
        talk = self._team.open(id, self._team.main.agent, None)
        context, talk.task = self._after.get(name_in(thread.records[0].value, "parentUuid"), ((), None))
        talk.resume(context)
        self._sender = talk.agent
        self._read(talk, thread)
        talk.events = [replace(e, extra={"aside": _COMPACTION}) for e in talk.events if e.kind is not Kind.CONFIG]
        for reader, summary in self._summaries:
            if talk.events and context and set(context) <= set(summary.inputs or ()):
                reader.amend(summary, inputs=(*context, Link(talk.events[-1].id, Basis.INFERRED)))

    def _read(self, talk: Conversation, thread: Thread) -> None:
        own: set[str] = set()
        for record in thread.records:
            uuid = name_in(record.value, "uuid")
            if uuid in self._after and self._is_replay(talk, record, uuid in own):
                continue
            with rejecting(record, self._account):
                self._entry(talk, record)
            if uuid:
                own.add(uuid)
                self._after[uuid] = talk.context, talk.task
                self._seen[uuid] = record.value.get("message")

    def _is_replay(self, talk: Conversation, record: Record, own: bool) -> bool:
        """A record that was read before is an edge. One that only shares its id with another is kept."""
        uuid = as_text(record.value["uuid"])
        if self._seen[uuid] != record.value.get("message"):
            self._account.note(record.place, f"another record has the id {uuid}; both are kept")
            return False
        if not own:
            talk.resume([*(Link(link.event) for link in self._after[uuid][0]), *filter(None, [talk.task])])
        self._account.mark(record.place, Fate.MERGED)
        return True

    def _entry(self, talk: Conversation, record: Record) -> None:
        entry = record.value
        kind, progress, attached = entry.get("type"), mapping(entry.get("data")), mapping(entry.get("attachment"))
        if kind == "assistant":
            self._reply(talk, record, _message(entry))
        elif kind == "user":
            for part in _user_parts(_message(entry)):
                if isinstance(part, Result):
                    self._result(talk, record, part)
                elif isinstance(part, Words):
                    self._words(talk, record, part)
        elif attached.get("type") == "queued_command":
            self._words(talk, record, Words(text_of(attached.get("prompt"))))
        elif kind == "progress" and (call := talk.called(name_in(entry, "parentToolUseID"))):
            self._calls.setdefault(name_in(progress, "agentId") or "?", call)
        talk.configure(record, "permission_mode", entry.get("permissionMode"))

    def _reply(self, talk: Conversation, record: Record, message: dict[str, Any]) -> None:
        if message.get("model") == "<synthetic>":  # The harness's own notice, such as an API error.
            status = "error" if record.value.get("isApiErrorMessage") else None
            talk.say(record, Words(text_of(message.get("content")), "notice"), status=status)
            return
        reply = name_in(message, "id") or record.place
        for part in parts_of({"role": "assistant"} | message):
            if isinstance(part, Call):
                self._call(talk, record, part, reply)
            elif isinstance(part, Result):
                talk.result(record, part)
            else:
                talk.say(record, part, reply=reply)
        talk.configure(record, "model", message.get("model"))

    def _call(self, talk: Conversation, record: Record, call: Call, reply: object) -> None:
        given, fields = call.named, {}
        earlier = self._calls.get(name_in(given, "resume", "to", "task_id", "agentId") or "")
        worker = earlier.to if earlier else None
        if call.tool in _SPAWNING or (call.tool == "SendMessage" and worker):
            worker = worker or self._team.name(name_in(given, "subagent_type") or "general-purpose")
            fields = {"kind": Kind.TASK, "to": worker, "text": name_in(given, "prompt", "message", "description") or ""}
        elif call.tool == "Workflow":
            fields = {"kind": Kind.TASK, "text": name_in(given, "description") or as_text(call.arguments)}
        event = talk.call(record, call, reply=reply, **fields)
        self._team.assign(event)
        self._calls[call.id or event.id] = event
        if call.tool in _SPAWNING and (name := name_in(given, "name")):
            self._calls[name] = event
        if call.tool in _COLLECTING and earlier and worker:
            self._collecting[call.id] = self._team.task_of(worker) or earlier

    def _result(self, talk: Conversation, record: Record, result: Result) -> None:
        call, details = talk.called(result.call), mapping(record.value.get("toolUseResult"))
        trailer = _TRAILER.search(result.text)
        if call and (handle := name_in(details, "agentId", "runId") or (trailer and trailer[1])):
            self._calls.setdefault(handle, call)
        launched = as_text(details.get("status")).endswith(("launched", "spawned"))
        launched = launched or result.text.startswith("Async agent launched")
        if (task := self._collecting.get(result.call)) and not result.failed:
            self._team.deliver(talk, record, task, Words(inside(result.text, "output") or result.text))
        elif call and call.tool in _SPAWNING and not launched and not result.failed:
            self._team.deliver(talk, record, call, Words(_TRAILER.sub("", result.text)))
        else:
            talk.result(record, result, launch=True)

    def _words(self, talk: Conversation, record: Record, words: Words) -> None:
        entry, tag = record.value, leading_tag(words.text) or ""
        if tag == "task-notification":
            self._notification(talk, record, words.text)
        elif entry.get("isCompactSummary"):
            self._summaries.append((talk, talk.say(record, Words(words.text, _COMPACTION), to=talk.agent)))
        elif entry.get("isMeta") or tag.startswith(_INJECTED) or words.text.startswith("[Request interrupted"):
            talk.instruct(record, tag or "context", words.text)
        elif talk is not self._team.main:
            self._team.brief(talk, record, words, self._sender)
        elif _typed(words).text.partition(" ")[0] in _LOCAL_COMMANDS:
            talk.say(record, _typed(words), agent="user")
        else:
            context, task = self._after.get(name_in(entry, "parentUuid"), (talk.context, talk.task))
            if task != talk.task and talk.events[-1].place != record.place:
                talk.resume(context)  # The user went back: what was said since is no longer read.
            talk.ask(record, _typed(words), agent="user", to=talk.agent)

    def _notification(self, talk: Conversation, record: Record, text: str) -> None:
        """The end of a background agent or command."""
        fields = dict(reversed(_FIELD.findall(text)))
        call = self._calls.get(fields.get("tool-use-id", "")) or self._calls.get(fields.get("task-id", ""))
        failed = fields.get("status", "completed") != "completed"
        body = inside(text, "result") or inside(text, "summary") or text
        if call and call.kind is Kind.TASK:
            self._calls.setdefault(fields.get("task-id", "?"), call)
            self._team.deliver(talk, record, self._team.task_of(call.to or "") or call, Words(body), failed)
        elif inside(text, "result"):
            talk.hear(talk.add(record, body, agent=self._team.name("subagent"), to=talk.agent))
        else:
            talk.result(record, Result(fields.get("tool-use-id", "") if call else "", None, body, failed))


def _typed(words: Words) -> Words:
    """A slash command as the user typed it."""
    command = (leading_tag(words.text) or "").startswith("command-") and inside(words.text, "command-name")
    return Words(f"{command} {inside(words.text, 'command-args')}".strip()) if command else words


def _message(entry: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(message := entry.get("message"), dict):
        raise ValueError("it holds no message")
    return message


def _user_parts(message: dict[str, Any]) -> Iterator[Words | Call | Result]:
    """Block by block, since the harness adds its own beside the user's. Only `is_error` marks a failure here."""
    content = message.get("content")
    typed = []
    for block in content if isinstance(content, list) else [content]:
        if isinstance(block, dict) and block.get("type") == "tool_result":
            yield from parts_of({"is_error": False} | block)
        elif leading_tag(text := as_text(mapping(block).get("text"))):
            yield Words(text)
        else:
            typed.append(block)
    yield from parts_of({"role": "user", "content": typed})
