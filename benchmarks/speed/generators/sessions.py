"""Claude Code sessions, in which an agent reads file after file and comments on each."""

from collections.abc import Iterator
from pathlib import Path
from uuid import UUID

from benchmarks.speed.generators.files import Record, time_at, write_lines
from benchmarks.speed.generators.prose import Prose

TOOL_CALLS = 60

_FILE_SENTENCES = 10
_SECONDS_BETWEEN_SESSIONS = 3600
_USAGE = {"input_tokens": 1200, "output_tokens": 80}


def write_sessions(folder: Path, prose: Prose, count: int, first: int = 0) -> None:
    """Write a file for each session, as in a project's folder. A session's number decides its content."""
    folder.mkdir()
    for number in range(first, first + count):
        prose.random.seed(number)
        session = _uuid(prose)
        write_lines(folder / f"{session}.jsonl", _entries(prose, session, number * _SECONDS_BETWEEN_SESSIONS))


def _uuid(prose: Prose) -> str:
    return str(UUID(int=prose.random.getrandbits(128), version=4))


def _entries(prose: Prose, session: str, first_second: int) -> Iterator[Record]:
    """Yield a session's lines, each linked to the one before it."""
    common = {"isSidechain": False, "userType": "external", "cwd": "/project", "sessionId": session}
    parent = None
    for second, entry in enumerate(_conversation(prose), first_second):
        uuid = _uuid(prose)
        yield {"parentUuid": parent, **common, **entry, "uuid": uuid, "timestamp": time_at(second)}
        parent = uuid


def _conversation(prose: Prose) -> Iterator[Record]:
    yield _from_user(prose.paragraph())
    for number in range(TOOL_CALLS):
        call, path, lines = f"toolu_{_uuid(prose)}", f"/project/notes/{number}.md", prose.sentences(_FILE_SENTENCES)
        content = "\n".join(lines)
        yield _from_assistant(prose, {"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": path}})
        yield _from_user([{"type": "tool_result", "tool_use_id": call, "content": content}]) | {
            "toolUseResult": {"type": "text", "file": {"filePath": path, "content": content}}
        }
        yield _from_assistant(prose, {"type": "text", "text": f"{prose.random.choice(lines)} {prose.paragraph(1)}"})


def _from_user(content: str | list[Record]) -> Record:
    return {"type": "user", "message": {"role": "user", "content": content}}


def _from_assistant(prose: Prose, block: Record) -> Record:
    message = {"id": f"msg_{_uuid(prose)}", "role": "assistant", "model": "example-model", "content": [block]}
    return {"type": "assistant", "message": message | {"usage": _USAGE}}
