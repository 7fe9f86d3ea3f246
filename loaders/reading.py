"""Read the files under some paths into parts of runs. A file or a dialect that fails does not stop the others."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Place
from headwater.loaders.detection import check_format, format_of, missing_field_warning
from headwater.loaders.dialects import PARTICULAR, dialect, plug_ins
from headwater.loaders.failures import describe_failure
from headwater.loaders.groups.files import FileCatalogue
from headwater.loaders.groups.group import NotIndexable, read_events
from headwater.loaders.index import index_source
from headwater.loaders.options import Options, Progress
from headwater.loaders.parts import Part, by_run
from headwater.loaders.records import LoadReport
from headwater.loaders.sources.files import reason_for
from headwater.loaders.sources.finder import Finder
from headwater.loaders.sources.source import Source
from headwater.loaders.util import uncapitalised

LARGE_BYTES = 1 << 22  # A smaller input is read whole in about a second.
_TRANSCRIPT_DIVISOR = 4  # Transcripts are indexed from a quarter of that size, since it costs little more than a hash.

_FEWEST_TRACES = 2  # One trace has to be built whole anyway.
_PACKED = (".gz", ".bz2", ".xz", ".zst")  # The size of such a file is known only once it is unpacked.
_SHOWN_REASONS = 3
# In a folder, a file with such a name is a log, so its loss counts. A README or a `package.json` is none.
_LOG_NAME = re.compile(r".*\.(jsonl|ndjson)(\.(gz|bz2|xz|zst))?", re.IGNORECASE)


class Reader:
    """Finds the sources, chooses a dialect for each, and reads them."""

    def __init__(self, load_report: LoadReport, options: Options, progress: Progress | None) -> None:
        self.sources: dict[str, Source] = {}
        self.formats: dict[str, str] = {}
        self.finder = Finder(load_report, options)
        self._load_report, self._options, self._progress = load_report, options, progress
        self._real_paths: set[str] = set()
        self._catalogue: FileCatalogue | None = None  # Only for an input that may be large.

    def parts(self, paths: Sequence[str]) -> list[Part]:
        check_format(self._options)
        found = [source for path in dict.fromkeys(paths) for source in self.finder.find(path)]
        if _is_large(found, as_transcripts=True) or any(source.original.suffix.lower() in _PACKED for source in found):
            self._catalogue = FileCatalogue(paths, self._options)
        for number, source in enumerate(found, 1):
            self._add(source)
            if self._progress and len(found) > 1:
                self._progress("Looking at files", number, len(found))
        for source in [source for source in found if source.named and source.name in self.formats]:
            self._add_companions(source)
            if self._catalogue and _hook(self.formats[source.name], "file_keys"):
                source.forget_sample()
        groups = defaultdict(list)
        # A workspace is the background to the runs beside it, so where none has a finding, one of those opens first.
        for name in sorted(self.sources, key=lambda name: self.formats[name] == "workspace"):
            groups[self.formats[name]].append(self.sources[name])
        plain_logs = [*groups.get("native", ()), *groups.get("generic", ())]
        _name_runs_by_folder(plain_logs)
        for source in plain_logs:
            if warning := missing_field_warning(source):
                self._load_report.note(Place(source.name), warning)
        parts = self._merge_formats({format: self._read(format, sources) for format, sources in groups.items()})
        if self._catalogue:
            self._catalogue.save()
        if not parts:
            raise HeadwaterError(self._why_no_events(paths))
        return parts

    def _merge_formats(self, parts: dict[str, list[Part]]) -> list[Part]:
        if len(parts) < 2:
            return next(iter(parts.values()), [])
        from headwater.loaders.merge_runs import merge_runs  # Slow to import, and one format has no need of it.

        return merge_runs(parts, self._load_report)

    def _add(self, source: Source, format: str | None = None) -> None:
        if (real := os.path.realpath(source.original)) in self._real_paths or source.name in self.sources:
            return
        self._real_paths.add(real)
        try:
            self.formats[source.name] = self._format_of(source, format)
            self.sources[source.name] = source
        except (OSError, HeadwaterError) as error:
            self._load_report.skipped_files[source.name] = reason_for(error)
        if source.name in self.sources or source.named or _LOG_NAME.fullmatch(source.name):
            self._load_report.sizes[source.name] = source.size

    def _format_of(self, source: Source, known: str | None) -> str:
        """Return a source's format. In a large input it is cached, and the source keeps no sample in memory."""
        if not self._catalogue:
            return known or format_of(source)
        if self._remembers_formats and (format := self._catalogue.format_of(source)) and known in (None, format):
            return format
        notes = len(self._load_report.notes)
        format = known or format_of(source)
        if (file_keys := _hook(format, "file_keys")) or _hook(format, "TRACES"):
            self._catalogue.add(source, format, file_keys, may_cache=len(self._load_report.notes) == notes)
            source.forget_sample()
        return format

    @cached_property
    def _remembers_formats(self) -> bool:
        """Return whether a cached format can be trusted. Plug-ins are asked first, and may be new or changed."""
        return bool(self._catalogue and self._catalogue.has_files) and not plug_ins()

    def _add_companions(self, source: Source) -> None:
        format = self.formats[source.name]
        if format != "native" and (companions := getattr(dialect(format), "companions", None)):
            try:
                for path in map(Path, companions(source)):
                    self._add(self.finder.source(str(path), path), format)
            except Exception as error:
                self._load_report.note(
                    Place(source.name), f"its other files were not found: {describe_failure(format, error)}"
                )

    def _read(self, format: str, sources: list[Source]) -> list[Part]:
        """Return the parts of sources read together, or else without those that fail alone, or else one by one."""
        if len(sources) > 1 and format == "native":
            return [part for source in sources for part in self._read(format, [source])]
        try:
            if format == "native":
                return index_source(sources[0], self._progress)
            return self._read_with_dialect(format, sources)
        except Exception as error:
            if len(sources) == 1:
                self._drop(sources[0], describe_failure(format, error))
                return []
        alone = [part for source in sources for part in self._read(format, [source])]
        readable = [source for source in sources if source.name in self.sources]
        return self._read(format, readable) if 1 < len(readable) < len(sources) else alone

    def _read_with_dialect(self, format: str, sources: list[Source]) -> list[Part]:
        load_report, names = self._load_report, {source.name for source in sources}
        for source in sources:
            self._forget_records(source)  # Those of an attempt that failed, or of detection.
        if self._catalogue and _is_large(sources, as_transcripts=bool(_hook(format, "file_keys"))):
            with suppress(NotIndexable):
                return self._index(self._catalogue, format, sources)
        events = read_events(dialect(format).events, sources, load_report)
        for name in names & load_report.skipped_files.keys():
            self._drop(self.sources[name], load_report.skipped_files[name])
        return by_run(events)

    def _index(self, catalogue: FileCatalogue, format: str, sources: list[Source]) -> list[Part]:
        read = dialect(format).events
        if _hook(format, "file_keys"):
            return catalogue.parts(format, read, sources, self._load_report)
        if (traces := _hook(format, "TRACES")) and not any(source.database for source in sources):
            from headwater.loaders.groups.traces import TraceGroups  # Slow to import, and only traces need it.

            groups = TraceGroups(format, read, traces, sources, self._progress or (lambda *_: None))
            if groups.count >= _FEWEST_TRACES:
                return groups.parts(self._load_report)
        raise NotIndexable

    def _drop(self, source: Source, reason: str) -> None:
        self._load_report.skipped_files[source.name] = reason.removeprefix(f"{source.name} cannot be read: ")
        self._load_report.totals.pop(source.name, None)
        self._forget_records(source)
        del self.sources[source.name], self.formats[source.name]

    def _forget_records(self, source: Source) -> None:
        for place in source.record_places:
            self._load_report.statuses.pop(place, None)
        source.record_places.clear()

    def _why_no_events(self, paths: Sequence[str]) -> str:
        skipped = [(name, reason.rstrip(".")) for name, reason in self._load_report.skipped_files.items()]
        where = ", ".join("stdin" if path == "-" else path for path in paths)
        if len(skipped) == 1 and not self.sources and skipped[0][0] == where:
            return f"No events were found in {where}: {uncapitalised(skipped[0][1])}."
        reasons = [f"{name}: {uncapitalised(reason)}" for name, reason in skipped]
        reasons += map(str, self._load_report.diagnostics)
        reasons = reasons or [f"{name}: no record is an event in {format}" for name, format in self.formats.items()]
        more = f"; and {len(reasons) - _SHOWN_REASONS:,} more" if len(reasons) > _SHOWN_REASONS else ""
        listed = f" ({'; '.join(reasons[:_SHOWN_REASONS])}{more})" if reasons else ""
        return f"No events were found in {where}{listed}."


def _is_large(sources: Iterable[Source], *, as_transcripts: bool) -> bool:
    return sum(source.size for source in sources) >= LARGE_BYTES // (_TRANSCRIPT_DIVISOR if as_transcripts else 1)


def _hook(format: str, name: str) -> Any:
    """Return what one of Headwater's own dialects has under a name, or None."""
    return getattr(dialect(format), name, None) if format in PARTICULAR else None


def _name_runs_by_folder(sources: Iterable[Source]) -> None:
    """Give monday/log.jsonl and tuesday/log.jsonl different run names, unless they begin alike and so are copies."""
    by_file_name = defaultdict(list)
    for source in sources:
        by_file_name[PurePath(source.name).name].append(source)
    for group in by_file_name.values():
        by_first_record: dict[str, Source] = {}
        originals = [
            by_first_record.setdefault(repr(source.sample[:1]) if source.sample else source.name, source)
            for source in group
        ]
        runs = [str(PurePath(original.name).with_name(original.run)) for original in originals]
        for source, run in zip(group, runs, strict=True) if len(by_first_record) > 1 else ():
            source.run = run
