"""The recorder, which appends the events that workers report to a hash-chained ledger."""

import os
import stat
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from headwater.evidence.anchor import Anchor
from headwater.evidence.chain import Fields
from headwater.evidence.chain_checker import ChainChecker
from headwater.evidence.crewai_hook import recording_crews
from headwater.evidence.git_history import commit_around
from headwater.evidence.sanitize import sanitize_event
from headwater.evidence.stores import LockedLedger, open_locked
from headwater.graph.errors import HeadwaterError
from headwater.loaders.format1 import with_standard_names

PathLike = str | os.PathLike[str]

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class Recorder:
    """Appends format 1 events to a JSON Lines file, or to SQLite if the name ends in `.db`.

    Any number of threads and processes may share a ledger. Leaving a `with` block seals it, on an exception too, and
    writes the anchor. With `keep_open` it only writes the anchor. `run` names the run of events that name none.
    """

    def __init__(
        self, path: PathLike, *, anchor: PathLike | None = None, keep_open: bool = False, run: str | None = None
    ) -> None:
        self.path = Path(os.path.realpath(path))
        self._anchor = None if anchor is None else Path(os.path.realpath(anchor))
        self._keep_open, self.run = keep_open, run
        if self._anchor == self.path:
            raise HeadwaterError(f"The anchor must be kept apart from the ledger, not in {self.path}.")
        if self._anchor and not self._anchor.parent.is_dir():
            raise HeadwaterError(f"The anchor's folder {self._anchor.parent} does not exist.")

    def __enter__(self) -> Self:
        """Check now, before the work, that the ledger can be written and anchored."""
        with open_locked(self.path) as store:
            self._refuse_if_sealed(store)
            if self._last_anchor():
                self._refuse_if_broken(store)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        try:
            self._close(seal=not self._keep_open, exception=type(error).__name__ if error else None)
        except HeadwaterError as failure:
            if error is None:
                raise
            error.add_note(str(failure))

    def record(self, **fields: object) -> str:
        """Append one event, and return its id once it is on disk."""
        return self.record_all([fields])[0]

    def record_all(self, events: Iterable[Mapping[str, object]]) -> list[str]:
        """Append several events with one wait for the disk, and return their ids. On an error none is recorded."""
        prepared = [self._prepare(event) for event in events]
        with open_locked(self.path) as store:
            self._refuse_if_sealed(store)
            stamped = [{"time": _now(), **event} for event in prepared]
            return [str(record["id"]) for record in store.append(stamped)] if prepared else []

    def seal(self) -> Anchor:
        """Close the ledger for good, and write the anchor. On a sealed ledger it writes the anchor again."""
        return self._close(seal=True) or self._raise_no_events()

    def checkpoint(self) -> Anchor:
        """Write the anchor for what is there so far, and leave the ledger open."""
        return self._close(seal=False) or self._raise_no_events()

    def watch_crewai(self) -> AbstractContextManager[None]:
        """Record every crew that runs inside this `with` block. Each kickoff is a run, unless `run` was given."""
        return recording_crews(self.record, self.run)

    def _prepare(self, event: Mapping[str, object]) -> Fields:
        fields = with_standard_names({str(name): value for name, value in event.items()})
        return sanitize_event(fields | {"run": self.run} if fields.get("run") is None else fields)

    def _close(self, *, seal: bool, exception: str | None = None) -> Anchor | None:
        """Seal the ledger if asked, write the anchor, and return it. An empty or missing ledger gives None."""
        if not self.path.exists():
            return None
        commit = commit_around(self.path.parent)
        with open_locked(self.path) as store:
            if seal or self._anchor:
                self._refuse_if_broken(store)
            if not store.head.seq:
                return None
            if seal and not store.head.sealed:
                details = {"run": store.head.run, "commit": commit or commit_around(Path.cwd()), "exception": exception}
                seal_event = {"kind": "seal", "agent": "recorder", "time": _now()}
                store.append([seal_event | {name: value for name, value in details.items() if value is not None}])
            mode = stat.S_IMODE(self.path.stat().st_mode)
            if seal and mode & _WRITE_BITS:
                self.path.chmod(mode & ~_WRITE_BITS)
            anchor = Anchor(self.path.name, store.head.seq, store.head.hash, commit)
            if self._anchor:
                anchor.write(self._anchor)
        return anchor

    def _refuse_if_broken(self, store: LockedLedger) -> None:
        """Raise HeadwaterError if the chain is broken or contradicts its anchor. A new anchor would hide that."""
        checker = ChainChecker(str(self.path), self._last_anchor())
        store.check(checker)
        if checker.problems:
            other = f", or the anchor already in {self._anchor} is another ledger's" if checker.anchor else ""
            raise HeadwaterError(f"The ledger is broken{other}: {checker.problems[0]}.")

    def _last_anchor(self) -> Anchor | None:
        if self._anchor and self._anchor.exists() and self._anchor.stat().st_size:
            return Anchor.read(self._anchor)
        return None

    def _refuse_if_sealed(self, store: LockedLedger) -> None:
        if store.head.sealed:
            raise HeadwaterError(f"{self.path} is sealed; record into a new ledger.")

    def _raise_no_events(self) -> Anchor:
        raise HeadwaterError(f"{self.path} {'has no events' if self.path.exists() else 'does not exist'}.")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
