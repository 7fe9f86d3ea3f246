"""One handoff in four parts: what was asked, what was answered, what arrived, and what the receiver made of it."""

from dataclasses import dataclass, replace

from headwater.graph.analysis import Analysis
from headwater.graph.events import Aside, Basis, Event, Kind
from headwater.graph.findings import Ref
from headwater.graph.instructions.retention import PassedRule
from headwater.graph.instructions.tracing import rules_passed
from headwater.graph.run import Run

_ANSWER_KINDS = (Kind.MESSAGE, Kind.OUTPUT, Kind.RECEIPT, Kind.TOOL_RESULT)


@dataclass(frozen=True, slots=True)
class Handoff:
    """`arrived` is the receiver's own copy of the answer, if the log holds one.

    `route` is the path from the answer to `used`. `retold` pairs each claim of the answer with its restatement there.
    `rules` is what the event asked about, if a brief or a summary, made of the rules that its author was under.
    """

    asked: Event | None
    answered: Event | None
    arrived: Event | None = None
    used: Event | None = None
    route: tuple[tuple[Event, Basis], ...] = ()
    retold: tuple[tuple[Ref, Ref], ...] = ()
    rules: tuple[PassedRule, ...] = ()


def handoff(analysis: Analysis, id: str) -> Handoff:
    """Return the handoff that an event asks for or answers, or, for a fault or an unread event, the one it receives."""
    run, event = analysis.run, analysis.run[id]
    if event.kind in (Kind.TASK, Kind.TOOL_CALL):
        answer = _answer_to(run, event)
        parts = _build_handoff(analysis, event, answer) if answer else Handoff(event, None)
    elif source := _answer_received_by(analysis, event):
        parts = _build_handoff(analysis, _question_of(run, source), source, event)
    else:
        parts = _build_handoff(analysis, _question_of(run, event), event)
    return replace(parts, rules=tuple(rules_passed(analysis.lineage, id)))


def _readers(run: Run, event: Event) -> list[Event]:
    return [run[id] for id in run.readers[event.id]]


def _answer_to(run: Run, question: Event) -> Event | None:
    """Return the result of a call, or the last reply to a task, by its addressee if possible."""
    if question.kind is Kind.TOOL_CALL:
        return next((reader for reader in _readers(run, question) if reader.kind is Kind.TOOL_RESULT), None)
    children = [run[id] for id in run.delegation.successors(question.id)][::-1]
    is_to_itself = question.to == question.agent
    candidates = (*children, *_readers(run, question))
    replies = [e for e in candidates if e.kind in _ANSWER_KINDS and (is_to_itself or e.agent != question.agent)]
    from_agents = [reply for reply in replies if reply.kind is not Kind.TOOL_RESULT] or replies
    return next((reply for reply in from_agents if reply.agent == question.to), next(iter(from_agents), None))


def _question_of(run: Run, answer: Event) -> Event | None:
    """Return the call, task or message that an event answers."""
    read = [run[id] for id in reversed(run.inputs[answer.id])]
    if answer.kind is Kind.TOOL_RESULT and (calls := [e for e in read if e.kind in (Kind.TOOL_CALL, Kind.TASK)]):
        return calls[0]
    return run.parent(answer.id) or next((event for event in read if event.to == answer.agent), None)


def _answer_received_by(analysis: Analysis, event: Event) -> Event | None:
    """Return the event that a fault at `event` came from, or, if nothing read `event`, the last answer that it read."""
    run = analysis.run
    for finding in analysis.all_findings:
        if finding.at.event == event.id and finding.origin and finding.origin.event != event.id:
            source = run[(finding.hops or (finding.origin,))[-1].event]
            if source.kind is not Kind.TASK:
                return source
    if _readers(run, event):
        return None
    read = (run[id] for id in reversed(run.inputs[event.id]))
    return next((source for source in read if source.agent != event.agent and source.kind in _ANSWER_KINDS), None)


def _first_turn_after_summary(run: Run, summary: Event) -> Event | None:
    """Return the first turn that an agent took from a compaction summary, which is a handoff to itself."""
    later = run.ordered[run.rank[summary.id] + 1 :]
    turns = (e for e in later if e.agent == summary.agent and e.kind is not Kind.CONFIG and not e.aside)
    return next((turn for turn in turns if run.reaches(summary.id, turn.id)), None)


def _build_handoff(analysis: Analysis, asked: Event | None, answer: Event, used: Event | None = None) -> Handoff:
    """Return the handoff of an answer. `used` defaults to the first event in which the receiver read the answer."""
    run, lineage = analysis.run, analysis.lineage
    readers = _readers(run, answer)
    others = [reader for reader in readers if reader.agent != answer.agent]
    addressed = [reader for reader in others if reader.agent == answer.to]
    first = next(iter(readers if answer.kind is Kind.TOOL_RESULT else addressed or others), None)
    is_copy = first and first.kind in (Kind.TOOL_RESULT, Kind.MEMORY_READ) and answer.kind is not Kind.TOOL_RESULT
    arrived = first if is_copy else None
    if answer.aside == Aside.COMPACTION and used is None:
        used = _first_turn_after_summary(run, answer)
    elif used is None or used is arrived:
        used = next(iter(_readers(run, arrived)), None) if arrived else first
    retold = [
        (earlier.ref(), claim.ref())
        for claim in (lineage.claims(used.id) if used else ())
        for earlier in lineage.ancestry(claim)
        if earlier.event.id == answer.id
    ]
    route = run.route(answer.id, used.id) if used else []
    return Handoff(asked, answer, arrived, used, tuple(route), tuple(retold))
