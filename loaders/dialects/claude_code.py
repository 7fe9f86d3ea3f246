"""Claude Code transcripts, with the files of their sub-agents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

from headwater.graph.events import Event
from headwater.loaders.sources.source import Source
from headwater.loaders.transcripts.claude_files import Files
from headwater.loaders.transcripts.claude_session import Session
from headwater.loaders.transcripts.parts import name_in
from headwater.loaders.transcripts.siblings import on_disk, opening

# Records that may fill the start of a transcript, each with a field that it always has.
_BOOKKEEPING = {"file-history-snapshot": "messageId", "summary": "leafUuid", "queue-operation": "sessionId"}


def detect(source: Source) -> bool:
    return any(map(_is_entry, source.sample)) or _is_sidecar(source) or _is_journal(source)


def companions(source: Source) -> Iterator[Path]:
    path = on_disk(source)
    if path is None or not _is_main(source):
        return
    session = _session(source)
    for folder in dict.fromkeys((path.name.partition(".")[0], PurePath(session).name)):
        for file in sorted((path.parent / folder / "subagents").rglob("*.json*")):
            inside = file.resolve().is_relative_to(path.parent.resolve() / folder)
            if inside and file.name.startswith(("agent-", "journal.")) and folder not in ("", ".."):
                yield file
    for file in sorted(path.parent.glob("agent-*.jsonl")):
        if any(entry.get("sessionId") == session for entry in opening(file)):
            yield file
            yield from filter(opening, [file.with_suffix(".meta.json")])


def events(sources: Sequence[Source]) -> Iterator[Event]:
    sessions: defaultdict[str, Files] = defaultdict(Files)
    transcripts = [source for source in sources if not _is_sidecar(source) and not _is_journal(source)]
    folders = {PurePath(source.name).with_suffix(""): _session(source) for source in transcripts if _is_main(source)}
    homes: dict[object, Files] = {}
    for source in transcripts:
        path = PurePath(source.name)
        session = next((folders[folder] for folder in path.parents if folder in folders), None) or _session(source)
        sessions[session].add_transcript(source)
        homes[path.with_suffix(".meta.json")] = homes[path.parent] = sessions[session]
    for source in sources:
        path = PurePath(source.name)
        if _is_sidecar(source):
            homes.get(path, Files()).add_sidecar(source)
        elif _is_journal(source):
            homes.get(path.parent, Files()).add_journal(source)
    for session, files in sessions.items():
        yield from Session(session, files, sources[0].account).events()


def _is_entry(record: dict[str, Any]) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant"):
        return isinstance(record.get("message"), dict) and bool(record.keys() & {"parentUuid", "sessionId", "uuid"})
    return isinstance(kind, str) and (_BOOKKEEPING.get(kind) in record or record.keys() >= {"parentUuid", "uuid"})


def _is_sidecar(source: Source) -> bool:
    return source.name.endswith(".meta.json") and any("agentType" in record for record in source.sample)


def _is_journal(source: Source) -> bool:
    return bool(source.sample) and all(record.keys() >= {"type", "key", "agentId"} for record in source.sample[:1])


def _is_main(source: Source) -> bool:
    return any(_is_entry(record) and not record.get("isSidechain") for record in source.sample)


def _session(source: Source) -> str:
    """A resumed session's file opens with the records of the one that it continues, so its name counts first."""
    named = [session for record in source.sample if (session := name_in(record, "sessionId"))]
    resumed = len(source.run) == 36 and source.run.count("-") == 4
    return source.run if source.run in named or resumed or not named else named[-1]
