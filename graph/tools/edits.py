"""The files that a call changes, read from an edit or write tool's arguments, a patch, or a shell command."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from headwater.graph.arguments import arguments_of
from headwater.graph.events import Event, Kind
from headwater.graph.tools import shell
from headwater.graph.tools.purposes import Purpose, purpose

_PATH_NAMES = ("file_path", "filepath", "path", "notebook_path", "filename", "file_name", "target_file", "file")
_OLD_NAMES = ("old_string", "old_str", "old_text", "old")
_NEW_NAMES = ("new_string", "new_str", "new_text", "new_source", "new")
_CONTENT_NAMES = ("content", "contents", "file_text", "text")
_FILE_TOOL = re.compile(r"(?<![a-z])(?:write|edit|replace|patch|save|append|create_?file|(delete|remove)_?file)")
_PATCH_HEADER = re.compile(r"^\*\*\* (Add File|Update File|Delete File|Move to): *(.+?)\s*$", re.MULTILINE)
_PATCH_BODY = re.compile(r"\*\*\* Begin Patch.*?(?:\*\*\* End Patch|\Z)", re.DOTALL)
_DIFF_HEADER = re.compile(r"^--- (?:a/)?([^\t\n]+).*\n\+\+\+ (?:b/)?([^\t\n]+)", re.MULTILINE)
_EDITOR_COMMAND = re.compile(r"(?:create|edit|insert)\s|str_replace_editor (?:create|str_replace|insert) (?P<path>\S+)")
_EDITOR_WINDOW = re.compile(r"(?:(?:Text replaced|File updated)[^\[]{0,300})?\[File: (.+?) \(\d+ lines total\)\]")
_IN_PLACE = re.compile(r"-\w*i|--in-place")
_NOT_A_PATH = re.compile(r"\A(?:-|<|/dev/|\Z)|[$`\n{}]")  # An option, an input, or a name that only the shell knows.


class Operation(StrEnum):
    WRITTEN = "written"
    EDITED = "edited"
    DELETED = "deleted"


_PATCH_OPERATIONS = {"Add File": Operation.WRITTEN, "Move to": Operation.WRITTEN, "Delete File": Operation.DELETED}


@dataclass(frozen=True, slots=True)
class FileEdit:
    """One change to a file. `replacements` holds each old and new text, where the call's arguments give them."""

    path: str
    operation: Operation
    replacements: tuple[tuple[str, str], ...] = ()


def file_edits(call: Event, result: Event | None = None) -> list[FileEdit]:
    """Return the changes to files that a call asks for, whether or not the call succeeded.

    SWE-agent's editor acts on the open file, which only the `result` names.
    """
    if call.kind is not Kind.TOOL_CALL:
        return []
    if command := shell.command_of(call):
        if editor := _EDITOR_COMMAND.match(command):
            shown = result and _EDITOR_WINDOW.match(result.text)
            path = editor["path"] or (shown[1] if shown else None)
            operation = Operation.WRITTEN if "create" in editor[0].split() else Operation.EDITED
            return [FileEdit(path, operation)] if path else []
        argvs = programs_run(command)
        patched = _patch_edits(command) if any(map(applies_patch, argvs)) else []
        return [*patched, *(edit for argv in argvs for edit in shell_edits(argv))]
    tool = _FILE_TOOL.search(_plain_name(call.tool or ""))
    if not tool and purpose(call) is not Purpose.WRITE:
        return []
    arguments = {_plain_name(name): value for name, value in arguments_of(call).items()}
    if (path := _first_text(arguments, _PATH_NAMES)) and arguments.get("command") != "view":
        return list(_tool_edits(path, arguments, tool))
    texts = [value for value in arguments.values() if isinstance(value, str)] or [call.text]
    return [edit for text in texts for edit in _patch_edits(text)] if tool else []


def programs_run(command: str) -> tuple[shell.Argv, ...]:
    """Return the simple commands of a command line, without the text of a patch or of an editor's command."""
    return () if _EDITOR_COMMAND.match(command) else shell.programs(_PATCH_BODY.sub("", command))


def applies_patch(argv: shell.Argv) -> bool:
    return argv[0] in ("patch", "apply_patch") or argv[:2] == ("git", "apply")


def shell_edits(argv: shell.Argv) -> list[FileEdit]:
    """Return the changes to named files that one simple command makes."""
    program, *words = argv
    names = [word for word in words if not word.startswith(("-", "<"))]
    changed: list[tuple[str, Operation]] = []
    if program in (">", "tee", "touch"):
        changed = [(name, Operation.WRITTEN) for name in names]
    elif program == "rm":
        changed = [(name, Operation.DELETED) for name in names]
    elif program in ("cp", "mv") and len(names) > 1:
        changed = [
            *((name, Operation.DELETED) for name in names[:-1] if program == "mv"),
            (names[-1], Operation.WRITTEN),
        ]
    elif program in ("sed", "perl") and any(map(_IN_PLACE.match, words)):
        scripts = max(1, words.count("-e"))
        changed = [(name, Operation.EDITED) for name in list(filter(None, names))[scripts:]]
    return [FileEdit(path, operation) for path, operation in changed if not _NOT_A_PATH.search(path)]


def _tool_edits(path: str, arguments: Mapping[str, object], tool: re.Match[str] | None) -> Iterator[FileEdit]:
    listed = arguments.get("edits")
    edits = [edit for edit in listed if isinstance(edit, dict)] if isinstance(listed, list) else [arguments]
    edits = [{_plain_name(name): value for name, value in edit.items()} for edit in edits]
    pairs = [(_first_text(edit, _OLD_NAMES), _first_text(edit, _NEW_NAMES)) for edit in edits]
    if replacements := tuple((old or "", new or "") for old, new in pairs if old or new):
        yield FileEdit(path, Operation.EDITED, replacements)
    elif tool and tool[1]:
        yield FileEdit(path, Operation.DELETED)
    elif tool and tool[0] != "append" and (content := _first_text(arguments, _CONTENT_NAMES)) is not None:
        yield FileEdit(path, Operation.WRITTEN, (("", content),))
    elif tool:
        yield FileEdit(path, Operation.EDITED)


def _patch_edits(text: str) -> list[FileEdit]:
    """Return the files that a patch names, in Codex's format or as a unified diff."""
    if headers := _PATCH_HEADER.findall(text):
        return [FileEdit(path, _PATCH_OPERATIONS.get(verb, Operation.EDITED)) for verb, path in headers]
    return [
        FileEdit(old, Operation.DELETED)
        if new == "/dev/null"
        else FileEdit(new, Operation.WRITTEN if old == "/dev/null" else Operation.EDITED)
        for old, new in _DIFF_HEADER.findall(text)
    ]


@lru_cache(maxsize=1024)
def _plain_name(name: str) -> str:
    """Return `oldText` as `old_text`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def _first_text(arguments: Mapping[str, object], names: tuple[str, ...]) -> str | None:
    return next((value for name in names if isinstance(value := arguments.get(name), str)), None)
