"""The slow questions that the UI asks of a case. Each runs in a worker process.

To add one, write a function here and call `screen.ask(queries.name, ..., then=show)`. A long one can call
`context.report_progress`. Cancelling needs no code in the query.
"""

import os
import time
from collections.abc import Sequence
from dataclasses import replace

from headwater.graph.analysis import Analysis
from headwater.graph.claims.claim import Claim, text_of
from headwater.graph.diff import Diff
from headwater.graph.handoff import Handoff, handoff
from headwater.graph.impact import Impact
from headwater.graph.instructions.tracing import RuleTrace, rule_traces
from headwater.graph.judge.judgment import Answer, Judgment
from headwater.graph.overview import Overview
from headwater.graph.tools.failures import failures
from headwater.review.audit import Audit, audit
from headwater.review.batch.patterns import Patterns
from headwater.review.drafting import Draft
from headwater.review.protocol import ProtocolReview
from headwater.review.results import WhyResult
from headwater.tui.model.results import RunResults
from headwater.tui.workers.server import QueryContext

_RECORDS_PER_PROCESS = 20_000  # With fewer, starting another process costs more than it saves.
_MAX_PROCESSES = 4  # Each holds a copy of the index.
_MAX_LISTED_TASKS = 200  # Of one agent. Laying out tens of thousands would delay a key, and nobody reads them.
_PUBLISHED_AT_ONCE = 200  # The UI decodes this many summaries without delaying a key.
_PUBLISH_SECONDS = 0.05


def run_results(context: QueryContext, run: str) -> RunResults:
    analyses = context.case.analyses
    errors = analyses.answer(run, ("errors",), frozenset[str], _unexpected_failures)
    return RunResults.of(analyses.assessment(run), errors, context.case.conclusions, why(context, run, None, None))


def _unexpected_failures(analysis: Analysis) -> frozenset[str]:
    return frozenset(each.event.id for each in failures(analysis.run) if not each.expected)


def why(
    context: QueryContext, run: str, event: str | None, claim: str | None, expected: str | None = None
) -> WhyResult:
    return context.case.why(
        event,
        run=run,
        claim=claim,
        expected=expected,
        baseline=context.baseline,
        baseline_run=context.options.baseline_run,
    )


def judge_prompt(context: QueryContext, run: str, expected: str | None) -> str:
    return context.case.judge.preview(context.case.analysis(run), expected=expected)


def judge_run(context: QueryContext, run: str, expected: str | None) -> Judgment:
    return context.case.judge.review(context.case.analysis(run), expected=expected)


def ask_judge(context: QueryContext, run: str, event: str, question: str) -> Answer:
    return context.case.judge.ask(question, run=run, event=event)


def overview(context: QueryContext, run: str) -> Overview:
    """Return a run's overview, with only the first tasks of an agent that has very many."""

    def shortened(_analysis: Analysis) -> Overview:
        whole, most = context.case.overview(run), _MAX_LISTED_TASKS
        agents = (
            replace(a, assignments=a.assignments[:most], unlisted=len(a.assignments[most:])) for a in whole.agents
        )
        return replace(whole, agents=tuple(agents))

    return context.case.analyses.answer(run, ("overview",), Overview, shortened)


def impact(context: QueryContext, run: str, event: str) -> Impact:
    return context.case.impact(event, run=run)


def handoff_at(context: QueryContext, run: str, event: str) -> Handoff:
    return handoff(context.case.analysis(run), event)


def claim_histories(context: QueryContext, run: str, event: str) -> list[Sequence[Claim]]:
    """Return, for each claim of an event, its mentions from the first to the one in that event."""
    lineage = context.case.analysis(run).lineage
    return [lineage.ancestry(claim) for claim in lineage.claims(event)]


def sentences(context: QueryContext, run: str, event: str) -> list[str]:
    """Return the sentences of an event that can be quoted word for word."""
    analysis = context.case.analysis(run)
    text = text_of(analysis.run[event])
    return [words for words in dict.fromkeys(c.statement.text for c in analysis.lineage.claims(event)) if words in text]


def claims_and_rules(context: QueryContext, run: str, event: str) -> list[RuleTrace | Sequence[Claim]]:
    """Return the rules that an event gives, loses or breaks, and then its other statements with their histories."""
    lineage = context.case.analysis(run).lineage
    traces = rule_traces(lineage, lineage.run[event])
    quoted = {trace.given.quote for trace in traces}
    return [*traces, *(h for h in claim_histories(context, run, event) if h[-1].statement.text not in quoted)]


def diff(context: QueryContext, run: str, good_run: str | None) -> Diff:
    return context.case.diff(context.baseline, run=run, baseline_run=good_run)


def audit_task(context: QueryContext, run: str, event: str) -> Audit:
    return audit(context.case, event, run, context.options.root)


def protocol(context: QueryContext) -> ProtocolReview:
    return context.case.protocol(policy=context.options.policy)


def patterns(context: QueryContext) -> Patterns:
    return context.case.patterns(baseline=context.baseline)


def expect(context: QueryContext, path: str, run: str) -> Draft:
    return context.case.expect(path, run=run, baseline=context.baseline, baseline_run=context.options.baseline_run)


def write_report(
    context: QueryContext, path: str, run: str, event: str | None, claim: str | None, expected: str | None
) -> str:
    """Write a report, and return the sentence that says what was written."""
    options = context.options
    written = context.case.report(
        path,
        event,
        run=run,
        claim=claim,
        expected=expected,
        baseline=context.baseline,
        baseline_run=options.baseline_run,
        anchor=options.anchor,
    )
    return str(written)


def check_runs(context: QueryContext, runs: Sequence[str]) -> None:
    """Publish the runs' summaries in lists. A large ledger is shared among processes, with one core left free."""
    records = sum(map(context.case.ledger.size, runs))
    processes = min((os.cpu_count() or 1) - 1, records // _RECORDS_PER_PROCESS, _MAX_PROCESSES)
    batch, due = [], 0.0
    for summary in context.case.analyses.summaries(runs, max(processes, 1)):
        batch.append(replace(summary, not_assessed=()))  # The list of runs does not show those.
        if len(batch) >= _PUBLISHED_AT_ONCE or time.monotonic() >= due:
            context.publish(batch)
            batch, due = [], time.monotonic() + _PUBLISH_SECONDS
    context.publish(batch)
