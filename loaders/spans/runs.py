"""Which traces are one run. A sub-agent often has a trace of its own, and only the content shows the handoff."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from headwater.graph import lazy_networkx as nx
from headwater.graph.events import Basis
from headwater.loaders.building.quotes import QuoteIndex, unescaped
from headwater.loaders.messages.delegation import brief_parts
from headwater.loaders.messages.model import Role
from headwater.loaders.spans.span import Span, SpanKind
from headwater.loaders.spans.tree import MAX_CANDIDATES, started_by
from headwater.loaders.util import squeezed, strings

_MIN_MATCH_BYTES = 40  # Shorter texts agree by chance.
_CLOCK_SKEW_SECONDS = 5.0  # Between the machines that wrote two traces.
_MAX_GAP_SECONDS = 3600.0  # An answer that is quoted later than this belongs to an earlier run.


@dataclass(eq=False)
class _Trace:
    id: str
    spans: list[Span]

    @cached_property
    def _speakers(self) -> list[Span]:
        models = [span for span in self.spans if span.kind is SpanKind.MODEL and span.reply]
        return models or [span for span in self.spans if span.kind is SpanKind.AGENT]

    @cached_property
    def request(self) -> str:
        asked = (m.text for span in self._speakers[:1] for m in reversed(span.prompt) if m.role is Role.USER)
        return squeezed(next(asked, ""))

    @cached_property
    def answer(self) -> str:
        answering = [span for span in self._speakers if span.answer]
        return squeezed(max(reversed(answering), key=lambda span: span.ended).answer) if answering else ""

    @cached_property
    def began(self) -> float:
        return self.spans[0].began

    @cached_property
    def ended(self) -> float:
        return max(span.ended for span in self.spans)


def group_into_runs(spans: list[Span]) -> dict[str, list[Span]]:
    """Return each run's spans, under the id of its first trace. `spans` are in order of time."""
    grouped: defaultdict[str, list[Span]] = defaultdict(list)
    for span in spans:
        grouped[span.trace].append(span)
    if len(grouped) == 1:
        return dict(grouped)
    traces = [_Trace(id, members) for id, members in grouped.items()]
    joined = nx.utils.UnionFind(grouped)
    for span in spans:
        if span.parent:
            joined.union(span.trace, span.parent.trace)
        elif len(span.linked_traces) == 1:  # A root with several links handles a batch of unrelated work.
            joined.union(span.trace, *span.linked_traces)
    called = set()
    for tool, trace in _traces_run_by_tools(traces):
        if joined[tool.trace] != joined[trace.id]:
            joined.union(tool.trace, trace.id)
            called.add(trace)
            for root in (span for span in trace.spans if span.parent is None):
                root.parent, root.basis = tool, Basis.INFERRED
    for reader, source in _traces_quoting_others(traces, [trace for trace in traces if trace not in called]):
        joined.union(reader.id, source.id)
    names: dict[str, str] = {}
    found: defaultdict[str, list[Span]] = defaultdict(list)
    for span in spans:
        found[names.setdefault(joined[span.trace], span.trace)].append(span)
    return dict(found)


def _traces_run_by_tools(traces: list[_Trace]) -> Iterator[tuple[Span, _Trace]]:
    """Yield each tool call with the trace that ran during it, and gave its result or was asked its argument."""
    tools: defaultdict[str, list[Span]] = defaultdict(list)
    for span in sorted((span for trace in traces for span in trace.spans if span.call), key=lambda span: span.began):
        assert span.call
        result = span.result.text if span.result else ""
        for text in {squeezed(text) for text in (result, *strings(result), *brief_parts(span.call))}:
            tools[text].append(span)
    taken: set[Span] = set()
    for trace in traces:
        for text in (trace.answer, trace.request):
            begun = started_by(tools.get(text, []), trace.began + _CLOCK_SKEW_SECONDS)
            near = [tool for tool in begun if tool not in taken and _ran_during(trace, tool)]
            is_distinctive = len(text.encode()) >= _MIN_MATCH_BYTES
            if near and text and (is_distinctive or all(_request_and_answer_match(trace, tool) for tool in near)):
                tool = min(near, key=lambda tool: abs(tool.began - trace.began))
                taken.add(tool)
                yield tool, trace
                break


def _ran_during(trace: _Trace, tool: Span) -> bool:
    return (
        tool.trace != trace.id and tool.began - _CLOCK_SKEW_SECONDS <= trace.began <= tool.ended + _CLOCK_SKEW_SECONDS
    )


def _request_and_answer_match(trace: _Trace, tool: Span) -> bool:
    """Return whether the trace was asked the call's argument and gave its result, which short texts must both do."""
    asked = tool.call is not None and trace.request in map(squeezed, brief_parts(tool.call))
    return asked and tool.result is not None and bool(trace.answer) and trace.answer in squeezed(tool.result.text)


def _traces_quoting_others(readers: list[_Trace], sources: list[_Trace]) -> Iterator[tuple[_Trace, _Trace]]:
    """Yield each trace with those that ended shortly before it and whose whole answer is in its prompts."""
    by_answer: defaultdict[str, list[_Trace]] = defaultdict(list)
    quotes = QuoteIndex()
    for trace in sources:
        if len(trace.answer.encode()) >= _MIN_MATCH_BYTES:
            if trace.answer not in by_answer:
                quotes.add(trace.answer, trace.answer)
            by_answer[trace.answer].append(trace)
    for reader in readers:
        own = {squeezed(message.text) for span in reader.spans for message in (*span.reply, span.result) if message}
        prompts = {message.text: span for span in reversed(reader.spans) for message in span.prompt}
        for prompt, span in prompts.items():
            for quote in quotes.find(unescaped(prompt)) if squeezed(prompt) not in own else ():
                if (
                    quote.whole
                    and quote.source not in own
                    and (source := _nearest_earlier(by_answer[quote.source], span))
                ):
                    yield reader, source


def _nearest_earlier(traces: list[_Trace], span: Span) -> _Trace | None:
    """Return the trace that ended nearest before the span, preferring one from the span's own file."""
    end = bisect_right(traces, span.began + _CLOCK_SKEW_SECONDS, key=lambda trace: trace.began)
    near = [
        trace
        for trace in traces[max(0, end - MAX_CANDIDATES) : end]
        if -_CLOCK_SKEW_SECONDS <= span.began - trace.ended <= _MAX_GAP_SECONDS
    ]
    path = span.record.place.path
    return min(near, key=lambda t: (t.spans[0].record.place.path != path, abs(span.began - t.ended)), default=None)
