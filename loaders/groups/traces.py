"""Group the records of trace exports by run.

Traces are joined by their content, so each is parsed once for its outline. Only one trace's spans are in memory at a
time. Outlines are cached, and after a change only the traces that it can bear on are parsed again.
"""

import os
import pickle
import tempfile
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from operator import add
from typing import Any

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Place
from headwater.loaders import cache
from headwater.loaders.disjoint_sets import DisjointSets
from headwater.loaders.groups.group import Contents, Group, ReadEvents, one_run
from headwater.loaders.groups.trace_index import FLAGGED, NO_TRACE, PAGES, index_traces
from headwater.loaders.options import Progress
from headwater.loaders.parts import FileState, Part, digest
from headwater.loaders.records import LoadReport
from headwater.loaders.sources.selection import Selection
from headwater.loaders.sources.source import Source
from headwater.loaders.spans.exports import Traces, paging_of, warn_of_missing_pages
from headwater.loaders.spans.outlines import (
    AnswerFinder,
    Outline,
    Quotation,
    ToolOutline,
    Wording,
    outline_of,
    prompts_of,
    text_hash,
)
from headwater.loaders.spans.runs import CLOCK_SKEW_SECONDS, MAX_GAP_SECONDS, by_trace, join_by_content, linked_trace
from headwater.loaders.spans.span import Span
from headwater.loaders.spans.tree import MIN_UNIQUE_ID_LENGTH, build_span_tree

_RECENT_TRACES = 8  # Kept parsed, for the few joins that need more than outlines.


@dataclass(slots=True)
class _Summary:
    """What is kept of the records under one key, which are nearly always one trace."""

    fingerprint: str
    outlines: list[Outline]
    span_ids: Sequence[int]  # As hashes.
    # For each span whose parent is not here: its trace, the hash of its parent's id, and the trace that it links to.
    loose_ends: Sequence[tuple[str, int, Sequence[str]]]
    has_full_call: bool
    is_fallback: bool


