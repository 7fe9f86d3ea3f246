"""Keeps what is known of a ledger's runs, under keys that change with all that could change a result."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from headwater.loaders.cache import is_bypassed, program_fingerprint
from headwater.loaders.ledger import Runs
from headwater.loaders.parts import digest
from headwater.review.batch.store import Store
from headwater.review.batch.summary import Assessment

T = TypeVar("T")

_WRITE_SECONDS = 1  # Assessments are written in groups, and so often that an interrupted check loses little.


@dataclass(frozen=True, slots=True)
class _Entry:
    assessment: Assessment
    ledger: str  # The fingerprint of the whole ledger if any other run could change this one, and otherwise empty.


class ResultCache:
    """The cached results for one ledger. `model` identifies the entailment model. No entry holds a conclusion."""

    def __init__(self, ledger: Runs, model: object = None) -> None:
        self._ledger, self._model = ledger, model
        self._store = None if is_bypassed() else Store()
        self._keys: dict[str, str] = {}
        self._unwritten: dict[str, _Entry] = {}
        self._write_due = 0.0

    def assessments(self, runs: Iterable[str]) -> dict[str, Assessment]:
        """Return the cached assessments of those runs that have one."""
        entries = self._store.read(list(map(self._key, runs)), _Entry).values() if self._store else ()
        current = (entry.assessment for entry in entries if entry.ledger == self._ledger_key(entry.assessment))
        return {assessment.summary.run: assessment for assessment in current}

    def add(self, assessment: Assessment) -> None:
        """Cache an assessment, at the latest by the next `flush`."""
        if self._store:
            self._unwritten[self._key(assessment.summary.run)] = _Entry(assessment, self._ledger_key(assessment))
            if time.monotonic() >= self._write_due:
                self.flush()

    def flush(self) -> None:
        entries, self._unwritten = self._unwritten, {}
        if self._store and entries:
            changed = self._ledger.changed_runs()
            self._store.write({key: e for key, e in entries.items() if not self._is_affected_by(changed, e.assessment)})
        self._write_due = time.monotonic() + _WRITE_SECONDS

    def answer(self, about: Assessment, question: tuple[object, ...], type: type[T], compute: Callable[[], T]) -> T:
        """Return the cached answer to a question about a run, or else compute and cache it."""
        if not self._store:
            return compute()
        key = digest(self._key(about.summary.run), self._ledger_key(about), question)
        if not (found := self._store.read([key], type)):
            found[key] = compute()
            if not self._is_affected_by(self._ledger.changed_runs(), about):
                self._store.write(found)
        return found[key]

    def _key(self, run: str) -> str:
        if run not in self._keys:
            self._keys[run] = digest(program_fingerprint(), self._model, self._ledger.fingerprint(run))
        return self._keys[run]

    def _ledger_key(self, assessment: Assessment) -> str:
        run = assessment.summary.run
        return self._ledger.fingerprint(run, whole_ledger=True) if self._depends_on_every_run(assessment) else ""

    def _is_affected_by(self, runs: set[str], assessment: Assessment) -> bool:
        """Return whether a change to any of some runs could change an assessment."""
        return bool(runs) and (
            assessment.summary.run in runs
            or self._depends_on_every_run(assessment)
            or not runs.isdisjoint(self._ledger.runs_with_memory)
        )

    def _depends_on_every_run(self, assessment: Assessment) -> bool:
        return assessment.refers_outside or (assessment.cites_unknown_id and bool(self._ledger.runs_with_memory))
