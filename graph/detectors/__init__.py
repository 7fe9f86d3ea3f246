"""The detectors: one module or folder for each kind of fault, with a pure `detect` over a run's lineage."""

from collections.abc import Callable, Iterable

from headwater.graph.claims.lineage import Lineage
from headwater.graph.detectors import (
    abnormal_stop,
    artifact_mismatch,
    authority_confusion,
    boundary_violation,
    drift,
    false_authority,
    false_completion,
    incomplete_brief,
    loop,
    lost_instruction,
    protocol_breach,
    stale_memory,
    truncated_handoff,
    unmet_requirement,
    unsupported_claim,
)
from headwater.graph.findings import Finding, NotAssessed

Detector = Callable[[Lineage], Iterable[Finding | NotAssessed]]

# Of two findings on the same words, the one with an origin is kept, and then the one from the earlier detector here.
DETECTORS: tuple[Detector, ...] = (
    stale_memory.detect,
    truncated_handoff.detect,
    authority_confusion.detect,
    false_completion.detect,
    unsupported_claim.detect,
    drift.detect,
    unmet_requirement.detect,
    incomplete_brief.detect,
    false_authority.detect,
    lost_instruction.detect,
    boundary_violation.detect,
    artifact_mismatch.detect,
    protocol_breach.detect,
    loop.detect,
    abnormal_stop.detect,
)
# These search all claims, so they look only at `lineage.examined`, and take a very long run a window at a time.
CLAIM_DETECTORS = (authority_confusion.detect, unsupported_claim.detect, drift.detect, unmet_requirement.detect)
