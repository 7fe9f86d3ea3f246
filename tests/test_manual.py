"""The manual's examples run as they are written, and what it links to and lists exists."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import headwater
from headwater.graph.findings import Fault
from headwater.loaders.dialects import format_names, plug_ins
from tests.support import ROOT

PAGES = ["README.md", *(str(path.relative_to(ROOT)) for path in sorted(ROOT.glob("docs/*.md")))]
NEEDS_A_MODEL = "docs/models.md"


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", read(page), re.DOTALL)


def shell(script, *options):
    return subprocess.run(
        ["sh", *options, "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def first_column(page, heading):
    """Return the names in code font in the first column of the tables under a heading."""
    section = read(page).partition(f"# {heading}\n")[2].partition("\n#")[0]
    return {name for cell in re.findall(r"^\|([^|]*)\|", section, re.MULTILINE) for name in re.findall("`(.*?)`", cell)}


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    (tmp_path / "sample_ledgers").symlink_to(ROOT / "sample_ledgers")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "sh") and page != NEEDS_A_MODEL])
def test_the_commands_end_as_the_page_says(page):
    script = "\n".join(block for block in examples(page, "sh") if not block.startswith("make "))
    script = re.sub(r"^(.*)# exits with 1$", r"status=0; \1 || status=$?; test $status = 1", script, flags=re.MULTILINE)
    done = shell(script, "-ex")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("example", [block for page in PAGES for block in examples(page, "console")])
def test_the_output_is_as_shown(example):
    command, *shown = example.splitlines()
    assert sorted(shell(command.removeprefix("$ ")).stdout.splitlines()) == sorted(shown)


def test_the_python_runs():
    names = {}
    exec("\n".join(examples("docs/python.md", "python") + examples("docs/evidence.md", "python")), names)
    names["test_no_handoff_went_wrong"]()
    assert Path("report.html").exists()
    assert "never listed the archive" in Path("case.json").read_text()
    assert Path("run.anchor").exists()


@pytest.mark.parametrize("page", [*PAGES, "benchmarks/README.md", "sample_ledgers/README.md"])
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read(page)):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], target


@pytest.mark.parametrize(("heading", "folder"), [("Layers", "."), ("`graph/`", "graph"), ("`loaders/`", "loaders")])
def test_the_architecture_page_names_real_paths(heading, folder):
    paths = first_column("docs/architecture.md", heading)
    assert paths
    assert [path for path in paths if not (ROOT / folder / path).exists()] == []


def test_every_format_and_kind_of_finding_is_listed():
    assert first_column("docs/inputs.md", "Formats") - {"--format"} == set(format_names()) - plug_ins().keys()
    assert first_column("docs/findings.md", "Kinds") >= set(Fault)


def test_the_page_names_the_public_api():
    page = read("docs/python.md").partition("## Plug-ins")[0]
    assert re.findall(r"^\| `([A-Z]\w+)` \|", page, re.MULTILINE) == headwater.__all__
    assert [name for name in re.findall(r"^\| `(\w+)\(", page, re.MULTILINE) if not hasattr(headwater.Case, name)] == []
