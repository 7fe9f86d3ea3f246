"""Text that a user looks for: plain words, or a regular expression with a limit on its running time."""

import math
import time
from typing import Self

import regex

from headwater.graph.errors import HeadwaterError

_SPARE_SECONDS = 2.0  # How far a pattern may fall behind the pace below before it is stopped.
_SECONDS_PER_CHARACTER = 2e-6  # About a hundred times what an ordinary pattern takes.
_SECONDS_PER_SEARCH = 1e-4  # For the call itself, so that many short texts do not use up the spare time.
_MAX_REPEATS = 100_000  # The library unrolls counted repeats when it compiles, which no timeout covers.
_COUNTED_REPEAT = regex.compile(r"([)}]?)\s*(?=\{\s*(\d{1,30}))")


class TextPattern:
    """A pattern that matches in any letter case. `^` and `$` match at each line."""

    def __init__(self, expression: str) -> None:
        self.expression = expression
        self._seconds_left = _SPARE_SECONDS
        if _unrolled_size(expression) > _MAX_REPEATS:
            raise HeadwaterError(f"The regular expression /{expression}/ asks for over {_MAX_REPEATS:,} repeats.")
        try:
            self._compiled = regex.compile(expression, regex.IGNORECASE | regex.MULTILINE)
        except RecursionError:
            raise HeadwaterError("The regular expression is nested too deeply.") from None
        except Exception as error:  # Besides its own error, the parser lets out ValueError, KeyError and others.
            raise HeadwaterError(f"/{expression}/ is not a valid regular expression: {error}.") from None

    @classmethod
    def literal(cls, words: str) -> Self:
        """Return a pattern for plain words, with any white space between them."""
        return cls(r"\s+".join(map(regex.escape, words.split())))

    def search(self, text: str) -> "regex.Match[str] | None":
        """Return the first match. Raise HeadwaterError if this search, or many together, take far too long."""
        allowed = min(self._seconds_left, _SPARE_SECONDS) + _SECONDS_PER_SEARCH + len(text) * _SECONDS_PER_CHARACTER
        started = time.thread_time()
        try:
            match = self._compiled.search(text, timeout=allowed)
        except (TimeoutError, MemoryError):
            raise HeadwaterError(
                f"The regular expression /{self.expression}/ takes too long; simplify it, and avoid a repeat "
                "inside a repeat."
            ) from None
        self._seconds_left = max(allowed - (time.thread_time() - started), 0.0)
        return match


def _unrolled_size(expression: str) -> int:
    """Return an upper bound on how many copies of one item the counted repeats ask for."""
    repeats = [(bool(found[1]), max(int(found[2]), 1)) for found in _COUNTED_REPEAT.finditer(expression)]
    of_items = max((count for of_group, count in repeats if not of_group), default=1)
    return of_items * math.prod(count for of_group, count in repeats if of_group)
