"""The files that a run changed, and its other calls that act on the world."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from headwater.graph.events import Event, Kind
from headwater.graph.gist import gist
from headwater.graph.json_fields import json_fields
from headwater.graph.run import Run
from headwater.graph.tools import shell
from headwater.graph.tools.attempts import attempts
from headwater.graph.tools.edits import Operation, applies_patch, file_edits, programs_run, shell_edits
from headwater.graph.tools.outcomes import Outcome
from headwater.graph.tools.purposes import Purpose, purpose

_DETAIL_CHARACTERS = 300  # Wider than a row on any screen.


@dataclass(frozen=True, slots=True)
class ChangedFile:
    """One agent's changes to one file. `events` are the calls, and `operations` says what each did."""

    path: str
    agent: str
    events: tuple[str, ...]
    operations: tuple[Operation, ...]

    as_json = json_fields


@dataclass(frozen=True, slots=True)
class SideEffect:
    """A call that changes something other than a named file, or a write to memory.

    `name` is the tool, or the program and its subcommand. `failed` is None if no result is on record.
    """

    event: str
    agent: str
    name: str
    detail: str
    failed: bool | None

    as_json = json_fields


def changes(run: Run) -> tuple[tuple[ChangedFile, ...], tuple[SideEffect, ...]]:
    """Return the changed files and the other actions, each in order of first occurrence.

    An edit that failed changed nothing, and is left out.
    """
    by_call = {attempt.call.id: attempt for attempt in attempts(run).values() if attempt.call}
    edited: dict[tuple[str, str], dict[str, Operation]] = defaultdict(dict)
    actions: list[SideEffect] = []
    for event in run.events:
        if event.kind is Kind.MEMORY_WRITE:
            detail = f"{event.key}: " * bool(event.key) + (event.text or str(event.value))
            actions.append(SideEffect(event.id, event.agent, "memory write", detail[:_DETAIL_CHARACTERS], event.failed))
        elif event.kind is Kind.TOOL_CALL:
            attempt = by_call.get(event.id)
            failed = attempt.outcome is Outcome.FAILED if attempt else None
            edits = file_edits(event, attempt.result if attempt else None)
            if not failed or _runs_more_after_editing(event):
                for edit in edits:
                    edited[edit.path.removeprefix("./"), event.agent][event.id] = edit.operation
            actions += (
                SideEffect(event.id, event.agent, name, detail[:_DETAIL_CHARACTERS], failed)
                for name, detail in _other_effects(event, names_files=bool(edits))
            )
    files = (ChangedFile(*key, tuple(calls), tuple(calls.values())) for key, calls in edited.items())
    return tuple(files), tuple(actions)


def _runs_more_after_editing(call: Event) -> bool:
    """Return whether a shell call ends with a program that edits nothing, as in `cat > t.py; pytest t.py`.

    A failure of such a call is taken to be that program's, and the files to have changed.
    """
    argvs = programs_run(shell.command_of(call) or "")
    return bool(argvs) and not shell.writes(argvs[-1]) and argvs[-1][0] not in (*shell.SETUP, *shell.VIEWERS)


def _other_effects(call: Event, *, names_files: bool) -> Iterator[tuple[str, str]]:
    """Yield the name and the arguments of each action in a call that is not already listed as a changed file."""
    if command := shell.command_of(call):
        for argv in programs_run(command):
            is_listed = shell_edits(argv) or (names_files and applies_patch(argv))
            if shell.writes(argv) and not is_listed:
                words = 2 if argv[1:] and argv[1] == shell.subcommand(argv) else 1
                yield " ".join(argv[:words]), " ".join(argv[words:])
    elif not names_files and purpose(call) is Purpose.WRITE:
        yield call.tool or "call", gist(call)
