"""Ledgers as the recorder writes them, and ways to look inside and to change them."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from headwater import Recorder
from headwater.evidence.rows import from_row
from headwater.loaders.options import Options
from headwater.review.integrity import verify_paths

HEADWATER = [sys.executable, "-m", "headwater"]
BRIEF = {
    "context": "Nightly prices.",
    "deliverable": "out/prices.csv",
    "boundary": "Write only under out/.",
    "report_format": "One line.",
    "failure_semantics": "Exit with 3 when rate-limited.",
    "allowed_tools": ["query"],
    "allowed_paths": ["out/"],
}

both_stores = pytest.mark.parametrize("name", ["ledger.jsonl", "ledger.db"])


def sealed(path, count=5, text="fact"):
    """A sealed ledger of `count` events, made writable again, and its anchor."""
    anchor = path.with_suffix(".anchor")
    with Recorder(path, anchor=anchor) as recorder:
        recorder.record_all({"agent": "worker", "text": f"{text} {n}"} for n in range(count))
    path.chmod(0o644)
    return path, anchor


def verdict(path, anchor=None, **options):
    return verify_paths([str(path)], anchor, Options(**options))


def bad_lines(path, anchor=None):
    return [problem.place.line for problem in verdict(path, anchor).problems]


def records(path):
    if path.suffix != ".db":
        return [json.loads(line) for line in path.read_bytes().splitlines()]
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        return [from_row(dict(row)) for row in database.execute("SELECT * FROM events ORDER BY rowid")]


def sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"PRAGMA synchronous = OFF; {script}")


def git(folder, *arguments):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@headwater.example", "-c", "init.defaultBranch=main"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.check_output(["git", "-C", folder, *settings, *arguments], env=environment, text=True).strip()


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "Record")
    return git(folder, "rev-parse", "HEAD")
