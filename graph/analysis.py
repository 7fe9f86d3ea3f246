"""Runs the detectors over one run, on first use."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain

from headwater.graph.claims.coverage import set_aside_unprovable, unread_content
from headwater.graph.claims.lineage import Lineage
from headwater.graph.claims.windows import as_proven_in, window_limit
from headwater.graph.entailment.model import EntailmentModel
from headwater.graph.findings import Fault, Finding, NotAssessed, Severity
from headwater.graph.run import Run

# Faults that lie in one claim, so that several detectors may report the same words.
_CLAIM_FAULTS = {
    Fault.STALE_MEMORY,
    Fault.AUTHORITY_CONFUSION,
    Fault.DRIFT,
    Fault.FALSE_COMPLETION,
    Fault.UNSUPPORTED_CLAIM,
}


class Analysis:
    """A run's lineage and findings. `progress` is called with the number of steps that are done, and of all."""

    def __init__(
        self, run: Run, entailment: EntailmentModel | None = None, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self.run, self._entailment, self._progress = run, entailment, progress or (lambda *_: None)
        self._known_findings: list[Finding] | None = None
        self._known_not_assessed: list[NotAssessed] | None = None

    def reuse(self, all_findings: Iterable[Finding], not_assessed: Iterable[NotAssessed]) -> None:
        """Take the results of an earlier analysis of the same run, so that the detectors need not run."""
        self._known_findings, self._known_not_assessed = list(all_findings), list(not_assessed)

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.run)

    @cached_property
    def _results(self) -> list[Finding | NotAssessed]:
        from headwater.graph.detectors.build_finding import quotes_show_fault  # Not needed for cached findings.

        results = self._detect()
        shown = (result for result in results if isinstance(result, NotAssessed) or quotes_show_fault(self.run, result))
        by_rules = _without_duplicates(set_aside_unprovable(self.lineage, shown))
        if not self._entailment:
            return by_rules
        from headwater.graph.entailment.review import review

        return review(self.lineage, self._entailment, by_rules)

    def _detect(self) -> list[Finding | NotAssessed]:
        """Return the results of all detectors, in the detectors' order."""
        from headwater.graph.detectors import CLAIM_DETECTORS, DETECTORS

        lineage, others = self.lineage, [detect for detect in DETECTORS if detect not in CLAIM_DETECTORS]
        total = len(lineage.windows) * len(CLAIM_DETECTORS) + len(others)
        results: dict[object, list[Finding | NotAssessed]] = {detect: [] for detect in DETECTORS}
        windowed = ((window, detect) for window in lineage.sweep() for detect in CLAIM_DETECTORS)
        for done, (window, detect) in enumerate(chain(windowed, ((None, detect) for detect in others))):
            self._progress(done, total)
            for result in detect(lineage):
                if isinstance(result, Finding):
                    results[detect].append(as_proven_in(window, self.run, result) if window else result)
                elif result not in results[detect]:
                    results[detect].append(result)
        self._progress(total, total)
        return [*chain.from_iterable(results.values()), *window_limit(self.run.id, lineage.windows)]

    @cached_property
    def findings(self) -> list[Finding]:
        """Return the findings in this run's own events, worst first, then earliest."""
        own = [finding for finding in self.all_findings if self.run[finding.at.event].run == self.run.id]
        return sorted(own, key=lambda finding: (-finding.severity.weight, self.run.rank[finding.at.event]))

    @cached_property
    def all_findings(self) -> list[Finding]:
        """Return the findings in detector order, including those in events read from other runs."""
        if self._known_findings is not None:
            return self._known_findings
        return [result for result in self._results if isinstance(result, Finding)]

    @cached_property
    def not_assessed(self) -> list[NotAssessed]:
        if self._known_not_assessed is not None:
            return self._known_not_assessed
        return [*unread_content(self.run), *(result for result in self._results if isinstance(result, NotAssessed))]


def _without_duplicates(results: list[Finding | NotAssessed]) -> list[Finding | NotAssessed]:
    """Return the results with one finding for each fault. Alarms win, then findings that name an origin."""
    covered: set[tuple[str, str]] = set()
    first_at_event: dict[str, Finding] = {}
    duplicates: set[int] = set()
    about_claims = [result for result in results if isinstance(result, Finding) and result.kind in _CLAIM_FAULTS]
    for finding in sorted(about_claims, key=lambda finding: (finding.severity is Severity.LOW, finding.origin is None)):
        first = first_at_event.setdefault(finding.at.event, finding)
        same_origin = finding.origin is None or (first.origin and first.origin.event == finding.origin.event)
        same_fault_by_another_kind = first.kind is not finding.kind and same_origin
        if (finding.at.event, finding.at.quote) in covered or same_fault_by_another_kind:
            duplicates.add(id(finding))
        else:
            covered |= {(ref.event, ref.quote) for ref in (finding.at, *finding.repeats)}
    return [result for result in results if id(result) not in duplicates]
