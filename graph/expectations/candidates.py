"""Proposes expectations for a finding or a root cause, the most general first. Each must still be verified."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from headwater.graph.analysis import Analysis
from headwater.graph.claims.claim import READ_LIMIT
from headwater.graph.claims.grounding import is_agent_text
from headwater.graph.diff.normalize import agent_role
from headwater.graph.events import Event, Kind
from headwater.graph.expectations import describing as describe
from headwater.graph.expectations.rules import identical_events
from headwater.graph.expectations.sourced import UNSOURCED_FAULTS
from headwater.graph.filter_syntax import quote
from headwater.graph.filters import EventFields, Filter
from headwater.graph.findings import Fault, Finding, Severity
from headwater.graph.run import Run
from headwater.graph.text.statements import terms_in
from headwater.graph.tools.attempts import Attempt, attempts
from headwater.graph.tools.failures import failures
from headwater.graph.tools.outcomes import Outcome
from headwater.graph.tools.purposes import Purpose, is_write_call

_TRIED_WORDS = 5  # How many words or values of one event are tried, each at the cost of a pass over the runs.
_ONE_RETRY = 2  # Identical calls: the first, and one more after a passing error.
_SAME_WORDS = "It catches only these words, so replace it with a more general rule if you can."
_ANY_ARGUMENTS = "If only the arguments were wrong, add a `text:` term for them."
_SAME_JOB = "It suits reruns of this request; adjust `when` to the runs that it should cover."


@dataclass(frozen=True, slots=True)
class Candidate:
    """An expectation as its keys in the file. The breach must involve one of the events in `about`, if any."""

    keys: dict[str, str | int]
    about: frozenset[str] = frozenset()
    caveat: str = ""


Alternatives = Iterator[Candidate]


class Candidates:
    def __init__(self, incident: Analysis, good_runs: Sequence[Run]) -> None:
        self._analysis, self._run, self._good_runs = incident, incident.run, good_runs
        self._request = describe.same_request(incident.run, good_runs)

    def for_finding(self, finding: Finding) -> list[Alternatives]:
        """Return two series to take one from each: rules on what the agents do, and the detector's own verdict."""
        at = self._run[finding.at.event]
        is_reliably_detected = finding in self._analysis.findings and finding.severity is not Severity.LOW
        # With a detector to rely on, a rule for this one job is useful only if a good run can be tested against it.
        wants_job_rule = at.kind is Kind.TOOL_CALL and (self._good_runs or not is_reliably_detected)
        for_this_job = self._against_call(at) if wants_job_rule else iter(())
        return [chain(self._by_kind(finding, at), for_this_job), self._detected(finding)]

    def for_event(self, event: Event, pinned: Sequence[str] = ()) -> Alternatives:
        """Yield the rules against an event that the investigator blames. `pinned` are the words at fault, if known."""
        attempt = attempts(self._run).get(event.id)
        if event.kind is Kind.TOOL_CALL:
            yield from self._against_words(event, pinned)
            yield from self._against_call(event)
        elif attempt and attempt.outcome is not Outcome.OK:
            yield from self._against_acting_on(attempt)
            yield from self._against_failure(event)
        elif attempt and attempt.call and attempt.purpose is Purpose.WRITE:
            yield from self._against_call(attempt.call)
        elif event.failed:
            yield from self._against_failure(event)
        elif is_agent_text(event):
            yield from self._sourced(event)
            for finding in self._analysis.findings:
                if finding.severity is not Severity.LOW and event.id in finding.events:
                    yield from self._detected(finding)
            yield from self._skipped_steps()
            for failure in self._unresolved_failures(event)[-1:]:
                yield from self._against_failure(failure.result)
        yield from self._against_words(event, pinned)
        yield from self._against_content(event)

    def for_answer(self, expected: str) -> Alternatives:
        keys = {"some": f"{describe.answers(self._run)} text:{quote(expected)}"}
        yield self._for_this_job(f"The answer has “{expected}”", keys)

    def _by_kind(self, finding: Finding, at: Event) -> Alternatives:
        origin = finding.origin and self._run[finding.origin.event]
        if origin and (attempt := attempts(self._run).get(origin.id)) and attempt.outcome is not Outcome.OK:
            yield from self._against_acting_on(attempt)
        if finding.kind in UNSOURCED_FAULTS:
            yield from self._sourced(at)
        elif finding.kind is Fault.LOOP:
            yield from self._against_repeats(at)
        elif finding.kind is Fault.ABNORMAL_STOP:
            yield from self._against_failure(at)
            yield Candidate({"name": "The run ends with an answer", "some": "kind:output"})
        elif finding.origin and origin and finding.kind is Fault.LOST_INSTRUCTION:
            yield from self._instruction_kept(origin, finding.origin.quote, at)
        elif finding.origin and origin and finding.kind is Fault.BOUNDARY_VIOLATION and at.kind is Kind.TOOL_CALL:
            yield from self._ban_kept(origin, finding.origin.quote, at)

    def _detected(self, finding: Finding) -> Alternatives:
        at, about = self._run[finding.at.event], frozenset({finding.at.event})
        keys: dict[str, str | int] = {"name": f"No {finding.kind} finding", "no_finding": finding.kind}
        if finding.severity is Severity.LOW:
            keys["min_severity"] = Severity.LOW
        else:
            yield Candidate(keys, about)
        name = f"No {finding.kind} finding at {agent_role(at.agent)}"
        yield Candidate(keys | {"name": name, "where": describe.by_agent(at)}, about)

    def _sourced(self, event: Event) -> Alternatives:
        chains = (finding.events for finding in self._analysis.findings if event.id in finding.events)
        about = frozenset({event.id}.union(*chains))
        yield Candidate({"name": "What the answer states is sourced", "sourced": describe.answers(self._run)}, about)
        name = f"What {agent_role(event.agent)} states is sourced"
        yield Candidate({"name": name, "sourced": describe.like(event)}, about)

    def _against_acting_on(self, failed: Attempt) -> Alternatives:
        """Yield the rule that the first change made downstream of a failed step needs that step to succeed."""
        for call in filter(is_write_call, self._run.downstream(failed.result.id)):
            if describe.operation(call) != _operation(failed):
                yield _prerequisite(call, failed)
                return

    def _against_failure(self, event: Event) -> Alternatives:
        attempt, about = attempts(self._run).get(event.id), frozenset({event.id})
        same = describe.results_like(attempt) if attempt else describe.like(event)
        name = _operation(attempt) if attempt else agent_role(event.agent)
        yield Candidate({"name": f"Every failure of {name} is resolved", "never": f"{same} status:unresolved"}, about)
        if attempt and attempt.outcome is Outcome.EMPTY:
            keys = {"last": same, "matches": "status:ok -status:empty"}
            yield self._for_this_job(f"The last {name} finds something", keys)
        line = next((failure.line for failure in failures(self._run) if failure.event is event), event.text)
        if text := describe.error_text(line):
            yield Candidate({"name": f"{name} does not fail in this way", "never": f"{same} {text}"}, about)

    def _unresolved_failures(self, event: Event) -> list[Attempt]:
        """Return the attempts upstream of an event that failed and were never resolved."""
        unresolved = (failure.attempt for failure in failures(self._run) if failure.is_unresolved)
        return [attempt for attempt in unresolved if attempt and self._run.reaches(attempt.result.id, event.id)]

    def _against_call(self, call: Event) -> Alternatives:
        same, name = describe.calls_like(call), describe.operation(call)
        reads = (attempt for attempt in self._unresolved_failures(call) if attempt.purpose is not Purpose.WRITE)
        failed = [attempt for attempt in reads if _operation(attempt) != name]
        if failed and is_write_call(call):
            yield _prerequisite(call, failed[-1])
        good_calls = [(good, Filter(same).select(EventFields(good))) for good in self._good_runs]
        for good, calls in good_calls:
            yield from (_prerequisite(call, step) for first in calls[:1] for step in _steps_before(good, first))
        good_values = {value for _, calls in good_calls for good in calls for value in describe.argument_values(good)}
        values = [value for value in describe.argument_values(call) if value not in good_values][:_TRIED_WORDS]
        never = self._for_this_job(f"No call of {name}", {"never": same}, call, _ANY_ARGUMENTS)
        if self._good_runs or (is_write_call(call) and not _edits_a_file(call)):
            yield never
        if most := max((len(calls) for _, calls in good_calls), default=0):
            keys: dict[str, str | int] = {"some": same, "at_least": 0, "at_most": most}
            yield self._for_this_job(f"No more calls of {name} than {most}", keys, call)
        for value in values:
            yield self._for_this_job(f"No call of {name} with {value}", {"never": f"{same} text:{quote(value)}"}, call)
        yield never

    def _against_repeats(self, event: Event) -> Alternatives:
        attempt = attempts(self._run).get(event.id)
        event = (attempt and attempt.call) or event
        is_call = event.kind is Kind.TOOL_CALL
        same = describe.calls_like(event) if is_call else describe.like(event)
        name = f"call of {describe.operation(event)}" if is_call else f"{event.kind} from {agent_role(event.agent)}"
        good = [Filter(same).select(EventFields(run)) for run in self._good_runs]
        limit = max([_ONE_RETRY, *(len(group) for events in good for group in identical_events(events))])
        yield Candidate({"name": f"The same {name} at most {limit} times", "distinct": same, "at_most": limit})
        if most := max(map(len, good), default=0):
            yield self._for_this_job(f"A {name} at most {most} times", {"some": same, "at_least": 0, "at_most": most})

    def _instruction_kept(self, origin: Event, instruction: str, handoff: Event) -> Alternatives:
        """Yield rules that some handoff like this one holds a word of the instruction, wherever that is given."""
        same = describe.like(handoff) + (f" to:{quote(agent_role(handoff.to))}" if handoff.to else "")
        # A good handoff may reword anything but a name, so other words are used only if a good run can confirm them.
        words = [word for word in describe.key_words(instruction) if self._good_runs or not word.isalpha()]
        for word in words[:_TRIED_WORDS]:
            name, text = f"{agent_role(handoff.agent)} passes on the instruction about “{word}”", f"text:{quote(word)}"
            keys: dict[str, str | int] = {"name": name, "when": f"{describe.like(origin)} {text}"}
            yield Candidate(keys | {"some": f"{same} {text}"}, caveat=_SAME_WORDS)

    def _ban_kept(self, origin: Event, ban: str, call: Event) -> Alternatives:
        """Yield rules against the call, on what both the ban and the call name, wherever that ban is given."""
        same, name, about = describe.calls_like(call), describe.operation(call), frozenset({call.id})
        named = [word for word in describe.key_words(ban) if word.lower() in call.text.lower()]
        for word in named[:_TRIED_WORDS]:
            text = f"text:{quote(word)}"
            keys: dict[str, str | int] = {"when": f"{describe.like(origin)} {text}", "never": f"{same} {text}"}
            yield Candidate({"name": f"No call of {name} on {word}", **keys}, about)
        if origin.allowed_tools is not None and call.tool not in origin.allowed_tools:
            keys = {"name": f"{agent_role(call.agent)} does not call {name}"}
            yield Candidate(keys | {"never": f"{same} {describe.by_agent(call)}"}, about)

    def _skipped_steps(self) -> Alternatives:
        """Yield a rule for each step that a good run took before its answer."""
        for good in self._good_runs[:1]:
            for step in _steps_before(good, good.output):
                yield self._for_this_job(f"{_operation(step)} succeeds", {"some": _succeeded(step)})

    def _against_content(self, event: Event) -> Alternatives:
        """Yield rules against a stored value, or against the values and words that the event brought into the run."""
        if event.key and isinstance(event.value, str | int | float) and (value := str(event.value).strip()):
            never = f"kind:{event.kind} key:{quote(event.key)} text:{quote(value)}"
            yield Candidate({"name": f"{event.key} is not {value}", "never": never}, frozenset({event.id}), _SAME_WORDS)
        run, claims = self._run, self._analysis.lineage.claims(event.id)
        earlier = "\n".join(other.text for other in run.ordered[: run.rank[event.id]]).lower()
        values = [value.text.strip("`\"'") for claim in claims for value in claim.statement.specifics]
        distinctive = (text for text in dict.fromkeys(values) if len(text) >= describe.MIN_VALUE_CHARACTERS)
        for text in [t for t in distinctive if t.lower() not in earlier and t in run.output.text][:_TRIED_WORDS]:
            keys = {"never": f"{describe.answers(run)} text:{quote(text)}"}
            yield self._for_this_job(f"The answer does not have “{text}”", keys, caveat=_SAME_WORDS)
        answered = terms_in(run.output.text[:READ_LIMIT])
        by_influence = sorted(claims, key=lambda claim: -len(claim.statement.terms & answered))
        phrases = (describe.opening_words(claim.statement.text) for claim in by_influence)
        new_phrases = [text for text in dict.fromkeys(phrases) if text and text.lower() not in earlier]
        yield from self._against_words(event, new_phrases)

    def _against_words(self, event: Event, phrases: Sequence[str]) -> Alternatives:
        """Yield rules that no event of this kind by this agent has one of the phrases."""
        for text in map(describe.opening_words, phrases[:_TRIED_WORDS]):
            name = f"No {event.kind} from {agent_role(event.agent)} has “{text}”"
            yield self._for_this_job(name, {"never": f"{describe.like(event)} text:{quote(text)}"}, event, _SAME_WORDS)

    def _for_this_job(
        self, name: str, keys: Mapping[str, str | int], about: Event | None = None, caveat: str = ""
    ) -> Candidate:
        """Return a candidate that would be wrong for other jobs, and so applies only to a like request."""
        when = {"when": self._request} if self._request else {}
        events = frozenset({about.id} if about else ())
        return Candidate({"name": name, **when, **keys}, events, f"{caveat} {_SAME_JOB}".strip())


def _edits_a_file(call: Event) -> bool:
    """Return whether a call's tool serves for any file, so that only its arguments say what the call did."""
    return any(word in (call.tool or "").lower() for word in ("edit", "write", "patch"))


def _operation(attempt: Attempt) -> str:
    return describe.operation(attempt.call or attempt.result)


def _succeeded(attempt: Attempt) -> str:
    return f"{describe.results_like(attempt)} status:ok"


def _steps_before(run: Run, event: Event) -> list[Attempt]:
    """Return one successful attempt at each operation upstream of an event, the nearest first."""
    upstream = [a for a in attempts(run).values() if a.outcome is Outcome.OK and run.reaches(a.result.id, event.id)]
    return list({_operation(attempt): attempt for attempt in reversed(upstream)}.values())


def _prerequisite(call: Event, step: Attempt) -> Candidate:
    name = f"Every {describe.operation(call)} comes after a successful {_operation(step)}"
    after = _succeeded(step) + (" -status:empty" if step.outcome is Outcome.EMPTY else "")
    return Candidate({"name": name, "each": describe.calls_like(call), "after": after}, frozenset({call.id}))
