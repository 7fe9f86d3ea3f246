"""Rebuild the flagship sample's SQLite and git forms from its JSON Lines.

Usage: python benchmarks/build_samples.py [OUTPUT_FOLDER]

The same versions of SQLite and git give the same bytes. Any version gives the same rows and commit ids.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

SAMPLES = Path(__file__).resolve().parent.parent / "sample_ledgers"
FLAGSHIP = SAMPLES / "deleted_bucket.jsonl"
AUTHOR = "Headwater samples <samples@headwater.example>"
EVENTS_PER_COMMIT = 9


def write_database(lines: list[str], target: Path) -> None:
    events = [json.loads(line) for line in lines]
    fields = list(dict.fromkeys(field for event in events for field in event))
    columns = ", ".join(f'"{field}" TEXT' for field in fields)
    rows = [[cell(event.get(field)) for field in fields] for event in events]
    target.unlink(missing_ok=True)
    with closing(sqlite3.connect(target)) as database, database:
        database.execute(f"CREATE TABLE events ({columns})")
        database.executemany(f"INSERT INTO events VALUES ({', '.join('?' * len(fields))})", rows)


def cell(value: object) -> object:
    return json.dumps(value) if isinstance(value, list | dict) else value


def write_bundle(lines: list[str], target: Path) -> None:
    history = "".join(commit(lines, start) for start in range(0, len(lines), EVENTS_PER_COMMIT))
    with tempfile.TemporaryDirectory() as repository:
        git(repository, "init", "--quiet", "--bare", "--initial-branch=main", "--object-format=sha1")
        git(repository, "fast-import", "--quiet", stdin=history)
        git(repository, "-c", "pack.threads=1", "bundle", "create", "--quiet", str(target), "HEAD", "main")


def commit(lines: list[str], start: int) -> str:
    """One `git fast-import` commit that appends the next events, dated by the last of them."""
    ledger = lines[: start + EVENTS_PER_COMMIT]
    first, last = json.loads(ledger[start]), json.loads(ledger[-1])
    seconds = int(datetime.fromisoformat(last["time"]).timestamp())
    message = f"Record events {first['id']} to {last['id']}\n"
    return (
        f"commit refs/heads/main\ncommitter {AUTHOR} {seconds} +0000\n{data(message)}"
        f"M 100644 inline {FLAGSHIP.name}\n{data(''.join(ledger))}"
    )


def data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"


def git(repository: str, *arguments: str, stdin: str = "") -> None:
    # The user's own git settings would change the bytes.
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", "-C", repository, *arguments], input=stdin.encode(), env=environment, check=True)


def build(folder: Path) -> None:
    lines = FLAGSHIP.read_text(encoding="utf-8").splitlines(keepends=True)
    folder.mkdir(parents=True, exist_ok=True)
    write_database(lines, folder / f"{FLAGSHIP.stem}.db")
    write_bundle(lines, folder / f"{FLAGSHIP.stem}.bundle")


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve() if sys.argv[1:] else SAMPLES)
