"""Which files belong to a workspace, how each is read, and where the workspace begins."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from headwater.graph.events import WorkspaceFileKind
from headwater.graph.protocol.notes import NoteLocation
from headwater.loaders.dialects.workspace import pages, policy_files, stores
from headwater.loaders.dialects.workspace.entries import WorkspaceEntry

FileParser = Callable[[PurePath, str], list[WorkspaceEntry]]

POLICY_FILE = "protocol.toml"

_FOLDERS: dict[str, tuple[WorkspaceFileKind, FileParser]] = {
    NoteLocation.L1: ("l1", pages.read_log),
    NoteLocation.L2: ("l2", pages.read_page),
    NoteLocation.L3: ("l3", pages.read_page),
    NoteLocation.LEARNINGS: ("learnings", pages.read_page),
}
_FILES: dict[str, tuple[WorkspaceFileKind, FileParser]] = {
    NoteLocation.STATE: ("state", pages.read_state_file),
    "task_plan.md": ("plan", pages.read_plan),
    "findings.md": ("findings", pages.read_page),
    "progress.md": ("progress", pages.read_log),
    "MEMORY.md": ("index", pages.read_page),
    POLICY_FILE: ("policy", policy_files.read_policy),
}
_DATED_HEADING = re.compile(r"^## +\d{4}-\d\d-\d\d", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class FileLayout:
    """How a file is read. `root` is its workspace's folder, or None for a file that may lie at any depth."""

    kind: WorkspaceFileKind
    reader: FileParser | None
    root: PurePath | None

    def entries(self, path: PurePath, text: str) -> list[WorkspaceEntry]:
        return [*(self.reader(path, text) if self.reader else ()), *policy_files.read_signatures(path, text)]


def may_belong(path: PurePath) -> bool:
    """Return whether a file's name allows it to be part of a workspace."""
    return path.suffix == ".md" or path.name == POLICY_FILE


def layout_of(path: PurePath, text: str) -> FileLayout | None:
    """Return a file's layout, or None if the file is no part of a workspace."""
    if folder := next((folder for folder in path.parents if folder.name in _FOLDERS), None):
        return FileLayout(*_FOLDERS[folder.name], folder.parent)
    if path.name in _FILES:
        plans = next((folder for folder in path.parents if folder.name == ".planning"), path)
        return FileLayout(*_FILES[path.name], plans.parent)
    if store := stores.store_format(text):
        return FileLayout(store, stores.read_memory, None)
    if path.name == "log.md" and _DATED_HEADING.search(text):
        return FileLayout("log", pages.read_log, path.parent)
    return FileLayout("certificate", None, None) if any(policy_files.read_signatures(path, text)) else None
