"""One run at a glance: its request and answer, agents, changes, errors, compactions, time and tokens."""

from dataclasses import dataclass

from headwater.graph.events import Aside, Event, Kind
from headwater.graph.findings import Ref
from headwater.graph.json_fields import json_fields
from headwater.graph.overview.agents import AgentSummary, agent_summaries
from headwater.graph.overview.changes import ChangedFile, SideEffect, changes
from headwater.graph.overview.errors import RunError, run_errors
from headwater.graph.overview.outcome import Ending, ending_of, reply_ref, user_turns
from headwater.graph.overview.timing import Timing, timing
from headwater.graph.overview.tokens import TokenUse, token_use
from headwater.graph.run import Run


@dataclass(frozen=True, slots=True, kw_only=True)
class Overview:
    """What the record shows of a run, with no judgement of it. None always means "not recorded".

    `follow_ups` are the user's turns after the request. `answer` is None if the run stopped or gave none. Without
    `records_tools`, the lack of changes and errors shows nothing.
    """

    run: str
    events: int
    request: Ref
    follow_ups: tuple[Ref, ...]
    answer: Ref | None
    ending: Ending
    agents: tuple[AgentSummary, ...]
    records_tools: bool
    files: tuple[ChangedFile, ...]
    actions: tuple[SideEffect, ...]
    errors: tuple[RunError, ...]
    compactions: tuple[Ref, ...]
    time: Timing
    usage: TokenUse

    as_json = json_fields


def overview(run: Run) -> Overview:
    request, *follow_ups = user_turns(run)
    answer, ending = ending_of(run)
    files, actions = changes(run)
    return Overview(
        run=run.id,
        events=len(run.events),
        request=Ref.to(request),
        follow_ups=tuple(map(Ref.to, follow_ups)),
        answer=reply_ref(answer) if answer else None,
        ending=ending,
        agents=agent_summaries(run),
        records_tools=run.records_tools,
        files=files,
        actions=actions,
        errors=run_errors(run),
        compactions=tuple(map(Ref.to, _compactions(run))),
        time=timing(run),
        usage=token_use(run),
    )


def _compactions(run: Run) -> list[Event]:
    """Return one summary for each compaction. A log may hold it twice: as written, and as handed to the agent."""
    found: list[Event] = []
    just_compacted: set[str] = set()
    for event in run.events:
        if event.aside == Aside.COMPACTION and event.kind is not Kind.TASK:
            if event.agent not in just_compacted:
                found.append(event)
            just_compacted.add(event.agent)
        elif event.kind is not Kind.CONFIG:
            just_compacted.discard(event.agent)
    return found
