"""The exchange with the model: a first reading, a bounded number of further ones, and one retry."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeVar

from headwater.graph.judge import prompts
from headwater.graph.judge.model import JudgeError, Model, Reply, Request
from headwater.graph.judge.outline import EventListing, EventPager, size
from headwater.graph.judge.schema import concludes, find_answer
from headwater.graph.judge.transcript import CitationError, Transcript, frame, quoted

MAX_READINGS = 3  # Each is a paid call, with a whole prompt.
MAX_CALLS = MAX_READINGS + 1  # One more for the retry.
BYTES_PER_TOKEN = 3  # Less than prose takes, to allow for JSON, code and Chinese.
_MAX_REQUESTED = 40  # Events in one round; more would each get too little room.
_SHOWN_REPLY_LENGTH = 200  # Characters of an unusable reply in the error message.
_ECHO_SHARE = 0.25  # Of the room, for repeating the last reply, and again for its problems.

T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class Exchange:
    """What one answer took, and what it lacks. The token counts leave out cached replies.

    `dropped` says why each part of the answer was discarded. `cut` and `unseen` are the events that the judge was
    never shown whole, and never shown at all.
    """

    judge: str
    calls: int = 0
    cached_calls: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    dropped: tuple[str, ...] = ()
    cut: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()
    interrupted: str | None = None  # Why a later call failed, so that an earlier answer stands.

    @classmethod
    def total(cls, exchanges: Sequence["Exchange"]) -> Self:
        """Return the calls and tokens of several exchanges, added up."""
        return cls(
            judge=" and ".join(dict.fromkeys(exchange.judge for exchange in exchanges)),
            calls=sum(exchange.calls for exchange in exchanges),
            cached_calls=sum(exchange.cached_calls for exchange in exchanges),
            input_tokens=_total([exchange.input_tokens for exchange in exchanges if exchange.sent_calls]),
            output_tokens=_total([exchange.output_tokens for exchange in exchanges if exchange.sent_calls]),
        )

    @property
    def sent_calls(self) -> int:
        return self.calls - self.cached_calls

    @property
    def statement(self) -> str:
        """Return a sentence for the user on where the run went, and what that took."""
        if not (sent := self.sent_calls):
            return f"This is a stored answer from {self.judge}."
        known = self.input_tokens is not None and self.output_tokens is not None
        tokens = f"{self.input_tokens:,} tokens in, {self.output_tokens:,} out" if known else "tokens not reported"
        return f"Sent to {self.judge}, with secrets masked: {sent} call{'s' if sent > 1 else ''}, {tokens}."

    def shortfalls(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Yield a sentence on each thing that the answer lacks, with the events concerned."""
        if self.cut or self.unseen:
            shown = f"{len(self.cut):,} only in part, and {len(self.unseen):,} not at all"
            yield f"The run is over --judge-budget. Of its events, the judge saw {shown}.", self.cut + self.unseen
        if self.dropped:
            reasons = "; ".join(self.dropped)
            yield f"Dropped from the judge's answer, as unverified ({len(self.dropped)}): {reasons}.", ()
        if self.interrupted:
            yield f"The judge's last call failed, so its earlier answer is used. {self.interrupted}", ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Task(Generic[T]):
    """One thing to ask about a run. `verify` returns what holds in an answer, and the problems with the rest."""

    transcript: Transcript
    outline: EventPager
    instructions: str
    context: Sequence[str]
    schema: Mapping[str, Any]
    verify: Callable[[Mapping[str, Any]], tuple[T, list[str]]]
    budget: int

    @property
    def room(self) -> int:
        """Return the bytes that the budget leaves for the events and for the notes of a round."""
        return self.budget * BYTES_PER_TOKEN - size("".join((self.instructions, *self.context, prompts.MAY_READ * 2)))

    def prompt(
        self, requested: Sequence[str] = (), note: str = "", readings_left: int = MAX_READINGS - 1
    ) -> tuple[str, EventListing]:
        """Return a prompt, by default the first, and the events that it shows."""
        page = self.outline.page(self.room - size(note), requested)
        labels = list(self.transcript.labels.values())
        offer = prompts.MAY_READ.format(example=f"{labels[0]}..{labels[:3][-1]}", rounds=readings_left)
        limits = "" if len(page.whole) == len(labels) else offer if readings_left else prompts.MAY_NOT_READ
        parts = (self.instructions, "# The log", page.text, "# End of the log", *self.context, note, limits)
        return "\n\n".join(filter(None, (*parts, prompts.CLOSING))) + "\n", page


