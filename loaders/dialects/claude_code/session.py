"""One Claude Code session as a run: the main thread, then each sub-agent's under the call that started it."""

from collections.abc import Iterator

from headwater.graph.events import Aside, Basis, Event, Kind, Link, Place
from headwater.loaders.building.conversation import Checkpoint, Conversation
from headwater.loaders.building.team import Team
from headwater.loaders.dialects.claude_code.agent_tools import forked_skills
from headwater.loaders.dialects.claude_code.entries import ClaudeEntryReader, ClaudeSessionState
from headwater.loaders.dialects.claude_code.threads import MAIN_THREAD, AgentThread, SessionThreads
from headwater.loaders.fields import mapping, name_in, objects, text_of
from headwater.loaders.messages.blocks import content_text
from headwater.loaders.messages.markup import inside
from headwater.loaders.records import LoadReport, Record
from headwater.loaders.util import mark_merged
from headwater.loaders.values import as_text


class ClaudeSessionReader:
    def __init__(self, run: str, session: SessionThreads, load_report: LoadReport) -> None:
        session.use_progress_copies(load_report)
        self._session, self._team = session, Team(run, "claude", load_report)
        self._state = ClaudeSessionState(self._team)
        skills = forked_skills(record for thread in session.threads.values() for record in thread.records)
        for call_id, agent_id in skills.items():
            thread = session.threads.get(agent_id) if agent_id else None
            self._state.forked_skills[call_id] = name_in(thread.sidecar, "agentType") if thread else None

    def events(self) -> Iterator[Event]:
        threads = dict(self._session.threads)
        main = threads.pop(MAIN_THREAD, AgentThread())
        ClaudeEntryReader(self._state, self._team.main, "user").read(main.records)
        if self._session.is_stream and main.records and self._team.main.task is None:
            self._team.note_missing_prompt(Place(main.records[0].place.path))
        while threads:
            # A sub-agent may have been started by another, whose thread must be read first.
            ready = [id for id, thread in threads.items() if self._spawning_task(id, thread)]
            for id in ready or [min(threads, key=lambda id: text_of(threads[id].records[0].value, "timestamp"))]:
                read = self._read_compaction if id.startswith("acompact") else self._read_subagent
                read(id, threads.pop(id))
        return self._team.events()

    def _spawning_task(self, id: str, thread: AgentThread) -> Event | None:
        return self._team.registered_task(name_in(thread.sidecar, "toolUseId"), id, thread.workflow)

    def _read_subagent(self, id: str, thread: AgentThread) -> None:
        opening = thread.records[0]
        task, basis = self._spawning_task(id, thread), Basis.RECORDED
        if task is None:
            brief = content_text(mapping(opening.value.get("message")).get("content"))
            task, basis = self._team.task_with_text(brief), Basis.INFERRED
        conversation = self._team.open_worker(id, opening, task, basis, name_in(thread.sidecar, "agentType"))
        ClaudeEntryReader(self._state, conversation, task.agent if task else self._team.main.agent).read(thread.records)
        for record in thread.results:
            conversation.add_turn(record, as_text(record.value["result"]), id=f"{conversation.prefix}result")

    def _read_compaction(self, id: str, thread: AgentThread) -> None:
        """Add the model call that wrote a summary, and link it to the summary that the main thread goes on from."""
        records = thread.records
        if self._team.main.events:  # All before the request for a summary is a copy of the history.
            start = max((index for index, record in enumerate(records) if _is_prompt(record)), default=0)
            mark_merged(records[:start], self._team.load_report)
            records = records[start:]
        conversation = self._team.open(id, self._team.main.agent, None)
        before = self._state.checkpoints.get(name_in(records[0].value, "parentUuid"), Checkpoint())
        conversation.rewind(before)
        ClaudeEntryReader(self._state, conversation, conversation.agent).read(records)
        _mark_as_compaction(conversation)
        if not (reply := conversation.last):
            return
        written = inside(reply.text, "summary")
        for reader, summary in self._state.summaries:
            has_same_context = before.context and set(before.context) <= set(summary.inputs or ())
            if has_same_context or (written and written in summary.text):
                inputs = before.context or summary.inputs or ()
                reader.amend(summary, inputs=(*inputs, Link(reply.id, Basis.INFERRED)))


def _is_prompt(record: Record) -> bool:
    blocks = objects(mapping(record.value.get("message")).get("content"))
    return record.value.get("type") == "user" and not (blocks and all("tool_use_id" in block for block in blocks))


def _mark_as_compaction(conversation: Conversation) -> None:
    for event in list(conversation.events.values()):
        if event.kind is Kind.CONFIG:
            del conversation.events[event.id]
        elif not event.aside:
            conversation.amend(event, aside=Aside.COMPACTION, to=conversation.agent)
