"""A span, whichever tracer wrote it."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto

from headwater.graph.events import Basis, Usage
from headwater.loaders.messages.model import Message, Role, ToolCall
from headwater.loaders.records import Record


class SpanKind(Enum):
    AGENT = auto()
    MODEL = auto()
    TOOL = auto()
    REQUEST = auto()  # A user's message that is logged apart from any prompt.
    OTHER = auto()


@dataclass(slots=True, eq=False, kw_only=True)
class Span:
    """An empty `prompt` or `reply`, or no `result`, means that it was not recorded."""

    record: Record
    trace: str
    id: str
    parent_id: str = ""
    linked_traces: tuple[str, ...] = ()  # Those of the spans that caused this one, such as a message's sender.
    name: str = ""
    start: datetime | None = None
    end: datetime | None = None
    error: str | None = None
    input: object = None  # As recorded, for a span of the kind OTHER. Its place in the trace may give it a kind later.
    output: object = None

    kind: SpanKind = SpanKind.OTHER
    agent: str = ""
    model: str = ""
    usage: Usage | None = None
    prompt: list[Message] = field(default_factory=list)
    reply: list[Message] = field(default_factory=list)
    call: ToolCall | None = None
    result: Message | None = None
    hands_to: str = ""  # The agent that a handoff's span passes the conversation to.
    abridged: bool = False  # `prompt` is only the task, without the context that came with it.
    unread: tuple[str, ...] = ()  # What the span holds that no event shows.
    is_fallback: bool = False  # It is read only if no span in the input is a full call, which it would repeat.

    parent: "Span | None" = field(default=None, repr=False)
    basis: Basis = Basis.RECORDED  # Of the link to `parent`.

    @property
    def began(self) -> float:
        """Return the start in seconds since the epoch; 0 if the span has no time."""
        time = self.start or self.end
        return time.timestamp() if time else 0.0

    @property
    def ended(self) -> float:
        """Return the end in seconds since the epoch, and never a time before the start."""
        return max(self.began, self.end.timestamp()) if self.end else self.began

    @property
    def seconds(self) -> float | None:
        """Return the duration; None if a time is missing or the clock stepped back."""
        return (self.end - self.start).total_seconds() if self.start and self.end and self.start <= self.end else None

    @property
    def answer(self) -> str:
        """Return the last text of the reply that is neither a tool's result nor a thought."""
        spoken = (message for message in reversed(self.reply) if message.role is Role.ASSISTANT and not message.aside)
        return next((message.text for message in spoken if message.text), "")

    @property
    def is_full_call(self) -> bool:
        return bool(self.prompt and self.reply) and not self.is_fallback

    def encloses(self, other: "Span") -> bool:
        """Return whether this span was running for all of the other's time."""
        return self.began <= other.began and other.ended <= self.ended

    def discard(self) -> None:
        """Make this span untyped, so that it gives no event. Its children and its agent stay."""
        self.kind, self.prompt, self.reply, self.call, self.result = SpanKind.OTHER, [], [], None, None
        self.input = self.output = None
