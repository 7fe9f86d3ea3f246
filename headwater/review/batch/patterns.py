"""Finds what recurs across runs: findings, errors, and the agents and handoffs that go wrong."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from headwater.graph.diff.normalize import agent_role
from headwater.graph.findings import Fault, Finding, Severity
from headwater.review.batch.signatures import MIN_RECURRING_RUNS, Signature, signatures
from headwater.review.batch.summary import Participant, RunSummary
from headwater.review.text import pluralize

_EXAMPLES = 3
_Z_95 = 1.96


@dataclass(frozen=True, slots=True, kw_only=True)
class Pattern:
    """An agent or, with a `sender`, a handoff to that agent. `runs` went wrong there, and `kinds` counts runs."""

    agent: str
    sender: str | None
    runs: tuple[str, ...]
    out_of: int
    kinds: Mapping[Fault, int]
    examples: tuple[Finding, ...]
    findings: tuple[Finding, ...]  # The worst in each run.

    @property
    def name(self) -> str:
        return self.agent if self.sender is None else f"{self.sender} → {self.agent}"

    @property
    def rate(self) -> float:
        return len(self.runs) / self.out_of

    def as_json(self) -> dict[str, object]:
        return {
            "agent": self.agent,
            "sender": self.sender,
            "runs": list(self.runs),
            "out_of": self.out_of,
            "rate": round(self.rate, 4),
            "kinds": dict(self.kinds),
            "examples": [finding.as_json() for finding in self.examples],
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Patterns:
    """The result of `patterns`, worst first. `not_assessed` counts the runs that could not be judged in full.

    `uncovered` are the runs that share no finding or error with another run.
    """

    runs: int
    faulty: int
    not_assessed: int
    agents: tuple[Pattern, ...]
    handoffs: tuple[Pattern, ...]
    signatures: tuple[Signature, ...]
    uncovered: tuple[str, ...]

    @property
    def coverage(self) -> str:
        """A sentence on how many runs the recurring groups account for."""
        covered = f"{self.runs - len(self.uncovered):,} of {pluralize(self.runs, 'run')}"
        return f"Recurring findings and errors cover {covered}; {len(self.uncovered):,} in no group."

    def as_json(self) -> dict[str, object]:
        return {
            "runs": self.runs,
            "faulty": self.faulty,
            "not_assessed": self.not_assessed,
            "agents": [pattern.as_json() for pattern in self.agents],
            "handoffs": [pattern.as_json() for pattern in self.handoffs],
            "signatures": [group.as_json() for group in self.signatures],
            "uncovered": list(self.uncovered),
        }


def patterns(runs: list[RunSummary], good_runs: list[RunSummary] | None = None) -> Patterns:
    """Return what recurs in runs that have traits. Low-severity findings are too uncertain to blame on an agent."""
    run_counts: Counter[Participant] = Counter()
    faults: defaultdict[Participant, list[Finding]] = defaultdict(list)
    for run in runs:
        assert run.traits
        serious = [finding for finding in run.findings if finding.severity is not Severity.LOW]
        blamed = [(participant, finding) for finding in serious for participant in _blamed(finding)]
        for participant, finding in blamed:
            faults[participant].append(finding)
        run_counts.update(run.traits.participants | {participant for participant, _ in blamed})
    ranked = [_pattern(participant, findings, run_counts[participant]) for participant, findings in faults.items()]
    ranked.sort(key=lambda pattern: (len(pattern.runs) < MIN_RECURRING_RUNS, -_rate_lower_bound(pattern), pattern.name))
    groups = signatures(runs, good_runs)
    covered = {run for group in groups if group.is_fault and group.recurs for run in group.runs}
    return Patterns(
        runs=len(runs),
        faulty=sum(run.worst not in (None, Severity.LOW) for run in runs),
        not_assessed=sum(bool(run.not_assessed) for run in runs),
        agents=tuple(pattern for pattern in ranked if pattern.sender is None),
        handoffs=tuple(pattern for pattern in ranked if pattern.sender is not None),
        signatures=groups,
        uncovered=tuple(run.run for run in runs if run.run not in covered),
    )


def blamed_handoffs(runs: Sequence[RunSummary]) -> frozenset[Participant]:
    """Return the handoffs that `patterns` lists, for which it must know every run in which they occur."""
    serious = (finding for run in runs for finding in run.findings if finding.severity is not Severity.LOW)
    return frozenset(pair for finding in serious for pair in _blamed(finding) if pair[0] is not None)


def _blamed(finding: Finding) -> list[Participant]:
    """Return the agent at fault, and the handoff to it if the claim came from another agent."""
    agent = agent_role(finding.at.agent)
    earlier_agents = (agent_role(ref.agent) for ref in (*reversed(finding.hops), finding.origin) if ref)
    sender = next((name for name in earlier_agents if name != agent), None)
    return [(None, agent), (sender, agent)] if sender else [(None, agent)]


def _pattern(participant: Participant, findings: list[Finding], out_of: int) -> Pattern:
    worst = {finding.run: finding for finding in sorted(findings, key=lambda finding: finding.severity.weight)}
    kinds = Counter(kind for _, kind in dict.fromkeys((finding.run, finding.kind) for finding in findings))
    typical = sorted(worst.values(), key=lambda finding: (-kinds[finding.kind], -finding.severity.weight))
    return Pattern(
        agent=participant[1],
        sender=participant[0],
        runs=tuple(dict.fromkeys(finding.run for finding in findings)),
        out_of=out_of,
        kinds=dict(kinds.most_common()),
        examples=tuple(typical[:_EXAMPLES]),
        findings=tuple(typical),
    )


def _rate_lower_bound(pattern: Pattern) -> float:
    """Return the lower end of the rate's 95% Wilson interval, so that 2 of 2 does not outrank 40 of 50."""
    n, rate, z = pattern.out_of, pattern.rate, _Z_95
    return (rate + z * z / (2 * n) - z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))) / (1 + z * z / n)
