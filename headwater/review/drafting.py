"""Drafts expectations from a case's conclusions, and keeps those that fail on the incident and pass on good runs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from headwater.graph.analysis import Analysis
from headwater.graph.errors import HeadwaterError
from headwater.graph.expectations.candidates import Alternatives, Candidate, Candidates
from headwater.graph.expectations.results import Status
from headwater.graph.expectations.rules import CheckedRun
from headwater.graph.findings import Ref
from headwater.graph.tools.failures import failures
from headwater.review.base_case import BaseCase
from headwater.review.casefile.conclusions import Conclusions, Standing
from headwater.review.expectations.reading import parse_expectations
from headwater.review.expectations.writing import comment, table
from headwater.review.masking import Mask
from headwater.review.text import one_line

HEADER = "# Headwater expectations. Use them with: headwater check PATH --expect FILE\n"
_QUOTE_CHARACTERS = 160  # About one sentence, for a comment in the file.


@dataclass(frozen=True, slots=True)
class Drafted:
    """An expectation that fails on the incident and on no good run. It held in `held_in` good runs."""

    keys: dict[str, str | int]
    source: str
    caveat: str
    held_in: int
    good_runs: int

    @property
    def verification(self) -> str:
        if not self.good_runs:
            return "Fails on the incident. Not tried on a good run."
        if not self.held_in:
            return "Fails on the incident. Passes on the baseline, but only for want of anything to judge there."
        among = f" (tested in {self.held_in:,} of its {self.good_runs:,} runs)" if self.good_runs > 1 else ""
        return f"Fails on the incident, and passes on the baseline{among}."

    def as_json(self) -> dict[str, object]:
        baseline = {"baseline_runs": self.good_runs, "baseline_held": self.held_in}
        return {
            **self.keys,
            "source": self.source,
            "verification": self.verification,
            "caveat": self.caveat,
            **baseline,
        }


@dataclass(frozen=True, slots=True)
class Draft:
    """The expectations that were verified. `left_out` says which conclusions have none, and why."""

    expectations: tuple[Drafted, ...]
    left_out: tuple[str, ...]

    @property
    def text(self) -> str:
        """Return the expectations file."""
        tables = (
            comment(f"From {found.source}") + comment(f"{found.verification} {found.caveat}") + table(found.keys)
            for found in self.expectations
        )
        return "\n".join((HEADER, *tables, *map(comment, self.left_out)))

    def as_json(self) -> dict[str, object]:
        return {"expectations": [found.as_json() for found in self.expectations], "left_out": list(self.left_out)}


def draft(case: BaseCase, run: str | None, good: BaseCase | None, good_run: str | None, expected: str | None) -> Draft:
    """Return the draft for a run, or for all runs with conclusions. Raise HeadwaterError if the draft is empty."""
    incidents = [id for id in concluded_runs(case.conclusions) if id in case.ledger.parts]
    if run or (expected and len(incidents) != 1):
        incidents = [case.analysis(run).run.id]
    mask = Mask()
    good_runs = _good_runs(case, incidents, good, good_run)
    mask.learn_from(case, incidents)
    verifier, found, left_out = _CandidateChecker(good_runs, mask), dict[str, Drafted](), list[str]()
    for id in incidents:
        incident = CheckedRun(case.analysis(id))
        for source, series in _conclusions(case, incident.analysis, good_runs, expected, mask):
            verified = verifier.first_of_each(series, incident, source)
            if isinstance(verified, str):
                left_out.append(f"Nothing was drafted from {source} {verified}")
            else:
                found |= {text: drafted for drafted in verified if (text := table(drafted.keys)) not in found}
    if not found:
        how = "confirm a finding or name the root cause first, with `headwater note` or with v or R in the UI"
        raise HeadwaterError(" ".join(left_out) or f"There is no conclusion to draft from; {how}.")
    return Draft(tuple(_with_unique_names(sorted(found.values(), key=_uses_detector))), tuple(left_out))


def concluded_runs(conclusions: Conclusions) -> list[str]:
    """Return the ids of the runs that have a root cause or a confirmed finding."""
    confirmed = (ruling for ruling in conclusions.rulings if ruling.standing is Standing.CONFIRMED)
    return list(dict.fromkeys(entry.run for entry in (*conclusions.root_causes, *confirmed) if entry.run))


def _good_runs(case: BaseCase, incidents: list[str], good: BaseCase | None, run: str | None) -> list[CheckedRun]:
    """Return the named good run, or all of the baseline's. A ledger that also holds incidents is good without them."""
    if run or not good:
        return [CheckedRun((good or case).analysis(run))] if run else []
    same_ledger = good.ledger.sources.keys() == case.ledger.sources.keys()
    runs = [id for id in good.run_ids if not (same_ledger and id in incidents)] or good.run_ids
    return [CheckedRun(good.analysis(id)) for id in runs]


