"""The filter language of the UI, `events --filter` and expectations, such as `tool:Bash status:error text:/exit/`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple
from datetime import UTC, datetime, time
from functools import cached_property

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import UNZONED, Event, Kind
from headwater.graph.filter_syntax import FilterValue, split_terms
from headwater.graph.findings import Fault, Finding, Severity
from headwater.graph.run import Run
from headwater.graph.text_pattern import TextPattern
from headwater.graph.tools.attempts import attempts
from headwater.graph.tools.failures import Failure, failures
from headwater.graph.tools.outcomes import Outcome
from headwater.graph.tools.purposes import Purpose, purpose
from headwater.graph.tools.shell import command_of

FindingsByEvent = Mapping[str, Sequence[Finding]]
TimeParser = Callable[[str], datetime]

# The fields whose values come from a fixed list. The start of a name is enough.
CHOICES: dict[str, tuple[str, ...]] = {
    "kind": tuple(Kind),
    "status": ("ok", "error", "empty", "unresolved"),
    "effect": (Purpose.READ, Purpose.WRITE),
    "finding": ("any", *Severity, *Fault),
}
_WORD_START = r"(?:(?<![^\W_])|(?-i:(?<=[a-z0-9])(?=[A-Z])))"  # In `s3_delete` and in `MultiEdit`.
_TIME_OF_DAY = re.compile(r"\d\d?(:\d\d){1,2}(\.\d+)?(Z|[+-][\d:]+)?")


class EventFields:
    """What filters read of a run's events. Each part is worked out when it is first needed."""

    def __init__(self, run: Run, findings: Callable[[], FindingsByEvent] = dict) -> None:
        self.run, self._find_findings = run, findings

    @cached_property
    def _findings(self) -> FindingsByEvent:
        return self._find_findings()

    @cached_property
    def _failures(self) -> dict[str, Failure]:
        return {failure.event.id: failure for failure in failures(self.run)}

    def texts(self, field: str, event: Event) -> list[str]:
        """Return the event's texts for a field that is matched by pattern."""
        if field == "text":
            return [event.text, *other_texts(event)]
        if field == "call":
            call = attempts(self.run)[event.id].call if event.kind is Kind.TOOL_RESULT else event
            return [*self.texts("text", call), command_of(call) or ""] if call and call.kind is Kind.TOOL_CALL else []
        if field == "tool" and not event.tool and event.kind is Kind.TOOL_RESULT:
            return [attempts(self.run)[event.id].tool]
        return [name] if (name := getattr(event, field)) else []

    def choices(self, field: str, event: Event) -> set[str]:
        """Return the names in `CHOICES[field]` that are true of the event."""
        if field == "kind":
            return {event.kind}
        if field == "finding":
            return {name for found in self._findings.get(event.id, ()) for name in ("any", found.kind, found.severity)}
        if field == "status":
            return self._statuses(event)
        if event.kind is Kind.TOOL_RESULT:
            return {attempts(self.run)[event.id].purpose}
        return {purpose(event)} if event.kind is Kind.TOOL_CALL else set()

    def _statuses(self, event: Event) -> set[str]:
        failure = self._failures.get(event.id)
        if failure or event.failed:
            return {"error", "unresolved"} if failure and failure.is_unresolved else {"error"}
        if event.kind is Kind.TOOL_RESULT:
            return {"ok", "empty"} if attempts(self.run)[event.id].outcome is Outcome.EMPTY else {"ok"}
        return {"ok"} if event.status == "ok" or event.kind is Kind.RECEIPT else set()


def other_texts(event: Event) -> list[str]:
    """Return an event's content outside its `text`: value, arguments, claims, brief and delivered paths."""
    values = (event.value, *(event.arguments or {}).values())
    return [
        *(str(value) for value in values if value is not None),
        *(claim.text for claim in event.claims),
        *event.unmet,
        *filter(None, astuple(event.brief) if event.brief else ()),
        *(artifact.path for artifact in event.artifacts or ()),
    ]


