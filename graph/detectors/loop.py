"""Detects a call or a handoff that is repeated with the same outcome while nothing new happens."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.claims.reports import reports
from headwater.graph.detectors.build_finding import quote_text
from headwater.graph.detectors.event_finding import event_finding
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref
from headwater.graph.run import Run
from headwater.graph.text.lang import en, zh
from headwater.graph.text.prefilter import FilteredPattern
from headwater.graph.tools.attempts import Attempt, attempts
from headwater.graph.tools.outcomes import Outcome
from headwater.graph.tools.purposes import Purpose

_MIN_ROUNDS = 4  # Three tries are an ordinary retry policy.
_MIN_WAITING_ROUNDS = 8  # Polling a job, or backing off from a rate limit, takes more.
_COMPARED_MESSAGES = 4  # How many of an agent's latest different messages a new one is compared with.
_SAME_MESSAGE_OVERLAP = 0.6  # The share of their terms that two wordings of one message have in common.
_OPENING_WORDS = 5  # Most results that differ already do so in these, before any time or id.
_DISTINCTIVE_CHARACTERS = 100  # Look-ups that all return the same text of this length are one, however worded.
_DIGITS = re.compile(r"\d\d*")  # `re` finds a pattern much sooner if that opens with one plain character class.
_WAITING = FilteredPattern(en.WAITING, zh.WAITING, ignore_case=True)
# What differs between two runs of the same thing: the count of attempts, ids, times and durations.
_INCIDENTALS = (
    FilteredPattern(r"(?i)\b(?:try|attempt|retry|(?:request|trace|req)[_-]?id)\W{1,4}[\w-]*\d\w*|第 ?\d+ ?次"),
    FilteredPattern(r"\d(?:\d:\d\d:\d\d[\d.]*|(?<!\w.)[\d.]{0,12} ?(?i:ms|s|seconds)\b)"),
    FilteredPattern(r"(?i)\b(?!\d+\b|[a-f]+\b)[0-9a-f]{6,}\b"),
)


class _Step(NamedTuple):
    """A tool call with its result, or a handoff. Steps that are the same have equal keys: an action and its outcome."""

    event: Event
    key: tuple[Hashable, str]
    attempt: Attempt | None = None


def detect(lineage: Lineage) -> Iterator[Finding]:
    """Yield one finding for each stretch of steps in which nothing is new, and one step repeats often enough."""
    calls = _call_steps(lineage.run)
    steps = _steps(lineage, calls) if _may_loop(lineage.run, calls) else ()
    found: dict[Hashable, dict[str, _Step]] = {}
    for rounds in filter(None, _repeated_steps(steps)):
        found.setdefault(rounds[0].key, {}).update((step.event.id, step) for step in rounds)
    return (_finding(lineage.run, list(steps.values())) for steps in found.values())


def _call_steps(run: Run) -> dict[str, _Step]:
    """Return the calls by the id of their results. A result is read whole only if another one opens the same way."""
    calls = [(each, each.call, _opening(each, each.call)) for each in attempts(run).values() if each.call]
    counts = Counter(opening for _, _, opening in calls)
    steps: dict[str, _Step] = {}
    for attempt, call, opening in calls:
        result = attempt.result
        is_unknown = result.withheld or result.unread or not (call.text or call.arguments or result.text)
        outcome = result.id if counts[opening] == 1 or is_unknown else _without_incidentals(result.text)
        steps[result.id] = _Step(call, (opening[0], outcome), attempt)
    return steps


def _opening(attempt: Attempt, call: Event) -> tuple[Hashable, ...]:
    """Return the action, followed by the first words of its result."""
    text = attempt.result.text
    is_distinctive = len(text) >= _DISTINCTIVE_CHARACTERS and attempt.outcome is Outcome.OK
    arguments = None if is_distinctive and attempt.purpose is Purpose.READ else (call.text, str(call.arguments))
    words = list(takewhile(str.isalpha, text.split(maxsplit=_OPENING_WORDS)[:_OPENING_WORDS]))
    return (call.agent, call.tool, arguments), *words[:-1]  # The last may be incidental, as in "Retry 2".


def _may_loop(run: Run, calls: dict[str, _Step]) -> bool:
    """Return whether enough steps could be repeats with no new call between them. No message is read for this."""
    seen: set[Hashable] = set()
    repeats: dict[Hashable, int] = {}
    for event in run.events:
        key = calls[event.id].key if event.id in calls else (event.agent, event.to, event.kind is Kind.TASK)
        if event.id in calls and key not in seen:
            seen.add(key)
            repeats = {}
        elif (count := repeats.get(key, 0) + 1) < _MIN_ROUNDS - 1:
            repeats[key] = count
        else:
            return True
    return False


def _repeated_steps(steps: Iterable[_Step]) -> Iterator[list[_Step]]:
    """Yield the rounds of each stretch's loop, or an empty list for a stretch that has none."""
    latest: dict[Hashable, _Step] = {}
    stretch: dict[Hashable, list[_Step]] = {}
    for step in steps:
        if step.key in latest:
            stretch.setdefault(step.key, [latest[step.key]]).append(step)
        else:
            yield _loop_in(stretch, step)
            stretch = {key: rounds for key, rounds in stretch.items() if _keeps_count(rounds[0], step)}
        latest[step.key] = step
    yield _loop_in(stretch, None)


