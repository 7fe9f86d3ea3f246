"""Recognise the events in which a framework says that it stopped an agent."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from headwater.graph.events import Aside, Event, Kind
from headwater.graph.findings import QUOTE_LENGTH
from headwater.graph.run import Run, cached_per_run
from headwater.graph.text.prefilter import FilteredPattern
from headwater.graph.tools.assignments import Assignment, assignment_at


class StopReason(StrEnum):
    GUARDRAIL = "a guardrail"
    TOKEN_LIMIT = "a token limit"
    TURN_LIMIT = "a limit on turns, time or cost"
    CRASH = "an error"


@dataclass(frozen=True, slots=True)
class Stop:
    """Why an agent was stopped, and the task that the agent was working on."""

    reason: StopReason
    line: str
    work: Assignment


_NOTICE_CHARACTERS = 2000  # How much of each end of a notice is read.
_FIXED_REPLY_CHARACTERS = 200  # A framework's own reply, in place of the agent's, is a sentence or two.
_BUDGET = r"(?:turn|step|iteration|round|recursion|message|tool.?call|request|time|cost|usage|auto.repl(?:y|ie))s?"
_LIMIT = rf"(?:max(?:imum)?[ _.]*(?:number of |consecutive.)?{_BUDGET}|{_BUDGET}[ _]?(?:limit|cap)s?|budget|limits)"
_NOTICES = {
    StopReason.GUARDRAIL: r"tripwire|guardrail.{0,60}(?:trigger|block|trip|interven|violat|reject)|content.?filter"
    r"|(?:blocked|stopped|halted) by .{0,30}(?:guardrail|policy|moderation|safety)|content management policy"
    r"|(?:[护護][栏欄]|[审審]核|安全策略|[风風]控).{0,12}(?:[拦攔]截|[触觸][发發]|[终終中]止)",
    StopReason.TOKEN_LIMIT: r"context.(?:length|window).{0,20}(?:exceed|overflow)|maximum context length"
    r"|(?:prompt|input) is too long|(?:finish|stop).?reason\W{1,4}(?:length|max.tokens)|limit of output tokens"
    r"|due to context window|exit_context"
    r"|(?:token.?limit|max\w*.tokens).{0,20}(?:exceed|reach)"
    r"|(?:exceed|reach|hit).{0,30}(?:token|context) (?:limit|window)"
    r"|上下文.{0,8}(?:超|溢出)|超[出过過].{0,8}(?:上下文|token)",
    StopReason.TURN_LIMIT: rf"{_LIMIT}.{{0,24}}(?:exceed|reach|exhaust|hit\b)|error_max_|RecursionError|need more steps"
    rf"|(?:exceed\w*|reach\w*|hit|exhausted|due to|stopped:?|ended:|reason\W) .{{0,24}}{_LIMIT}"
    rf"|limit of \d+ {_BUDGET}|exit_cost"
    r"|(?:[达達]到|超[出过過]).{0,10}(?:最大|上限|限制)|(?:[轮輪步次][数數次]).{0,6}(?:上限|用[尽盡完])",
    StopReason.CRASH: r"Traceback \(most recent|\A\W*(?:[\w.]+(?:Error|Exception)\b|API Error)|unhandled|OOM.?Killed"
    r"|\b(?:run|agent|worker|process|session|execution) (?:\S+ )?(?:failed|crashed|aborted|terminated|timed out)"
    r"|\bcrashed\b|exited unexpectedly"
    r"|SIG(?:KILL|SEGV)|exited with (?:code|status) [1-9]|崩[溃潰]|[异異]常(?:退出|[终終中]止)",
}
_PATTERNS = {reason: FilteredPattern(pattern, ignore_case=True) for reason, pattern in _NOTICES.items()}
# What LangGraph, LangChain, CrewAI, smolagents, the OpenAI Agents SDK and Claude Code return as the agent's answer.
_FIXED_REPLY = re.compile(
    r"\W*(?:Sorry, need more steps|Agent stopped due to|Maximum iterations reached|Reached max(?:imum)? \w+"
    r"|(?:Error: )?Max turns \(\d+\) exceeded|API Error: |Prompt is too long|[\w.]+(?:Error|Exceeded|Triggered): )"
)
_BY_THE_USER = re.compile(r"interrupt|\b(?:by(?: the)? user|user.(?:initiated|cancel|abort|stop))|cancell?ed", re.I)
_INSTRUCTION = re.compile(r"\b(?:if|when|you are|never|always)\b|如果|你是", re.IGNORECASE)
_WORK_KINDS = (Kind.TOOL_CALL, Kind.OUTPUT)
_NOTICE_KINDS = (Kind.MESSAGE, Kind.OUTPUT, Kind.CONFIG, Kind.RECEIPT)
_DELEGATING_TOOL = re.compile(r"delegate|coworker|agent|\Atask\Z|\Aask_", re.IGNORECASE)
_STOPPED = re.compile(r"\b(?:stop|halt|terminat|abort|ended)|Exceeded|[终終中停]止", re.IGNORECASE)
_NAME = re.compile(r"[\w-]+")
_FRAMEWORK = re.compile(r"(?<![a-z])(?:system|runtime|runner|framework|harness|platform|guardrails?)\Z|系[统統]", re.I)


@lru_cache(maxsize=1024)
def delegates(tool: str) -> bool:
    """Return whether a tool runs another agent, going by its name."""
    return bool(_DELEGATING_TOOL.search(tool))


@cached_per_run
def stops(run: Run) -> dict[str, Stop]:
    """Return the run's stops, by the id of the event that records each."""
    workers = {event.agent for event in run.ordered if event.kind in _WORK_KINDS}
    assigned = {event.to for event in run.ordered if event.to and event.kind is Kind.TASK}
    last_events = {event.agent: event for event in run.ordered}
    outsiders = {agent for agent, last in last_events.items() if not last.by_human} - workers - assigned
    found: dict[str, Stop] = {}
    last_active: str | None = None
    for event in run.ordered:
        is_outsider = event.agent in outsiders
        is_framework = event.kind is Kind.CONFIG or (is_outsider and bool(_FRAMEWORK.search(event.agent)))
        if event.kind is Kind.TOOL_RESULT:
            notice = _notice_in_result(event, is_last=last_events[event.agent] is event)
        else:
            notice = _notice(event, by_framework=is_framework and last_active is not None, by_outsider=is_outsider)
        if notice:
            reason, line = notice
            named = next((name for name in _NAME.findall(line) if name in assigned), None)
            is_about_another = is_outsider or event.kind is Kind.TOOL_RESULT
            agent = (named or last_active or event.agent) if is_about_another else event.agent
            found[event.id] = Stop(reason, line, assignment_at(run, agent, event))
        elif event.kind is Kind.TASK:
            last_active = event.to if last_active else None
        elif not (is_framework or event.by_human):
            last_active = event.agent
    return found


