"""Reads and writes the case file, which is kept apart from the evidence."""

import fcntl
import getpass
import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from enum import StrEnum
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from platformdirs import user_data_path

from headwater.graph.errors import HeadwaterError
from headwater.graph.findings import Cause, Finding
from headwater.loaders.ledger import Ledger
from headwater.review.bundle import read_case_files
from headwater.review.casefile.checksums import describe_changes, source_checksums
from headwater.review.casefile.conclusions import (
    ActionItem,
    Conclusion,
    Conclusions,
    Description,
    Note,
    Pin,
    RootCause,
    Ruling,
    Standing,
    Topic,
)
from headwater.review.casefile.relocation import Relocator
from headwater.review.safe_write import CASE_FILE_HEADER, refuse_evidence, write_atomically
from headwater.review.text import pluralize

if TYPE_CHECKING:
    from headwater.graph.analysis import Analysis

_SHOWN_CHANGES = 3  # More would not fit in a one-sentence warning.
_LOCK_TIMEOUT_SECONDS = 10  # Far longer than any write takes.
_LOCK_RETRY_SECONDS = 0.01  # Too short for a user to notice.
_FILE_NAME_DIGITS = 24  # Existing case files are found by this name, so it cannot change.

_EnumT = TypeVar("_EnumT", bound=StrEnum)


