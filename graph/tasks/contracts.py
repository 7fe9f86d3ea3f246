"""The words of a brief and of a receipt, as the gate writes them and the audit reads them."""

import re
from dataclasses import fields

from headwater.graph.events import Brief, Event

PARTS = tuple(field.name for field in fields(Brief))
RATE_LIMITED = 3

_BLANK = frozenset({"", "missing", "缺失"})
_FAILURES = {
    **dict.fromkeys(("degraded", "delivered degraded", "带病交付", "帶病交付", "降级交付", "降級交付"), "degraded"),
    **dict.fromkeys(("gave up", "give up", "放弃", "放棄", "主动放弃", "主動放棄"), "gave_up"),
}
_FILE_NAME = re.compile(
    r"(?P<input>\b(?i:of|from|for|on|about|using|against|like)\s+(?:the\s+)?[`'\"]?)?"
    r"(?<![\w./:@~-])(?P<name>[\w./-]*\w\.[A-Za-z]\w{1,7})(?![\w/])",
    re.ASCII,
)
_NO_FILE = re.compile(r"[\w.-]+\.(?i:com|org|net|io|ai|dev|co|cn|edu|gov)|[A-Z]\w*\.js|[^/]*\.[A-Z]\w*")


def is_blank(part: object) -> bool:
    return not part or str(part).strip().lower() in _BLANK


def missing_parts(task: Event) -> list[str]:
    """Where the brief itself is not on record, only the parts that the record says were missing."""
    if task.brief is None:
        return [part for part in PARTS if part in listed(task, "missing")]
    return [part for part in PARTS if is_blank(getattr(task.brief, part))]


def spelled(parts: list[str]) -> str:
    return ", ".join(part.replace("_", " ") for part in parts)


def failure_declared(words: str) -> str | None:
    """`degraded` or `gave_up`, if the words begin by declaring one."""
    plain = re.sub("[_-]", " ", words.strip().lower())
    return next((failure for opening, failure in _FAILURES.items() if plain.startswith(opening)), None)


def outcome(exit_code: int) -> str:
    return {0: "success", RATE_LIMITED: "rate-limited"}.get(exit_code, "failed")


def files_named(deliverable: object) -> list[str]:
    """Without what it is to be made from, as in "a summary of sales.csv", or a name such as example.com."""
    found = (match["name"] for match in _FILE_NAME.finditer(str(deliverable or "")) if not match["input"])
    return list(dict.fromkeys(name for name in found if not _NO_FILE.fullmatch(name)))


def listed(event: Event, field: str) -> list[str]:
    """A list that the gate writes beside format 1's own fields."""
    items = event.extra.get(field)
    return [str(item) for item in items] if isinstance(items, list) else []
