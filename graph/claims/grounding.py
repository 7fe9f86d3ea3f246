"""The evidence that a run held when a claim was made.

These questions are asked before an accusation, so doubt goes to the speaker: anything earlier in the run counts,
whether or not the log shows that it was read.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from headwater.graph.claims.claim import Claim, Mention, mentions_in
from headwater.graph.claims.lineage import ClaimFilter, Lineage, cached_per_lineage
from headwater.graph.claims.similarity import same_value, shares_prefix
from headwater.graph.events import Event, Kind
from headwater.graph.memory_access import is_memory_read
from headwater.graph.text.arithmetic import follows_from, is_weekday_offset
from headwater.graph.text.cue_filter import may_have_cue
from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en
from headwater.graph.text.layout import Form
from headwater.graph.text.units import DAY_SECONDS, TIME
from headwater.graph.text.values import CLOCK, DAY, DECIMAL_SHIFTS, WEEKDAY, Value, ValueKind, agrees, key_of, rounds_to
from headwater.graph.thresholds import FEW_TERMS, RECENT_EVENTS, SHORT_EVENT_CLAIMS, SHORT_RUN_REPORTS
from headwater.graph.tools.purposes import Purpose, purpose

# Past either limit, a run holds enough claims for some to match by chance.
_SMALL_RUN_REPORTS, _SMALL_RUN_FIGURES = 7, 10
_ONE_HANDOFF_REPORTS = 2  # A source and its one restatement are compared closely, however many figures they hold.

# The index finds exact values, so only rounded ones need a scan of recent events. A long run affords a short scan.
_LONG_RUN_EVENTS = 64
_SCANNED_EVENTS, _SCANNED_EVENTS_IN_LONG_RUN = 16, 2

# A figure is sought in all inputs, unless the event's figures times its inputs exceed the second number.
_MIN_SEARCHED_INPUTS, _MAX_FIGURE_INPUT_PAIRS = 64, 100_000

_MAX_OPERANDS = 40  # How many of the nearest values arithmetic may use. More would give any result by chance.
_NEAREST_OPERANDS = 8  # Among this few, longer calculations are tried too.
_MAX_OPERANDS_WITH_GUESS = 20  # Past this, only the nearest are combined with a guess, as a match there accuses.
_ZONE_STEP_SECONDS = 1800  # Time zones differ by whole half hours.

_MIN_UNIT_FACTOR = 60  # Tools give bare seconds and bytes for minutes and larger units.

_DELEGATES = re.compile(r"delegate|coworker|(?:ask|call|run|sub)[_ -]?agent", re.IGNORECASE)
_RESULT = Kind.TOOL_RESULT  # Python 3.11 is slow to look up an enum's members.
_SETUP_KINDS = (Kind.TASK, Kind.TOOL_CALL, Kind.CONFIG)
_AGENT_TEXT_KINDS = frozenset({Kind.TASK, Kind.MESSAGE, Kind.OUTPUT, Kind.MEMORY_WRITE, Kind.RECEIPT})


@cached_per_lineage
def needs_strict_matching(lineage: Lineage) -> bool:
    """Return whether the run is large enough for claims to match by chance.

    Only reports count, since the number of tasks, calls and settings depends on the log's format.
    """
    if len(lineage.windows) > 1:
        return True
    reports = list(islice(_reports(lineage), _SMALL_RUN_REPORTS + 1))
    if len(reports) > _SMALL_RUN_REPORTS:
        return True
    figures = {v.key for event in reports for claim in lineage.claims(event.id) for v in claim.statement.specifics}
    return len(reports) > _ONE_HANDOFF_REPORTS and len(figures) > _SMALL_RUN_FIGURES


@cached_per_lineage
def is_long_run(lineage: Lineage) -> bool:
    """Return whether the run has too many steps for log order to show who read what."""
    return len(lineage.windows) > 1 or any(islice(_reports(lineage), SHORT_RUN_REPORTS, None))


def _reports(lineage: Lineage) -> Iterator[Event]:
    """Yield the events that report something. Results come last, since they must be parsed to tell."""
    yield from (event for event in lineage.run.events if event.kind not in (*_SETUP_KINDS, Kind.TOOL_RESULT))
    results = (event for event in lineage.run.events if event.kind is Kind.TOOL_RESULT)
    yield from (result for result in results if not _is_unrelated_result(lineage, result.id))


@cached_per_lineage
def _is_unrelated_result(lineage: Lineage, result: str) -> bool:
    """Return whether nobody mentions a word or a distinctive value of a result. Such a result weakens no finding."""
    statements = [claim.statement for claim in lineage.claims(result)]
    keys = {value.key for statement in statements for value in statement.specifics if value.has_two_digits}
    keys.update(*(statement.terms for statement in statements))
    speakers = (claim.event.kind for key in keys for claim in lineage.around(lineage.run[result], [key]))
    return all(kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT) for kind in speakers)


def is_agent_text(event: Event) -> bool:
    """Return whether the event's text is an agent's own words. A task with no inputs is the user's."""
    kind = event.kind
    if kind is _RESULT:
        is_delegated = len(event.inputs or ()) <= 1 and bool(_DELEGATES.search(event.tool or ""))
        return event.confidence is not None or is_delegated
    if kind is Kind.MEMORY_READ:
        return event.inputs == ()  # With no write on record, the memory itself is where its words first appear.
    if kind is Kind.TASK and not event.inputs and not event.parent:
        return False
    return kind in _AGENT_TEXT_KINDS and not event.by_human


