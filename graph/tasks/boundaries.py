"""Which tools and paths a worker used, and whether its task allowed them."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from headwater.graph.arguments import FREE_TEXT, arguments_of, json_object
from headwater.graph.events import Event, Kind

_PATH_ARGUMENTS = frozenset(
    ("path", "paths", "file", "files", "filepath", "filename", "dir", "directory", "folder", "notebookpath")
) | {f"{role}{noun}" for role in ("input", "output", "source", "target", "dest") for noun in ("path", "file", "dir")}
_MOVE_ARGUMENTS = frozenset("source src destination dest dst target".split())  # Paths only where files are moved.
_WEB_ARGUMENTS = frozenset({"url", "method", "host", "endpoint"})
_WEB_TOOL = re.compile(r"(?i)(?<![a-z])(?:https?|api|url|web|request|fetch)(?![a-z])")
_FILE_TOOL = re.compile(r"(?i)file|^(?:read|write|edit)$|^fs[._]")
_MOVING_TOOL = re.compile(r"(?i)(?:move|copy|rename)[_-]?(?:file|dir|folder)|^(?:mv|cp)$")
_NAMED_VALUE = re.compile(r"""\b(\w{1,40})["']?\s?[=:]\s?(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,)"']+))""")
_LEADING_PATH = re.compile(r"""\s*(?:\w+[ (])?["']?((?:~|\.{0,2})/[\w./-]*[\w/]|[\w.-]+/[\w./-]*\.\w+)(?![\w:])""")


def tool_allowed(tool: str, task: Event) -> bool:
    """Return whether a task allows a tool. `Bash(git:*)` allows some uses of Bash; which ones is not judged."""
    patterns = (name.partition("(")[0].strip().casefold() for name in task.allowed_tools or ())
    return task.allowed_tools is None or any(fnmatchcase(tool.casefold(), pattern) for pattern in patterns)


def paths_in(event: Event) -> list[str]:
    """Return a receipt's artifacts, or a call's arguments that are named as paths. Shell commands are not parsed."""
    paths = [str(artifact.path) for artifact in event.artifacts or ()]
    if event.kind is Kind.TOOL_CALL and not _WEB_TOOL.search(event.tool or ""):
        names = _PATH_ARGUMENTS | _MOVE_ARGUMENTS if _MOVING_TOOL.search(event.tool or "") else _PATH_ARGUMENTS
        paths += _named_paths(_arguments(event), names)
    return list(dict.fromkeys(path for path in paths if "://" not in path))


def may_have_flat_arguments(tool: str | None, text: str) -> bool:
    """Return whether a call's arguments may be top-level keys of its record: a file tool's, if its text has none."""
    return bool(_FILE_TOOL.search(tool or "")) and json_object(text) is None and not _LEADING_PATH.match(text)


def _arguments(call: Event) -> Mapping[str, object]:
    """Return a call's arguments. A file tool may also give them as `path=x`, or as a bare path."""
    recorded = arguments_of(call)
    if FREE_TEXT not in recorded or not _FILE_TOOL.search(call.tool or ""):
        return recorded
    if leading := _LEADING_PATH.match(call.text):
        return {"path": leading[1], **recorded}
    named = _NAMED_VALUE.findall(call.text.partition("\n")[0])
    return {**{name: "".join(value) for name, *value in named}, **recorded}


def _named_paths(arguments: Mapping[str, object], names: frozenset[str]) -> Iterator[str]:
    arguments = {name.lower().replace("_", ""): value for name, value in arguments.items()}
    folder = arguments.get("directory") or arguments.get("dir") or arguments.get("folder")
    for name, value in arguments.items():
        if name in names and not arguments.keys() & _WEB_ARGUMENTS:
            prefix = folder if name == "filename" and isinstance(folder, str) else ""
            values = value if isinstance(value, list) else [value]
            yield from (posixpath.join(prefix, v) for v in values if isinstance(v, str) and v)


def path_allowed(path: str, task: Event) -> bool | None:
    """Return whether a task allows a path, or None if unknown, as for an absolute path with no working folder."""
    if task.allowed_paths is None:
        return None
    folder = task.gate.cwd or ""
    path, is_uncertain = _normalized(folder, path), False
    for pattern in (_normalized(folder, allowed) for allowed in task.allowed_paths):
        if _root(path) == _root(pattern):
            if _matches(path, pattern):
                return True
        elif _root(path):
            is_uncertain |= pattern in (".", "~") or _matches(path, f"*/{pattern.removeprefix('~/')}")
        else:
            is_uncertain = True
    return None if is_uncertain else False


def _normalized(folder: str, path: str) -> str:
    path = path.replace("\\", "/")
    return posixpath.normpath(path if _root(path) else posixpath.join(folder, path))


def _root(path: str) -> str:
    """Return `/` for an absolute path, `~` for one under the home folder, and an empty string for a relative one."""
    return "/" if path.startswith("/") or path[1:3] == ":/" else "~" if path.startswith("~") else ""


def _matches(path: str, pattern: str) -> bool:
    """Return whether a path is, lies under, or matches as a glob, an allowed path."""
    if path.split("/")[0] == ".." and not pattern.startswith(".."):
        return False
    if pattern in (".", path) or path.startswith(pattern.rstrip("/") + "/"):
        return True
    forms = {pattern, pattern.replace("**/", ""), re.sub(r"(?:/\*[^/]*)+$", "", pattern)}
    return any(fnmatchcase(path, form) for form in (*forms, f"{pattern}/*"))
