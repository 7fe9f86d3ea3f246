"""What the user can say about how to read the input."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

Progress = Callable[[str, int, int], None]  # What is being done, how much of it is done, and of how much.


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    format: str | None = None
    rev: str | None = None
    table: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