def _notice_in_result(result: Event, *, is_last: bool) -> tuple[StopReason, str] | None:
    """Return the stop that a delegating tool reports, or the limit or guardrail that an agent's last result names."""
    text = result.text.strip()
    if delegates(result.tool or "") and len(text) < QUOTE_LENGTH:
        return stated_stop(text)
    is_framework_error = len(text) < QUOTE_LENGTH and _FIXED_REPLY.match(text)
    notice = stated_stop(text) if (is_last and result.failed) or is_framework_error else None
    return notice if notice and notice[0] is not StopReason.CRASH and (is_last or not result.failed) else None


def _notice(event: Event, *, by_framework: bool, by_outsider: bool) -> tuple[StopReason, str] | None:
    """Return the reason for a stop and the line that gives it. An agent that only talks of a limit was not stopped.

    An outsider has no task and calls no tool. Its word counts for a limit or a guardrail, since a crash that it tells
    of may be any program's.
    """
    if event.kind not in _NOTICE_KINDS or event.workspace or event.by_human:
        return None
    text = event.text.strip()
    if event.status == "error" and event.kind is not Kind.RECEIPT:
        unexplained = StopReason.CRASH, text.partition("\n")[0][:QUOTE_LENGTH]
        return stated_stop(text) or (None if _BY_THE_USER.search(text[:QUOTE_LENGTH]) else unexplained)
    is_short = len(text) <= _FIXED_REPLY_CHARACTERS
    if event.aside == Aside.NOTICE or (is_short and _FIXED_REPLY.match(text)):
        return stated_stop(text)
    if not (by_framework or (by_outsider and is_short)) or _INSTRUCTION.search(text[:QUOTE_LENGTH]):
        return None
    notice = stated_stop(text)
    ends_an_agent = notice and notice[0] is not StopReason.CRASH and _STOPPED.search(text)
    return notice if by_framework or ends_an_agent else None


def stated_stop(text: str) -> tuple[StopReason, str] | None:
    """Return the reason for a stop that a framework's text gives, and the line that gives it."""
    lines = [line.strip() for line in f"{text[:_NOTICE_CHARACTERS]}\n{text[-_NOTICE_CHARACTERS:]}".splitlines()]
    for reason, pattern in _PATTERNS.items():
        if line := next(filter(pattern.search, lines), None):
            return reason, (lines[-1] if line.startswith("Traceback") else line)[:QUOTE_LENGTH]
    return None
