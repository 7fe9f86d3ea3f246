"""Finds base64 in text. Events lose only long stretches, since a short one may be a key that an agent quoted."""

import re
from collections.abc import Callable

_BLOB_CHARACTERS = 1000  # Longer than any hash, token or key that an agent might quote.
_BLOB_LINES = 50  # Of wrapped base64. Fewer even lines may be a list of keys or ids.
_LINE_CHARACTERS = 60  # Wrapped base64 has lines of this many characters, and up to 76.
_DIGIT = "[A-Za-z0-9+/_-]"
_WRAPPED_BLOB = (
    rf"(?:{_DIGIT}{{{_LINE_CHARACTERS},76}}+(?:\r?\n|\\n)){{{_BLOB_LINES},}}+(?:{_DIGIT}++={{0,2}}(?=[\r\n\\\"]|\Z))?"
)
_BLOB = re.compile(
    rf"(?:data:[\w.+/-]{{1,80}};base64,)?(?<!{_DIGIT})(?:{_DIGIT}{{{_BLOB_CHARACTERS},}}={{0,2}}|({_WRAPPED_BLOB}))"
)
_SHORT_BLOB = re.compile(rf"{_DIGIT}{{40,}}={{0,2}}")  # Longer than any word.
_MIN_SHARE_OF_EACH_CASE = 0.2  # Base64 is about 40% capitals and 40% small letters. Paths and hashes are not.
_WORD = re.compile(r"[A-Z][a-z]{3,}")
_MAX_SHARE_IN_WORDS = 0.6  # About 20% of base64 looks like capitalised words, and most of a search query does.
BLOB_PLACEHOLDER = "[binary data]"  # With no figure, which would be taken for one that the agent stated.


def without_blobs(text: str) -> str:
    """Return text with a placeholder for each long stretch of base64."""
    may_hold_blob = len(text) >= _BLOB_CHARACTERS and max(map(len, text.split()), default=0) >= _LINE_CHARACTERS
    return _BLOB.sub(_placeholder_for, text) if may_hold_blob else text


def replace_blobs(text: str, replacement: Callable[[str], str]) -> str:
    """Return text with `replacement(blob)` for each stretch of base64 that `without_blobs` leaves out."""
    return _BLOB.sub(lambda blob: replacement(blob[0]) if _placeholder_for(blob) != blob[0] else blob[0], text)


def without_short_blobs(text: str) -> str:
    """Return text for a report, with a marker for each short stretch whose mix of letters shows it to be base64."""
    return _SHORT_BLOB.sub(lambda match: "[base64]" if _has_random_letters(match[0]) else match[0], text)


def _has_random_letters(word: str) -> bool:
    is_mixed = min(sum(map(str.isupper, word)), sum(map(str.islower, word))) >= _MIN_SHARE_OF_EACH_CASE * len(word)
    return is_mixed and sum(map(len, _WORD.findall(word))) <= _MAX_SHARE_IN_WORDS * len(word)


def _placeholder_for(blob: re.Match[str]) -> str:
    """Return the placeholder, or the match itself if it is a list of hashes (one letter case) or paths (uneven)."""
    if lines := blob[1] and blob[1].replace("\\n", "\n").splitlines()[:-1]:
        sample = "".join(lines[:_BLOB_LINES])
        if len(set(map(len, lines))) > 1 or sample in (sample.lower(), sample.upper()):
            return blob[0]
    return BLOB_PLACEHOLDER
