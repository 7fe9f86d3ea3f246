"""Who counts as an agent of a run."""

from headwater.graph.events import Event, Kind
from headwater.graph.run import Run


def agent_names(run: Run) -> list[str]:
    """Return every agent but the user, in order of appearance, including those that were given a task and no more."""
    named = (name for event in run.events for name in (assignee_of(event), actor_of(event)) if name is not None)
    return list(dict.fromkeys(named))


def assignee_of(event: Event) -> str | None:
    return event.to if event.kind is Kind.TASK and event.to and not event.aside else None


def actor_of(event: Event) -> str | None:
    return None if event.by_human or event.kind is Kind.SEAL else event.agent
