"""Whether a case's evidence is as it was written. That is all: an unaltered record can still be wrong."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from headwater.evidence.anchor import Anchor
from headwater.evidence.verdict import Integrity, Status
from headwater.evidence.verify import verify
from headwater.graph.errors import HeadwaterError
from headwater.loaders.dialects import dialects
from headwater.loaders.options import Options
from headwater.loaders.records import Account
from headwater.loaders.sources.finder import Finder
from headwater.loaders.sources.source import Source
from headwater.review.case import Case, PathLike

__all__ = ["Integrity", "Status", "integrity", "integrity_at"]


def integrity(case: Case, anchor: PathLike | None = None) -> Integrity:
    """Reads the evidence afresh. A chain or a git history is read in full, so a UI should ask in a worker."""
    return verify(list(case.ledger.sources.values()), case.ledger.formats, _read(anchor))


def integrity_at(paths: Sequence[str], anchor: PathLike | None = None, rev: str | None = None) -> Integrity:
    """The same with no case open: it needs no index, and it reaches ledgers that are too damaged to load."""
    with closing(Finder(Account(), Options(rev=rev))) as finder:
        sources = [source for path in paths for source in finder.find(path)]
        formats = {source.name: format for source in sources if (format := _format_of(source))}
        verdict = verify(sources, formats, _read(anchor))
        if not (verdict.problems or verdict.chained or any(_has_events(s, formats.get(s.name)) for s in sources)):
            raise HeadwaterError(f"No events were found in {', '.join(paths)}.")
        return verdict


def _format_of(source: Source) -> str | None:
    try:
        return next((name for name, dialect in dialects().items() if dialect.detect(source)), None)
    except HeadwaterError:
        return None


def _has_events(source: Source, format: str | None) -> bool:
    if format == "native" and source.sample:
        return True
    return format is not None and any(True for _ in dialects()[format].events([source]))


def _read(anchor: PathLike | None) -> Anchor | None:
    return None if anchor is None else Anchor.read(Path(anchor))
