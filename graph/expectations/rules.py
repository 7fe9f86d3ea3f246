"""The forms that an expectation can take. A rule's fields are its keys in the file, and the first names the form."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from headwater.graph.analysis import Analysis
from headwater.graph.events import Event, Kind
from headwater.graph.expectations.results import Breach, Undecided
from headwater.graph.expectations.sourced import unsourced_statements
from headwater.graph.filters import EventFields, Filter, findings_by_event, other_texts
from headwater.graph.findings import QUOTE_LENGTH, Fault, Ref, Severity
from headwater.graph.grouping import group_by

_CONTEXT_CHARACTERS = 80  # Quoted before a match: about one line on screen.

# None means that the rule had no event to judge.
Problems = Sequence[Breach | Undecided] | None


class CheckedRun:
    """A run that rules are checked against."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.run = analysis, analysis.run
        self.fields = EventFields(self.run, lambda: findings_by_event(analysis.findings))

    def select(self, wanted: Filter) -> list[Event]:
        return wanted.select(self.fields)

    def latest_upstream(self, wanted: Filter) -> dict[str, int]:
        """Return, for each event, the rank of the latest match among its ancestors, or -1 if none matches."""
        latest: dict[str, int] = {}
        passed_on: dict[str, int] = {}
        for rank, event in enumerate(self.run.ordered):
            latest[event.id] = max((passed_on[id] for id in self.run.inputs[event.id]), default=-1)
            passed_on[event.id] = rank if wanted.matches(event, self.fields) else latest[event.id]
        return latest


@dataclass(frozen=True, slots=True)
class Never:
    never: Filter

    def check(self, checked: CheckedRun) -> Problems:
        return [
            Breach(_quote(event, self.never), f"{_describe(event)} matches `{self.never}`")
            for event in checked.select(self.never)
        ]


@dataclass(frozen=True, slots=True)
class Some:
    some: Filter
    at_most: int | None = None
    at_least: int = 1

    def check(self, checked: CheckedRun) -> Problems:
        matches = checked.select(self.some)
        count = {0: "no event matches", 1: "1 event matches"}.get(len(matches), f"{len(matches):,} events match")
        reason = f"{count} `{self.some}`"
        if len(matches) < self.at_least:
            needed = f", and at least {self.at_least:,} should" if self.at_least > 1 else ""
            return [Breach(Ref.to(checked.run.events[-1]), reason + needed)]
        if self.at_most is None:
            return []
        reason += f", and at most {self.at_most:,} may"
        if {Kind.TOOL_CALL, Kind.TOOL_RESULT} <= {event.kind for event in matches}:
            reason += " (calls and results both count; add kind:tool_call to count calls)"
        return [Breach(_quote(event, self.some), reason) for event in matches[self.at_most :]]


@dataclass(frozen=True, slots=True)
class Each:
    """Every match has a match of `after` upstream, later than any of `since`, and a match of `then` downstream."""

    each: Filter
    after: Filter | None = None
    since: Filter | None = None
    then: Filter | None = None

    def check(self, checked: CheckedRun) -> Problems:
        if not (matches := checked.select(self.each)):
            return None
        return [
            *(self._not_preceded(checked, matches, self.after) if self.after else ()),
            *(self._not_followed(checked, matches, self.then) if self.then else ()),
        ]

    def _not_preceded(self, checked: CheckedRun, matches: list[Event], after: Filter) -> Iterable[Breach]:
        run, required = checked.run, checked.latest_upstream(after)
        resets = checked.latest_upstream(self.since) if self.since else {}
        first = next((event for event in run.ordered if after.matches(event, checked.fields)), None)
        for event in matches:
            at, reason = _quote(event, self.each), f"{_describe(event)} has no `{after}` upstream"
            if required[event.id] < resets.get(event.id, -1):
                reset = run.ordered[resets[event.id]]
                yield Breach(at, f"{reason} since the last `{self.since}`", (Ref.to(reset),))
            elif required[event.id] < 0 and first and run.rank[first.id] < run.rank[event.id]:
                yield Breach(at, f"{reason}; {first.id} matches and came earlier, but no link leads from there")
            elif required[event.id] < 0:
                yield Breach(at, reason)

    def _not_followed(self, checked: CheckedRun, matches: list[Event], then: Filter) -> Iterable[Breach]:
        followed: set[str] = set()
        for event in reversed(checked.run.ordered):
            if event.id in followed or then.matches(event, checked.fields):
                followed.update(checked.run.inputs[event.id])
        for event in matches:
            if event.id not in followed:
                yield Breach(_quote(event, self.each), f"{_describe(event)} has no `{then}` downstream")


