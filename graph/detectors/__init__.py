"""One module a kind of fault, each with a pure `detect` over a run's lineage."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from headwater.graph.findings import Finding, NotAssessed
from headwater.graph.lineage import Lineage

Detector = Callable[[Lineage], Iterable[Finding | NotAssessed]]

# Where two explain the same words, the earlier one here is kept.
_MODULES = (
    "stale_memory",
    "truncated_handoff",
    "authority_confusion",
    "drift",
    "false_completion",
    "unsupported_claim",
    "unmet_requirement",
    "incomplete_brief",
    "boundary_violation",
    "artifact_mismatch",
    "protocol_breach",
)


@cache
def detectors() -> list[Detector]:
    names = (f"{__name__}.{module}" for module in _MODULES)
    return [import_module(name).detect for name in names if find_spec(name)]
