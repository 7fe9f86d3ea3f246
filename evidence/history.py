"""What a repository's history says of its ledgers: a commit may add lines at the end, and nothing else."""

import os
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Diagnostic, Place
from headwater.loaders.sources import sqlite
from headwater.loaders.sources.git import Repository


@dataclass(frozen=True, slots=True)
class _Edit:
    """A file that a commit's parent had, and that the commit changed or deleted."""

    commit: str
    merge: bool
    path: str
    before: str
    after: str | None


class History(Repository):
    @classmethod
    def of(cls, repository: Repository) -> "History":
        history = cls.__new__(cls)
        vars(history).update(vars(repository))
        return history

    def holds(self, commit: str, tip: str) -> bool:
        return commit.encode() in self._run("rev-list", tip).split()

    def is_shallow(self) -> bool:
        return self._run("rev-parse", "--is-shallow-repository").strip() == b"true"

    def rewrites(self, tip: str, ledgers: Collection[str]) -> Iterator[Diagnostic]:
        """Oldest first. JSON Lines files that are gone count too, if they held events."""
        edits, present = list(self._edits(tip)), self.files(tip)
        edits = [e for e in edits if e.path in ledgers or (e.path not in present and e.path.endswith(".jsonl"))]
        wanted = [blob for edit in edits for blob in (edit.before, edit.after) if blob]
        contents = self.blobs(blob for index, blob in enumerate(wanted) if not index or blob != wanted[index - 1])
        last, content, named = "", b"", set()
        for edit in edits:
            before = content = content if edit.before == last else next(contents)
            content = next(contents) if edit.after else content
            last, after = edit.after or edit.before, content if edit.after else b""
            if edit.path not in ledgers and b'"agent"' not in before and b'"text"' not in before:
                continue
            if (loss := _first_loss(before, after, edit.merge)) and not (edit.merge and loss[2] in named):
                if edit.after is None and self._moved(edit, before):
                    continue
                named.add(loss[2])
                place = Place(f"{self.name}/{edit.path}", line=loss[0], commit=edit.commit)
                yield Diagnostic(place, f"commit {edit.commit} {loss[1]}")

    def _moved(self, edit: _Edit, before: bytes) -> bool:
        """Whether the commit that deleted a file has all its lines in another."""
        files = self.files(edit.commit)
        alike = [blob for path, blob in files.items() if Path(path).suffix == Path(edit.path).suffix]
        return edit.before in files.values() or any([before in content for content in self.blobs(alike)])  # noqa: C419

    def _edits(self, tip: str) -> Iterator[_Edit]:
        """Each commit against each of its own parents, so that branches are never mistaken for edits."""
        family = self._run("rev-list", "--reverse", "--topo-order", "--parents", tip).decode().splitlines()
        parents = {commit: others for commit, *others in map(str.split, family)}
        pairs = "".join(f"{commit} {parent}\n" for commit, others in parents.items() for parent in others)
        log = self._run(
            *("diff-tree", "--stdin", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--diff-filter=DMT"),
            feed=pairs.encode(),
        )
        fields, commit = iter(os.fsdecode(log).split("\0")), ""
        for field in filter(None, fields):
            if not field.startswith(":"):
                commit = field.split()[0]
                continue
            (mode, _, before, after, change), path = field.split(), next(fields)
            if mode.startswith(":100") and (before != after):
                yield _Edit(commit, len(parents[commit]) > 1, path, before, after if change == "M" else None)


def _first_loss(before: bytes, after: bytes, merge: bool) -> tuple[int, str, bytes] | None:
    """The first line that did not stay where it was: its number, what became of it, and its text."""
    if after.startswith(before) and before.endswith(b"\n"):
        return None
    old, new = _lines(before), _lines(after)
    if old and not before.startswith(sqlite.MAGIC) and not before.endswith(b"\n") and _is_unfinished(old[-1]):
        old.pop()
    if merge:  # Both sides' new lines have to go somewhere.
        kept = set(new)
        return next(
            ((n, "dropped this line in a merge", line) for n, line in enumerate(old, 1) if line not in kept), None
        )
    for index, line in enumerate(old):
        if new[index : index + 1] != [line]:
            if line in new[index:]:
                return index + 1, "moved this line, or inserted another before it", line
            removed = len(new) <= index or new[index] in old[index + 1 :]
            return index + 1, "removed this line" if removed else "changed this line", line
    return None


def _is_unfinished(line: bytes) -> bool:
    return line.startswith(b"{") and not line.rstrip().endswith(b"}")


def _lines(content: bytes) -> list[bytes]:
    if not content.startswith(sqlite.MAGIC):
        return content.splitlines()
    with tempfile.TemporaryDirectory(prefix="headwater-") as folder:
        Path(folder, "blob").write_bytes(content)
        try:
            rows = sqlite.Database("blob", Path(folder, "blob"), Path(folder, "copy")).rows("events")
            return [repr({name: cell for name, cell in row.items() if cell is not None}).encode() for _, row in rows]
        except HeadwaterError:
            return []


def commit_around(folder: Path) -> str | None:
    """The head of the repository whose work tree holds this folder, if there is one and it has a commit."""
    for candidate in (folder, *folder.parents):
        if repository := Repository.at(candidate):
            try:
                return repository.commit()
            except HeadwaterError:
                return None
    return None
