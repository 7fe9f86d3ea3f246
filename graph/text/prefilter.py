"""A quick test that a text may match a long regular expression."""

import re
from collections.abc import Iterator
from functools import cached_property

import re2

_NEGATIVE_LOOKAROUND = re.compile(r"\(\?<?!(?:[^()]|\([^()]*\))*\)")
_POSITIVE_LOOKAROUND = re.compile(r"\(\?<?=")
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]")
_UNICODE_CLASS = re.compile(r"\\[wds]")
_BEYOND_ASCII = r"\v\x1c-\x1f\x80-\x{10ffff}"  # All that `\w`, `\d` or `\s` can match in `re` and not in RE2.


class Prefilter:
    """A looser form of a pattern, which RE2 finds in one pass, where `re` tries each alternative at each position.

    RE2 has no lookarounds. A negative one is dropped. A positive one becomes part of the match, and so must stand at
    the start or the end of its alternative. `\\b` must stand beside an ASCII letter or digit.
    """

    def __init__(self, *alternatives: str, ignore_case: bool = False) -> None:
        self._pattern = "(?i)" * ignore_case + "|".join(filter(None, alternatives))

    def may_match(self, text: str) -> bool:
        return bool(self._compiled.Match(text.encode(errors="replace")))

    @cached_property
    def _compiled(self) -> re2.Set:
        loose = _POSITIVE_LOOKAROUND.sub("(?:", _NEGATIVE_LOOKAROUND.sub("", self._pattern))
        compiled = re2.Set.SearchSet()  # A set finds no offsets, and so takes half the time of a search.
        compiled.Add("(?m)" + _ESCAPE_OR_CLASS.sub(lambda found: _in_re2_syntax(found[0]), loose))
        compiled.Compile()
        return compiled


class FilteredPattern(Prefilter):
    """A pattern that `re` compiles and runs only for a text that passes its prefilter."""

    @cached_property
    def _exact(self) -> re.Pattern[str]:
        return re.compile(self._pattern)

    def search(self, text: str) -> re.Match[str] | None:
        return self._exact.search(text) if self.may_match(text) else None

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._exact.finditer(text) if self.may_match(text) else iter(())

    def remove(self, text: str) -> str:
        """Return the text without the matches."""
        return self._exact.sub("", text) if self.may_match(text) else text


def _in_re2_syntax(part: str) -> str:
    """Return an escape or a character class in a form with which RE2 matches at least what `re` does."""
    if part.startswith("[^") or not _UNICODE_CLASS.search(part):
        return r"\z" if part == r"\Z" else part
    return f"[{_BEYOND_ASCII}{part[1:-1] if part.startswith('[') else part}]"
