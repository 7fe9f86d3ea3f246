"""How often Headwater is right on labelled runs, on the part that was tuned on and on the third set aside.

usage: python benchmarks/accuracy.py DATA_FOLDER...
Each set is found by its folder's name, anywhere below the folders given.
"""

import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from headwater import Case, Finding

Mark = tuple[str, str, bool]  # An item, a measure, and whether the item was right by that measure.


def is_aside(name: str, item: str) -> bool:
    if name.startswith(("tuned", "unseen")):
        return name.startswith("unseen")
    return hashlib.sha256(Path(item).stem.encode()).digest()[0] % 3 == 0


def labels_in(folder: Path) -> dict[str, Any]:
    labels: dict[str, Any] = json.loads((folder / "labels.json").read_text(encoding="utf-8"))
    return labels


def alarms(path: Path) -> list[Finding]:
    with Case.open(path) as case:
        return [finding for finding in case.check().findings if finding.severity != "low"]


def planted_faults(folder: Path) -> Iterator[Mark]:
    """A fault is found when an alarm has its kind and its events. Every other alarm counts against precision."""
    by_run = defaultdict(list)
    for path in sorted(folder.glob("*.jsonl")):
        for alarm in alarms(path):
            by_run[alarm.run if path.stem == "ledger" else path.stem].append(alarm)
    for name, want in labels_in(folder).items():
        found = any(
            (alarm.kind, alarm.at.event) == (want["label"], want["at"])
            and want["origin"] in (None, alarm.origin and alarm.origin.event)
            for alarm in by_run[name]
        )
        yield name, want["label"], not by_run[name] if want["label"] == "clean" else found
        yield from ((name, "precision", found and index == 0) for index in range(len(by_run[name])))


def decisive_steps(folder: Path) -> Iterator[Mark]:
    for name, want in labels_in(folder).items():
        with Case.open(folder / name) as case:
            suspects = [suspect.ref for suspect in case.why().suspects]
        yield name, "step", suspects[0].position == want["step"]
        yield name, "top3", want["step"] in [suspect.position for suspect in suspects[:3]]
        yield name, "agent", suspects[0].agent.lower() == want["agent"].lower()


def faithful_summaries(folder: Path) -> Iterator[Mark]:
    """The measure is balanced over domains and labels, so each pair of those is marked apart."""
    flagged = {alarm.run for alarm in alarms(folder / "ledger.jsonl")}
    for run, want in labels_in(folder).items():
        yield run, f"balanced/{want['domain']}/{want['faithful']}", (run not in flagged) == want["faithful"]


def quiet_runs(folder: Path) -> Iterator[Mark]:
    yield from ((path.name, "quiet", not alarms(path)) for path in sorted(folder.glob("*.json")))


SETS: dict[str, Callable[[Path], Iterator[Mark]]] = {
    "handoffs": planted_faults,
    "tuned-short": planted_faults,
    "tuned-long": planted_faults,
    "unseen-short": planted_faults,
    "unseen-long": planted_faults,
    "who-and-when-ag": decisive_steps,
    "who-and-when-hc": decisive_steps,
    "summedits": faithful_summaries,
    "healthy-runs": quiet_runs,
}


def score(marks: list[Mark], measure: str) -> str:
    groups = defaultdict(list)
    for _, name, right in marks:
        if name.partition("/")[0] == measure:
            groups[name].append(right)
    size = sum(map(len, groups.values()))
    return f"{100 * mean(map(mean, groups.values())):.1f} ({size})" if groups else "-"


def main(folders: list[Path]) -> None:
    print("| Set | Measure | Tuned on | Set aside | Whole |\n|---|---|---|---|---|")
    for name, marker in SETS.items():
        for found in (found for folder in folders for found in sorted(folder.rglob(name))):
            marks = list(marker(found))
            aside = [mark for mark in marks if is_aside(name, mark[0])]
            parts = ([mark for mark in marks if mark not in aside], aside, marks)
            for measure in sorted({measure.partition("/")[0] for _, measure, _ in marks}):
                print(f"| {name} | {measure} | {' | '.join(score(part, measure) for part in parts)} |")


if __name__ == "__main__":
    main([Path(folder) for folder in sys.argv[1:] or sys.exit(__doc__)])
