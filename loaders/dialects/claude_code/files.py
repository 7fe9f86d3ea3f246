"""Recognising Claude Code's files, and which of them make up one session."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

from headwater.loaders.dialects.claude_code.threads import SessionThreads, spawned_teammate
from headwater.loaders.fields import mapping, name_in, objects, text_of
from headwater.loaders.groups.files import FileKeys, holds
from headwater.loaders.records import Record
from headwater.loaders.sources.siblings import first_records, on_disk
from headwater.loaders.sources.source import Source

# Records that may fill the start of a transcript, each with a field that it always has.
_BOOKKEEPING = {"file-history-snapshot": "messageId", "summary": "leafUuid", "queue-operation": "sessionId"}
_UUID = re.compile(r"\w{8}(?:-\w{4}){3}-\w{12}")
_STREAM_RANK = 4  # After the transcripts, whose ranks are 0 to 3.


def detect(source: Source) -> bool:
    return any(map(_is_entry, source.sample)) or _is_stream(source) or _is_sidecar(source) or _is_journal(source)


def companions(source: Source) -> Iterator[Path]:
    """Yield the files of a main transcript's sub-agents and teammates."""
    path = on_disk(source)
    if path is None or not _is_main(source) or _is_stream(source):
        return
    session = _session_id(source)
    for folder in dict.fromkeys((path.name.partition(".")[0], PurePath(session).name)):
        for file in sorted((path.parent / folder / "subagents").rglob("*.json*")):
            stays_inside = folder not in ("", "..") and file.resolve().is_relative_to(path.parent.resolve() / folder)
            if stays_inside and file.name.startswith(("agent-", "journal.")):
                yield file
    for file in sorted(path.parent.glob("agent-*.jsonl")):
        if any(entry.get("sessionId") == session for entry in first_records(file)):
            yield file
            yield from filter(first_records, [file.with_suffix(".meta.json")])
    if team := _spawned_teammates(source):
        yield from (file for file in sorted(path.parent.glob("*.jsonl")) if _teammate_id(first_records(file)) in team)


def file_keys(source: Source) -> FileKeys:
    """Return the keys by which `sessions_in` could join a file to others."""
    path = PurePath(source.name)
    if _is_sidecar(source) or _is_journal(source):
        return FileKeys([str(path)])
    if _is_stream(source):
        return FileKeys([source.run, *_records_by_session(source)], runs=None, rank=_STREAM_RANK)
    teammate, is_main = _teammate_id(source.sample), _is_main(source)
    keys = [*_spawned_teammates(source), *filter(None, [teammate])]
    if is_main:
        keys.append(str(path.parent / source.run / "subagents"))
    else:
        keys += [str(folder) for folder in path.parents if folder.name == "subagents"]
        keys.append(str(path.with_suffix(".meta.json")))
        if "subagents" in path.parts or path.parent.parent.name == "workflows":
            keys.append(str(path.with_name("journal.jsonl")))
    return FileKeys(keys, [_session_id(source)], any(map(_is_reply, source.sample)), 2 * (not is_main) + bool(teammate))


def _spawned_teammates(source: Source) -> set[str]:
    records = source.records() if holds(source, b"teammate_spawned") else ()
    return {teammate for record in records if (teammate := spawned_teammate(record.value))}


def _is_reply(entry: dict[str, Any]) -> bool:
    blocks = objects(mapping(entry.get("message")).get("content")) if entry.get("type") == "assistant" else []
    return any(block.get("type") == "tool_use" or text_of(block, "text").strip() for block in blocks)


