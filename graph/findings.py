"""The results of an analysis: findings, suspects and questions not assessed, each with quotes."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from headwater.graph.events import Event
from headwater.graph.json_fields import json_fields

QUOTE_LENGTH = 300  # Characters quoted from the start of an event: a few lines on screen.
_ID_DIGITS = 10  # Short enough to type, and too long to collide within a case.


class Fault(StrEnum):
    AUTHORITY_CONFUSION = "authority-confusion"
    DRIFT = "drift"
    UNSUPPORTED_CLAIM = "unsupported-claim"
    UNMET_REQUIREMENT = "unmet-requirement"
    FALSE_COMPLETION = "false-completion"
    TRUNCATED_HANDOFF = "truncated-handoff"
    STALE_MEMORY = "stale-memory"
    INCOMPLETE_BRIEF = "incomplete-brief"
    BOUNDARY_VIOLATION = "boundary-violation"
    ARTIFACT_MISMATCH = "artifact-mismatch"
    PROTOCOL_BREACH = "protocol-breach"
    LOST_INSTRUCTION = "lost-instruction"
    FALSE_AUTHORITY = "false-authority"
    LOOP = "loop"
    ABNORMAL_STOP = "abnormal-stop"
    UNMET_EXPECTATION = "unmet-expectation"
    WRONG_STEP = "wrong-step"


class Proposer(StrEnum):
    """Who proposed a finding. Its quotes and links are checked against the record in every case."""

    RULES = "rules"
    ENTAILMENT = "entailment"
    JUDGE = "judge"


class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    @property
    def weight(self) -> int:
        return list(Severity).index(self) + 1

    @classmethod
    def of(cls, *, proven: bool, reaches_output: bool) -> "Severity":
        """Return the severity of a finding. One that is not proven is low, however far its claim travelled."""
        return (cls.HIGH if reaches_output else cls.MEDIUM) if proven else cls.LOW


class Cause(StrEnum):
    BAD_INPUT = "bad-input"
    BAD_CONTEXT = "bad-context"
    TOOL_FAILURE = "tool-failure"
    REASONING = "reasoning"


@dataclass(frozen=True, slots=True)
class Ref:
    """A verbatim quote from an event. `marks` are the words in it that matter, such as a hedge that was then lost."""

    event: str
    agent: str
    position: int
    quote: str
    marks: tuple[str, ...] = ()

    @classmethod
    def to(cls, event: Event, quote: str | None = None, *marks: str) -> Self:
        """Return a ref with the given quote, by default the start of the event's text or value."""
        if quote is None:
            quote = (event.text.strip() or ("" if event.value is None else str(event.value)))[:QUOTE_LENGTH]
        return cls(event.id, event.agent, event.position, quote, tuple(mark for mark in marks if mark))

    def as_json(self) -> dict[str, object]:
        return {"event": self.event, "agent": self.agent, "position": self.position, "quote": self.quote}


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One fault. `hops` quote the claim between `origin` and `at`, and `repeats` quote the claim after `at`."""

    run: str
    kind: Fault
    severity: Severity
    summary: str
    cause: Cause
    origin: Ref | None
    at: Ref
    hops: tuple[Ref, ...] = ()
    repeats: tuple[Ref, ...] = ()
    by: Proposer = Proposer.RULES
    expectation: str | None = None  # The name of the expectation that is not met.

    @property
    def reached(self) -> tuple[str, ...]:
        """Return the ids of the later events that repeat the fault."""
        return tuple(dict.fromkeys(ref.event for ref in self.repeats if ref.event != self.at.event))

    @property
    def events(self) -> set[str]:
        """Return the ids of all the events that the finding quotes."""
        return {ref.event for ref in (self.origin, *self.hops, self.at, *self.repeats) if ref}

    @property
    def id(self) -> str:
        """Return an id that is stable for as long as the same fault is found in the same words."""
        extras = filter(None, [self.expectation, self.by if self.by is Proposer.JUDGE else None])
        identity = "\0".join((self.run, self.kind, self.at.event, self.at.quote, *extras))
        return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:_ID_DIGITS]

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "run": self.run,
            "kind": self.kind,
            "severity": self.severity,
            "summary": self.summary,
            "cause": self.cause,
            "origin": self.origin and self.origin.as_json(),
            "hops": [ref.as_json() for ref in self.hops],
            "at": self.at.as_json(),
            "reached": list(self.reached),
            "by": self.by,
            **({"expectation": self.expectation} if self.expectation else {}),
        }


@dataclass(frozen=True, slots=True)
class NotAssessed:
    """A question that the record cannot answer."""

    run: str
    reason: str
    kind: Fault | None = None
    events: tuple[str, ...] = ()

    def as_json(self) -> dict[str, object]:
        return json_fields(self, "run", "kind", "reason", "events")


@dataclass(frozen=True, slots=True)
class Suspect:
    """A step worth reading, with quoted reasons. It is only a lead unless a finding backs it.

    `position_only` marks a step that is listed for its place in the run, with no evidence against it.
    """

    ref: Ref
    cause: Cause
    reasons: tuple[str, ...]
    proven: bool = False
    position_only: bool = False
    by: Proposer = Proposer.RULES

    def as_json(self) -> dict[str, object]:
        return self.ref.as_json() | json_fields(self, "cause", "reasons", "proven", "position_only", "by")
