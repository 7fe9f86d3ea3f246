"""What the user types to narrow the timeline, such as `agent:analyst kind:message after:09:00`."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, time

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Fault, Finding, Severity

FIELDS = ("agent", "kind", "finding", "after", "before")

Test = Callable[[Event], bool]
Involved = Mapping[str, Sequence[Finding]]


def passing(query: str, events: Sequence[Event], involved: Involved) -> list[int]:
    """The indices of the events that pass. Different fields must all hold; values of one field are alternatives."""
    tests: defaultdict[str, list[Test]] = defaultdict(list)
    for term in _terms(query):
        field, _, values = term.partition(":")
        if field not in FIELDS or not values:
            raise HeadwaterError(f"“{term}” is not a filter; write one of {', '.join(FIELDS)}, a colon and a value.")
        tests[field] += (_test(field, value, involved) for value in values.split(","))
    return [
        index
        for index, event in enumerate(events)
        if all(any(test(event) for test in alternatives) for alternatives in tests.values())
    ]


def _terms(query: str) -> list[str]:
    try:
        return shlex.split(query)
    except ValueError:
        raise HeadwaterError("The filter has a quotation mark that is never closed.") from None


def _test(field: str, value: str, involved: Involved) -> Test:
    wanted = value.casefold()
    if field == "agent":
        return lambda event: wanted in event.agent.casefold()
    if field == "kind":
        kinds = _starting(wanted, Kind)
        return lambda event: event.kind in kinds
    if field == "finding":
        names = _starting(wanted, ["any", *Severity, *Fault])
        return lambda event: any(names & {"any", f.kind, f.severity} for f in involved.get(event.id, ()))
    return _time_test(value, later=field == "after")


def _starting(prefix: str, names: Iterable[str]) -> set[str]:
    if found := {name for name in names if name.startswith(prefix)}:
        return found
    raise HeadwaterError(f"“{prefix}” is none of {', '.join(names)}.")


def _time_test(value: str, *, later: bool) -> Test:
    """A time of day is read on each event's own clock, as the timeline shows it."""
    try:
        bound = datetime.fromisoformat(value) if "-" in value else time.fromisoformat(value.zfill(5))
    except ValueError:
        raise HeadwaterError(f"“{value}” is not a time such as 09:30 or 2026-09-15T09:30.") from None

    def test(event: Event) -> bool:
        if event.time is None:
            return False
        moment = event.time.replace(microsecond=0, tzinfo=event.time.tzinfo or UTC)
        limit = datetime.combine(moment, bound) if isinstance(bound, time) else bound
        limit = limit.replace(tzinfo=limit.tzinfo or moment.tzinfo)
        return moment >= limit if later else moment <= limit

    return test
