"""Whether a case's evidence is as it was written. That is all: an unaltered record can still be wrong."""

from pathlib import Path

from headwater.evidence.anchor import Anchor
from headwater.evidence.verdict import Integrity, Status
from headwater.evidence.verify import verify
from headwater.review.case import Case, PathLike

__all__ = ["Integrity", "Status", "integrity"]


def integrity(case: Case, anchor: PathLike | None = None) -> Integrity:
    """Reads the evidence afresh. A chain or a git history is read in full, so a UI should ask in a worker."""
    ledger = case.ledger
    return verify(list(ledger.sources.values()), ledger.formats, None if anchor is None else Anchor.read(Path(anchor)))