@dataclass
class _Rounds(Generic[T]):
    task: Task[T]
    model: Model
    replies: list[Reply] = field(default_factory=list)
    pages: list[EventListing] = field(default_factory=list)
    result: tuple[T, list[str]] | None = None  # Of the latest answer that concluded.

    def run(self) -> None:
        requested: list[str] = []
        note = ""
        for readings_left in reversed(range(MAX_READINGS)):
            answer = self._ask(requested, note, readings_left)
            wanted = _events_named(self.task.transcript, answer.get("read") or ()) if answer else []
            has_more_to_show = not self.pages[-1].whole.issuperset(wanted) and wanted != requested
            if not (answer and readings_left and has_more_to_show):
                break
            requested, note = wanted, f"{prompts.NOTES}\n\n{self._echo(json.dumps(answer, ensure_ascii=False))}"
        concluded = answer and concludes(answer, self.task.schema)
        if problems := self.result[1] if concluded and self.result else [prompts.NOT_JSON]:
            reply = json.dumps(answer, ensure_ascii=False) if answer else self.replies[-1].text
            retry = prompts.RETRY.format(reply=self._echo(reply), problems=self._echo("\n".join(problems)))
            answer = self._ask(requested, retry, 0)
            if not (answer and concludes(answer, self.task.schema)):
                text = self.replies[-1].text
                said = f"it said {quoted(text, _SHOWN_REPLY_LENGTH)}" if text.strip() else "its reply was empty"
                raise JudgeError(f"Even when asked again, {self.model.name} gave no valid JSON answer; {said}.")

    def _ask(self, requested: Sequence[str], note: str, readings_left: int) -> dict[str, Any] | None:
        prompt, page = self.task.prompt(requested, note, readings_left)
        self.replies.append(self.model.ask(Request(prompt, self.task.schema)))
        self.pages.append(page)
        answer = find_answer(self.replies[-1].text, self.task.schema)
        if answer and concludes(answer, self.task.schema):
            self.result = self.task.verify(answer)
        return answer

    def _echo(self, text: str) -> str:
        """Return the model's own words framed, since they may repeat ledger text, and cut to their share."""
        return frame(text).encode()[: max(int(self.task.room * _ECHO_SHARE), 0)].decode(errors="ignore")


def consult(task: Task[T], model: Model) -> tuple[T, Exchange]:
    """Return the verified part of the model's answer, or raise JudgeError if it never gives one."""
    rounds, interrupted = _Rounds(task, model), None
    try:
        rounds.run()
    except JudgeError as error:
        interrupted = str(error)
    if rounds.result is None:
        raise JudgeError(interrupted)
    result, problems = rounds.result
    sent = [reply for reply in rounds.replies if not reply.cached]
    whole = {id for page in rounds.pages for id in page.whole}
    cut = {id for page in rounds.pages for id in page.cut} - whole
    ids = task.transcript.run.rank
    return result, Exchange(
        judge=model.name,
        calls=len(rounds.replies),
        cached_calls=len(rounds.replies) - len(sent),
        input_tokens=_total([reply.input_tokens for reply in sent]),
        output_tokens=_total([reply.output_tokens for reply in sent]),
        dropped=tuple(map(task.transcript.with_ids, problems)),
        cut=tuple(id for id in ids if id in cut),
        unseen=tuple(id for id in ids if id not in cut and id not in whole),
        interrupted=interrupted,
    )


def _total(counts: Sequence[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))


def _events_named(transcript: Transcript, names: Sequence[object]) -> list[str]:
    """Return the ids of the events that the judge asked for, as labels or as ranges `A..B`."""
    run = transcript.run
    ids: list[str] = []
    for name in names[:_MAX_REQUESTED]:
        with suppress(CitationError):
            ranks = [run.rank[transcript.event(label).id] for label in str(name).split("..", 1)]
            ids += (event.id for event in run.ordered[min(ranks) : max(ranks) + 1][:_MAX_REQUESTED])
    return list(dict.fromkeys(ids))[:_MAX_REQUESTED]
