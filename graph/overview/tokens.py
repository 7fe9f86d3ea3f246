"""Where a run's tokens and money went."""

from collections import defaultdict
from dataclasses import asdict, dataclass

from headwater.graph.events import Usage, sum_usage
from headwater.graph.json_fields import json_fields
from headwater.graph.run import Run


@dataclass(frozen=True, slots=True)
class TokenShare:
    """What one agent's model calls used. `largest` is the id of the event behind its largest call."""

    agent: str
    calls: int
    total: Usage
    largest: str

    def as_json(self) -> dict[str, object]:
        return {"agent": self.agent, "calls": self.calls, **asdict(self.total), "largest": self.largest}


@dataclass(frozen=True, slots=True)
class TokenUse:
    """The sum over the `calls` that record their usage, of which `priced_calls` record a cost."""

    total: Usage
    calls: int
    priced_calls: int
    shares: tuple[TokenShare, ...]

    def as_json(self) -> dict[str, object]:
        agents = [share.as_json() for share in self.shares]
        return asdict(self.total) | json_fields(self, "calls", "priced_calls") | {"agents": agents}


def token_count(usage: Usage) -> int:
    return (usage.input_tokens or 0) + (usage.output_tokens or 0)


def token_use(run: Run) -> TokenUse:
    by_agent: dict[str, dict[str, Usage]] = defaultdict(dict)
    for event in run.events:
        if event.usage:
            by_agent[event.agent][event.id] = event.usage
    shares = [_share(agent, calls) for agent, calls in by_agent.items()]
    usages = [usage for calls in by_agent.values() for usage in calls.values()]
    return TokenUse(
        total=sum_usage(usages) or Usage(),
        calls=len(usages),
        priced_calls=sum(usage.cost is not None for usage in usages),
        shares=tuple(sorted(shares, key=lambda share: -token_count(share.total))),
    )


def _share(agent: str, calls: dict[str, Usage]) -> TokenShare:
    largest = max(calls, key=lambda id: token_count(calls[id]))
    return TokenShare(agent, len(calls), sum_usage(calls.values()) or Usage(), largest)
