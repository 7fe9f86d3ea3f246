"""Builds the content of a report as plain data. That data is the JSON report, and the other formats render it."""

from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from headwater.graph.analysis import Analysis
from headwater.graph.claims.claim import text_of
from headwater.graph.events import Event, Kind
from headwater.graph.explanation import Why
from headwater.graph.findings import QUOTE_LENGTH, Fault, Finding, Ref
from headwater.graph.overview.outcome import ending_of, user_turns
from headwater.graph.paths import PathStep
from headwater.graph.run import Run
from headwater.graph.text.final_answer import final_answers
from headwater.graph.tools.purposes import Purpose, purpose
from headwater.review.base_case import BaseCase, PathLike
from headwater.review.casefile.checksums import source_checksums
from headwater.review.casefile.conclusions import Pin, Topic
from headwater.review.casefile.quotes import find_quote
from headwater.review.impact import impact_across_runs
from headwater.review.integrity import verify_case
from headwater.review.reports import ReportData
from headwater.review.results import WhyResult
from headwater.review.root_cause import RootCauseTrace
from headwater.review.state import state_after

VERSION = 1

_MAX_LISTED = 25  # Of findings, affected events, diagnostics and sources. A report says how many more there are.
_MAX_SETTINGS = 60  # A few for each agent of a large team. The report counts the rest.
_MAX_TIMELINE_ROWS = 80  # About two printed pages.
_MAX_SUSPECTS = 5  # As many as a reader will go through.
_START_LENGTH, _END_LENGTH = 700, 200  # Characters quoted of the request and the answer: about a paragraph.


def build_report_data(
    case: BaseCase, answer: WhyResult, baseline: BaseCase | None, anchor: PathLike | None
) -> ReportData:
    """Return the data of a report on `answer`, not yet masked."""
    analysis = case.analysis(answer.run)
    run, cite = analysis.run, _Citer(case, analysis)
    start = answer.lost or (answer.path[0].ref if answer.path else answer.target)
    focus = answer.divergence.at if answer.divergence else start
    findings = answer.judgment.merge(analysis.findings) if answer.judgment else analysis.findings
    times = [event.time for event in run.events if event.time]
    diagnostics = case.ledger.load_report.diagnostics
    data: ReportData = {
        "headwater_report": VERSION,
        "headwater_version": version("headwater"),
        "created": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "baseline": None,
        **answer.as_json(),
        "events": len(run.events),
        "agents": run.agents,
        "started": min(times).isoformat() if times else None,
        **_outcome(run, cite),
        "root_cause": answer.root_cause and _root_cause(case, run, answer.root_cause, cite),
        "target": cite.ref(answer.target),
        "divergence": answer.divergence and cite.finding(answer.divergence),
        "path": [cite.step(step) | {"role": _role(step, answer)} for step in answer.path],
        "suspects": [cite.ref(suspect.ref) | suspect.as_json() for suspect in answer.suspects[:_MAX_SUSPECTS]],
        "has_lead": bool(answer.leads),
        "findings": [cite.finding(finding) for finding in findings[:_MAX_LISTED]],
        "findings_left_out": len(findings[_MAX_LISTED:]),
        "impact": _impact(case, run, focus, answer.divergence.repeats if answer.divergence else None, cite),
        "timeline": _timeline(analysis, answer),
        "configuration": _configuration(case, run, focus.event),
        "integrity": _integrity(case, anchor),
        "conclusions": _conclusions(case, run, cite),
        "diagnostics": [note.as_json() | {"place": str(note.place)} for note in diagnostics[:_MAX_LISTED]],
        "diagnostics_left_out": len(diagnostics[_MAX_LISTED:]),
        "skipped_files": len(case.ledger.load_report.skipped_files),
        **_sources(case, run),
    }
    if baseline:
        data["baseline"] |= _sources(baseline, baseline.analysis(data["baseline"]["good"]).run, limit=0)
    return data


