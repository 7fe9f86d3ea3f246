"""Masks keys, tokens and e-mail addresses in reports, bundles and MCP answers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from itertools import count, product
from string import ascii_lowercase
from typing import Any

from headwater.evidence.secrets import SecretSpan
from headwater.graph.events import Event
from headwater.loaders.format1 import to_record
from headwater.review.base_case import BaseCase
from headwater.review.secret_spans import EMAIL, find_private
from headwater.review.text import pluralize

_CUT_POINT = re.compile(r"(…|\.\.\.|[“”\"\n])")
_EXCERPT_FIELDS = frozenset({"quote", "marks", "summary", "verdict", "headline", "reason", "reasons", "message"})
_NEVER_SECRET = ("time", "kind", "inputs", "parent", "basis", "hash", "prev")
_AFFIX_LENGTH = 4  # The shortest start or end of a secret that is recognised.
_INFIX_LENGTH = 8  # The shortest piece from the middle of a secret that is recognised.
_SMALLEST_PIN = 1000  # A smaller number is a count, whatever its field is called.
_MIN_WORD_LENGTH, _MIN_CODE_LENGTH = 9, 6  # Shorter secrets are likely to occur as ordinary text too.


@dataclass(frozen=True, slots=True)
class _Secret:
    kind: str
    label: str


class Mask:
    """Replaces each secret with its own label, so that a reader or a detector can still tell equal from different.

    Quotes reach a report already cut, and half a key matches no pattern. So a mask first learns the secrets from the
    whole events, and then recognises their fragments too.
    """

    def __init__(self, *, enabled: bool = True) -> None:
        self.enabled = enabled
        self._secrets: dict[str, _Secret] = {}
        self._keys: list[str] = []
        self._by_prefix: defaultdict[str, list[str]] = defaultdict(list)
        self._by_suffix: defaultdict[str, list[str]] = defaultdict(list)
        self._used: set[_Secret] = set()
        self._runs: set[str] = set()
        self._label_suffixes = ("".join(word) for size in count(1) for word in product(ascii_lowercase, repeat=size))

    @property
    def masked(self) -> dict[str, int]:
        """Return how many different secrets of each kind were masked so far."""
        return dict(sorted(Counter(secret.kind for secret in self._used).items()))

    @property
    def statement(self) -> str:
        """Return a sentence for the user on what was masked."""
        if not self.enabled:
            return "Masking was off, so keys, tokens and e-mail addresses are shown as they are."
        if not self._used:
            return "No keys, tokens or e-mail addresses were found to mask."
        kinds = ", ".join(f"{kind} ({number})" for kind, number in self.masked.items())
        return f"Masked {pluralize(len(self._used), 'value')}: {kinds}."

    def as_json(self) -> dict[str, object]:
        return {"enabled": self.enabled, "masked": self.masked, "statement": self.statement}

    def learn_from(self, case: BaseCase, runs: Iterable[str]) -> None:
        """Learn the secrets in some runs of a case."""
        for run in runs if self.enabled else ():
            if run not in self._runs:
                self._runs.add(run)
                self.learn(case.ledger.run(run).ordered)

    def learn(self, events: Iterable[Event]) -> None:
        """Learn the secrets in some events."""
        for event in events if self.enabled else ():
            pending = _named_values(
                {name: value for name, value in to_record(event).items() if name not in _NEVER_SECRET}
            )
            for name, value in pending:
                if isinstance(value, Mapping):
                    pending += _named_values(value)
                elif isinstance(value, list | tuple):
                    pending += ((name, item) for item in value)
                elif isinstance(value, str):
                    for span in find_private(value, name):
                        self._register(span.kind, value[span.start : span.end])

    def over(self, value: Any, name: str = "") -> Any:
        """Return a copy of plain data with every secret masked. `name` is the field that holds `value`."""
        if not self.enabled or isinstance(value, Enum):
            return value
        if isinstance(value, str):
            whole = self._mask_whole_secrets(value, name)
            return (
                "".join(map(self._mask_fragments, _CUT_POINT.split(whole)))
                if self._secrets and name in _EXCERPT_FIELDS
                else whole
            )
        if isinstance(value, int) and value >= _SMALLEST_PIN and any(find_private(str(value), name)):
            return self._mask_whole_secrets(str(value), name)
        if isinstance(value, Mapping):
            return {
                self.over(key): self.over(item, name)
                for key, (name, item) in zip(value, _named_values(value), strict=True)
            }
        if isinstance(value, list | tuple):
            return [self.over(item, name) for item in value]
        return value

    def _register(self, kind: str, value: str) -> _Secret:
        """Return the secret for `value`, and index its fragments if the secret is new."""
        if value not in self._secrets:
            secret = self._secrets[value] = _Secret(kind, f"[masked-{kind}-{next(self._label_suffixes)}]")
            lines = (line for line in re.split(r"\s|\\n", value) if len(line) >= 2 * _INFIX_LENGTH)
            for part in filter(_is_distinctive, dict.fromkeys((value, *lines))):
                self._secrets.setdefault(part, secret)
                self._by_prefix[part[:_AFFIX_LENGTH]].append(part)
                if kind != EMAIL:
                    self._by_suffix[part[-_AFFIX_LENGTH:]].append(part)
                    self._keys.append(part)
        return self._secrets[value]

    def _mask_whole_secrets(self, text: str, name: str) -> str:
        """Return `text` with whole secrets masked, including those that only their context elsewhere revealed."""
        parts, done = [], 0
        for span in sorted(
            (*self._find_known(text), *find_private(text, name)), key=lambda span: (span.start, -span.end)
        ):
            if span.start >= done:
                parts += [text[done : span.start], self._label(self._complete(span.kind, text[span.start : span.end]))]
            done = max(done, span.end)
        return "".join((*parts, text[done:]))

    def _find_known(self, text: str) -> Iterator[SecretSpan]:
        for start in range(len(text) if self._keys else 0):
            for value in self._by_prefix.get(text[start : start + _AFFIX_LENGTH], ()):
                if text.startswith(value, start):
                    yield SecretSpan(self._secrets[value].kind, start, start + len(value))

    def _complete(self, kind: str, value: str) -> str:
        """Return the known secret that begins with `value`, or else `value`. Half a key can look like a key itself."""
        longer = (known for known in self._by_prefix.get(value[:_AFFIX_LENGTH], ()) if known.startswith(value))
        whole = value if value in self._secrets else next(longer, value)
        self._register(kind, whole)
        return whole

    def _mask_fragments(self, piece: str) -> str:
        """Return the text between two cut points, masked if it is inside a key, starts in one or ends in one."""
        masked = text = piece.strip()
        if len(text) >= _INFIX_LENGTH and (key := next((key for key in self._keys if text in key), None)):
            return piece.replace(text, self._label(key))
        for end in range(len(text), _AFFIX_LENGTH - 1, -1):
            candidates = self._by_suffix.get(text[end - _AFFIX_LENGTH : end], ())
            if key := next((key for key in candidates if key.endswith(text[:end])), None):
                masked = self._label(key) + text[end:]
                break
        for start in range(len(masked) - _AFFIX_LENGTH + 1):
            for value in self._by_prefix.get(masked[start : start + _AFFIX_LENGTH], ()):
                if value.startswith(masked[start:]) and (self._secrets[value].kind != EMAIL or "@" in masked[start:]):
                    return piece.replace(text, masked[:start] + self._label(value))
        return piece.replace(text, masked)

    def _label(self, value: str) -> str:
        self._used.add(self._secrets[value])
        return self._secrets[value].label


def _is_distinctive(value: str) -> bool:
    """Return whether a secret is long enough to mask everywhere. A short word after `password:` is not."""
    return len(value) >= (_MIN_WORD_LENGTH if value.isalpha() else _MIN_CODE_LENGTH)


def _named_values(fields: Mapping[Any, Any]) -> list[tuple[str, Any]]:
    """Return (name, value) pairs. The `value` of a memory or a setting is named by its `key` or `name`."""
    return [
        (str(fields.get("key") or fields.get("name", name) if name == "value" else name), item)
        for name, item in fields.items()
    ]
