"""An agent's current task, and whether a later event continues that task."""

from dataclasses import dataclass

from headwater.graph.events import Event, Kind
from headwater.graph.run import Run
from headwater.graph.text.statements import terms_in
from headwater.graph.tools.attempts import Attempt
from headwater.graph.tools.outcomes import Outcome
from headwater.graph.tools.verdicts import Check

RETRY_OVERLAP = 0.5  # The share of a call's or a brief's terms that a second try repeats.
_SEARCHED_EVENTS = 200  # How far back an agent's task is sought, to keep a long run linear in time.
_BRIEF_CHARACTERS = 2000  # A brief says what it is about near its start.


@dataclass(frozen=True, slots=True)
class Assignment:
    """An agent's latest task: who gave it, its terms, and the tools that the agent has used for it."""

    agent: str
    lead: str | None
    terms: frozenset[str]
    tools: frozenset[str]

    def is_continued_by(self, event: Event, attempt: Attempt | None) -> bool:
        """Return whether the agent works on, its lead does the work, or the work is assigned again."""
        if attempt:
            is_peer_call = self.agent in self.tools  # The agent is itself a tool, and others have the same brief.
            same_work = attempt.tool in self.tools or (overlaps(self.terms, attempt.terms) and not is_peer_call)
            takes_over = same_work and self.lead in (None, event.agent)
            got_somewhere = attempt.outcome is Outcome.OK or attempt.check is Check.BATCH
            return got_somewhere and (event.agent == self.agent or takes_over)
        if event.kind is not Kind.TASK or event.by_human:
            return False
        return event.to == self.agent or overlaps(self.terms, terms_in(event.text[:_BRIEF_CHARACTERS]))


def assignment_at(run: Run, agent: str, event: Event) -> Assignment:
    tools: set[str] = set()
    task = run.parent(event.id)
    for earlier in reversed(run.preceding(event.id, _SEARCHED_EVENTS)):
        if earlier.kind is Kind.TASK and earlier.to == agent:
            task = earlier
            break
        if earlier.agent == agent and earlier.tool:
            tools.add(earlier.tool)
    lead = task.agent if task and not task.by_human else None
    return Assignment(agent, lead, terms_in(task.text[:_BRIEF_CHARACTERS] if task else ""), frozenset(tools))


def overlaps(first: frozenset[str], second: frozenset[str]) -> bool:
    return len(first & second) >= max(RETRY_OVERLAP * min(len(first), len(second)), 1)
