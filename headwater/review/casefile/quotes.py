"""Checks that a quote is an event's own words."""

import re

from headwater.graph.claims.claim import text_of
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event
from headwater.review.text import one_line

_SHOWN_CHARACTERS = 80  # Of a wrong quote, so that the message stays short.


def find_quote(event: Event, words: str) -> str | None:
    """Return the passage of an event that has exactly these words. Only the white space between them may differ."""
    match = re.search(r"\s+".join(map(re.escape, words.split())), text_of(event))
    return (match and match[0]) or None


def verbatim_quote(event: Event, words: str) -> str:
    """Return what `find_quote` finds, or raise HeadwaterError."""
    if not words.strip():
        raise HeadwaterError("A quote needs some text.")
    if quote := find_quote(event, words):
        return quote
    raise HeadwaterError(
        f"{event.id} does not say “{one_line(words, _SHOWN_CHARACTERS)}”. "
        "A quote must match in every letter and sign; "
        "`headwater search` finds text."
    )
