"""Find reports that cover a whole list, where the agent made a call for each item of only part of the list."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse, islice

from headwater.graph.claims.claim import Claim, text_of
from headwater.graph.claims.coverage import has_missing_context
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.reports import reports
from headwater.graph.detectors.build_finding import build_finding, quote_claim
from headwater.graph.detectors.false_completion.wording import claims_all, has_trouble
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref
from headwater.graph.grouping import group_by
from headwater.graph.run import Run
from headwater.graph.text.cue_filter import may_have_cue
from headwater.graph.text.cues import Cue
from headwater.graph.text.lang import en, zh
from headwater.graph.text.prefilter import Prefilter
from headwater.graph.tools.attempts import attempts

_SEARCHED_EVENTS = 120  # How far back the list and its calls are sought, to keep a long run linear in time.
_SEARCHED_CHARACTERS = 4000  # A longer text holds too many names to tell which form the list.
_MAX_LISTS = 8  # How many lists one report is compared with.
_MIN_CALLS = 2  # One call may cover the whole list. Two, each for another item, show that each item needs its own.
_TOOL_KINDS = (Kind.TOOL_CALL, Kind.TOOL_RESULT)
_ITEM = r"[A-Za-z\d][A-Za-z\d_@./-]{0,80}"
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(_ITEM)
_SEPARATOR = rf"(?:{en.LIST_SEPARATOR}|, | ?{zh.LIST_SEPARATOR} ?)"
_ENUMERATION = re.compile(rf"(?<![A-Za-z\d_@./-])(?:{_ITEM}{_SEPARATOR}){{2,40}}{_ITEM}")
_MIDDLE_OF_ENUMERATION = Prefilter(f"{_SEPARATOR}{_ITEM}{_SEPARATOR}")


def find_uncovered_items(lineage: Lineage) -> Iterator[Finding]:
    """Yield a finding for each report of "all" of a list that has items which no call or result names."""
    reported: set[str] = set()
    for report in reports(lineage).values() if len(attempts(lineage.run)) >= _MIN_CALLS else ():
        claims = lineage.claims(report.id) if may_have_cue(text_of(report), Cue.ALL) else ()
        of_all = list(filter(claims_all, claims))
        for source, items in islice(_lists_claimed(lineage, of_all), _MAX_LISTS) if of_all else ():
            is_settled = source.id in reported or has_trouble(lineage, report.id)
            missing = [] if is_settled else _items_left_out(lineage.run, source, items, report)
            if missing and (claim := _claim_of_whole_list(of_all, items, missing)):
                reported.add(source.id)
                summary = f"{report.agent} reported on all {len(items)}, though no call covers {', '.join(missing)}"
                yield build_finding(
                    lineage,
                    Fault.FALSE_COMPLETION,
                    f"{summary}: {quote_claim(claim)}",
                    Cause.REASONING,
                    proven=not has_missing_context(lineage, report),
                    origin=Ref.to(source, None, *missing),
                    at=claim,
                )


def _lists_claimed(lineage: Lineage, of_all: list[Claim]) -> Iterator[tuple[Event, list[str]]]:
    """Yield the lists that a report's claims of "all" may refer to, the latest first, each with its event."""
    may_mean_ids = any(_has_number(claim) for claim in of_all)  # Ids are claimed by their count, or by name.
    for source in reversed(lineage.run.preceding(of_all[0].event.id, _SEARCHED_EVENTS)):
        is_request = source.kind is Kind.TASK or source.by_human
        if len(source.text) <= _SEARCHED_CHARACTERS and (is_request or source.kind is Kind.TOOL_RESULT):
            lists = _enumerations(source.text) if is_request else []
            lists = lists + _id_groups(source.text) if may_mean_ids else lists
            yield from ((source, items) for items in lists if _claim_of_whole_list(of_all, items, items))


def _items_left_out(run: Run, source: Event, items: list[str], report: Event) -> list[str]:
    """Return the items that no later call or result names, if some tool went through the list one call an item."""
    later = [event for event in run.between(source.id, report.id) if event.kind in _TOOL_KINDS]
    named_by_tool: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
    for attempt in filter(None, (attempts(run).get(event.id) for event in later)):
        named = _names(attempt.call.text if attempt.call else "").intersection(items)
        named_by_tool[attempt.name].add(frozenset(named))
    if not any(all(named) and len(named) >= _MIN_CALLS for named in named_by_tool.values()):
        return []
    texts = [event.text.lower() for event in later]
    return [item for item in items if not any(item in text for text in texts)]


@lru_cache(maxsize=2 * _SEARCHED_EVENTS)
def _enumerations(text: str) -> list[list[str]]:
    text = text.replace("`", "")
    found = _ENUMERATION.findall(text) if _MIDDLE_OF_ENUMERATION.may_match(text) else ()
    return [[_normalised(item) for item in re.split(_SEPARATOR, enumeration)] for enumeration in found]


@lru_cache(maxsize=2 * _SEARCHED_EVENTS)
def _id_groups(text: str) -> list[list[str]]:
    """Return each group of names that differ only in their digits."""
    with_digits = " ".join(filter(_DIGITS.search, filterfalse(str.isalpha, text.split())))
    by_shape = group_by(sorted(_names(with_digits)), lambda name: _DIGITS.sub("0", name))
    return [names for names in by_shape.values() if len(names) > _MIN_CALLS]


@lru_cache(maxsize=2 * _SEARCHED_EVENTS)
def _names(text: str) -> set[str]:
    """Return the names in a text, and the parts of each path."""
    names = {_normalised(word) for word in _WORD.findall(text[:_SEARCHED_CHARACTERS])}
    return names.union(*(name.split("/") for name in names))


def _has_number(claim: Claim) -> bool:
    return any(value.number for value in claim.statement.values) or bool(_DIGITS.search(claim.statement.text))


def _normalised(item: str) -> str:
    return item.lower().rstrip("./")


def _claim_of_whole_list(of_all: list[Claim], items: list[str], missing: list[str]) -> Claim | None:
    """Return the clause that says "all" with the list's length, or in a sentence that names a missing item."""
    for claim in of_all:
        gives_length = any(value.number == len(items) for value in claim.statement.values)
        if gives_length or not _names(claim.statement.text).isdisjoint(missing):
            return claim
    return None
