"""Reads the text of `--expected` into the values that the user wanted and the actions that the user ruled out."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from headwater.graph.text.statements import Statement, statements, terms_in
from headwater.graph.text.values import Value, ValueKind, agrees, comparable

_MAX_ALTERNATIVES = 8  # A clause with more values than this is a list, and the rest of it is not searched.
_FILLER = "answer, right, correct, final, expected, result, value, happened, 答案, 正确"
# What divides the subject from its value, as in "The refund should have been $120".
_COPULA = re.compile(r"(?i)\b(?:be|been|is|are|was|were)\b|[:=]\s|：|[该該应應][是为為]|是")
_DENIAL = re.compile(r"(?i)\b(?:not|never|no|nothing|instead of|rather than)\b|n['’]t\b|不[应應该該能要得是可]|禁止")
# A sentence's end or a comma, but none in a number or after an initial.
_PART_END = re.compile(r"(?i)[;\n。；，]|(?:,|(?<!\s[a-z])\.)(?:\s|\Z)|\s(?=(?:but|and not|instead of|rather than)\s)")


@dataclass(frozen=True, slots=True)
class ExpectedValue:
    """Something to look for: a figure, date or id in `value`, or else the words in `terms`."""

    text: str
    value: Value | None
    terms: frozenset[str]

    def is_in(self, statement: Statement) -> bool:
        if self.value:
            return any(_is_same(value, self.value) for value in statement.specifics)
        has_words = not self.terms.isdisjoint(statement.anchors) and self.terms <= statement.anchors | statement.context
        return has_words and self.terms.isdisjoint(statement.clause.denied[:1])

    def alternative_in(self, statement: Statement, topic: frozenset[str]) -> "ExpectedValue | None":
        """Return a statement's alternative: another value of this type, or the words in a field on the topic."""
        if wanted := self.value:
            others = [v for v in statement.specifics if comparable(v, wanted) and v.key not in topic]
            chosen = (
                v for v in others[:_MAX_ALTERNATIVES] if len(others) == 1 or not topic.isdisjoint(statement.near(v))
            )
            return next((ExpectedValue(value.text, value, frozenset()) for value in chosen), None)
        label, _, words = statement.words.partition(":")
        is_on_topic = bool(terms_in(label)) and terms_in(label) <= topic
        return ExpectedValue(words.strip(" ."), None, terms_in(words)) if is_on_topic and terms_in(words) else None

    @property
    def is_rare(self) -> bool:
        """Return whether the value or the words are unlikely to occur twice by chance."""
        return self.value.distinctive if self.value else len(self.terms) > 1


@dataclass(frozen=True, slots=True)
class ExpectedResult:
    """`topic` holds the terms that say what the values are values of, and `denied` those of each ruled-out part."""

    wanted: tuple[ExpectedValue, ...]
    topic: frozenset[str]
    denied: tuple[frozenset[str], ...]


def read_expectation(text: str) -> ExpectedResult:
    wanted: list[ExpectedValue] = []
    denied: list[frozenset[str]] = []
    topic: set[str] = set()
    filler = terms_in(_FILLER)
    for part in filter(None, map(str.strip, _PART_END.split(text))):
        if _DENIAL.search(part):
            denied.append(terms_in(part) - filler)
            continue
        *subject, rest = _COPULA.split(part, maxsplit=1)
        topic |= terms_in("".join(subject))
        terms = terms_in(rest) - filler
        values = [value for statement in statements(rest) for value in statement.specifics]
        beside = terms - terms_in(" ".join(value.text for value in values))
        is_title = bool(beside) and all(value.text.istitle() and value.text.isalpha() for value in values)
        is_one_code = len(values) > 1 and rest.isascii() and len(rest.split()) == 1  # Such as the lap time 1:41.614.
        if values and not (is_title or is_one_code):
            wanted += (ExpectedValue(value.text, value, frozenset()) for value in values)
            topic |= beside
        elif terms:
            wanted.append(ExpectedValue(rest.strip(" \"'“”"), None, terms))
    return ExpectedResult(tuple(wanted), frozenset(topic - filler), tuple(denied))


def _is_same(found: Value, wanted: Value) -> bool:
    """Return whether a value is the wanted one. A user who types 120 means 120, and not a rounded 123."""
    if found.kind is not wanted.kind:
        return False
    is_exact = wanted.kind is ValueKind.QUANTITY and wanted.bound is None
    return agrees(found, replace(wanted, step=min(wanted.step, 1)) if is_exact else wanted)