def _conclusions(
    case: BaseCase, incident: Analysis, good_runs: Sequence[CheckedRun], expected: str | None, mask: Mask
) -> Iterator[tuple[str, list[Alternatives]]]:
    """Yield the description of each conclusion about a run, with the series of candidates for it."""
    run, conclusions = incident.run, case.conclusions.for_run(incident.run.id)
    candidates = Candidates(incident, [good.run for good in good_runs])

    def quoted(ref: Ref) -> str:
        return f"{one_line(mask.over(ref.agent))}: “{one_line(mask.over(ref.quote, 'quote'), _QUOTE_CHARACTERS)}”."

    if (root := conclusions.root_cause(run.id)) and root.event and root.event in run:
        errors = (failure.ref() for failure in failures(run) if failure.event.id == root.event)
        ref = next(errors, Ref.to(run[root.event]))
        pinned = [pin.quote for pin in conclusions.pins if pin.event == root.event and pin.quote]
        ref = Ref.to(run[root.event], pinned[0]) if pinned else ref
        yield f"the root cause, {quoted(ref)}", [candidates.for_event(run[root.event], pinned)]
    elif root:
        yield "the root cause.", []
    findings = {finding.id: finding for finding in incident.findings}
    for ruling in (ruling for ruling in conclusions.rulings if ruling.standing is Standing.CONFIRMED):
        source = f"the confirmed {one_line(ruling.kind)} finding"
        if finding := findings.get(ruling.finding):
            yield f"{source}, {quoted(finding.at)}", candidates.for_finding(finding)
        elif ruling.event and ruling.event in run:  # A model proposed the finding, or an earlier release did.
            yield f"{source}, {quoted(Ref.to(run[ruling.event]))}", [candidates.for_event(run[ruling.event])]
        else:
            yield f"{source}.", []
    if expected and expected.strip():
        yield "the expected answer.", [candidates.for_answer(expected)]


class _CandidateChecker:
    def __init__(self, good_runs: Sequence[CheckedRun], mask: Mask) -> None:
        self._good_runs, self._mask = good_runs, mask

    def first_of_each(self, series: list[Alternatives], incident: CheckedRun, source: str) -> list[Drafted] | str:
        """Return the first candidate of each series that is verified, or a sentence on why none is."""
        verified: list[Drafted] = []
        reason = "No rule that was tried fails on the incident." if series else "Its event is no longer in the run."
        for alternatives in series:
            for candidate in alternatives:
                statuses = self._on_good_runs(candidate, incident)
                if statuses is not None and Status.BROKEN not in statuses:
                    held = statuses.count(Status.HELD)
                    verified.append(Drafted(candidate.keys, source, candidate.caveat, held, len(statuses)))
                    break
                if statuses:
                    reason = "Every rule that fails on the incident fails on the baseline too."
        return verified or reason

    def _on_good_runs(self, candidate: Candidate, incident: CheckedRun) -> list[Status] | None:
        """Return the candidate's status in each good run, or None unless its text, read back, catches the incident."""
        if any(self._mask.over(value, "quote") != value for value in candidate.keys.values()):
            return None  # The file is meant to be committed, so it must hold no secret.
        try:
            [expectation] = parse_expectations(table(candidate.keys), "the draft")
        except HeadwaterError:
            return None  # A name from the ledger is blank or too long for a filter.
        finding = expectation.check(incident).finding
        if not finding or (candidate.about and candidate.about.isdisjoint(finding.events)):
            return None
        return [expectation.check(good).status for good in self._good_runs]


def _uses_detector(drafted: Drafted) -> bool:
    return "no_finding" in drafted.keys


def _with_unique_names(expectations: Sequence[Drafted]) -> Iterator[Drafted]:
    seen: Counter[str] = Counter()
    for drafted in expectations:
        name = one_line(str(drafted.keys["name"]))
        seen[name] += 1
        yield replace(drafted, keys=drafted.keys | {"name": f"{name} ({seen[name]})" if seen[name] > 1 else name})
