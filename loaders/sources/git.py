"""Git repositories, through plumbing that runs nothing that the repository configures."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from headwater.graph.errors import HeadwaterError

_SETTINGS = ("core.fsmonitor=false", "core.hooksPath=/dev/null", "log.showSignature=false", "protocol.allow=never")
_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
}


@dataclass(frozen=True, slots=True)
class Change:
    """One commit's change to one file. `blob` is None where it deleted the file."""

    commit: str
    author: str
    time: datetime
    path: str
    blob: str | None


class Repository:
    def __init__(self, name: str, git_dir: Path) -> None:
        self.name, self._git_dir = name, git_dir

    @classmethod
    def at(cls, folder: Path) -> "Repository | None":
        """The repository whose work tree or bare folder this is."""
        if (folder / ".git").exists():
            return cls(str(folder), folder / ".git")
        bare = (folder / "HEAD").is_file() and (folder / "objects").is_dir() and (folder / "refs").is_dir()
        return cls(str(folder), folder) if bare else None

    def commit(self, rev: str = "HEAD") -> str:
        try:
            return self._run("rev-parse", "--verify", "--end-of-options", f"{rev}^{{commit}}").decode().strip()
        except HeadwaterError as error:
            raise HeadwaterError(f"{self.name} has no revision {rev}.") from error

    def files(self, commit: str) -> dict[str, str]:
        """The blob of each regular file, by path."""
        entries = (entry.split("\t", 1) for entry in os.fsdecode(self._run("ls-tree", "-rz", commit)).split("\0")[:-1])
        return {path: about.split()[2] for about, path in entries if about.startswith("100")}

    def changes(self, commit: str, *paths: str) -> Iterator[Change]:
        """Oldest first."""
        commits = self._run("rev-list", "--reverse", "--topo-order", commit, "--", *paths)
        log = self._run(
            *("diff-tree", "--stdin", "--root", "-r", "-z", "-c", "--raw", "--no-renames", "--no-abbrev"),
            *("--no-ext-diff", "--no-textconv", "--format=%H %at %an", "--", *paths),
            feed=commits,
        )
        fields, header = iter(os.fsdecode(log).split("\0")), ["", "0", ""]
        for field in filter(None, (field.strip("\n") for field in fields)):
            if field.startswith(":"):
                blob, when = field.split()[-2], datetime.fromtimestamp(int(header[1] or 0), UTC)
                yield Change(header[0], header[2], when, next(fields), blob if blob.strip("0") else None)
            else:
                header = field.split(" ", 2)

    def blobs(self, ids: Iterable[str]) -> Iterator[bytes]:
        with self._start("cat-file", "--batch") as git:
            assert git.stdin and git.stdout
            for id in ids:
                git.stdin.write(f"{id}\n".encode())
                git.stdin.flush()
                header = git.stdout.readline().split()
                if len(header) != 3:
                    raise HeadwaterError(f"{self.name} lacks the object {id}; it may be a partial clone.")
                yield git.stdout.read(int(header[2]))
                git.stdout.read(1)

    def _run(self, *arguments: str, feed: bytes = b"") -> bytes:
        with self._start(*arguments) as git:
            output, complaint = git.communicate(feed)
        if git.returncode:
            raise HeadwaterError(f"git cannot read {self.name}: {complaint.decode(errors='replace').strip()}")
        return output

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        command, pipe = ["git", f"--git-dir={self._git_dir}", *settings, *arguments], subprocess.PIPE
        try:
            return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=inherited | _ENVIRONMENT)
        except FileNotFoundError as error:
            raise HeadwaterError(f"Reading {self.name} needs git, which is not installed.") from error


@dataclass(frozen=True, slots=True)
class Tracked:
    """A file's place in a repository."""

    repository: Repository
    commit: str
    path: str

    def versions(self) -> Iterator[tuple[Change, bytes]]:
        """The file as each commit left it, oldest first; empty where it was deleted."""
        changes = list(self.repository.changes(self.commit, self.path))
        contents = self.repository.blobs(change.blob for change in changes if change.blob)
        for change in changes:
            yield change, next(contents) if change.blob else b""

    def first_commits(self) -> dict[bytes, str]:
        """The commit that added each line."""
        added: dict[bytes, str] = {}
        before = b""
        for change, content in self.versions():
            appended = before.endswith(b"\n") and content.startswith(before)
            for line in content[len(before) if appended else 0 :].splitlines():
                added.setdefault(line, change.commit)
            before = content
        return added
