"""What the judge needs from outside the graph: a model to ask, and a way to mask secrets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from headwater.graph.errors import HeadwaterError

Masker = Callable[[Any], Any]  # Returns a copy of plain data with a `[masked-…]` label in place of each secret.


class JudgeError(HeadwaterError):
    """The judge gave no usable answer. The rules' answer stands."""


class JudgeUnavailableError(JudgeError):
    """The failure has nothing to do with the prompt, so the next run would probably meet it too."""


@dataclass(frozen=True, slots=True)
class Request:
    """One whole prompt; no call depends on an earlier one. The reply should be JSON that fits `schema`."""

    prompt: str
    schema: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's text. The token counts are None if the model reports none."""

    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached: bool = False


class Model(Protocol):
    @property
    def name(self) -> str:
        """Return the model's name and address for the user, without any secret."""

    def ask(self, request: Request) -> Reply:
        """Return the model's reply, or raise JudgeError."""
