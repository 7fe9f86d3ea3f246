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
_FILE_NAME = re.compile(r"(?<![\w./:@~-])[\w./-]*\w\.[A-Za-z]\w{1,7}(?![\w/])", re.ASCII)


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
    return list(dict.fromkeys(_FILE_NAME.findall(str(deliverable or ""))))


def listed(event: Event, field: str) -> list[str]:
    """A list that the gate writes beside format 1's own fields."""
    items = event.extra.get(field)
    return [str(item) for item in items] if isinstance(items, list) else []
