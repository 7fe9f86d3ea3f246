"""A list of English and Chinese words, matched by their terms."""

from collections.abc import Set
from functools import cached_property

from headwater.graph.text.statements import terms_in


class WordList:
    """The Chinese words are parsed only if Chinese terms are looked up, as loading the tokeniser for them is slow."""

    def __init__(self, english: str, chinese: str) -> None:
        self._english, self._chinese = terms_in(english), chinese

    def among(self, terms: Set[str]) -> frozenset[str]:
        """Return those of the terms that belong to the list."""
        return (self._english if "".join(terms).isascii() else self._both).intersection(terms)

    @cached_property
    def _both(self) -> frozenset[str]:
        return self._english | terms_in(self._chinese)