class TraceGroups:
    def __init__(
        self, format: str, read: ReadEvents, traces: Traces, sources: Sequence[Source], progress: Progress
    ) -> None:
        self._format, self._read, self._traces, self._progress = format, read, traces, progress
        self._sources = [source.view(LoadReport()) for source in sources]
        self._files = [FileState.of(source.json_path, may_grow=True) for source in sources]
        self._indexes = [
            index_traces(source, file, format, traces, progress)
            for source, file in zip(sources, self._files, strict=True)
        ]
        self._cache_key = (format, [(source.name, os.path.realpath(source.name)) for source in sources])
        self._files_of: defaultdict[str, list[int]] = defaultdict(list)  # By key, the numbers of the files with it.
        for number, index in enumerate(self._indexes):
            for key in (key for key in index.runs if key not in (FLAGGED, PAGES)):
                self._files_of[key].append(number)
        self._runs = DisjointSets[str]()  # Of traces.
        self._recovered = [
            {place.position for place in index.load_report.statuses if place.position is not None}
            for index in self._indexes
        ]

    @property
    def count(self) -> int:
        """Return the number of traces."""
        return sum(not key.startswith(NO_TRACE) for key in self._files_of)

    def parts(self, load_report: LoadReport) -> list[Part]:
        """Return a part for each run, in the order in which they began."""
        state = digest(*(index.stages[-1] for index in self._indexes))
        stored = cache.load_json(("runs", self._cache_key))
        if not stored or stored["state"] != state:
            stored = {"state": state, **self._find_runs()}
            self._save("runs", [stored])
        for index in self._indexes:
            load_report.update(index.load_report)
        load_report.update(LoadReport.from_data(stored["report"]))
        return [part for keys, contents in stored["runs"] for part in self._group(keys).parts(contents, load_report)]

    def _save(self, name: str, values: Iterable[object]) -> None:
        if not any(file.has_changed() for file in self._files):
            cache.save_json_lines((name, self._cache_key), values)

    def _group(self, keys: Sequence[str]) -> Group:
        members, files, identity = [], [], list[object]()
        for number in sorted({number for key in keys for number in self._files_of[key]}):
            source, index = self._sources[number], self._indexes[number]
            selection = Selection.of([index.runs[key] for key in keys if key in index.runs], self._recovered[number])
            members.append((source, selection))
            files.append(self._files[number])
            content = index.hash_covering(max(map(add, selection.entries[2::4], selection.entries[3::4])))
            identity += source.name, content, sha256(selection.entries).hexdigest(), selection.recovered
        return Group(self._format, self._read, tuple(members), digest(self._format, *identity), files)

    def _find_runs(self) -> dict[str, Any]:
        """Return the keys and the contents of each group that has runs, and the load report of all else."""
        summaries, report = self._summaries(), self._file_warnings()
        if any(summary.has_full_call for summary in summaries.values()):
            for key in [key for key, summary in summaries.items() if summary.is_fallback]:
                report.folded[key] = (0, self._size([key]))
                del summaries[key]
        known = cache.load_json(("contents", self._cache_key)) or {}
        runs, built = [], {}
        for keys, outlines in self._with_progress(self._joined(summaries), "Finding runs"):
            contents: Contents
            if any(outline.has_events for outline in outlines) and self._is_one_run(outlines):
                contents = one_run(outlines[0].trace, self._size(keys))
            else:
                group = self._group(keys)
                contents = built[group.fingerprint] = known.get(group.fingerprint) or group.contents()
            if contents[1]:
                report.update(LoadReport.from_data(contents[1]))
            else:
                runs.append((keys, contents))
        self._save("contents", [built])
        report.folded = {digest(self._cache_key): report.folded_total}
        return {"runs": runs, "report": report.as_data()}

    def _is_one_run(self, outlines: list[Outline]) -> bool:
        return len({self._runs[outline.trace] for outline in outlines}) == 1

    def _size(self, keys: Sequence[str]) -> int:
        numbers = (len(self._indexes[number].runs[key]) for key in keys for number in self._files_of[key])
        return sum(numbers) // Selection.WIDTH

    def _joined(self, summaries: dict[str, _Summary]) -> list[tuple[list[str], list[Outline]]]:
        """Return the keys and the outlines of each group, in order of time."""
        file_order = {source.name: number for number, source in enumerate(self._sources)}
        key_of = {outline: key for key, summary in summaries.items() for outline in summary.outlines}
        outlines = sorted(key_of, key=lambda outline: (outline.began, file_order[outline.path], outline.position))
        self._runs = _joined_by_links(summaries.values())
        spans_of = lru_cache(_RECENT_TRACES)(lambda outline: by_trace(self._spans(key_of[outline]))[outline.trace])
        join_by_content(outlines, self._runs, spans_of)
        together, first_key = DisjointSets[str](), dict[str, str]()
        for outline in outlines:
            together.union(first_key.setdefault(self._runs[outline.trace], key_of[outline]), key_of[outline])
        groups: defaultdict[str, tuple[list[str], list[Outline]]] = defaultdict(lambda: ([], []))
        for outline in outlines:
            groups[together[key_of[outline]]][1].append(outline)
        for key in summaries:
            groups[together[key]][0].append(key)
        return list(groups.values())

    def _summaries(self) -> dict[str, _Summary]:
        """Return a summary for each key, with its quotations, parsing only what the cached ones do not cover."""
        fingerprints = {key: self._group([key]).fingerprint for key in self._files_of}
        stored = ((key, _summary_from(data)) for key, data in cache.load_json_lines(("outlines", self._cache_key)))
        kept, outdated = dict[str, _Summary](), list[Outline]()
        for key, summary in stored:
            if summary.fingerprint == fingerprints.get(key):
                kept[key] = summary
            else:
                outdated += summary.outlines
        summaries, unsearched = dict(kept), []
        with tempfile.TemporaryFile() as prompts:  # They can be searched only once all the answers are known.

            def parse(keys: list[str]) -> None:
                for key in self._with_progress(keys, "Reading traces"):
                    traces = by_trace(spans := self._spans(key))
                    summaries[key] = _summarise(fingerprints[key], spans, traces)
                    unsearched.extend(summaries[key].outlines)
                    for members in traces.values():
                        pickle.dump(prompts_of(members), prompts)

            parse([key for key in fingerprints if key not in kept])
            ends = sorted(outline.ended for outline in (*unsearched, *outdated) if outline.wording)
            parse([key for key, summary in kept.items() if any(_may_quote(each, ends) for each in summary.outlines)])
            finder = AnswerFinder(outline for summary in summaries.values() for outline in summary.outlines)
            prompts.seek(0)
            for outline in self._with_progress(unsearched, "Joining traces"):
                outline.quotations = finder.quotations(pickle.load(prompts))
        self._save("outlines", summaries.items())
        return {key: summaries[key] for key in fingerprints}

    def _spans(self, key: str) -> list[Span]:
        """Return the spans under a key, in order of time; none if the dialect fails, which building them will show."""
        report = LoadReport()
        views = [source.view(report, selection) for source, selection in self._group([key]).members]
        try:
            return build_span_tree(self._traces.spans([r for view in views for r in view.records()], report), report)
        except (HeadwaterError, OSError):
            raise
        except Exception:
            return []

    def _file_warnings(self) -> LoadReport:
        """Return the warnings that are about a whole file or export, which no group can give."""
        report, pages = LoadReport(), []
        for source, index in zip(self._sources, self._indexes, strict=True):
            if flagged := index.runs.get(FLAGGED):
                spans = sum(len(entries) for key, entries in index.runs.items() if not key.startswith("\0"))
                counts = (len(flagged) // Selection.WIDTH, spans // Selection.WIDTH)
                self._traces.warn(Place(source.name, flagged[0], flagged[1]), *counts, report)
            documents = source.view(LoadReport(), Selection(index.runs.get(PAGES, array("q")))).selected_values()
            pages += [(source.name, paging_of(document) or {}) for document in documents]
        warn_of_missing_pages(pages, report)
        return report

    def _with_progress(self, items: Sequence[Any], activity: str) -> Iterator[Any]:
        for done, item in enumerate(items, 1):
            yield item
            self._progress(activity, done, len(items))


def _summarise(fingerprint: str, spans: list[Span], traces: dict[str, list[Span]]) -> _Summary:
    ids = {(span.trace, span.id) for span in spans}
    loose = (span for span in spans if (span.trace, span.parent_id) not in ids or span.parent is None)
    loose_ends = [
        (span.trace, 0 if (span.trace, span.parent_id) in ids else _id_hash(span.parent_id), links)
        for span in loose
        if (links := () if span.parent else linked_trace(span)) or span.parent_id
    ]
    return _Summary(
        fingerprint,
        [outline_of(members) for members in traces.values()],
        array("q", [_id_hash(span.id) for members in traces.values() for span in members]),
        loose_ends,
        has_full_call=any(span.is_full_call for span in spans),
        is_fallback=bool(spans) and all(span.is_fallback for span in spans),
    )


def _id_hash(id: str) -> int:
    """Return the hash of a span's id, or 0 if the id is too short to name a span in another trace."""
    return text_hash(id) if len(id) >= MIN_UNIQUE_ID_LENGTH else 0


def _summary_from(data: dict[str, Any]) -> _Summary:
    summary = _Summary(**data)
    summary.outlines, summary.span_ids = [Outline(**each) for each in data["outlines"]], array("q", summary.span_ids)
    for outline in summary.outlines:
        outline.wording = outline.wording and Wording(*outline.wording)
        outline.tools = [ToolOutline(*tool) for tool in outline.tools]
        outline.quotations = [Quotation(*quotation) for quotation in outline.quotations]
    return summary


def _may_quote(reader: Outline, ends: list[float]) -> bool:
    """Return whether a trace ran at a time when it could quote an answer that was given at one of the sorted times."""
    at = bisect_left(ends, reader.began - MAX_GAP_SECONDS)
    return at < len(ends) and ends[at] <= reader.ended + CLOCK_SKEW_SECONDS


def _joined_by_links(summaries: Iterable[_Summary]) -> DisjointSets[str]:
    """Return the traces joined by parents in other traces, and by the links of roots."""
    summaries, joined = list(summaries), DisjointSets[str]()
    sought = {parent for summary in summaries for _, parent, _ in summary.loose_ends if parent}
    holders, counts = {}, Counter[int]()
    for summary in summaries:
        for id in filter(sought.__contains__, summary.span_ids):
            holders[id] = summary.outlines[0].trace
            counts[id] += 1
    for summary in summaries:
        for trace, parent, links in summary.loose_ends:
            joined.union(trace, *([holders[parent]] if counts[parent] == 1 else links))
    return joined
