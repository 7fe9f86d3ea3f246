"""OpenClaw's session transcripts: a header, and then a tree of entries in which each names its parent."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from headwater.graph.events import Basis, Event, Kind
from headwater.loaders.building.conversation import Checkpoint
from headwater.loaders.building.team import Team
from headwater.loaders.dialects.openclaw.messages import AGENT, OpenClawMessageReader, prompt_text
from headwater.loaders.fields import mapping, name_in, text_of
from headwater.loaders.records import Record
from headwater.loaders.sources.siblings import first_records, on_disk
from headwater.loaders.sources.source import Source
from headwater.loaders.util import reject_on_error

_BOOKKEEPING = ("session", "custom", "label", "session_info")
_SETTINGS = {"model_change": ("model", "modelId"), "thinking_level_change": ("thinking_level", "thinkingLevel")}
_CHILD_SESSION = re.compile(rb"\\nsession_id: ([\w-]{8,64})\\n")  # In the JSON text of a sub-agent's completion.


def is_transcript(source: Source) -> bool:
    has_header = any(e.get("type") == "session" and e.keys() >= {"id", "cwd"} for e in source.sample[:1])
    return has_header or any(
        entry.get("type") == "message" and "parentId" in entry and "role" in mapping(entry.get("message"))
        for entry in source.sample
    )


def companions(source: Source) -> Iterator[Path]:
    """Yield the transcripts in the same folder of the sub-agents that reported to this session."""
    if (path := on_disk(source)) and is_transcript(source):
        sessions = dict.fromkeys(_CHILD_SESSION.findall(source.path.read_bytes()))
        yield from filter(first_records, (path.with_name(f"{session.decode()}.jsonl") for session in sessions))


def transcript_events(sources: Sequence[Source]) -> Iterator[Event]:
    """Yield a run for each session. A sub-agent's session joins the run that names it or that holds its brief."""
    teams: dict[str, Team] = {}
    for source in sorted(sources, key=lambda source: "[Subagent Context]" in _first_prompt(source)):
        records = source.records()
        header = next((record.value for record in records if record.value.get("type") == "session"), {})
        session, prompt = name_in(header, "id") or source.run, _first_prompt(source)
        for team in teams.values() if records else ():
            named = team.registered_task(session)
            if task := named or ("[Subagent Context]" in prompt and team.task_quoted_in(prompt)):
                conversation = team.open_worker(session, records[0], task, Basis.RECORDED if named else Basis.INFERRED)
                _read_entries(team, OpenClawMessageReader(team, conversation, task.agent), records)
                break
        else:
            team = teams.setdefault(session, Team(session, AGENT, source.load_report))
            _read_entries(team, OpenClawMessageReader(team, team.main), records)
    for team in teams.values():
        yield from team.events()


def _first_prompt(source: Source) -> str:
    messages = (mapping(entry.get("message")) for entry in source.sample)
    return next((prompt_text(message.get("content")) for message in messages if message.get("role") == "user"), "")


def _read_entries(team: Team, reader: OpenClawMessageReader, records: list[Record]) -> None:
    conversation = reader.conversation
    after: dict[str, Checkpoint] = {}  # By entry id, like the next two.
    parents: dict[str, str] = {}
    events: dict[str, list[Event]] = {}
    for record in records:
        id, parent = text_of(record.value, "id"), text_of(record.value, "parentId")
        if parent and parent in after:
            conversation.rewind(after[parent])  # This changes nothing unless the entry starts a branch.
        before = conversation.checkpoint()
        with reject_on_error(record, team.load_report):
            if record.value.get("type") == "compaction":
                kept = _branch(parents, text_of(record.value, "firstKeptEntryId"), parent)
                turns = [event for entry in kept for event in events[entry] if event.kind is not Kind.CONFIG]
                conversation.compact(record, text_of(record.value, "summary"), turns)
            else:
                _add_entry(team, reader, record)
        after[id], parents[id], events[id] = conversation.checkpoint(), parent, conversation.events_since(before)


def _add_entry(team: Team, reader: OpenClawMessageReader, record: Record) -> None:
    entry = record.value
    match text_of(entry, "type"):
        case "message":
            reader.add(record, mapping(entry.get("message")))
        case "custom_message":
            reader.add(record, entry | {"role": "custom"})
        case "branch_summary":
            reader.add(record, entry | {"role": "branchSummary"})
        case kind if kind in _SETTINGS:
            key, name = _SETTINGS[kind]
            reader.conversation.configure(record, key, entry.get(name))
        case kind if kind not in _BOOKKEEPING:
            team.skip_unknown(record, kind)


def _branch(parents: dict[str, str], first: str, last: str) -> list[str]:
    """Return the ids of the entries from `first` to its descendant `last`; empty if `last` is no descendant."""
    path: dict[str, None] = {}
    while last and last in parents and last not in path:
        path[last] = None
        if last == first:
            return [*reversed(path)]
        last = parents[last]
    return []
