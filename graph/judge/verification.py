"""Checks an answer against the record: each event exists, each quote is verbatim, and each origin is upstream."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar

from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Proposer, Ref, Severity, Suspect
from headwater.graph.grouping import unique_by
from headwater.graph.judge.schema import KINDS, MAX_CITATIONS, MAX_FINDINGS, MAX_SUSPECTS, Opinion
from headwater.graph.judge.transcript import CitationError, Transcript, quoted
from headwater.graph.run import Run

MARK = "Judge: "  # Starts each sentence of the judge's, so that it is known as such wherever it is shown.
_SENTENCE_LENGTH, _PARAGRAPH_LENGTH = 480, 4000  # Characters kept of the judge's prose.
_NEED_ORIGIN = (Fault.AUTHORITY_CONFUSION, Fault.DRIFT, Fault.LOST_INSTRUCTION, Fault.FALSE_AUTHORITY, Fault.LOOP)
# Here the origin is only compared with the fault, and the agent need not have read it.
_ORIGIN_MAY_BE_UNREAD = (Fault.STALE_MEMORY, Fault.LOOP)

T = TypeVar("T")
ChoiceT = TypeVar("ChoiceT", bound=StrEnum)


@dataclass(frozen=True, slots=True)
class FindingOpinion:
    """The judge's opinion of the rules' finding with the id `finding`."""

    finding: str
    view: Opinion
    reason: str


@dataclass(frozen=True, slots=True)
class Review:
    """The verified part of the judge's answer on a run. `account` is its own prose, which nothing checks."""

    account: str
    findings: tuple[Finding, ...]
    suspects: tuple[Suspect, ...]
    views: tuple[FindingOpinion, ...]


class Verifier:
    """Verifies one answer, and lists in `problems` each part that fails."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript, self._run = transcript, transcript.run
        self.problems: list[str] = []

    def review(self, answer: Mapping[str, Any], finding_ids: Mapping[str, str]) -> Review:
        """Return the verified parts of a review. `finding_ids` gives the id of each rule's finding by its label."""
        findings = self._each(answer.get("findings"), "finding", self._finding, MAX_FINDINGS)
        suspects = self._each(answer.get("suspects"), "suspect", self._suspect, MAX_SUSPECTS)
        views = self._each(answer.get("views"), "view", lambda item: self._view(item, finding_ids), len(finding_ids))
        return Review(
            account=self.prose(answer.get("account"), _PARAGRAPH_LENGTH),
            findings=unique_by(findings, lambda finding: finding.id),
            suspects=unique_by(suspects, lambda suspect: suspect.ref.event),
            views=unique_by(views, lambda view: view.finding),
        )

    def citations(self, items: object) -> tuple[Ref, ...]:
        return tuple(dict.fromkeys(self._each(items, "citation", self._ref, MAX_CITATIONS)))

    def prose(self, text: object, length: int = _PARAGRAPH_LENGTH) -> str:
        """Return the judge's words on one line, with event ids in place of labels."""
        line = " ".join(text.split()) if isinstance(text, str) else ""
        line = self._transcript.with_ids(line.encode(errors="replace").decode())
        return line if len(line) <= length else f"{line[: length - 1]}…"

    def _each(self, items: object, noun: str, verify: Callable[[Mapping[str, Any]], T], most: int) -> list[T]:
        """Return the items that pass verification, of the first `most`."""
        verified: list[T] = []
        listed = items if isinstance(items, list) and most else []
        for number, item in enumerate(listed[:most], 1):
            try:
                verified.append(verify(_as_object(item)))
            except CitationError as error:
                self.problems.append(f"{noun} {number}: {error}")
        if len(listed) > most:
            self.problems.append(f"{noun}s after the first {most}: there are too many")
        return verified

    def _ref(self, item: object) -> Ref:
        citation = _as_object(item)
        return self._transcript.cite(citation.get("event"), citation.get("quote"))

    def _finding(self, item: Mapping[str, Any]) -> Finding:
        kind, at = _choice(item, "kind", KINDS), self._ref(item.get("at"))
        origin = self._ref(item["origin"]) if item.get("origin") else None
        if origin is None and kind in _NEED_ORIGIN:
            raise CitationError(f"a finding of the kind {kind} needs an origin")
        if origin and not _can_be_origin(self._run, kind, self._run[origin.event], self._run[at.event]):
            labels = self._transcript.labels
            raise CitationError(f"its origin {labels[origin.event]} is not upstream of {labels[at.event]}")
        return Finding(
            run=self._run.id,
            kind=kind,
            severity=_choice(item, "severity", Severity),
            summary=self._sentence(item, "summary"),
            cause=_cause(item),
            origin=origin,
            at=at,
            repeats=self._repeats(item.get("reached"), at),
            by=Proposer.JUDGE,
        )

    def _repeats(self, items: object, at: Ref) -> tuple[Ref, ...]:
        """Return the later mentions that hold. The finding stands without the others."""

        def downstream(item: Mapping[str, Any]) -> Ref:
            ref, labels = self._ref(item), self._transcript.labels
            if not self._run.reaches(at.event, ref.event):
                raise CitationError(f"{labels[ref.event]} is not downstream of {labels[at.event]}")
            return ref

        refs = self._each(items, "`reached` entry", downstream, MAX_CITATIONS)
        return tuple(sorted(refs, key=lambda ref: self._run.rank[ref.event]))

    def _suspect(self, item: Mapping[str, Any]) -> Suspect:
        return Suspect(self._ref(item), _cause(item), (self._sentence(item, "reason"),), by=Proposer.JUDGE)

    def _view(self, item: Mapping[str, Any], finding_ids: Mapping[str, str]) -> FindingOpinion:
        label = str(item.get("finding"))
        if label not in finding_ids:
            raise CitationError(f"the rules have no finding {quoted(label)}")
        reason = self.prose(item.get("reason"), _SENTENCE_LENGTH)
        return FindingOpinion(finding_ids[label], _choice(item, "view", Opinion), reason)

    def _sentence(self, item: Mapping[str, Any], name: str) -> str:
        if text := self.prose(item.get(name), _SENTENCE_LENGTH + len(MARK)).removeprefix(MARK):
            return MARK + text
        raise CitationError(f"it has no {name}")


def _can_be_origin(run: Run, kind: Fault, origin: Event, at: Event) -> bool:
    """Return whether `origin` is upstream of `at`. The user's words and settings hold for all that comes later."""
    needs_no_link = origin.by_human or origin.kind is Kind.CONFIG or kind in _ORIGIN_MAY_BE_UNREAD
    return run.reaches(origin.id, at.id) or (needs_no_link and run.rank[origin.id] < run.rank[at.id])


def _as_object(item: object) -> Mapping[str, Any]:
    if not isinstance(item, dict):
        raise CitationError("an object is missing, or is not of the form described")
    return item


def _choice(item: Mapping[str, Any], name: str, choices: Iterable[ChoiceT]) -> ChoiceT:
    by_word = {str(choice): choice for choice in choices}
    word = str(item.get(name)).strip().lower().replace("_", "-")
    if word not in by_word:
        raise CitationError(f"its {name} must be one of {', '.join(by_word)}")
    return by_word[word]


def _cause(item: Mapping[str, Any]) -> Cause:
    """Return the cause class. It is no evidence, so a wrong word here does not cost a finding."""
    with suppress(CitationError):
        return _choice(item, "cause", Cause)
    return Cause.REASONING
