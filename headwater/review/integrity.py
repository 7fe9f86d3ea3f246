"""Verifies a case's ledgers and bundles. An unaltered record can still be wrong."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

from headwater.evidence.anchor import Anchor
from headwater.evidence.verdict import Integrity, IntegrityStatus
from headwater.evidence.verify import verify
from headwater.graph.errors import HeadwaterError
from headwater.graph.events import Diagnostic, Place
from headwater.loaders import detection
from headwater.loaders.dialects import dialect, format_names
from headwater.loaders.options import Options
from headwater.loaders.reading import LARGE_BYTES
from headwater.loaders.records import LoadReport
from headwater.loaders.sources.archive import is_bundle
from headwater.loaders.sources.finder import Finder
from headwater.loaders.sources.source import Source
from headwater.loaders.sources.sqlite import MAGIC
from headwater.review.base_case import BaseCase, PathLike
from headwater.review.bundle import verify_bundle

__all__ = ["Integrity", "IntegrityStatus", "verify_case", "verify_paths"]


def verify_case(case: BaseCase, anchor: PathLike | None = None) -> Integrity:
    """Return the integrity of the evidence, read again in full. That is slow, so a UI should call this in a worker."""
    sources = list(case.ledger.sources.values())
    if not case.paths or "-" in case.paths:  # Standard input cannot be read twice.
        return verify(sources, lambda source: case.ledger.formats[source.name], _read_anchor(anchor))
    return verify_paths(case.paths, anchor, sources[0].options, case.ledger.formats)


def verify_paths(
    paths: Sequence[str], anchor: PathLike | None, options: Options, formats: Mapping[str, str] | None = None
) -> Integrity:
    """Return the integrity of some paths. No index is needed, so this works on ledgers too damaged to load."""
    bundles = [path for path in paths if is_bundle(Path(path))]
    verdicts = list(map(_bundle_integrity, bundles))
    if ledgers := [path for path in paths if path not in bundles]:
        verdicts.append(_ledger_integrity(ledgers, _read_anchor(anchor), options, formats))
    elif anchor is not None:
        raise HeadwaterError("A bundle is checked against its own manifest; --anchor is for the ledger itself.")
    return Integrity.weakest(verdicts)


def _bundle_integrity(path: str) -> Integrity:
    problems = tuple(Diagnostic(Place(path), problem) for problem in verify_bundle(path))
    summary = "the bundle matches its manifest, but one that was packed again with a new manifest would too"
    return Integrity(IntegrityStatus.CONSISTENT, summary, problems)


def _ledger_integrity(
    paths: Sequence[str], anchor: Anchor | None, options: Options, formats: Mapping[str, str] | None
) -> Integrity:
    detection.check_format(options)

    @cache
    def format_of(source: Source) -> str | None:
        try:
            return detection.format_of(source) if formats is None else formats.get(source.name)
        except (OSError, HeadwaterError):
            return None
        finally:
            source.forget_sample()

    with closing(Finder(LoadReport(), options)) as finder:
        sources = [source for path in dict.fromkeys(paths) for source in finder.find(path)]
        modified_times = {source.name: (source, _modified_time(source)) for source in sources}
        verdict = verify(sources, format_of, anchor)
        if verdict.problems:
            source, modified_time = modified_times.get(verdict.problems[0].place.path, (None, None))
            if source and _modified_time(source) != modified_time and source.head.startswith(MAGIC):
                raise HeadwaterError(
                    f"{source.name} was written to while it was read; verify it again when it is quiet."
                )
        elif not (verdict.chained or any(_has_events(source, format_of(source)) for source in sources)):
            raise HeadwaterError(f"No events were found in {', '.join(paths)}.")
        return verdict


def _modified_time(source: Source) -> int:
    return source.original.stat().st_mtime_ns


def _has_events(source: Source, format: str | None) -> bool:
    """Return whether a source is a ledger. A large one is judged by its first records, and not read whole."""
    if format and (format == "native" or source.size >= LARGE_BYTES) and source.sample:
        return True
    return format in format_names() and any(True for _ in dialect(str(format)).events([source]))


def _read_anchor(anchor: PathLike | None) -> Anchor | None:
    return None if anchor is None else Anchor.read(Path(anchor))
