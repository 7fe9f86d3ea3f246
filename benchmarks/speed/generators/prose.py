"""Real sentences, taken from any files that Headwater reads and drawn at random."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

from headwater import Case

_SENTENCE_BREAK = re.compile(r"\n|(?<=[.!?]) +")
_WHOLE_SENTENCE = re.compile(r"[A-Z].{40,300}\.")  # Shorter ones are mostly headings, and longer ones mostly data.


def sentences_in(paths: Iterable[Path]) -> list[str]:
    """Return the distinct sentences of the events in these files or folders, sorted."""
    pieces: set[str] = set()
    for path in paths:
        with Case.open(path) as case:
            for event in case.events():
                pieces.update(map(str.strip, _SENTENCE_BREAK.split(event.text)))
    return sorted(filter(_WHOLE_SENTENCE.fullmatch, pieces))


class Prose:
    """A seeded source of paragraphs."""

    def __init__(self, sentences: Sequence[str]) -> None:
        self._sentences, self.random = sentences, Random(0)

    def sentences(self, count: int) -> list[str]:
        return self.random.choices(self._sentences, k=count)

    def paragraph(self, sentences: int = 3) -> str:
        return " ".join(self.sentences(sentences))
