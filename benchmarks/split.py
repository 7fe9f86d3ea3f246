"""Cut each labelled set into a part to tune on and a third that is set aside, by a hash of each item's name.

usage: python benchmarks/split.py DATA_FOLDER OUTPUT_FOLDER
"""

import hashlib
import json
import shutil
import sys
from pathlib import Path

SETS = ("handoffs", "who-and-when-ag", "who-and-when-hc", "summedits", "healthy-runs")


def part_of(name: str) -> str:
    return "aside" if hashlib.sha256(name.encode()).digest()[0] % 3 == 0 else "tuned"


def split(folder: Path, target: Path, part: str) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for file in folder.iterdir():
        if file.name == "labels.json":
            labels = json.loads(file.read_text())
            kept = {name: label for name, label in labels.items() if part_of(Path(name).stem) == part}
            (target / file.name).write_text(json.dumps(kept, ensure_ascii=False, indent=1))
        elif file.name == "ledger.jsonl":
            lines = file.read_text().split("\n")
            kept_lines = [line for line in lines if line and part_of(json.loads(line)["run"]) == part]
            (target / file.name).write_text("\n".join(kept_lines) + "\n")
        elif part_of(file.stem) == part:
            shutil.copyfile(file, target / file.name)


if __name__ == "__main__":
    data, output = map(Path, sys.argv[1:] or sys.exit(__doc__))
    for name in SETS:
        for part in ("tuned", "aside"):
            split(next(data.rglob(name)), output / part / name, part)
