"""The conversations of a main agent and its sub-agents, joined into one run by their briefs and answers."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import astuple, replace
from typing import Any

from headwater.graph.events import Basis, Event, Kind, Link, Place, Usage, sum_usage
from headwater.loaders.building.conversation import Conversation
from headwater.loaders.messages.model import Message, ToolCall
from headwater.loaders.records import LoadReport, Record, RecordStatus, join_some
from headwater.loaders.util import NAME_CHARACTERS, strings

_LISTED_TYPES = 12  # More names than this make a warning too long to read.
_MIN_PREFIX_DIGITS = 4  # Of the hash that starts the ids of a worker's events.

MISSING_PROMPT = "this output does not hold the prompt, so a claim that seems to have no source may come from there"


class Team:
    """A handle is any id or name by which a log refers to a worker: that of its call, its thread or its file."""

    def __init__(self, run: str, lead: str, load_report: LoadReport) -> None:
        self.load_report = load_report
        self.main = Conversation(run, lead, load_report)
        self.total_usage: Usage | None = None  # Of the whole run, where the log states it.
        self._tasks_by_handle: dict[str, Event] = {}
        self._unknown_types: defaultdict[str, set[str]] = defaultdict(set)  # By file.
        self._conversations = {self.main.prefix: self.main}
        self._names = Counter([lead, "user", "human"])
        self._unclaimed: defaultdict[str, list[Event]] = defaultdict(list)
        self._workers: defaultdict[str, list[Conversation]] = defaultdict(list)
        self._latest: dict[str, Event] = {}
        self._deliveries: list[Event] = []
        self._delivered: set[tuple[str, str, str]] = set()

    def name(self, role: str) -> str:
        """Return an unused name for a worker of this role. Two workers of one role share no context."""
        self._names[role] += 1
        return role if self._names[role] == 1 else f"{role}-{self._names[role]}"

    def assign(self, task: Event) -> None:
        """Note a task as sent, so that its worker's copy of the brief can be matched with it."""
        if task.to:
            self._unclaimed[task.to].append(task)
            self._latest[task.to] = task

    def delegate(
        self, sender: Conversation, record: Record, call: ToolCall, worker: str | None, brief: str, **fields: Any
    ) -> Event:
        """Add a call as a task for `worker`, and return it. The call's id becomes a handle of the task."""
        task = sender.add_call(record, call, kind=Kind.TASK, to=worker, text=brief, **fields)
        self.assign(task)
        self.register(task, call.id)
        return task

    def register(self, task: Event, *handles: str | None, overwrite: bool = False) -> None:
        """Make handles refer to a task. Without `overwrite`, a handle keeps its first task."""
        for handle in handles:
            if handle and (overwrite or handle not in self._tasks_by_handle):
                self._tasks_by_handle[handle] = task

    def registered_task(self, *handles: str | None) -> Event | None:
        """Return the task that the first known handle refers to."""
        return next((self._tasks_by_handle[handle] for handle in handles if handle in self._tasks_by_handle), None)

    def current_task(self, *handles: str | None) -> Event | None:
        """Return the latest task of the worker that the first known handle refers to."""
        task = self.registered_task(*handles)
        return task and (self.task_of(task.to or "") or task)

    def task_of(self, worker: str) -> Event | None:
        """Return the worker's latest task."""
        return self._latest.get(worker)

    def task_with_text(self, brief: str) -> Event | None:
        """Return a task with exactly this text that no worker has received yet."""
        tasks = (task for tasks in self._unclaimed.values() for task in tasks)
        return next((task for task in tasks if task.text.strip() == brief.strip() and task.text), None)

    def task_quoted_in(self, prompt: str) -> Event | None:
        """Return the longest task that no worker has received yet and whose whole text is in a prompt."""
        tasks = (task for tasks in self._unclaimed.values() for task in tasks if task.text.strip())
        return max((task for task in tasks if task.text.strip() in prompt), key=lambda t: len(t.text), default=None)

    def open_worker(
        self, thread: str, record: Record, task: Event | None, basis: Basis = Basis.RECORDED, role: str | None = None
    ) -> Conversation:
        """Return a new conversation for the worker of a task. Without a task it is named `role`, with a warning."""
        if task is None:
            self.load_report.note(record.place, f"the call that started the sub-agent {thread} is not on record")
        return self.open(thread, (task and task.to) or self.name(role or "subagent"), task, basis)

    def open(self, thread: str, agent: str, task: Event | None, basis: Basis = Basis.RECORDED) -> Conversation:
        """Return a new conversation for a sub-agent, which starts with its brief and nothing else."""
        digest = hashlib.sha256(thread.encode(errors="replace")).hexdigest()
        prefix = next(
            f"{digest[:size]}-"
            for size in range(_MIN_PREFIX_DIGITS, 65)
            if f"{digest[:size]}-" not in self._conversations
        )
        conversation = self._conversations[prefix] = Conversation(self.main.run, agent, self.load_report, prefix)
        if task:
            conversation.task = Link(task.id, basis)
            conversation.add_to_context(task, basis)
            self._workers[task.to or task.id].append(conversation)
        return conversation

    def add_brief(self, conversation: Conversation, record: Record, message: Message, sender: str) -> None:
        """Add a brief as its worker received it. It is an event of its own only if it differs from what was sent."""
        waiting = self._unclaimed[conversation.agent]
        if not waiting:
            task = conversation.add_message(record, message, kind=Kind.TASK, agent=sender, to=conversation.agent)
            conversation.task = Link(task.id)
            return
        task = next((task for task in waiting if task.text.strip() == message.text.strip()), waiting[0])
        waiting.remove(task)
        if not conversation.task or conversation.task.event != task.id:
            conversation.task = Link(task.id, Basis.INFERRED)
            conversation.add_to_context(task, Basis.INFERRED)
        if task.text.strip() == message.text.strip() and not (message.withheld and not task.withheld):
            self.load_report.mark(record.place, RecordStatus.MERGED)
        else:
            conversation.add_message(record, message, agent=task.agent, to=conversation.agent, parent=task.parent)

    def deliver(
        self, conversation: Conversation, record: Record, task: Event, message: Message, failed: bool = False
    ) -> None:
        """Add a worker's answer as the agent of `conversation` received it."""
        if message.text and (conversation.prefix, task.id, message.text) in self._delivered:
            self.load_report.mark(record.place, RecordStatus.MERGED)
            return
        self._delivered.add((conversation.prefix, task.id, message.text))
        link, worker, status = Link(task.id), task.to or task.tool, "error" if failed else None
        fields = {"parent": link, "inputs": (link,), "withheld": message.withheld, "status": status}
        event = conversation.add(record, message.text, agent=worker, to=conversation.agent, **fields)
        self._deliveries.append(conversation.add_to_context(event))

    def receive(
        self, conversation: Conversation, record: Record, sender: str, message: Message, failed: bool = False
    ) -> None:
        """Add a message from another agent: the answer to its task if `sender` is a handle, else one by `sender`."""
        if task := self.current_task(sender):
            self.deliver(conversation, record, task, message, failed)
        else:
            fields = {"to": conversation.agent, "withheld": message.withheld, "status": "error" if failed else None}
            conversation.add_to_context(conversation.add(record, message.text, agent=sender or "subagent", **fields))

    def skip_unknown(self, record: Record, record_type: str) -> None:
        """Pass over a record that is not understood. If it holds any prose, its type is named in a warning."""
        if any(" " in text.strip() or not text.isascii() for text in strings(record.value)):
            self._unknown_types[record.place.path].add(
                f"`{record_type[:NAME_CHARACTERS]}`" if record_type else "(none)"
            )

    def note_missing_prompt(self, place: Place) -> None:
        self.load_report.note(place, MISSING_PROMPT)

    def events(self) -> Iterator[Event]:
        """Yield all events. An answer that is on record both as sent and as received is only the one that was sent."""
        self.main.finish()
        self._add_uncounted_usage()
        for path, types in self._unknown_types.items():
            names = join_some(sorted(types), _LISTED_TYPES)
            self.load_report.note(Place(path), f"records of these types are not understood and were not read: {names}")
        originals: dict[str, str] = {}
        changed: dict[str, Event] = {}
        for received in self._deliveries:
            assert received.parent
            workers = self._workers.get(received.agent) or self._workers.get(received.parent.event, [])
            if sent := _sent_original(received, workers):
                originals[received.id] = sent.id
                changed[sent.id] = replace(sent, to=received.to, status=received.status)
            elif last := [link for worker in workers for link in _last_before(received, worker)]:
                changed[received.id] = replace(received, inputs=(received.parent, *last))
        events = [event for conversation in self._conversations.values() for event in conversation.events.values()]
        kept = {event.place for event in events if event.id not in originals}
        for event in events:
            if event.id not in originals:
                if self.load_report.statuses.get(event.place) is RecordStatus.MERGED:
                    del self.load_report.statuses[event.place]
                yield _redirected(changed.get(event.id, event), originals)
            elif event.place not in kept:
                self.load_report.mark(event.place, RecordStatus.MERGED)

    def _add_uncounted_usage(self) -> None:
        """Put on the main agent's last event whatever the run's total holds beyond the usage of the single calls."""
        if not (self.total_usage and (last := self.main.last)):
            return
        events = (event for conversation in self._conversations.values() for event in conversation.events.values())
        counted = sum_usage(event.usage for event in events) or Usage()
        pairs = zip(astuple(self.total_usage), astuple(counted), strict=True)
        rest = Usage(*(None if total is None else max(total - (part or 0), 0) for total, part in pairs))
        self.main.amend(last, usage=sum_usage([last.usage, rest]))