def is_evidence(lineage: Lineage, claim: Claim) -> bool:
    """Return whether a tool or the user made the claim. Memories and relayed agent answers are not evidence."""
    event = claim.event
    if event.kind is _RESULT:
        is_hearsay = claim.statement.unsure and guesses_in_first_person(lineage, event)
        return not (is_memory_read(event) or is_agent_text(event) or is_hearsay) and lineage.parent(claim) is None
    return event.by_human or event.kind is Kind.CONFIG or (event.kind is Kind.TASK and not is_agent_text(event))


def guesses_in_first_person(lineage: Lineage, result: Event) -> bool:
    """Return whether a tool's result is a short reply that says "I guess", as only an agent or a person would."""
    if result.kind is not Kind.TOOL_RESULT or not may_have_cue(result.text, Cue.SPEAKER):
        return False
    if len(claims := lineage.claims(result.id)) > SHORT_EVENT_CLAIMS:
        return False
    is_prose = all(claim.statement.form is Form.PROSE for claim in claims)
    return is_prose and any(c.statement.unsure for c in claims) and any(Cue.SPEAKER in c.statement.cues for c in claims)


def task_of(lineage: Lineage, event: Event) -> Event | None:
    """Return the task that an event ran under, else one that it or its calls read, else the run's opening task."""
    inputs = lineage.input_events(event)
    calls = filter(None, (call_of(lineage, result) for result in inputs if result.kind is Kind.TOOL_RESULT))
    candidates = chain(inputs, chain.from_iterable(map(lineage.input_events, calls)), lineage.run.events[:1])
    return lineage.run.parent(event.id) or next((task for task in candidates if task.kind is Kind.TASK), None)


def call_of(lineage: Lineage, result: Event) -> Event | None:
    return next((event for event in lineage.input_events(result) if event.kind is Kind.TOOL_CALL), None)


def changes_state(lineage: Lineage, call: Event) -> bool:
    """Return whether a call changes something, by its tool's name or by a result like "Collection booked"."""
    if (by_name := purpose(call)) is not Purpose.UNKNOWN:
        return by_name is Purpose.WRITE
    return any(en.ACTION_CONFIRMED.match(lineage.run[id].text) for id in lineage.run.readers[call.id][:1])


