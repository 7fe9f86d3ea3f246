"""Each agent's compliance with the memory protocol, over the runs of a case."""

import tomllib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Event
from headwater.graph.ordering import causal_order
from headwater.graph.protocol.activity import Activity
from headwater.graph.protocol.checker import ComplianceChecker
from headwater.graph.protocol.compliance import Compliance
from headwater.graph.protocol.heartbeat import Heartbeat, heartbeat
from headwater.graph.protocol.notes import POLICY, Notes, location_in
from headwater.graph.protocol.policy import Policy
from headwater.loaders.sources.encoding import read_text
from headwater.review.base_case import BaseCase


@dataclass(frozen=True, slots=True, kw_only=True)
class ProtocolReview:
    """The result of `protocol`. `events_before` counts the events left out for predating the adoption day `since`."""

    adopted: bool
    since: datetime | None
    events_before: int
    policy: Policy
    standings: tuple[Compliance, ...]
    heartbeat: Heartbeat

    @property
    def breached(self) -> bool:
        """Return whether a rate is under the target or the breaker should have tripped, whatever the heartbeat."""
        rates = (rate.rate for compliance in self.standings for rate in compliance.rates)
        is_below_target = any(rate is not None and rate < self.policy.target for rate in rates)
        return is_below_target or any(compliance.trips for compliance in self.standings)

    def as_json(self) -> dict[str, object]:
        return {
            "adopted": self.adopted,
            "since": self.since and self.since.date().isoformat(),
            "events_before": self.events_before,
            "breached": self.breached,
            "agents": [compliance.as_json() for compliance in self.standings],
            "heartbeat": self.heartbeat.as_json(),
            "policy": asdict(self.policy),
        }


def review_protocol(
    case: BaseCase, *, run: str | None = None, policy: Policy | None = None, now: datetime | None = None
) -> ProtocolReview:
    """Return each agent's compliance. Without a `policy`, the one in the evidence applies, or else the defaults."""
    now = now if now and now.tzinfo else (now or datetime.now()).astimezone()
    notes = Notes(event for id in case.run_ids for event in case.ledger.events(id))
    adopted = notes.adoption is not None or policy is not None
    policy = policy or notes.stated_policy()
    activity = Activity(_events_by_run(case, run), policy, notes.since)
    return ProtocolReview(
        adopted=adopted,
        since=notes.since,
        events_before=activity.events_before,
        policy=policy,
        standings=tuple(ComplianceChecker(activity, notes, policy, adopted=adopted).standings()),
        heartbeat=heartbeat(notes, _note_file_times(case), policy, now),
    )


def read_policy(path: Path) -> Policy:
    """Return the policy in the `[protocol]` table of a TOML file, or in the whole file if it has no such table."""
    try:
        table = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise HeadwaterError(f"{path} is not TOML: {error}.") from error
    return Policy.of(table.get(POLICY, table), str(path))


def _events_by_run(case: BaseCase, run: str | None) -> Iterator[list[Event]]:
    for id in [run] if run else case.run_ids:
        yield [replace(event, raw=None) for event in causal_order(case.ledger.events(id))[0]]


def _note_file_times(case: BaseCase) -> dict[str, datetime]:
    """Return when each note file was modified. Files read from git are left out, since they are fresh copies."""
    files = (source for source in case.ledger.sources.values() if source.original == Path(source.name))
    note_files = (source for source in files if location_in(source.name))
    return {source.name: datetime.fromtimestamp(source.original.stat().st_mtime, UTC) for source in note_files}
