"""What a run was asked, what it answered, and how it ended."""

from dataclasses import dataclass
from enum import StrEnum

from headwater.graph.events import Aside, Event, Kind
from headwater.graph.findings import QUOTE_LENGTH, Ref
from headwater.graph.json_fields import json_fields
from headwater.graph.run import Run
from headwater.graph.text.final_answer import closing_answers
from headwater.graph.tools.stops import stated_stop, stops

_BOOKKEEPING = (Kind.CONFIG, Kind.SEAL)


class EndingStatus(StrEnum):
    ANSWERED = "answered"
    STOPPED = "stopped"  # By a crash, a limit or a cancellation.
    UNANSWERED = "unanswered"


@dataclass(frozen=True, slots=True)
class Ending:
    """How a run ended, and the event that shows it.

    `tool` is set if the log ends at a tool's call or result. `waiting` is set if the answer is only a reply to the
    agent of that name, which said nothing more. `forced_by` is the limit or crash after which the framework made the
    agent answer.
    """

    status: EndingStatus
    at: Ref
    tool: str | None = None
    waiting: str | None = None
    forced_by: str | None = None

    as_json = json_fields


def is_reply(event: Event) -> bool:
    """Return whether an event is something that an agent said to another, or to the user."""
    is_turn = event.kind is Kind.RECEIPT or (event.kind is Kind.MESSAGE and bool(event.text.strip()))
    return (event.kind is Kind.OUTPUT or (is_turn and not event.aside)) and not event.by_human


def reply_ref(reply: Event) -> Ref:
    """Return a ref to a reply. If the reply has a line marked as the final answer, the quote is that line."""
    marked = closing_answers(reply.text)
    return Ref.to(reply, marked[-1][0][:QUOTE_LENGTH].strip() if marked else None)


def user_turns(run: Run) -> list[Event]:
    """Return what the user said. If the log has no user, return the first task, or else the first step."""
    steps = _steps(run)
    turns = [event for event in steps if event.by_human and event.kind in (Kind.TASK, Kind.MESSAGE) and not event.aside]
    return turns or [next((event for event in steps if event.kind is Kind.TASK), steps[0])]


def ending_of(run: Run) -> tuple[Event | None, Ending]:
    """Return the run's answer, if it gave one, and how it ended."""
    steps, stopped = _steps(run), stops(run)
    by_agents = (event for event in reversed(steps) if event.failed or not (event.by_human or _is_remark(event)))
    last = next(by_agents, steps[-1])
    in_tool = last.kind in (Kind.TOOL_CALL, Kind.TOOL_RESULT)
    final_stop = max(stopped, key=run.rank.__getitem__, default=None)
    if final_stop and run.rank[final_stop] >= run.rank[last.id] and not closing_answers(last.text):
        return None, Ending(EndingStatus.STOPPED, Ref.to(run[final_stop], stopped[final_stop].line))
    if last.failed and not in_tool:
        return None, Ending(EndingStatus.STOPPED, Ref.to(last))
    replies = [event for event in steps if is_reply(event) and not event.failed]
    answer = next((event for event in reversed(replies) if event.kind is Kind.OUTPUT), None)
    if answer is None and replies and not in_tool:
        answer = replies[-1]
    tool = last.tool if in_tool else None
    if answer is None or (in_tool and any(event.by_human for event in run.between(answer.id, last.id))):
        return None, Ending(EndingStatus.UNANSWERED, Ref.to(last), tool)
    at = Ref.to(last) if in_tool else reply_ref(answer)
    return answer, Ending(EndingStatus.ANSWERED, at, tool, _waiting_agent(run, answer), _forced_by(answer))


def _waiting_agent(run: Run, answer: Event) -> str | None:
    """Return the agent that delegated the task which `answer` replies to, unless the answer is marked as final."""
    task = run.parent(answer.id)
    if task is None or task.parent is None or task.by_human or closing_answers(answer.text):
        return None
    return task.agent if task.agent != answer.agent else None


def _forced_by(answer: Event) -> str | None:
    """Return the stop that a framework logged in the same record as the final answer, as Magentic-One does."""
    marked = closing_answers(answer.text)
    stop = stated_stop(answer.text[: marked[0].start()]) if marked and answer.aside else None
    return stop[1] if stop else None


def _steps(run: Run) -> list[Event]:
    return [event for event in run.events if event.kind not in _BOOKKEEPING] or run.events


def _is_remark(event: Event) -> bool:
    return event.aside in (Aside.NOTICE, Aside.COMPACTION)
