"""A regular expression that is compiled and run only for a text that holds one of its keywords.

`re` tries a pattern with alternatives at every position, which is tens of times slower than a substring search. The
keywords are read from the pattern itself, so the filter never changes a result.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_CHANCE_PER_BYTE = 0.2  # Roughly how much rarer each further byte makes a keyword.


class FilteredPattern:
    """A pattern that matches any of `alternatives`."""

    def __init__(self, *alternatives: str, flags: int = 0) -> None:
        self._source, self._flags = "|".join(filter(None, alternatives)), flags

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self._source, self._flags)

    @cached_property
    def keywords(self) -> list[str]:
        """Return case-folded strings, one of which is in every match."""
        return without_longer_forms(_keywords_of_sequence(_parser.parse(self._source, self._flags)))

    def may_match(self, text: str) -> bool:
        return any(map(text.casefold().__contains__, self.keywords))

    def search(self, text: str) -> re.Match[str] | None:
        return self.regex.search(text) if self.may_match(text) else None


def without_longer_forms(keywords: Iterable[str]) -> list[str]:
    """Return the keywords that contain no other: a text with "failed" also has "fail"."""
    kept: list[str] = []
    for keyword in sorted(set(keywords), key=len):
        if not any(map(keyword.__contains__, kept)):
            kept.append(keyword)
    return kept


def _keywords_of_sequence(nodes: Iterable[tuple[Any, Any]]) -> set[str]:
    """Return the keywords of the part that is least likely to occur. Every part of a sequence must match."""
    parts = [{""}]
    for operator, group in groupby(nodes, key=lambda node: node[0].name):
        if operator == "LITERAL":
            parts.append({"".join(chr(code) for _, code in group).casefold()})
        else:
            parts += (_keywords_of_node(operator, operand) for _, operand in group)
    return min(parts, key=lambda keywords: sum(_CHANCE_PER_BYTE ** len(word.encode()) for word in keywords))


def _keywords_of_node(operator: str, operand: Any) -> set[str]:
    if operator == "BRANCH":
        return set().union(*map(_keywords_of_sequence, operand[1]))
    if operator == "SUBPATTERN" or (operator.endswith("_REPEAT") and operand[0] > 0):
        return _keywords_of_sequence(operand[-1])
    if operator == "IN" and all(member.name == "LITERAL" for member, _ in operand):
        return {chr(code).casefold() for _, code in operand}
    return {""}
