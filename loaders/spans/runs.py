"""Which traces are one run. A sub-agent often has a trace of its own, and only the content shows the handoff."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from headwater.graph.events import Basis
from headwater.loaders.disjoint_sets import DisjointSets
from headwater.loaders.spans.outlines import (
    AnswerFinder,
    Outline,
    Quotation,
    ToolOutline,
    answer_of,
    outline_of,
    prompts_of,
)
from headwater.loaders.spans.span import Span
from headwater.loaders.spans.tree import MAX_CANDIDATES
from headwater.loaders.util import collapse_spaces

CLOCK_SKEW_SECONDS = 5.0  # Between the machines that wrote two traces.
MAX_GAP_SECONDS = 3600.0  # An answer that is quoted later than this belongs to an earlier run.

_Tool = tuple[Outline, ToolOutline]
SpansOf = Callable[[Outline], list[Span]]


def group_into_runs(spans: list[Span]) -> dict[str, list[Span]]:
    """Return each run's spans, under the id of its first trace. `spans` are in order of time."""
    traces = by_trace(spans)
    if len(traces) == 1:
        return traces
    outlines = [outline_of(members) for members in traces.values()]
    finder, joined = AnswerFinder(outlines), DisjointSets[str]()
    for outline in outlines:
        outline.quotations = finder.quotations(prompts_of(traces[outline.trace]))
    for span in spans:
        joined.union(span.trace, *([span.parent.trace] if span.parent else linked_trace(span)))
    for (caller, tool), called in join_by_content(outlines, joined, lambda outline: traces[outline.trace]):
        for root in (span for span in traces[called.trace] if span.parent is None):
            root.parent, root.basis = traces[caller.trace][tool.number], Basis.INFERRED
    names: dict[str, str] = {}
    found: defaultdict[str, list[Span]] = defaultdict(list)
    for span in spans:
        found[names.setdefault(joined[span.trace], span.trace)].append(span)
    return dict(found)


def by_trace(spans: Iterable[Span]) -> dict[str, list[Span]]:
    traces: dict[str, list[Span]] = {}
    for span in spans:
        traces.setdefault(span.trace, []).append(span)
    return traces


def linked_trace(root: Span) -> tuple[str, ...]:
    """Return the trace that caused a root, if any. A root with several links handles a batch of unrelated work."""
    return root.linked_traces if len(root.linked_traces) == 1 else ()


def join_by_content(
    traces: Sequence[Outline], joined: DisjointSets[str], spans_of: SpansOf
) -> list[tuple[_Tool, Outline]]:
    """Join the traces, which are in order of time, and return each tool call with the trace that it ran."""
    calls = []
    for tool, trace in _traces_run_by_tools(traces, spans_of):
        if joined[tool[0].trace] != joined[trace.trace]:
            joined.union(tool[0].trace, trace.trace)
            calls.append((tool, trace))
    called = {trace for _, trace in calls}
    sources: defaultdict[int, list[Outline]] = defaultdict(list)
    for trace in traces:
        if trace.wording and trace not in called:
            sources[trace.wording.hash].append(trace)
    for reader in traces:
        for _, quotations in groupby(reader.quotations, key=lambda quotation: quotation.prompt):
            joined.union(reader.trace, *_quoted_traces(quotations, sources))
    return calls


def _traces_run_by_tools(traces: Sequence[Outline], spans_of: SpansOf) -> Iterator[tuple[_Tool, Outline]]:
    """Yield each tool call with the trace that ran during it, and gave its result or was asked its argument."""
    sought = {text for trace in traces for text in (trace.answer, trace.request) if text}
    tools: defaultdict[int, list[_Tool]] = defaultdict(list)
    for trace in traces:
        for tool in trace.tools:
            for text in sought.intersection((*tool.asked, *tool.returned)):
                tools[text].append((trace, tool))
    for holders in tools.values():
        holders.sort(key=_began)
    taken: set[tuple[Outline, int]] = set()
    for trace in traces:
        texts = (trace.answer, trace.answer_is_distinctive), (trace.request, trace.request_is_distinctive)
        for text, is_distinctive in texts:
            end = bisect_right(holders := tools.get(text, []), trace.began + CLOCK_SKEW_SECONDS, key=_began)
            begun = holders[max(0, end - MAX_CANDIDATES) : end]
            near = [tool for tool in begun if (tool[0], tool[1].number) not in taken and _ran_during(trace, *tool)]
            if near and (is_distinctive or all(_request_and_answer_match(trace, *tool, spans_of) for tool in near)):
                nearest = min(near, key=lambda tool: abs(_began(tool) - trace.began))
                taken.add((nearest[0], nearest[1].number))
                yield nearest, trace
                break


def _began(tool: _Tool) -> float:
    return tool[1].began


def _ran_during(trace: Outline, caller: Outline, tool: ToolOutline) -> bool:
    return caller is not trace and tool.began - CLOCK_SKEW_SECONDS <= trace.began <= tool.ended + CLOCK_SKEW_SECONDS


def _request_and_answer_match(trace: Outline, caller: Outline, tool: ToolOutline, spans_of: SpansOf) -> bool:
    """Return whether the trace was asked the call's argument and gave its result, which short texts must both do."""
    if trace.request not in tool.asked or not trace.answer:
        return False
    result = spans_of(caller)[tool.number].result
    return result is not None and answer_of(spans_of(trace)) in collapse_spaces(result.text)


def _quoted_traces(quotations: Iterable[Quotation], sources: dict[int, list[Outline]]) -> Iterator[str]:
    """Yield the traces that ended shortly before one prompt and whose answer it holds, other than within another."""
    end = 0
    for quotation in sorted(quotations, key=lambda quotation: (quotation.start, -quotation.length)):
        if quotation.start < end:
            continue
        source = None if quotation.is_own else _nearest_earlier(sources.get(quotation.wording, []), quotation)
        if source:
            yield source.trace
        if source or quotation.is_own:
            end = quotation.start + quotation.length


def _nearest_earlier(traces: list[Outline], quotation: Quotation) -> Outline | None:
    """Return the trace that ended nearest before a prompt, preferring one from the prompt's own file."""
    began, path = quotation.began, quotation.path
    end = bisect_right(traces, began + CLOCK_SKEW_SECONDS, key=lambda trace: trace.began)
    near = [
        trace
        for trace in traces[max(0, end - MAX_CANDIDATES) : end]
        if -CLOCK_SKEW_SECONDS <= began - trace.ended <= MAX_GAP_SECONDS
    ]
    return min(near, key=lambda trace: (trace.path != path, abs(began - trace.ended)), default=None)
