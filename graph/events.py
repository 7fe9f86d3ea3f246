"""The event model: what every dialect produces and every analysis reads."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Literal

COMMIT_DIGITS = 10  # Of a git hash in a message; enough to be unique in a large repository.
HUMANS = frozenset({"user", "human", "用户", "用戶", "使用者"})
UNZONED = "no zone"  # The name of the zone of a time that was written without one, and is read as UTC.


class Kind(StrEnum):
    TASK = "task"
    MESSAGE = "message"
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    MEMORY_WRITE = "memory_write"
    MEMORY_READ = "memory_read"
    CONFIG = "config"
    RECEIPT = "receipt"
    OUTPUT = "output"
    SEAL = "seal"


class Basis(StrEnum):
    """How we know of an edge, strongest first."""

    RECORDED = "recorded"
    INFERRED = "inferred"
    ADJACENT = "adjacent"


class Confidence(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class Aside(StrEnum):
    """The usual reasons why a message is not a turn of the conversation. A log may give others."""

    THOUGHT = "thought"  # The model's own reasoning.
    COMPACTION = "compaction"  # A summary that replaces the earlier conversation.
    NARRATED = "narrated"  # A tool call or result that the model wrote as text, and that no tool ran.
    NOTICE = "notice"  # Written by the framework, such as an API error or an interruption.


@dataclass(frozen=True, slots=True)
class Place:
    """Where a record is stored. `position` counts whole records from 0, so a damaged stretch has none."""

    path: str
    position: int | None = None
    line: int | None = None
    table: str | None = None
    row: int | None = None
    commit: str | None = None

    def __str__(self) -> str:
        where = self.path if self.line is None else f"{self.path}:{self.line}"
        if self.table is not None:
            where += f", table {self.table}" + ("" if self.row is None else f" row {self.row}")
        return where if self.commit is None else f"{where}, commit {self.commit[:COMMIT_DIGITS]}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """Something wrong with the input, as opposed to something wrong with the run."""

    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"

    def as_json(self) -> dict[str, object]:
        row = {} if self.place.table is None else {"table": self.place.table, "row": self.place.row}
        return {"path": self.place.path, "line": self.place.line, **row, "message": self.message}


@dataclass(frozen=True, slots=True)
class Link:
    """An edge into the event that holds the link, from the event with the id `event`."""

    event: str
    basis: Basis = Basis.RECORDED


@dataclass(frozen=True, slots=True)
class DeclaredClaim:
    """A claim that the log itself lists, with its own confidence and sources."""

    text: str
    confidence: Confidence | None = None
    sources: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Brief:
    """The five parts of a task's instructions."""

    context: str | None = None
    deliverable: str | None = None
    boundary: str | None = None
    report_format: str | None = None
    failure_semantics: str | None = None


@dataclass(frozen=True, slots=True)
class Artifact:
    """A file that a receipt lists as delivered."""

    path: str
    bytes: int | None = None
    first_line: str | None = None
    sha256: str | None = None


@dataclass(frozen=True, slots=True)
class Usage:
    """What one model call used. `input_tokens` includes `cached_tokens`, and `cost` is in the log's own currency."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cost: float | None = None


WorkspaceFileKind = Literal[
    "l1", "l2", "l3", "learnings", "state", "plan", "findings", "progress", "index", "log",
    "policy", "certificate", "agent-memory", "okf",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class WorkspaceOrigin:
    """What a Markdown workspace records about the entry that an event was made from."""

    file_kind: WorkspaceFileKind
    authors: tuple[str, ...] = ()  # The agents that the entry itself names; a commit's author need not be one.
    local_time: bool = False  # The time was written without a zone.
    day_only: bool = False  # Only the date was written.


@dataclass(frozen=True, slots=True)
class GateNotes:
    """What the gate, or a plain-text black box, notes on a task or a receipt."""

    cwd: str | None = None  # The worker's working folder.
    brief_pointer: str | None = None  # Where the brief is, if the record does not hold it.
    boundary_snapshot: str | None = None  # The boundary, in prose.
    missing_parts: tuple[str, ...] = ()  # Parts that the brief lacked.
    missing_artifacts: tuple[str, ...] = ()  # Files that were expected and were not there.


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """One thing that an agent said or did. `None` always means "not recorded"; `()` means "recorded as none"."""

    id: str
    run: str
    agent: str
    place: Place
    kind: Kind = Kind.MESSAGE
    text: str = ""
    time: datetime | None = None
    parent: Link | None = None
    inputs: tuple[Link, ...] | None = None
    to: str | None = None
    aside: str | None = None

    confidence: Confidence | None = None
    sources: tuple[str, ...] | None = None
    claims: tuple[DeclaredClaim, ...] = ()
    unmet: tuple[str, ...] = ()

    tool: str | None = None
    call_id: str | None = None
    status: str | None = None
    arguments: Mapping[str, object] | None = field(default=None, hash=False)  # Those recorded outside the call's text.

    key: str | None = None
    value: object = field(default=None, hash=False)
    subject: str | None = None
    supersedes: str | None = None
    workspace: WorkspaceOrigin | None = None

    brief: Brief | None = None
    allowed_tools: tuple[str, ...] | None = None
    allowed_paths: tuple[str, ...] | None = None
    exit_code: int | None = None
    failure: str | None = None
    artifacts: tuple[Artifact, ...] | None = None
    gate: GateNotes = GateNotes()

    model: str | None = None
    usage: Usage | None = None  # On the first event of each model call.
    seconds: float | None = None

    truncated: bool = False
    unread: tuple[str, ...] = ()  # Fields or blocks of the record that hold content which the loader passed over.
    withheld: str | None = None  # Why the text is not in the source, such as "the brief is encrypted".
    extra: Mapping[str, object] = field(default_factory=dict, hash=False)  # Kept for display; never analysed.
    raw: object = field(default=None, compare=False, repr=False)  # The record, or a store of records; see `record`.

    @property
    def record(self) -> object:
        """Return the record as its source has it. A long run leaves its records in the file, to save memory."""
        record_at = getattr(self.raw, "record_at", None)
        return record_at(self.position) if record_at else self.raw

    @property
    def position(self) -> int:
        return self.place.position or 0

    @property
    def by_human(self) -> bool:
        return self.agent.lower() in HUMANS

    @property
    def time_is_local(self) -> bool:
        return self.workspace is not None and self.workspace.local_time

    @property
    def time_is_day_only(self) -> bool:
        return self.workspace is not None and self.workspace.day_only

    @property
    def failed(self) -> bool:
        """Return whether the record itself declares a failure."""
        return self.status == "error" or bool(self.exit_code) or self.failure is not None


def sum_usage(usages: Iterable[Usage | None]) -> Usage | None:
    """Return the total of each count, or None if there is no usage. A count that no call records stays None."""
    columns = zip(*(astuple(usage) for usage in usages if usage), strict=True)
    known = [[count for count in column if count is not None] for column in columns]
    return Usage(*(sum(counts) if counts else None for counts in known)) if known else None