class _Citer:
    """Adds to each quote the place where a reader can check it. In authority confusion only the hedges are marked."""

    def __init__(self, case: BaseCase, analysis: Analysis) -> None:
        self._case, self._run = case, analysis.run
        guesses = (finding for finding in analysis.all_findings if finding.kind is Fault.AUTHORITY_CONFUSION)
        self._unhedged = {ref for finding in guesses for ref in (finding.at, *finding.repeats)}

    def ref(self, ref: Ref) -> dict[str, Any]:
        place = tool = None
        if ref.event in self._run:
            event = self._run[ref.event]
            place, tool = (
                str(self._case.locate(event)),
                event.tool and f"{event.tool} {event.kind.removeprefix('tool_')}",
            )
        marks = [] if ref in self._unhedged else list(ref.marks)
        return ref.as_json() | {
            "marks": marks,
            "place": place,
            "tool_step": tool,
            "cut": len(ref.quote) == QUOTE_LENGTH,
        }

    def start_and_end(self, event: Event) -> dict[str, Any]:
        """Return a long quote from an event's start. Its `end` quotes the last words, if the first quote lacks them."""
        text = text_of(event).strip()
        is_cut = len(text) > _START_LENGTH + _END_LENGTH
        start = self.ref(Ref.to(event, text[:_START_LENGTH] if is_cut else text))
        return start | {"cut": is_cut, "end": {"quote": text[-_END_LENGTH:]} if is_cut else None}

    def pin(self, pin: Pin) -> dict[str, Any]:
        """Return a pin with its quote as `at`. Words that the event does not have are never quoted."""
        entry: dict[str, Any] = pin.as_json() | {"at": None}
        if pin.event is None or pin.event not in self._run:
            return entry
        event = self._run[pin.event]
        quote = find_quote(event, pin.quote)
        if pin.quote and not quote:
            entry["warning"] = f"{pin.warning or ''} The pinned words are not in {event.id}.".strip()
        return entry | {"at": self.ref(Ref.to(event, quote))}

    def step(self, step: PathStep) -> dict[str, Any]:
        return self.ref(step.ref) | step.as_json()

    def finding(self, finding: Finding) -> dict[str, Any]:
        return finding.as_json() | {
            "origin": finding.origin and self.ref(finding.origin),
            "at": self.ref(finding.at),
            "standing": self._case.conclusions.standing(finding),
        }


def _outcome(run: Run, cite: _Citer) -> dict[str, Any]:
    """Return the request, the answer if the run gave one, and how the run ended."""
    (request, *follow_ups), (answer, ending) = user_turns(run), ending_of(run)
    return {
        "request": cite.start_and_end(request) | {"follow_ups": len(follow_ups)},
        "answer": cite.start_and_end(answer) | {"final": _final_answer(answer)} if answer else None,
        "ending": ending.as_json() | {"at": cite.start_and_end(run[ending.at.event])},
    }


def _final_answer(answer: Event) -> dict[str, str] | None:
    """Return the last line that is labelled as the final answer, if there is one."""
    lines = [found[0] for found in final_answers(answer.text) if len(found[0]) <= QUOTE_LENGTH]
    return {"quote": lines[-1]} if lines else None


def _root_cause(case: BaseCase, run: Run, root: RootCauseTrace, cite: _Citer) -> dict[str, Any]:
    pinned = {pin.event for pin in case.conclusions.for_run(run.id).pins}
    return root.as_json() | {
        "at": cite.ref(root.at),
        "source": root.source and cite.step(root.source),
        "result": root.result and cite.ref(root.result),
        "path": [cite.step(step) | {"role": _role_after_root_cause(step, root, pinned)} for step in root.path],
        "impact": _impact(case, run, root.at, root.repeats, cite),
    }


def _role_after_root_cause(step: PathStep, root: RootCauseTrace, pinned: Container[str | None]) -> str:
    if step is root.path[0]:
        return "root"
    if step.ref.event == root.target:
        return "target"
    return "telling" if step.carries else "pinned" if step.ref.event in pinned else "passage"


def _role(step: PathStep, answer: Why) -> str:
    """Return a step's role in the path, as a key of `wording.ROLES`."""
    divergence, event = answer.divergence, step.ref.event
    if divergence and event == divergence.at.event:
        return "divergence"
    if answer.lost and event == answer.lost.event:
        return "lead"
    if step is answer.path[0]:
        return "origin" if divergence or answer.support or answer.lost else "lead"
    return "target" if event == answer.target.event else "telling" if step.carries else "passage"


def _impact(case: BaseCase, run: Run, start: Ref, restatements: Sequence[Ref] | None, cite: _Citer) -> dict[str, Any]:
    """Return the events downstream of `start`. Those that repeat the faulty statement are the last to be left out."""
    affected = list(impact_across_runs(case, start.event, run.id).affected)
    if restatements is not None:
        repeats = {ref.event: ref for ref in restatements}
        for index, step in enumerate(affected):
            if step.run == run.id:
                ref = repeats.get(step.ref.event)
                affected[index] = replace(step, ref=ref or Ref.to(run[step.ref.event]), carries=ref is not None)
    kept = set(sorted(affected, key=lambda step: not step.carries)[:_MAX_LISTED])
    shown = [step for step in affected if step in kept]
    calls = (event for event in run.downstream(start.event) if event.kind is Kind.TOOL_CALL)
    return {
        "writes": dict(
            Counter(call.tool or "unnamed" for call in calls if purpose(call) is Purpose.WRITE).most_common()
        ),
        "from": cite.ref(start),
        "events": len(affected),
        "repeats": sum(step.carries for step in affected),
        "agents": list(dict.fromkeys(step.ref.agent for step in affected)),
        "affected": [cite.step(step) if step.run == run.id else step.as_json() | {"place": None} for step in shown],
        "left_out": len(affected) - len(shown),
    }


