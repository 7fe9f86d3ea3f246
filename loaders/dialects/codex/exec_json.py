"""The output of `codex exec --json`: a stream of items that start, change and complete."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from headwater.graph.events import Aside, Event, Place
from headwater.loaders.building.team import Team
from headwater.loaders.dialects.codex.items import parse_counts, readable_message
from headwater.loaders.dialects.codex.tool_items import item_call, item_result, item_type
from headwater.loaders.fields import listed, mapping, name_in, objects, text_of
from headwater.loaders.groups.files import FileKeys
from headwater.loaders.messages.blocks import result_message
from headwater.loaders.messages.model import ToolCall
from headwater.loaders.messages.outcomes import error_text
from headwater.loaders.records import Record, RecordStatus
from headwater.loaders.sources.source import Source
from headwater.loaders.util import mark_merged, reject_on_error, run_name
from headwater.loaders.values import as_text

_STARTS = ("thread.started", "session.created")


def is_exec_output(source: Source) -> bool:
    return any(
        (entry.get("type") == "thread.started" and "thread_id" in entry)
        or (entry.get("type") in ("item.started", "item.completed") and isinstance(entry.get("item"), dict))
        for entry in source.sample
    )


def exec_keys(source: Source) -> FileKeys:
    starts = (record.value for record in source.records() if record.value.get("type") in _STARTS)
    threads = [run_name(source.run, source.sample), *(text_of(start, "thread_id", "session_id") for start in starts)]
    return FileKeys(threads, runs=None, rank=sys.maxsize)


def exec_events(sources: Sequence[Source], taken: set[str]) -> Iterator[Event]:
    """Yield a run for each thread. Where its id is in `taken`, because its rollout is read too, the run is renamed."""
    threads: defaultdict[str, list[Record]] = defaultdict(list)
    for source in sources:
        thread = run_name(source.run, source.sample)
        for record in source.records():
            if record.value.get("type") in _STARTS:
                thread = name_in(record.value, "thread_id", "session_id") or thread
            threads[f"{thread}-exec" if thread in taken else thread].append(record)
    for run, records in threads.items():
        team = Team(run, "codex", sources[0].load_report)
        reader = _ExecReader(team)
        for record in records:
            with reject_on_error(record, team.load_report):
                reader.add(record)
        team.note_missing_prompt(Place(records[0].place.path))
        events = list(team.events())
        mark_merged((record for record in records if "item" in record.value), team.load_report, events)
        yield from events


class _ExecReader:
    def __init__(self, team: Team) -> None:
        self._team, self._conversation = team, team.main
        self._running: set[str] = set()  # The ids of the calls that have started and not completed.

    def add(self, record: Record) -> None:
        entry = record.value
        match text_of(entry, "type"):
            case "item.started" | "item.updated" | "item.completed" as stage:
                self._add_item(record, mapping(entry.get("item")), is_complete=stage == "item.completed")
            case "turn.completed":
                self._team.total_usage = parse_counts(mapping(entry.get("usage")))  # The thread's total so far.
            case "turn.failed" | "error":
                text, last = error_text(entry) or text_of(entry, "message"), self._conversation.last
                if last and last.aside == Aside.NOTICE and last.text == text:
                    self._team.load_report.mark(record.place, RecordStatus.MERGED)
                else:
                    is_retry = text.startswith("Reconnecting")
                    self._conversation.add_notice(record, text or "The turn failed.", failed=not is_retry)
            case "thread.started":
                self._running.clear()  # A resumed thread counts its items from 0 again.
            case kind:
                self._team.skip_unknown(record, kind)

    def _add_item(self, record: Record, item: dict[str, Any], *, is_complete: bool) -> None:
        conversation, kind = self._conversation, item_type(item)
        if call := item_call(item):
            # A search's query is known only once it has completed.
            if call.id not in self._running and (is_complete or kind != "websearch"):
                conversation.add_call(record, call)
                self._running.add(call.id)
            if is_complete:
                conversation.add_result(record, item_result(item))
                self._running.discard(call.id)
        elif kind == "todolist":
            steps = (f"[{'x' if s.get('completed') else ' '}] {text_of(s, 'text')}" for s in objects(item.get("items")))
            if not is_complete:  # Its completion repeats its last state, after the final answer.
                conversation.add_turn(record, "\n".join(steps), aside=Aside.THOUGHT)
        elif not is_complete:
            return
        elif kind in ("agentmessage", "assistantmessage", "plan", "reasoning"):
            conversation.add_turn(record, text_of(item, "text"), aside=Aside.THOUGHT if kind == "reasoning" else None)
        elif kind == "collabtoolcall":
            self._add_agent_call(record, item)
        elif kind == "error":  # Codex goes on after these.
            conversation.add_notice(record, text_of(item, "message"), failed=False)
        else:
            self._team.skip_unknown(record, text_of(item, "type", "item_type"))

    def _add_agent_call(self, record: Record, item: dict[str, Any]) -> None:
        """Add a call that starts, instructs or waits for sub-agents, and the answers that it brings back."""
        team, conversation = self._team, self._conversation
        receivers = [as_text(thread) for thread in listed(item.get("receiver_thread_ids"))]
        call = ToolCall(text_of(item, "tool") or "unnamed tool", as_text({"ids": receivers}), text_of(item, "id"))
        if call.tool == "spawn_agent" or item.get("prompt"):
            earlier, brief = team.current_task(*receivers), readable_message(text_of(item, "prompt"))
            worker = earlier.to if earlier else team.name("subagent")
            team.register(
                team.delegate(conversation, record, call, worker, brief.text, withheld=brief.withheld), *receivers
            )
        else:
            conversation.add_call(record, call)
        states = {thread: mapping(state) for thread, state in mapping(item.get("agents_states")).items()}
        answers = {thread: state for thread, state in states.items() if state.get("message")}
        for thread, state in answers.items():
            answer = readable_message(text_of(state, "message"))
            team.receive(conversation, record, thread, answer, failed=state.get("status") == "errored")
        if not answers:
            result = result_message(states or text_of(item, "status"), {"status": item.get("status")})
            conversation.add_result(record, replace(result, call_id=call.id), launch=True)
