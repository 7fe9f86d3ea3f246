"""The differences between two paired steps, or the difference that an unpaired step makes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import zip_longest

from headwater.graph.diff.alignment import align
from headwater.graph.diff.claim_diff import StepClaims, claim_differences
from headwater.graph.diff.differences import Difference, DifferenceKind, StepPair
from headwater.graph.diff.normalize import NormalizedRun, content
from headwater.graph.events import Event, Kind
from headwater.graph.findings import QUOTE_LENGTH, Ref
from headwater.graph.grouping import unique_by

_TOOLS = (Kind.TOOL_CALL, Kind.TOOL_RESULT)
_FIELD = re.compile(r"""["'](\w[\w .-]{0,60})["']: ?(?:"([^"\\]{0,200})"|'([^'\\]{0,200})'|([\w.+-]{1,40}))""")
_MAX_VALUE_WORDS = 3  # More make it prose, which may be reworded.
_MAX_VALUE_LENGTH = 80  # A longer value does not fit in a one-line summary.
_FAR_INTO_LINE = QUOTE_LENGTH // 3  # A quote from the line's start would show too little after such a difference.
_QUOTE_LEAD = 40  # Characters of context before a difference that is far into its line.


def compare_steps(good: NormalizedRun, bad: NormalizedRun) -> Iterator[StepPair]:
    """Yield every step of both runs with its differences, keeping one minor difference of each kind."""
    ranks = 0, 0  # How far each run has come.
    for old, new in align(good, bad):
        ranks = good.run.rank[old.id] if old else ranks[0], bad.run.rank[new.id] if new else ranks[1]
        found = [*_declared_differences(good, bad, old, new)] if old and new else [_unpaired_step(good, bad, old, new)]
        if not any(event.withheld for event in (old, new) if event):
            found += _text_differences(good, bad, old, new, ranks)
        found.sort(key=lambda difference: (difference.minor, list(DifferenceKind).index(difference.change)))
        yield StepPair(old, new, unique_by(found, _identity))


def _identity(difference: Difference) -> object:
    quotes = [ref and ref.quote for ref in (difference.good, difference.bad)]
    return difference.change if difference.minor else (difference.summary, *quotes)


def _text_differences(
    good: NormalizedRun, bad: NormalizedRun, old: Event | None, new: Event | None, ranks: tuple[int, int]
) -> list[Difference]:
    def claims() -> list[Difference]:
        return list(claim_differences(StepClaims(good, old, ranks[0]), StepClaims(bad, new, ranks[1])))

    kind = StepPair(old, new).event.kind
    if not (old and new):
        return [] if kind in (*_TOOLS, Kind.CONFIG) else claims()
    if kind is Kind.CONFIG or (good.texts[old.id], old.claims) == (bad.texts[new.id], new.claims):
        return []
    if kind in (*_TOOLS, Kind.MEMORY_READ, Kind.MEMORY_WRITE) and _are_short_values(
        good.texts[old.id], bad.texts[new.id]
    ):
        return [_value_difference(_ref(old), _ref(new))]
    fields = list(_field_differences(good, bad, old, new)) if kind in _TOOLS else []
    reworded = Difference(DifferenceKind.WORDING, "words it differently", _ref(old), _ref(new), minor=True)
    return fields or claims() or [reworded]


def _ref(event: Event) -> Ref:
    return Ref.to(event, (event.text or content(event)).strip()[:QUOTE_LENGTH])


def _are_short_values(*texts: str) -> bool:
    return all(
        len(text.split()) <= _MAX_VALUE_WORDS and len(text) <= _MAX_VALUE_LENGTH and not text.startswith(("{", "["))
        for text in texts
    )


def _value_difference(old: Ref, new: Ref) -> Difference:
    summary = f"has {new.quote or 'nothing'} where the good run has {old.quote or 'nothing'}"
    return Difference(DifferenceKind.VALUE, summary, old, new)


def _declared_differences(good: NormalizedRun, bad: NormalizedRun, old: Event, new: Event) -> Iterator[Difference]:
    """Yield the differences in recorded fields. A field that only one step has is not compared."""
    if new.kind is Kind.CONFIG and not (old.withheld or new.withheld):
        yield from _setting_differences(good, bad, old, new)
    for change, summary in (*_task_differences(good, bad, old, new), *_outcome_differences(old, new)):
        yield Difference(change, summary, _ref(old), _ref(new))
    if old.confidence and new.confidence and old.confidence != new.confidence:
        summary = f"declares {new.confidence} confidence, not {old.confidence}"
        yield Difference(DifferenceKind.CERTAINTY, summary, _ref(old), _ref(new), minor=True)


def _setting_differences(good: NormalizedRun, bad: NormalizedRun, old: Event, new: Event) -> Iterator[Difference]:
    was, now, name = good.texts[old.id], bad.texts[new.id], new.key or "setting"
    old_text, new_text = good.normalize(old.text, mask_run_date=True), bad.normalize(new.text, mask_run_date=True)
    if was != now and _are_short_values(was, now):
        yield Difference(DifferenceKind.SETTING, f"has {name} “{now}”, not “{was}”", _ref(old), _ref(new))
    elif was != now:
        yield Difference(DifferenceKind.SETTING, f"has another {name}", *_first_changed_line(good, bad, old, new))
    elif old_text != new_text and not was.startswith(("{", "[")):
        summary = "describes the same value differently"
        yield Difference(DifferenceKind.WORDING, summary, _ref(old), _ref(new), minor=True)


def _task_differences(
    good: NormalizedRun, bad: NormalizedRun, old: Event, new: Event
) -> Iterator[tuple[DifferenceKind, str]]:
    permissions = ("tools", old.allowed_tools, new.allowed_tools), ("paths", old.allowed_paths, new.allowed_paths)
    for what, was, now in permissions:
        if was is not None and now is not None and (changed := sorted(set(was) ^ set(now))):
            signed = ", ".join(f"{'+' if item in now else '-'}{item}" for item in changed)
            yield DifferenceKind.SETTING, f"allows other {what} ({signed})"
    for part, text in asdict(new.brief).items() if old.brief and new.brief else ():
        before = getattr(old.brief, part)
        if good.normalize(before or "") != bad.normalize(text or ""):
            given = f"the {part} “{text}”" if text else f"no {part}"
            yield DifferenceKind.SETTING, f"briefs with {given}, not “{before or ''}”"


def _outcome_differences(old: Event, new: Event) -> Iterator[tuple[DifferenceKind, str]]:
    if new.failed and not old.failed:
        yield DifferenceKind.OUTCOME, "fails where the good run succeeded"
    if old.failed and not new.failed:
        yield DifferenceKind.OUTCOME, "succeeds where the good run failed"
    if new.truncated and not old.truncated:
        yield DifferenceKind.OUTCOME, "is cut short, unlike in the good run"
    if len(new.unmet) > len(old.unmet):
        yield DifferenceKind.OUTCOME, f"leaves unmet: {'; '.join(new.unmet)}"
    if old.sources and new.sources == ():
        yield DifferenceKind.CERTAINTY, "declares no sources where the good run names some"


def _first_changed_line(good: NormalizedRun, bad: NormalizedRun, old: Event, new: Event) -> tuple[Ref, Ref]:
    """Return quotes from two long settings, such as prompts, that begin near the first difference."""
    was, now = content(old), content(new)
    for lines in zip_longest(was.splitlines(), now.splitlines(), fillvalue=""):
        if good.normalize(lines[0], mask_run_date=True) != bad.normalize(lines[1], mask_run_date=True):
            shared = next((n for n, (a, b) in enumerate(zip_longest(*lines)) if a != b), 0)
            start = lines[0].rfind(" ", 0, shared - _QUOTE_LEAD) + 1 if shared > _FAR_INTO_LINE else 0
            return Ref.to(old, lines[0][start:][:QUOTE_LENGTH]), Ref.to(new, lines[1][start:][:QUOTE_LENGTH])
    return _ref(old), _ref(new)


def _field_differences(good: NormalizedRun, bad: NormalizedRun, old: Event, new: Event) -> Iterator[Difference]:
    """Yield the short values that differ in a tool's arguments or result. These are never rewordings."""
    was, now = _fields_of(good, old), _fields_of(bad, new)
    for name in now:
        removed, added = was[name].keys() - now[name].keys(), now[name].keys() - was[name].keys()
        if removed and added:
            yield _value_difference(Ref.to(old, was[name][min(removed)]), Ref.to(new, now[name][min(added)]))


def _fields_of(side: NormalizedRun, event: Event) -> defaultdict[str, dict[tuple[str, int], str]]:
    """Return the quotes by field name, then by value and the number of that value's occurrence."""
    found: defaultdict[str, dict[tuple[str, int], str]] = defaultdict(dict)
    seen: Counter[tuple[str, str]] = Counter()
    for match in _FIELD.finditer(event.text):
        name, value = match[1], match[2] or match[3] or match[4] or ""
        if len(value.split()) <= _MAX_VALUE_WORDS and value in side.normalize(match[0]):
            value = value.casefold().removesuffix(".0")
            seen[name, value] += 1
            found[name][value, seen[name, value]] = match[0]
    return found


def _unpaired_step(good: NormalizedRun, bad: NormalizedRun, old: Event | None, new: Event | None) -> Difference:
    """Return the difference for a step that only one run has.

    It is minor for a repeated call, and for messages and results, which are judged by their claims and calls.
    """
    event = StepPair(old, new).event
    own, other = (bad, good) if new else (good, bad)
    descriptions = {
        Kind.TASK: f"a task for {event.to}" if event.to else "a task",
        Kind.CONFIG: f"a setting {event.key}" if event.key else "a setting",
        Kind.TOOL_CALL: f"a call to {event.tool or 'a tool'}",
        Kind.MEMORY_WRITE: f"a write to {event.key or 'memory'}",
    }
    if event.kind is Kind.TOOL_RESULT and not own.call_of(event):
        descriptions[event.kind] = f"a result from {event.tool or 'a tool'}"
    recorded = event.kind in other.kinds or event.kind is Kind.MEMORY_WRITE
    is_repeat = (event.kind, event.tool, own.texts[event.id]) in other.signatures
    minor = event.kind not in descriptions or not recorded or is_repeat
    what = descriptions.get(event.kind) or f"a {event.kind.replace('_', ' ')}"
    if new:
        return Difference(DifferenceKind.EXTRA_STEP, f"has {what} that the good run lacks", None, _ref(new), minor)
    return Difference(DifferenceKind.MISSING_STEP, f"lacks {what} that the good run has", _ref(event), None, minor)
