"""A quick test that a text may match a long regular expression."""

import re
from functools import cached_property

import re2

_NEGATIVE_LOOKAROUND = re.compile(r"\(\?<?!(?:[^()]|\([^()]*\))*\)")
_POSITIVE_LOOKAROUND = re.compile(r"\(\?<?=")


class Prefilter:
    """A looser form of a pattern, which RE2 finds in one pass, where `re` tries each alternative at each position.

    RE2 has no lookarounds. A negative one is dropped. A positive one becomes part of the match, and so must stand at
    the start or the end of its alternative. Classes are ASCII, except that `\\w+` takes any letters.
    """

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    def may_match(self, text: str) -> bool:
        return bool(self._compiled.Match(text.encode(errors="replace")))

    @cached_property
    def _compiled(self) -> re2.Set:
        loose = _POSITIVE_LOOKAROUND.sub("(?:", _NEGATIVE_LOOKAROUND.sub("", self._pattern))
        compiled = re2.Set.SearchSet()  # A set finds no offsets, and so takes half the time of a search.
        compiled.Add("(?m)" + loose.replace(r"\w+", r"\S+"))
        compiled.Compile()
        return compiled
