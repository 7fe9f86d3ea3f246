"""From an answer to a file that can be handed over."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from headwater.graph.errors import HeadwaterError
from headwater.graph.why import Why
from headwater.review import reports
from headwater.review.dossier import compile_dossier
from headwater.review.masking import Mask
from headwater.review.saving import save

if TYPE_CHECKING:
    from headwater.review.case import Case


@dataclass(frozen=True, slots=True)
class Export:
    """What was written. `masked` counts the different secrets of each kind."""

    path: Path
    run: str
    masked: Mapping[str, int]
    remarks: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join((f"Wrote {self.path}.", *self.remarks))

    def as_json(self) -> dict[str, object]:
        return {"path": str(self.path), "run": self.run, "masked": dict(self.masked), "remarks": list(self.remarks)}


def export(case: "Case", path: Path, answer: Why, baseline: "Case | None", anchor: str | None, mask: Mask) -> Export:
    suffix = path.suffix.lower()
    if suffix not in reports.FORMATS:
        raise HeadwaterError(f"{path} does not say which report to write; end it in .md, .html, .json or .zip.")
    mask.learn(case.analysis(answer.run).run.ordered)
    if baseline:
        mask.learn(baseline.events())
    dossier = mask.over(compile_dossier(case, answer, anchor))
    dossier["masking"] = mask.as_json()
    save(path, reports.render(dossier, suffix))
    return Export(path, answer.run, mask.masked, (mask.statement,))
