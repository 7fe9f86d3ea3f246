"""Find reports that cover a whole list, where the agent made a call for each item of only part of the list."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse, islice

from headwater.graph.claims.claim import Claim
from headwater.graph.claims.coverage import has_missing_context
from headwater.graph.claims.lineage import Lineage, cached_per_lineage
from headwater.graph.claims.reports import reports
from headwater.graph.detectors.build_finding import build_finding, quote_claim
from headwater.graph.detectors.false_completion.wording import claims_all, reports_trouble
from headwater.graph.events import Event, Kind
from headwater.graph.findings import Cause, Fault, Finding, Ref
from headwater.graph.run import Run
from headwater.graph.text.lang import en, zh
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


def find_uncovered_items(lineage: Lineage) -> Iterator[Finding]:
    """Yield a finding for each report of "all" of a list that has items which no call or result names."""
    reported: set[str] = set()
    for report in reports(lineage).values() if lineage.run.records_tools else ():
        claims = lineage.claims(report.id)
        if not any(map(claims_all, claims)) or any(map(reports_trouble, claims)):
            continue
        for source, items in _lists_claimed(lineage, report):
            missing = [] if source.id in reported else _items_left_out(lineage.run, source, items, report)
            if missing and (claim := _claim_of_whole_list(lineage, report, items, missing)):
                reported.add(source.id)
                yield build_finding(
                    lineage,
                    Fault.FALSE_COMPLETION,
                    f"{report.agent} reported on all {len(items)}, though no call covers "
                    f"{', '.join(missing)}: {quote_claim(claim)}",
                    Cause.REASONING,
                    proven=not has_missing_context(lineage, report),
                    origin=Ref.to(source, None, *missing),
                    at=claim,
                )


def _lists_claimed(lineage: Lineage, report: Event) -> Iterator[tuple[Event, list[str]]]:
    """Return the latest lists that the report may speak for, with the event that gives each."""
    earlier = reversed(lineage.run.preceding(report.id, _SEARCHED_EVENTS))
    lists = ((source, items) for source in earlier for items in _lists_of(lineage, source.id))
    return islice((each for each in lists if _claim_of_whole_list(lineage, report, each[1], each[1])), _MAX_LISTS)


def _items_left_out(run: Run, source: Event, items: list[str], report: Event) -> list[str]:
    """Return the items that no later call or result names, if some tool went through the list one call an item."""
    later = [event for event in run.between(source.id, report.id) if event.kind in _TOOL_KINDS]
    named_by_tool: defaultdict[str, set[frozenset[str]]] = defaultdict(set)
    for attempt in filter(None, (attempts(run).get(event.id) for event in later)):
        tool = attempt.programs[0][0] if attempt.programs else attempt.tool
        named_by_tool[tool].add(frozenset(_names(attempt.call.text if attempt.call else "").intersection(items)))
    if not any(all(named) and len(named) >= _MIN_CALLS for named in named_by_tool.values()):
        return []
    texts = [event.text.lower() for event in later]
    return [item for item in items if not any(item in text for text in texts)]


@cached_per_lineage
def _lists_of(lineage: Lineage, event: str) -> list[list[str]]:
    return list(_lists_in(lineage.run[event]))


def _lists_in(event: Event) -> Iterator[list[str]]:
    """Yield the enumerations of a request, and each group of ids with the same shape in a request or a result."""
    is_request = event.kind is Kind.TASK or event.by_human
    if len(event.text) > _SEARCHED_CHARACTERS or not (is_request or event.kind is Kind.TOOL_RESULT):
        return
    if is_request:
        for enumeration in _ENUMERATION.findall(event.text.replace("`", "")):
            yield [_normalised(item) for item in re.split(_SEPARATOR, enumeration)]
    by_shape: defaultdict[str, list[str]] = defaultdict(list)
    with_digits = " ".join(filter(_DIGITS.search, filterfalse(str.isalpha, event.text.split())))
    for name in sorted(_names(with_digits)):
        by_shape[_DIGITS.sub("0", name)].append(name)
    yield from (names for names in by_shape.values() if len(names) > _MIN_CALLS)


def _names(text: str) -> set[str]:
    """Return the names in a text, and the parts of each path."""
    names = {_normalised(word) for word in _WORD.findall(text[:_SEARCHED_CHARACTERS])}
    return names.union(*(name.split("/") for name in names))


def _normalised(item: str) -> str:
    return item.lower().rstrip("./")


def _claim_of_whole_list(lineage: Lineage, report: Event, items: list[str], missing: list[str]) -> Claim | None:
    """Return the clause that says "all" with the list's length, or in a sentence that names a missing item."""
    for claim in filter(claims_all, lineage.claims(report.id)):
        gives_length = any(value.number == len(items) for value in claim.statement.values)
        if gives_length or not _names(claim.statement.text).isdisjoint(missing):
            return claim
    return None