def _timeline(analysis: Analysis, answer: WhyResult) -> list[dict[str, Any]]:
    """Return a short run whole, or of a long run the important events and their neighbours, with the gaps counted."""
    run = analysis.run
    roles = {step.ref.event: _role(step, answer) for step in answer.path}
    carrying = [step.ref.event for step in answer.path if step.carries]
    divergence = [answer.divergence.at.event] if answer.divergence else []
    root = [answer.root_cause.at.event] if answer.root_cause else []
    wanted = [
        *root,
        *divergence,
        answer.target.event,
        run.events[0].id,
        *carrying,
        *(f.at.event for f in analysis.findings),
    ]
    rows: list[dict[str, Any]] = []
    next_rank = 0
    for rank in _ranks_around([run.rank[id] for id in wanted[:_MAX_TIMELINE_ROWS] if id in run], len(run.ordered)):
        if rank > next_rank:
            rows.append({"left_out": rank - next_rank})
        event, next_rank = run.ordered[rank], rank + 1
        details = {"time": event.time and event.time.isoformat(), "kind": event.kind, "to": event.to}
        rows.append(Ref.to(event).as_json() | details | {"tool": event.tool, "role": roles.get(event.id)})
    return rows + ([{"left_out": len(run.ordered) - next_rank}] if next_rank < len(run.ordered) else [])


def _ranks_around(centres: Sequence[int], length: int) -> list[int]:
    """Return the ranks nearest to `centres`, as many as the timeline has rows."""
    near = (
        centre + side * distance for distance in range(_MAX_TIMELINE_ROWS) for centre in centres for side in (-1, 1)
    )
    return sorted(list(dict.fromkeys(rank for rank in near if 0 <= rank < length))[:_MAX_TIMELINE_ROWS])


def _configuration(case: BaseCase, run: Run, event: str) -> dict[str, Any]:
    """Return the state after an event. Of a large memory, what the event had read comes first, then the latest."""
    state = state_after(case, run, event)
    read = {earlier.place for earlier in run.upstream(event)}
    memory = sorted(state.memory, key=lambda entry: entry.event.place in read)[::-1]
    return {
        "event": event,
        "settings": [entry.as_json() for entry in state.configuration[:_MAX_SETTINGS]],
        "memory": [entry.as_json() for entry in memory[:_MAX_LISTED]],
        "left_out": len(state.configuration[_MAX_SETTINGS:]) + len(memory[_MAX_LISTED:]),
        "not_recorded": list(state.not_recorded),
    }


def _integrity(case: BaseCase, anchor: PathLike | None) -> dict[str, Any]:
    verdict = verify_case(case, anchor)
    shown = replace(verdict, problems=verdict.problems[:_MAX_LISTED])
    return shown.as_json() | {"problems_left_out": len(verdict.problems[_MAX_LISTED:])}


def _conclusions(case: BaseCase, run: Run, cite: _Citer) -> dict[str, Any]:
    concluded = case.conclusions.for_run(run.id).without_fingerprints()
    conclusions = concluded.as_json()
    root = next(iter(conclusions["root_causes"]), None)
    if root:
        root["at"] = cite.ref(Ref.to(run[root["event"]])) if root["event"] in run else None
    return {
        "root_cause": root,
        **{str(topic): concluded.description(run.id, topic) for topic in Topic},
        "pins": [cite.pin(pin) for pin in concluded.pins],
        "actions": [action.as_json() for action in concluded.actions],
        "rulings": conclusions["rulings"],
        "notes": conclusions["notes"],
        "warning": case.file.warning,
    }


def _sources(case: BaseCase, run: Run, limit: int = _MAX_LISTED) -> dict[str, Any]:
    """Return the sources that hold the run's events, and then other sources up to `limit`."""
    used = {event.place.path for event in run.ordered}
    sources = sorted(case.ledger.sources.values(), key=lambda source: source.name not in used)
    shown = sources[: max(limit, len(used))]
    return {
        "sources": [
            {
                "path": path,
                "format": case.ledger.formats[source.name],
                "sha256": sha256,
                "commit": source.tracked and source.tracked.commit,
            }
            for source in shown
            for path, sha256 in source_checksums([source]).items()
        ],
        "sources_left_out": len(sources) - len(shown),
    }
