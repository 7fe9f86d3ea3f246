"""What loggers do to text: they cut it, and they leave binary data in it."""

import re

_BLOB = re.compile(r"(?:data:[\w.+/-]{1,80};base64,)?(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}={0,2}")
_TAG = re.compile(r"\s*<([\w-]{1,60})[ >]")
_CUT = re.compile(
    r"[\[<(…]\s?(?:\.{3} ?)?(?:(?:output|content|text|message) )?(?:\d[\d,]* \w+ )?truncated\b[^\n\]>)…]{0,80}[\]>)…]"
    r"|\[\.{3} omitted \d+ of \d+ lines \.{3}\]|<persisted-output>\s*Output too large",
    re.IGNORECASE,
)


def without_blobs(text: str) -> str:
    return _BLOB.sub(lambda blob: f"[{len(blob[0]):,} characters of base64]", text) if len(text) >= 1000 else text


def was_cut(text: str) -> bool:
    return ("runcated" in text or "omitted" in text or "<persisted" in text) and bool(_CUT.search(text))


def leading_tag(text: str) -> str | None:
    """The element that a text opens with, as a harness wraps what it injects."""
    return tag[1] if (tag := _TAG.match(text)) else None


def inside(text: str, tag: str) -> str:
    """The content of an element; empty if there is none."""
    _, opened, rest = text.partition(f"<{tag}>")
    return (rest.rpartition(f"</{tag}>")[0] or rest).strip() if opened else ""
