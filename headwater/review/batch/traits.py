"""What a run has that other runs may share: its participants, errors, empty results and changes."""

import re
from collections.abc import Iterator
from dataclasses import replace

from headwater.graph.analysis import Analysis
from headwater.graph.diff.normalize import agent_role
from headwater.graph.events import Event
from headwater.graph.findings import Ref
from headwater.graph.run import Run
from headwater.graph.tools import shell
from headwater.graph.tools.attempts import Attempt, attempts
from headwater.graph.tools.failures import failures
from headwater.graph.tools.outcomes import Outcome, outcome
from headwater.graph.tools.purposes import Purpose
from headwater.graph.tools.signatures import error_signature
from headwater.review.batch.summary import Occurrence, Participant, RunTraits, TraitKind

# What a code executor puts ahead of the output of a program that exited with 0.
_SUCCESS_HEADER = re.compile(r"\Aexitcode: 0 \(execution succeeded\)\s*Code output:\s*")


def traits_of(analysis: Analysis, sought: frozenset[Participant] | None = None) -> RunTraits:
    """Return a run's traits. Of the handoffs that only a repeated claim shows, only the `sought` are certain."""
    run = analysis.run
    occurrences: dict[tuple[TraitKind, str], Occurrence] = {}
    for kind, signature, ref, unresolved in _signatures(run):
        if run[ref.event].run == run.id:
            first = occurrences.get((kind, signature)) or Occurrence(run.id, ref, run[ref.event].time, count=0)
            unresolved = unresolved or first.unresolved
            occurrences[kind, signature] = replace(first, count=first.count + 1, unresolved=unresolved)
    times = {finding.id: run[finding.at.event].time for finding in analysis.findings}
    listed = tuple((kind, signature, first) for (kind, signature), first in occurrences.items())
    participants = _participants(analysis, sought)
    if sought:  # The others cannot occur in this run, and would only fill the cache.
        sought = frozenset(pair for pair in sought if (None, pair[1]) in participants)
    return RunTraits(participants, listed, times, sought)


def _signatures(run: Run) -> Iterator[tuple[TraitKind, str, Ref, bool]]:
    for failure in failures(run):
        if not failure.expected:
            signature = error_signature(failure.line) or f"{failure.event.tool or failure.event.kind} failed"
            yield TraitKind.ERROR, signature, failure.ref(), failure.is_unresolved
    for attempt in attempts(run).values():
        if attempt.outcome is Outcome.FAILED:
            continue
        result = replace(attempt.result, text=_SUCCESS_HEADER.sub("", attempt.result.text))
        shown = attempt.outcome if result.text == attempt.result.text else outcome(result)
        if shown is Outcome.FAILED:
            ref = Ref.to(result, _first_line(result))
            yield TraitKind.ERROR, error_signature(ref.quote), ref, False
        elif shown is Outcome.EMPTY:
            ref = Ref.to(result if result.text.strip() else attempt.call or result)
            yield TraitKind.EMPTY_RESULT, f"{attempt.tool or 'a tool'} came back empty", ref, False
        elif attempt.purpose is Purpose.WRITE:
            yield TraitKind.ACTION, _action_name(attempt), Ref.to(attempt.call or result), False


def _first_line(event: Event) -> str:
    return Ref.to(event).quote.partition("\n")[0]


def _action_name(attempt: Attempt) -> str:
    """Return the tool's name, and for a shell the program that made the change."""
    programs = shell.programs((attempt.call and shell.command_of(attempt.call)) or "")
    writer = next((argv[0] for argv in programs if shell.writes(argv)), None)
    return f"{attempt.tool}: {'output to a file' if writer == '>' else writer}" if writer else attempt.tool


def _participants(analysis: Analysis, sought: frozenset[Participant] | None) -> frozenset[Participant]:
    """Return a run's agents and handoffs. A handoff is any place where one agent read or repeated another.

    Finding a repetition takes parsing the run, so it is done only where it could show one of the `sought` handoffs.
    """
    run, lineage = analysis.run, analysis.lineage
    roles = {agent: agent_role(agent) for agent in {event.agent for event in run.ordered}}
    found: set[Participant] = set()
    for event in run.events:
        sources = filter(None, [*(run[id] for id in run.inputs[event.id]), run.parent(event.id)])
        role = roles[event.agent]
        found.update([(None, role)], ((roles[source.agent], role) for source in sources))
    present = set(roles.values())
    unseen = None if sought is None else {pair for pair in sought - found if pair[0] in present}
    for event in run.events:
        role = roles[event.agent]
        if unseen is None or any(pair[1] == role and pair not in found for pair in unseen):
            parents = filter(None, map(lineage.parent, lineage.claims(event.id)))
            found.update((roles[parent.event.agent], role) for parent in parents)
    return frozenset(found)