def _keeps_count(repeated: _Step, new: _Step) -> bool:
    """Return whether a step's rounds still count after a new step.

    A person may ask for a call again, but does not ask for a handoff. New words do not renew a failing call.
    """
    if new.event.by_human:
        return repeated.event.kind is Kind.TASK
    return not new.attempt and repeated.attempt is not None and repeated.attempt.outcome is Outcome.FAILED


def _loop_in(stretch: dict[Hashable, list[_Step]], following: _Step | None) -> list[_Step]:
    """Return the rounds of the most repeated step, unless the stretch was polling or retrying that got through."""
    succeeded = following and following.attempt and following.attempt.outcome is not Outcome.FAILED
    if following and succeeded and any(rounds[0].key[0] == following.key[0] for rounds in stretch.values()):
        return []
    rounds = max(stretch.values(), key=len, default=[])
    return rounds if len(rounds) >= _MIN_ROUNDS else []


def _steps(lineage: Lineage, calls: dict[str, _Step]) -> Iterator[_Step]:
    """Yield the calls, handoffs and turns of the run. What an agent says of its own calls is nothing new.

    Of several messages in a row by one agent to nobody, such as heartbeats, only the first is a turn.
    """
    run, turns = lineage.run, reports(lineage)
    said: defaultdict[Hashable, deque[Event]] = defaultdict(lambda: deque(maxlen=_COMPARED_MESSAGES))
    speaker: str | None = None
    calling: set[str] = set()  # The agents that have called a tool since their last turn.
    for event in run.events:
        if event.id in calls:
            calling.add(event.agent)
            speaker = None
            yield calls[event.id]
        elif event.by_human or event.withheld:
            speaker = event.agent
            yield _Step(event, (event.id, ""))
        elif event.kind is Kind.TASK or event.to or (event.id in turns and event.agent != speaker):
            reports_on_calls, speaker = event.agent in calling, event.agent
            calling.discard(event.agent)
            earlier = said[event.agent, event.to, event.kind is Kind.TASK]
            same = next((other for other in earlier if _says_the_same(lineage, other, event)), None)
            if not same:
                earlier.append(event)
            if same or event.kind is Kind.TASK or not reports_on_calls:
                yield _Step(event, ((same or event).id, ""))


def _says_the_same(lineage: Lineage, first: Event, second: Event) -> bool:
    """Return whether two messages have the same values and mostly the same terms."""
    if first.text == second.text:
        return first.value == second.value
    if _numbers_in(lineage, first.id) != _numbers_in(lineage, second.id):
        return False
    one, other = lineage.anchors(first.id), lineage.anchors(second.id)
    return bool(one) and len(one & other) >= _SAME_MESSAGE_OVERLAP * len(one | other)


@cached_per_lineage
def _numbers_in(lineage: Lineage, event: str) -> list[str]:
    return _DIGITS.findall(_without_incidentals(lineage.run[event].text))


def _without_incidentals(text: str) -> str:
    for pattern in _INCIDENTALS:
        text = pattern.remove(text)
    return text


def _finding(run: Run, rounds: list[_Step]) -> Finding:
    first, attempt = rounds[0].event, rounds[0].attempt
    if attempt:
        what = f"called {attempt.tool or 'a tool'} {len(rounds)} times, with the same result each time"
    else:
        what = f"sent {first.to or 'the others'} the same message {len(rounds)} times, with nothing new between"
    waits = attempt is not None and bool(_WAITING.search(f"{first.text} {attempt.result.text}"))
    summary = f"{first.agent} {what}" + (f": {quote_text(first.text)}" if first.text.strip() else ".")
    cause = Cause.TOOL_FAILURE if attempt and attempt.outcome is Outcome.FAILED else Cause.REASONING
    origin, at, *repeats = (Ref.to(step.event) for step in rounds)
    proven = not waits or len(rounds) >= _MIN_WAITING_ROUNDS
    return event_finding(run, Fault.LOOP, summary, cause, origin, at, proven=proven, repeats=repeats)
