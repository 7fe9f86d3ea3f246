"""Google ADK sessions: an exported session, a list of its events, or the `events` table of a session database."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from headwater.graph.events import Aside, Basis, Event, Kind, Link, Place
from headwater.loaders.building.conversation import Conversation
from headwater.loaders.building.event_builder import USER
from headwater.loaders.building.team import MISSING_PROMPT
from headwater.loaders.fields import first, mapping, objects, text_of
from headwater.loaders.messages.model import Message, Role
from headwater.loaders.messages.parser import parse_messages
from headwater.loaders.records import LoadReport, Record, RecordStatus
from headwater.loaders.sources.source import Source
from headwater.loaders.util import reject_on_error
from headwater.loaders.values import as_text

Fields = dict[str, Any]

_TABLE = "events"
_INVOCATION = ("invocation_id", "invocationId")


def detect(source: Source) -> bool:
    if source.database:
        return {"app_name", "session_id", "invocation_id"} <= set(source.tables.get(_TABLE, ()))
    events = (event for document in source.sample for event in objects(document.get("events"))[:1] or [document])
    return any(
        "author" in event and event.keys() & _INVOCATION and event.keys() & {"content", "actions"} for event in events
    )


def events(sources: Sequence[Source]) -> Iterator[Event]:
    for source in sources:
        for run, (session, records) in _sessions(source).items():
            yield from _AdkSession(run, source.load_report).events(mapping(session.get("state")), records)


def _sessions(source: Source) -> dict[str, tuple[Fields, list[Record]]]:
    """Return each session's own fields and its events, by the session's id."""
    holders: dict[int, Fields] = {}

    def unpack(document: Fields) -> list[Fields]:
        events = objects(document.get("events"))
        holders.update(dict.fromkeys(map(id, events), document))
        return events or [document]

    found: defaultdict[str, tuple[Fields, list[Record]]] = defaultdict(lambda: ({}, []))
    for record in source.rows(_TABLE) if source.database else source.records(unpack):
        holder = holders.get(id(record.value), {})
        session, records = found[text_of(holder, "id") or text_of(record.value, "session_id") or source.run]
        session |= holder
        row = {name: cell for name, cell in record.value.items() if not isinstance(cell, bytes)}  # Pickled actions.
        records.append(Record(mapping(row.get("event_data")) or row, record.place))
    return found


class _AdkSession:
    def __init__(self, run: str, load_report: LoadReport) -> None:
        self._conversation = Conversation(run, "agent", load_report)
        self._branch = ""
        self._contexts: dict[str, tuple[Link, ...]] = {}  # Where each branch of a parallel agent stands.
        self._before: dict[str, tuple[Link, ...]] = {}  # The context before each invocation, for a rewind.

    def events(self, state: Fields, records: list[Record]) -> list[Event]:
        # The stored state is the last one, so only the keys that no event wrote were there from the start.
        written = {key for record in records for key in _action(record, "state_delta", "stateDelta")}
        if initial := {key: value for key, value in state.items() if key not in written}:
            header = Record({"state": initial}, replace(records[0].place, position=None))
            author = next((name for record in records if (name := text_of(record.value, "author")) != USER), "agent")
            self._conversation.add_instruction(header, "state", as_text(initial), id="state", agent=author)
        for record in records:
            with reject_on_error(record, self._conversation.load_report):
                self._add(record)
        if not any(text_of(record.value, "author") == USER for record in records):  # As `/run` returns them.
            self._conversation.load_report.note(Place(records[0].place.path), MISSING_PROMPT)
        return self._conversation.finish()

    def _add(self, record: Record) -> None:
        conversation, event = self._conversation, record.value
        if event.get("partial"):
            conversation.load_report.mark(record.place, RecordStatus.MERGED)
            return
        self._enter(text_of(event, "branch"))
        self._before.setdefault(text_of(event, *_INVOCATION), conversation.context)
        rewind = text_of(mapping(event.get("actions")), "rewind_before_invocation_id", "rewindBeforeInvocationId")
        if rewind in self._before and rewind:
            conversation.resume(self._before[rewind])
        author = text_of(event, "author")
        if author != USER:
            conversation.agent = author or conversation.agent
        for message in parse_messages(event | {"content": mapping(event.get("content"))}):
            self._add_message(record, message, author)
        summary = first(_action(record, "compaction"), "compacted_content", "compactedContent")
        for message in parse_messages(summary, Role.ASSISTANT):
            conversation.add_message(record, replace(message, role=Role.ASSISTANT, aside=Aside.COMPACTION))
        if error := text_of(event, "error_message", "errorMessage", "error_code", "errorCode"):
            conversation.add_notice(record, error)

    def _add_message(self, record: Record, message: Message, author: str) -> None:
        conversation = self._conversation
        if message.role is Role.TOOL:
            conversation.add_result(record, message)
        elif author == USER and message.role is Role.USER:
            conversation.add_request(record, message, agent=USER)
        else:
            conversation.add_reply(record, replace(message, calls=()), record.place)
            for call in message.calls:
                if call.fields.keys() == {"request"}:  # What an `AgentTool` takes.
                    brief = text_of(call.fields, "request")
                    conversation.add_call(record, call, record.place, kind=Kind.TASK, to=call.tool, text=brief)
                else:
                    conversation.add_reply(record, Message(Role.ASSISTANT, calls=(call,)), record.place)
            conversation.record_usage(message)

    def _enter(self, branch: str) -> None:
        """Switch to a branch, which reads only itself and those above it. An agent outside any branch reads all."""
        if branch != self._branch:
            self._contexts[self._branch], self._branch = self._conversation.context, branch
            visible = [
                links
                for other, links in self._contexts.items()
                if not (branch and other) or f"{branch}.".startswith(f"{other}.")
            ]
            self._conversation.resume(Link(link.event, Basis.ADJACENT) for links in visible for link in links)


def _action(record: Record, *names: str) -> Fields:
    return mapping(first(mapping(record.value.get("actions")), *names))