def sessions_in(sources: Sequence[Source]) -> dict[str, SessionThreads]:
    """Return each session's threads, by the name of its run."""
    sessions: defaultdict[str, SessionThreads] = defaultdict(SessionThreads)
    owners: dict[PurePath, SessionThreads] = {}  # By where a transcript's sub-agents, sidecar or journal would lie.
    transcripts = [s for s in sources if not (_is_sidecar(s) or _is_journal(s) or _is_stream(s))]
    # A lead comes before its teammates, and both before their sub-agents.
    for source in sorted(transcripts, key=lambda source: (not _is_main(source), bool(_teammate_id(source.sample)))):
        path = PurePath(source.name)
        if _is_main(source):
            teammate = _teammate_id(source.sample)
            lead = (
                next((other for other in sessions.values() if teammate in other.teammates), None) if teammate else None
            )
            session = owners[path.parent / source.run / "subagents"] = lead or sessions[_session_id(source)]
            session.add_transcript(source, teammate if lead else None)
        else:
            session = next(filter(None, map(owners.get, path.parents)), None) or sessions[_session_id(source)]
            session.add_transcript(source)
            owners[path.with_suffix(".meta.json")] = owners[path.with_name("journal.jsonl")] = session
    for source in sources:
        if _is_sidecar(source):
            owners.get(PurePath(source.name), SessionThreads()).add_sidecar(source)
        elif _is_journal(source):
            owners.get(PurePath(source.name), SessionThreads()).add_journal(source)
        elif _is_stream(source):
            streams = _records_by_session(source)
            for session_id, records in streams.items():
                names = [source.run, session_id] if len(streams) == 1 else [session_id]
                run = next((name for name in names if name not in sessions), f"{source.name}:{session_id}")
                sessions[run].add_stream(records)
    return sessions


def _records_by_session(stream: Source) -> dict[str, list[Record]]:
    """Return a stream's records by session, since the output of several commands may be appended to one file."""
    found = defaultdict(list)
    session = next(filter(None, (name_in(entry, "session_id") for entry in stream.sample)), stream.run)
    for record in stream.records():
        if record.value.get("subtype") == "init":
            session = name_in(record.value, "session_id") or session
        found[session].append(record)
    return found


def _is_entry(entry: dict[str, Any]) -> bool:
    kind = entry.get("type")
    if kind in ("user", "assistant"):
        return isinstance(entry.get("message"), dict) and bool(entry.keys() & {"parentUuid", "sessionId", "uuid"})
    return isinstance(kind, str) and (_BOOKKEEPING.get(kind) in entry or entry.keys() >= {"parentUuid", "uuid"})


def _is_stream(source: Source) -> bool:
    """Return whether a file is the output of `--output-format stream-json` or `json`."""
    return any(map(_is_stream_record, source.sample)) and not any("parentUuid" in entry for entry in source.sample)


def _is_stream_record(entry: dict[str, Any]) -> bool:
    if entry.get("type") in ("user", "assistant"):
        return isinstance(entry.get("message"), dict) and bool(entry.keys() & {"session_id", "parent_tool_use_id"})
    return entry.get("type") in ("system", "result") and entry.keys() >= {"subtype", "session_id"}


def _is_sidecar(source: Source) -> bool:
    return source.name.endswith(".meta.json") and any("agentType" in entry for entry in source.sample)


def _is_journal(source: Source) -> bool:
    return bool(source.sample) and source.sample[0].keys() >= {"type", "key", "agentId"}


def _is_main(source: Source) -> bool:
    return any(_is_entry(entry) and not entry.get("isSidechain") for entry in source.sample)


def _teammate_id(entries: list[dict[str, Any]]) -> str | None:
    """Return the id of the teammate whose own transcript these entries are from."""
    named = (entry for entry in entries if entry.get("agentName") and entry.get("teamName"))
    return next((f"{entry['agentName']}@{entry['teamName']}" for entry in named), None)


def _session_id(source: Source) -> str:
    """Return a transcript's session. The file's name counts first: a resumed session opens with another's records."""
    ids = [session for entry in source.sample if (session := name_in(entry, "sessionId"))]
    return source.run if source.run in ids or _UUID.fullmatch(source.run) or not ids else ids[-1]