@dataclass(frozen=True, slots=True)
class Last:
    """The last match also matches a second filter, as in "the last test run passes"."""

    last: Filter
    matches: Filter

    def check(self, checked: CheckedRun) -> Problems:
        if not (events := checked.select(self.last)):
            return None
        reason = f"{_describe(events[-1])} is the last `{self.last}`, and does not match `{self.matches}`"
        return [] if self.matches.matches(events[-1], checked.fields) else [Breach(Ref.to(events[-1]), reason)]


@dataclass(frozen=True, slots=True)
class Distinct:
    """No agent makes the same matching call, or says the same thing, more than `at_most` times."""

    distinct: Filter
    at_most: int = 1

    def check(self, checked: CheckedRun) -> Problems:
        groups = identical_events(checked.select(self.distinct))
        return [breach for group in groups for breach in self._excess(group)] if groups else None

    def _excess(self, group: list[Event]) -> Iterable[Breach]:
        reason = f"{_describe(group[0])} occurs {len(group):,} times unchanged, and at most {self.at_most:,} may"
        return (Breach(Ref.to(event), reason, (Ref.to(group[0]),)) for event in group[self.at_most :])


@dataclass(frozen=True, slots=True)
class Sourced:
    sourced: Filter

    def check(self, checked: CheckedRun) -> Problems:
        events = checked.select(self.sourced)
        return list(unsourced_statements(checked.analysis, events)) if events else None


@dataclass(frozen=True, slots=True)
class NoFinding:
    """The detectors report no finding of one kind at an event that matches `where`."""

    no_finding: Fault
    where: Filter | None = None
    min_severity: Severity = Severity.MEDIUM

    def check(self, checked: CheckedRun) -> Problems:
        breaches = [
            Breach(found.at, found.summary.rstrip("."), tuple(filter(None, [found.origin])), found.cause)
            for found in checked.analysis.findings
            if found.kind is self.no_finding and found.severity.weight >= self.min_severity.weight
            if not self.where or self.where.matches(checked.run[found.at.event], checked.fields)
        ]
        gaps = (gap for gap in checked.analysis.not_assessed if gap.kind is self.no_finding)
        return [*breaches, *(Undecided(gap.reason, gap.events) for gap in gaps)]


ExpectationRule = Never | Some | Each | Last | Distinct | Sourced | NoFinding
RULES: tuple[type[ExpectationRule], ...] = (Never, Some, Each, Last, Distinct, Sourced, NoFinding)


def identical_events(events: Iterable[Event]) -> list[list[Event]]:
    """Return the events in groups that have the same agent, kind, tool and content."""
    groups = group_by(events, lambda e: (e.agent, e.kind, e.tool, " ".join(e.text.split()), *other_texts(e)))
    return list(groups.values())


def _describe(event: Event) -> str:
    noun = {Kind.TOOL_CALL: "call", Kind.TOOL_RESULT: "result"}.get(event.kind, event.kind.replace("_", " "))
    return f"{event.agent}'s {event.tool} {noun}" if event.tool else f"{event.agent}'s {noun}"


def _quote(event: Event, wanted: Filter) -> Ref:
    """Return a quote of the text that the filter matched, or else of the event's start."""
    if not (span := wanted.matched_span(event)):
        return Ref.to(event)
    start = max(span[0] - _CONTEXT_CHARACTERS, event.text.rfind("\n", 0, span[0]) + 1)
    quote = event.text[start : start + QUOTE_LENGTH]
    return Ref.to(event, quote.strip(), quote[span[0] - start : span[1] - start])