class CaseFile:
    """The conclusions about one set of paths. The file is read on first use, and written on each change.

    Until there is a file at `path`, the conclusions are those of the bundles among the paths.
    """

    def __init__(
        self, ledger: Ledger, analyse: Callable[[str], "Analysis"], evidence_paths: Sequence[str], path: Path | None
    ) -> None:
        self.path = path or _default_path(ledger, evidence_paths)
        self._ledger, self._evidence_paths = ledger, evidence_paths
        self._relocator = Relocator(ledger, analyse, evidence_paths)
        self._saved_forms: dict[Conclusion, Conclusion] = {}  # Of the conclusions that have a warning.

    @cached_property
    def conclusions(self) -> Conclusions:
        """Return the conclusions, each under the ids that its event and its finding have now."""
        return self._relocate(self._read())

    @property
    def evidence_changes(self) -> list[str]:
        """Return how the evidence has changed since the case file was begun."""
        evidence = self.conclusions.evidence if self.conclusions else None
        return describe_changes(evidence, self._checksums) if evidence else []

    @property
    def warning(self) -> str | None:
        """Return a sentence for the user if the evidence has changed, or if a conclusion may be on the wrong event."""
        if not self.conclusions:
            return None
        if changes := self.evidence_changes:
            more = f", and {len(changes) - _SHOWN_CHANGES} more" if len(changes) > _SHOWN_CHANGES else ""
            listed = ", ".join(changes[:_SHOWN_CHANGES]) + more
            return f"The evidence has changed since the case file was begun: {listed}."
        if doubtful := [entry for entry in self.conclusions if entry.warning != self._saved_form(entry).warning]:
            count = pluralize(len(doubtful), "conclusion")
            return f"{count} may not be on the event that was meant; `headwater note` shows which."
        return None

    def note(self, text: str, run: str | None, event: str | None) -> None:
        note = Note(text=_required(text, "A note"), **self._new_entry(run, event))
        self._update(lambda old: old.put(note))

    def add_action(self, text: str, run: str) -> None:
        action = ActionItem(text=_required(text, "An action item"), **self._new_entry(run, None))
        self._put(action, same=("run", "text"))

    def pin(self, run: str, event: str, quote: str, reason: str) -> None:
        """Save a pin, in the place of an earlier pin of the same words."""
        self._put(Pin(quote=quote, text=reason.strip(), **self._new_entry(run, event)), same=("run", "event", "quote"))

    def describe(self, run: str, topic: Topic, text: str) -> None:
        """Replace a run's description on one topic. With no text, remove the description."""
        if text.strip():
            self._put(Description(topic=topic, text=text.strip(), **self._new_entry(run, None)), same=("run", "topic"))
        else:
            self._update(
                lambda old: old.without(lambda e: isinstance(e, Description) and (e.run, e.topic) == (run, topic))
            )

    def edit(self, entry: Conclusion, text: str) -> None:
        """Replace the text of a conclusion, and sign the conclusion anew."""
        is_only_text = isinstance(entry, Note | Description | ActionItem)
        text = _required(text, "This entry") if is_only_text else text.strip()

        def with_text(old: Conclusions) -> Conclusions:
            if entry not in old:
                raise HeadwaterError("That entry has been changed or removed meanwhile, so the new text is not saved.")
            edited = replace(self._saved_form(entry), text=text, **_signature())
            return old.put(edited, replacing=lambda other: other == entry)

        self._update(with_text)

    def remove(self, entry: Conclusion) -> None:
        self._update(lambda old: old.without(lambda other: other == entry))

    def rule(self, finding: Finding, standing: str | None, cause: str | None, reason: str) -> None:
        """Save a ruling on a finding. What is not given is kept from the earlier ruling."""
        new_standing, new_cause = _parse_choice(Standing, standing), _parse_choice(Cause, cause)
        entry = self._new_entry(finding.run, finding.at.event)

        def with_ruling(old: Conclusions) -> Conclusions:
            earlier = old.ruling(finding) or Ruling(finding=finding.id)
            ruling = Ruling(
                finding=finding.id,
                kind=finding.kind,
                standing=new_standing or earlier.standing,
                cause=new_cause or earlier.cause,
                text=reason or (earlier.text if standing in (None, earlier.standing) else ""),
                **entry,
            )
            others = tuple(other for other in old.rulings if other.finding != finding.id)
            is_empty = ruling.standing is Standing.OPEN and not ruling.cause and not ruling.text
            return replace(old, rulings=others if is_empty else (*others, ruling))

        self._update(with_ruling)

    def name_root_cause(self, run: str, event: str | None, cause: str | None, reason: str) -> None:
        """Replace the root cause of a run. With no event, remove it."""
        root = RootCause(cause=_parse_choice(Cause, cause), text=reason, **self._new_entry(run, event))
        added = [root] if event else []
        self._update(lambda old: replace(old, root_causes=(*(r for r in old.root_causes if r.run != run), *added)))

    def accept_evidence(self) -> None:
        """Record that the conclusions hold for the evidence as it is now, each on the event where it is shown."""

        def accept(entry: Conclusion) -> Conclusion:
            if fingerprint := self._relocator.fingerprint(entry.run, entry.event):
                return replace(entry, fingerprint=fingerprint, warning=None)
            if entry.warning:  # On no event. A saved warning is still shown beside it, and no longer counted.
                self._saved_forms[entry] = replace(self._saved_form(entry), warning=entry.warning)
            return entry

        self._update(lambda old: replace(old.map(accept), evidence=self._checksums))

    @cached_property
    def _checksums(self) -> dict[str, str]:
        return source_checksums(self._ledger.sources.values())

    def _new_entry(self, run: str | None, event: str | None) -> dict[str, Any]:
        """Return the fields that every new conclusion has."""
        return {"run": run, "event": event, "fingerprint": self._relocator.fingerprint(run, event), **_signature()}

    def _put(self, entry: Conclusion, *, same: Sequence[str]) -> None:
        """Save `entry`, in the place of one of its type that agrees with it in the fields named by `same`."""
        key = attrgetter(*same)
        self._update(lambda old: old.put(entry, replacing=lambda e: type(e) is type(entry) and key(e) == key(entry)))

    def _relocate(self, saved: Conclusions) -> Conclusions:
        relocated = self._relocator.relocate_all(saved)
        self._saved_forms |= {entry: form for entry, form in zip(relocated, saved, strict=True) if entry.warning}
        return relocated

    def _saved_form(self, entry: Conclusion) -> Conclusion:
        """Return what to write for a conclusion. One with a warning stays as it was saved, so no guess is stored."""
        return self._saved_forms.get(entry, entry)

    def _read(self) -> Conclusions:
        try:
            content = self.path.read_bytes()
            return Conclusions.from_json(json.loads(content)) if content else self._bundled_conclusions()
        except (FileNotFoundError, NotADirectoryError):
            return self._bundled_conclusions()
        except (OSError, ValueError, RecursionError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise HeadwaterError(
                f"The case file {self.path} cannot be read: {reason}; mend it, or name another with --case."
            ) from error

    def _bundled_conclusions(self) -> Conclusions:
        case_files = read_case_files(self._evidence_paths, Conclusions.from_json)
        return Conclusions.of(dict.fromkeys(entry for one in case_files for entry in one))

    def _update(self, change: Callable[[Conclusions], Conclusions]) -> None:
        """Read, change and write the file under a lock, so that writers keep each other's conclusions."""
        refuse_evidence(self.path, self._evidence_paths, self._ledger, replaceable=CASE_FILE_HEADER)
        self._relocate(self._read())  # Loads the runs now, so that the lock is held only briefly.
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with _lock_folder(self.path.resolve().parent):
                old = self._relocate(self._read())
                is_first_conclusion = not (old and old.evidence)
                new = change(replace(old, evidence=self._checksums) if is_first_conclusion else old)
                saved = new.map(self._saved_form)
                text = json.dumps(saved.as_json(), ensure_ascii=False, indent=2) + "\n"
                write_atomically(self.path, text.encode(errors="backslashreplace"))
        except OSError as error:
            raise HeadwaterError(f"The case file {self.path} cannot be written: {error.strerror or error}.") from error
        self.conclusions = self._relocate(saved)


@contextmanager
def _lock_folder(folder: Path) -> Iterator[None]:
    """Hold an exclusive lock that all users share. The file itself cannot carry one, since each write replaces it."""
    descriptor = os.open(folder, os.O_RDONLY)
    deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
    try:
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise TimeoutError("another process has its folder locked")
            time.sleep(_LOCK_RETRY_SECONDS)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _default_path(ledger: Ledger, evidence_paths: Sequence[str]) -> Path:
    """Return the case file for these paths in the user's data folder. Standard input counts by its first bytes."""
    piped = [s.head.hex() for s in ledger.sources.values() if "-" in evidence_paths and s.name == "stdin"]
    paths = sorted({os.path.realpath(name) for name in evidence_paths if name != "-"})
    digest = hashlib.sha256(b"\0".join(map(os.fsencode, [*paths, *piped]))).hexdigest()
    return user_data_path("headwater") / "cases" / f"{digest[:_FILE_NAME_DIGITS]}.json"


def _parse_choice(choices: type[_EnumT], word: str | None) -> _EnumT | None:
    try:
        return None if word is None else choices(word)
    except ValueError:
        raise HeadwaterError(f"{word} is not a {choices.__name__.lower()}; use one of {', '.join(choices)}.") from None


def _required(text: str, subject: str) -> str:
    if not text.strip():
        raise HeadwaterError(f"{subject} needs some text.")
    return text.strip()


def _signature() -> dict[str, Any]:
    return {"author": _author(), "time": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}


def _author() -> str:
    try:
        return os.environ.get("HEADWATER_AUTHOR") or getpass.getuser()
    except (KeyError, OSError):
        return ""
