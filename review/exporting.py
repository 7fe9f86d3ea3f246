"""From an answer to a file that can be handed over."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from headwater.graph.errors import HeadwaterError
from headwater.graph.why import Why
from headwater.review import reports
from headwater.review.bundle import pack
from headwater.review.dossier import compile_dossier
from headwater.review.masking import Mask
from headwater.review.packing import Contents, contents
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
    if suffix not in (*reports.FORMATS, ".zip"):
        raise HeadwaterError(f"{path} does not say which report to write; end it in .md, .html, .json or .zip.")
    analysis = case.analysis(answer.run)
    mask.learn(chain(analysis.run.ordered, baseline.events() if baseline else ()))
    dossier = mask.over(compile_dossier(case, answer, anchor))
    inside = contents(case, analysis, mask) if suffix == ".zip" else None
    dossier["masking"] = mask.as_json()
    content = _bundled(dossier, inside) if inside else reports.render(dossier, suffix)
    save(path, content)
    remarks = [mask.statement]
    if inside and not inside.same_findings:
        remarks.append(
            "Its events alone do not give quite the same findings; the reports in it are from the originals."
        )
    if inside:
        remarks.append(f"Its SHA-256 is {hashlib.sha256(content).hexdigest()}.")
    return Export(path, answer.run, mask.masked, tuple(remarks))


def _bundled(dossier: reports.Dossier, inside: Contents) -> bytes:
    written = {f"report{suffix}": reports.render(dossier, suffix) for suffix in (".html", ".md", ".json")}
    about = {name: dossier[name] for name in ("headwater_version", "created", "run", "sources", "masking")}
    about |= {
        "target": dossier["target"]["event"],
        "borrowed_from": inside.borrowed_from,
        "finding_ids": inside.finding_ids,
        "same_findings": inside.same_findings,
    }
    return pack(inside.files | written, about)