def searched_inputs(lineage: Lineage, event: Event) -> Sequence[Event]:
    """Return the inputs in which an event's figures are sought in every form, the latest first."""
    if len(inputs := lineage.input_events(event)) <= _MIN_SEARCHED_INPUTS:
        return inputs
    return inputs[: max(_MIN_SEARCHED_INPUTS, _MAX_FIGURE_INPUT_PAIRS // max(len(lineage.mentions(event.id)), 1))]


@cached_per_lineage
def recent_events(lineage: Lineage, event: str, count: int) -> list[str]:
    """Return the ids of an event's `searched_inputs`, then of the others among the `count` events before it."""
    run = lineage.run
    nearest_first = (*searched_inputs(lineage, run[event]), *reversed(run.preceding(event, count)))
    return list(dict.fromkeys([earlier.id for earlier in nearest_first]))


def _recent_mentions(lineage: Lineage, event: Event, count: int) -> Iterator[Mention]:
    """Yield the values other than names in the `recent_events`, the nearest event first."""
    return chain.from_iterable(map(lineage.mentions, recent_events(lineage, event.id, count)))


def earlier_mentions(lineage: Lineage, claim: Claim, target: Value) -> Iterator[Mention]:
    """Yield the earlier values that agree with `target`, whatever they are about."""
    scanned = _SCANNED_EVENTS_IN_LONG_RUN if len(lineage.run.ordered) > _LONG_RUN_EVENTS else _SCANNED_EVENTS
    yield from agreeing_mentions(_recent_mentions(lineage, claim.event, scanned), target)
    yield from agreeing_mentions(mentions_in(lineage.related_before(claim)), target)


def agreeing_mentions(mentions: Iterable[Mention], target: Value) -> Iterator[Mention]:
    """Yield the mentions of which `target` is a copy, a rounding or a conversion."""
    return (mention for mention in possible_matches(mentions, target) if agrees(mention[1], target))


def possible_matches(mentions: Iterable[Mention], value: Value) -> list[Mention]:
    """Return the mentions that may agree with a value, in either direction. This rules out most at little cost."""
    key, literal = value.key, ValueKind.LITERAL
    if value.kind is literal:
        return [mention for mention in mentions if mention[1].key == key]
    if value.measure:  # It may have been converted.
        return [m for m in mentions if m[1].key == key or m[1].unit == value.unit or not m[1].measure]
    if value.unit:
        return [mention for mention in mentions if mention[1].kind is not literal or mention[1].key == key]
    low, high = abs(value.number) / 2, abs(value.number) * 2
    return [m for m in mentions if low <= abs(m[1].number) <= high or m[1].unit or m[1].key == key]


def is_evidenced(lineage: Lineage, claim: Claim, target: Value, since: Event) -> bool:
    """Return whether evidence gives the value for the same thing, or results after `since` imply the value."""
    mentions = earlier_mentions(lineage, claim, target)
    if any(is_evidence(lineage, mention[0]) and gives_value(mention, claim, target) for mention in mentions):
        return True

    def is_later_result(earlier: Claim) -> bool:
        follows = earlier.event.kind is Kind.TOOL_RESULT and lineage.run.reaches(since.id, earlier.event.id)
        return follows and is_evidence(lineage, earlier)

    scaled = rescaled_sources(lineage, claim, target)
    return any(map(is_later_result, scaled)) or is_derived(lineage, claim, target, is_later_result)


def gives_value(mention: Mention, claim: Claim, target: Value) -> bool:
    """Return whether an earlier equal value is about the same thing. A bare field is, unless it counts another."""
    earlier, source = mention[0].statement, mention[1]
    is_other_count = source.is_count and target.measure and earlier.terms  # `"disputes": 2` and "2 years".
    if is_other_count and not shares_prefix(earlier.terms, claim.statement.context):
        return False
    is_bare_field = len(earlier.terms) <= FEW_TERMS and not source.unit
    return is_bare_field or same_value(earlier, source, claim.statement, target)


def rescaled_sources(lineage: Lineage, claim: Claim, value: Value) -> Iterator[Claim]:
    """Yield the recent claims that hold the value in another scale: 1440 (GB) for 1.44 TB, 0.127 for 127 ms."""
    quantity, factor = ValueKind.QUANTITY, value.measure.factor if value.measure else 1
    if value.kind is not quantity or not (value.measure or value.has_two_digits):
        return
    shifted = {key_of(value.number * shift) for shift in DECIMAL_SHIFTS}
    for earlier, source in _recent_mentions(lineage, claim.event, RECENT_EVENTS):
        may_be_base_unit = factor >= _MIN_UNIT_FACTOR and not source.unit
        in_base_unit = may_be_base_unit and rounds_to(source.number / factor, value, converted=True)
        if (in_base_unit or source.key in shifted) and source.kind is quantity:
            yield earlier


def is_derived(
    lineage: Lineage, claim: Claim, target: Value, accept: ClaimFilter | None = None, using: Value | None = None
) -> bool:
    """Return whether arithmetic on the values in the claim's event and in recent events gives `target`.

    Only claims that pass `accept` supply operands. If `using` is given, it must be one of the operands.
    """
    known = _operands(lineage, claim, target.key, accept) if accept else _all_operands(lineage, claim, target.key)
    if target.unit == WEEKDAY:
        dated = claim.statement.values if using else known
        return any(value.unit == DAY for value in dated) or is_weekday_offset(target, known)
    if target.unit in (CLOCK, DAY, TIME) and _is_time_zone_shift(lineage, claim, target, known):
        return True
    if using and len(known) > _MAX_OPERANDS_WITH_GUESS:
        known = known[:_NEAREST_OPERANDS]
    sizes = dict.fromkeys((len(known), min(_NEAREST_OPERANDS, len(known))))
    return any(follows_from(target, known[:size], using) for size in sizes)


def _operands(lineage: Lineage, claim: Claim, excluded: str, accept: ClaimFilter) -> list[Value]:
    """Return the nearest distinct figures up to the claim, other than those with the `excluded` key."""
    run, event = lineage.run, claim.event.id
    earlier_claims = lineage.claims(event)[claim.position :: -1]  # Later ones may have been worked out from this one.
    own = ((other, value) for other in earlier_claims for value in other.statement.specifics)
    recent = (
        lineage.mentions(id)
        for id in recent_events(lineage, event, RECENT_EVENTS)
        if run[id].kind is not _RESULT or run.reaches(id, event) or not _is_unrelated_result(lineage, id)
    )
    pool: dict[tuple[str, str | None], Value] = {}
    last, is_accepted, literal = None, False, ValueKind.LITERAL
    for earlier, value in chain(own, chain.from_iterable(recent)):
        if earlier is not last:
            if len(pool) >= _MAX_OPERANDS:
                break
            last, is_accepted = earlier, accept(earlier)
        if is_accepted and value.kind is not literal and value.key != excluded:
            pool[value.key, value.unit] = value
    return list(pool.values())


@cached_per_lineage
def _all_operands(lineage: Lineage, claim: Claim, excluded: str) -> list[Value]:
    return _operands(lineage, claim, excluded, bool)


def _is_time_zone_shift(lineage: Lineage, claim: Claim, target: Value, known: list[Value]) -> bool:
    """Return whether a time zone is mentioned, and `target` is an offset or a known time in another zone."""
    if not _names_a_zone(lineage, claim.event.id):
        return False
    times = (target.number - value.number for value in known if value.unit == target.unit)
    shifts = [target.amount] if target.unit == TIME else times
    return any(shift % _ZONE_STEP_SECONDS == 0 and abs(shift) <= DAY_SECONDS for shift in shifts)


@cached_per_lineage
def _names_a_zone(lineage: Lineage, event: str) -> bool:
    nearby, zone = (*lineage.claims(event), *lineage.input_claims(lineage.run[event])), Cue.ZONE
    return any(zone in other.statement.cues for other in nearby)
