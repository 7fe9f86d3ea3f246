"""Field values as people really write them. Each reader raises ValueError, with the cause, on what it cannot read."""

import json
import math
from datetime import UTC, datetime
from typing import Any

from headwater.graph.events import Confidence
from headwater.loaders.sources.jsontext import decode


def as_text(value: object) -> str:
    """Structured content is kept as JSON, so that it can be quoted."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


def as_data(value: object) -> Any:
    """What a string holds if it holds a JSON object or array; anything else as it is."""
    if isinstance(value, str | bytes) and value.lstrip()[:1] in ("{", "[", b"{", b"["):
        try:
            return decode(value)
        except (ValueError, RecursionError):
            pass
    return value


def as_names(value: object) -> tuple[str, ...]:
    value = as_data(value)
    return tuple(map(as_text, value if isinstance(value, list) else [value]))


def as_time(value: object) -> datetime:
    """ISO 8601, read as UTC where it has no zone, or the epoch in seconds down to nanoseconds."""
    try:
        number = float(str(value))
    except ValueError:
        time = datetime.fromisoformat(str(value))
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    if not math.isfinite(number):
        raise ValueError("it is not a time")
    while abs(number) > 1e11:
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def as_confidence(value: object) -> Confidence:
    if isinstance(value, int | float):
        return Confidence.LOW if value < 0.4 else Confidence.MEDIUM if value < 0.8 else Confidence.HIGH
    return Confidence(str(value).lower())