def findings_by_event(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """Return, for each event, the findings that quote it."""
    involved: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        for id in finding.events:
            involved[id].append(finding)
    return dict(involved)


def _is_in_time(field: str, bound: datetime | time, event: Event) -> bool:
    """Return whether `after:` or `before:` holds, bound included. A bound with no zone is in the event's own zone."""
    if event.time is None:
        return False
    moment = event.time.replace(tzinfo=event.time.tzinfo or UTC)
    moment = moment if bound.microsecond else moment.replace(microsecond=0)
    limit = datetime.combine(moment, bound) if isinstance(bound, time) else bound
    limit = limit.replace(tzinfo=limit.tzinfo or moment.tzinfo)
    return moment >= limit if field == "after" else moment <= limit


_Test = TextPattern | frozenset[str] | datetime | time  # What one value asks for: a pattern, choices or a time.


def _holds(field: str, test: _Test, event: Event, fields: EventFields) -> bool:
    if isinstance(test, TextPattern):
        return any(map(test.search, fields.texts(field, event)))
    if isinstance(test, frozenset):
        return not test.isdisjoint(fields.choices(field, event))
    return _is_in_time(field, test, event)


class Filter:
    """A parsed filter. Every field must hold, by any one of its values; each `text:` term must hold by itself."""

    def __init__(self, query: str, parse_time: TimeParser = datetime.fromisoformat) -> None:
        self.query = query.strip()
        self._required: dict[str, list[tuple[str, _Test]]] = {}
        self._excluded: list[tuple[str, _Test]] = []
        for index, term in enumerate(split_terms(query)):
            group = f"text {index}" if term.field == "text" else term.field
            tests = self._excluded if term.negated else self._required.setdefault(group, [])
            tests += ((term.field, _test(term.field, value, parse_time)) for value in term.values)

    def __str__(self) -> str:
        return self.query

    def matches(self, event: Event, fields: EventFields) -> bool:
        holds_all = all(any(_holds(*test, event, fields) for test in tests) for tests in self._required.values())
        return holds_all and not any(_holds(*test, event, fields) for test in self._excluded)

    def select(self, fields: EventFields) -> list[Event]:
        """Return the run's own events that match, in causal order."""
        return [event for event in fields.run.events if self.matches(event, fields)]

    def matched_span(self, event: Event) -> tuple[int, int] | None:
        """Return where in the event's text the first `text:` term matches."""
        tests = (test for tests in self._required.values() for field, test in tests if field in ("text", "call"))
        found = (test.search(event.text) for test in tests if isinstance(test, TextPattern))
        return next((match.span() for match in found if match), None)


def _test(field: str, value: FilterValue, parse_time: TimeParser) -> _Test:
    if field in CHOICES:
        return _choices(field, value.text)
    if field in ("after", "before"):
        return _time_bound(value.text, parse_time)
    if value.is_regex:
        return TextPattern(value.text)
    literal = TextPattern.literal(value.text)
    starts_a_word = field == "tool" and value.text[0].isascii() and value.text[0].isalnum()
    return TextPattern(_WORD_START + literal.expression) if starts_a_word else literal


def _choices(field: str, prefix: str) -> frozenset[str]:
    """Return the field's names that start with `prefix`. Raise HeadwaterError if there is none."""
    wanted = prefix.casefold().replace("_", "-")
    if found := frozenset(name for name in CHOICES[field] if name.replace("_", "-").startswith(wanted)):
        return found
    raise HeadwaterError(f"“{field}:{prefix}” is none of {', '.join(CHOICES[field])}.")


def _time_bound(text: str, parse_time: TimeParser) -> datetime | time:
    try:
        if _TIME_OF_DAY.fullmatch(text):
            return time.fromisoformat(text if text[2] == ":" else f"0{text}")
        bound = parse_time(text)
    except ValueError as error:
        raise HeadwaterError(f"“{text}” is not a time such as 09:30 or 2026-09-15T09:30: {error}.") from None
    return bound.replace(tzinfo=None) if bound.tzname() == UNZONED else bound