def _sent_original(received: Event, workers: list[Conversation]) -> Event | None:
    """Return the worker's own message that has the same text as the received one."""
    text = received.text.strip()
    matching = [
        event
        for worker in workers
        for event in worker.events.values()
        if event.kind is Kind.MESSAGE and event.agent == received.agent and text and event.text.strip() == text
    ]
    return _latest_before(received, matching)


def _last_before(received: Event, worker: Conversation) -> list[Link]:
    last = _latest_before(received, [event for event in worker.events.values() if event.kind is not Kind.CONFIG])
    return [Link(last.id)] if last else []


def _latest_before(received: Event, events: list[Event]) -> Event | None:
    """Return the last event under the same task and before `received`. A worker may write on after reporting."""
    events = [e for e in events if e.parent and received.parent and e.parent.event == received.parent.event] or events
    events = [e for e in events if not (e.time and received.time) or e.time <= received.time] or events
    return events[-1] if events else None


def _redirected(event: Event, originals: dict[str, str]) -> Event:
    """Return the event with each link to a received copy replaced by a link to the original."""
    if not any(link.event in originals for link in event.inputs or ()):
        return event
    links = (Link(originals[link.event]) if link.event in originals else link for link in event.inputs or ())
    return replace(event, inputs=tuple(dict.fromkeys(links)))
