"""Groups runs by kind of finding and by error signature, whatever their agents are called."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from headwater.graph.diff.normalize import agent_role
from headwater.graph.findings import Severity
from headwater.graph.tools.signatures import PLACEHOLDER, error_type, shared_form, without_names
from headwater.review.batch.summary import Occurrence, RunSummary, TraitKind

LEAD = "lead"  # The kind of a group of low-severity findings, which are not proven.
ERROR_TYPE = "error-type"  # The kind of a group of errors that share only the name of the exception.
MIN_RECURRING_RUNS = 2

_Key = tuple[str, str]  # A kind and a signature.


@dataclass(frozen=True, slots=True, kw_only=True)
class Signature:
    """A group of runs, with one occurrence for each. `variants` counts the runs by wording, if it varies.

    `kind` is a finding's kind, a `TraitKind`, `LEAD` or `ERROR_TYPE`. `baseline_share` is the share of good runs.
    """

    kind: str
    signature: str
    occurrences: tuple[Occurrence, ...]
    out_of: int
    variants: Mapping[str, int] = field(default_factory=dict)
    baseline_share: float | None = None

    @property
    def runs(self) -> list[str]:
        return [occurrence.run for occurrence in self.occurrences]

    @property
    def share(self) -> float:
        return len(self.occurrences) / self.out_of

    @property
    def recurs(self) -> bool:
        return len(self.occurrences) >= MIN_RECURRING_RUNS

    @property
    def is_fault(self) -> bool:
        """Return whether the group shows that something went wrong. Leads and actions do not."""
        return self.kind not in (LEAD, TraitKind.ACTION)

    @property
    def unresolved(self) -> int:
        """Return the number of runs in which the error was never resolved."""
        return sum(occurrence.unresolved for occurrence in self.occurrences)

    @property
    def agents(self) -> list[str]:
        """Return the roles of the agents at the occurrences, the most frequent first."""
        return [role for role, _ in Counter(agent_role(found.ref.agent) for found in self.occurrences).most_common()]

    @property
    def seen(self) -> tuple[datetime, datetime] | None:
        """When the earliest and the latest of the runs first had the signature, if any records times."""
        times = [found.time.replace(tzinfo=found.time.tzinfo or UTC) for found in self.occurrences if found.time]
        return (min(times), max(times)) if times else None

    def as_json(self) -> dict[str, object]:
        example, seen = self.occurrences[0], self.seen
        return {
            "kind": self.kind,
            "signature": self.signature,
            "runs": self.runs,
            "share": round(self.share, 4),
            "count": sum(occurrence.count for occurrence in self.occurrences),
            "unresolved": self.unresolved,
            "first_seen": seen and seen[0].isoformat(),
            "last_seen": seen and seen[1].isoformat(),
            "agents": self.agents,
            "variants": [{"signature": text, "runs": runs} for text, runs in self.variants.items()],
            "example": {"run": example.run, **example.ref.as_json()},
            **({} if self.baseline_share is None else {"baseline_share": round(self.baseline_share, 4)}),
        }


def signatures(runs: list[RunSummary], good_runs: list[RunSummary] | None = None) -> tuple[Signature, ...]:
    """Return the groups of the runs: faults, then leads, then actions, each with the most frequent first."""
    members: defaultdict[_Key, list[tuple[str, Occurrence]]] = defaultdict(list)
    for run in runs:
        for kind, signature, occurrence in _occurrences(run):
            members[_key(kind, signature)].append((signature, occurrence))
    _merge_rare_errors_by_type(members)
    in_good_runs = Counter(key for run in good_runs or () for key in _keys(run))
    groups = [
        replace(_group(key, found, len(runs)), baseline_share=in_good_runs[key] / len(good_runs) if good_runs else None)
        for key, found in members.items()
    ]
    return tuple(sorted(groups, key=_rank))


def _rank(group: Signature) -> tuple[object, ...]:
    return (
        not group.is_fault,
        group.kind == TraitKind.ACTION,
        (group.baseline_share or 0) - group.share,
        group.signature,
    )


def _occurrences(run: RunSummary) -> Iterator[tuple[str, str, Occurrence]]:
    assert run.traits
    for finding in run.findings:
        kind = LEAD if finding.severity is Severity.LOW else finding.kind
        yield kind, finding.kind, Occurrence(run.run, finding.at, run.traits.finding_times.get(finding.id))
    yield from run.traits.occurrences


def _key(kind: str, signature: str) -> _Key:
    """Return what the members of a group share. One value may look like a number in one run and an id in another."""
    return kind, PLACEHOLDER.sub("*", without_names(signature)).lower() if kind == TraitKind.ERROR else signature


def _keys(run: RunSummary) -> set[_Key]:
    found = [(kind, signature) for kind, signature, _ in _occurrences(run)]
    return {_key(*pair) for pair in found} | {(ERROR_TYPE, error_type(signature) or "") for _, signature in found}


def _merge_rare_errors_by_type(members: dict[_Key, list[tuple[str, Occurrence]]]) -> None:
    """Replace the errors that occur in one run each with one group, where they share the name of an exception."""
    by_type: defaultdict[str, list[_Key]] = defaultdict(list)
    for key, found in members.items():
        if key[0] == TraitKind.ERROR and _run_count(found) < MIN_RECURRING_RUNS and (name := error_type(found[0][0])):
            by_type[name].append(key)
    for name, keys in by_type.items():
        if _run_count(member for key in keys for member in members[key]) >= MIN_RECURRING_RUNS:
            members[ERROR_TYPE, name] = [member for key in keys for member in members.pop(key)]


def _run_count(members: Iterable[tuple[str, Occurrence]]) -> int:
    return len({occurrence.run for _, occurrence in members})


def _group(key: _Key, members: list[tuple[str, Occurrence]], out_of: int) -> Signature:
    by_run: dict[str, Occurrence] = {}
    for _, found in members:
        if first := by_run.get(found.run):
            found = replace(first, count=first.count + found.count, unresolved=first.unresolved or found.unresolved)
        by_run[found.run] = found
    variants = Counter(signature for signature, _ in dict.fromkeys((text, found.run) for text, found in members))
    return Signature(
        kind=key[0],
        signature=f"{key[1]}, with various messages" if key[0] == ERROR_TYPE else shared_form(list(variants)),
        occurrences=tuple(by_run.values()),
        out_of=out_of,
        variants=dict(variants.most_common()) if len(variants) > 1 else {},
    )
