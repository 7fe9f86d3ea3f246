"""Leaves base64 out of a report's data."""

from typing import Any

from headwater.loaders.blobs import without_short_blobs

_IDENTIFIERS = frozenset({"run", "event", "place", "path", "sha256"})


def without_base64(value: Any, name: str = "") -> Any:
    """Return a copy of report data with each stretch of base64 replaced by a marker. `name` is the value's field."""
    if isinstance(value, dict):
        return {key: without_base64(item, key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [without_base64(item, name) for item in value]
    return without_short_blobs(value) if type(value) is str and name not in _IDENTIFIERS else value
