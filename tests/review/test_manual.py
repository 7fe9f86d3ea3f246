"""The examples in the pages on reports, the case file, automation and Python, run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import headwater
from tests.support import ROOT


def examples(page, language):
    return "\n".join(re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    (tmp_path / "sample_ledgers").symlink_to(ROOT / "sample_ledgers")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["reports.md", "case-file.md", "automation.md"])
def test_the_commands_run(page, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    done = subprocess.run(["sh", "-ec", examples(page, "sh")], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout


def test_the_python_runs():
    names = {}
    exec(examples("python.md", "python"), names)
    names["test_no_handoff_went_wrong"]()
    assert Path("report.html").exists()
    assert "never listed the archive" in Path("case.json").read_text()


def test_the_page_names_the_public_api():
    page = (ROOT / "docs" / "python.md").read_text()
    assert re.findall(r"^\| `([A-Z]\w+)` \|", page, re.MULTILINE) == headwater.__all__
    assert [name for name in re.findall(r"^\| `(\w+)\(", page, re.MULTILINE) if not hasattr(headwater.Case, name)] == []
