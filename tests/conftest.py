import json
from types import SimpleNamespace

import pytest

from headwater.cli import main


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the real cache, settings or case files."""
    home = tmp_path_factory.mktemp("home")
    for folder in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{folder}_HOME", str(home / folder.lower()))
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)


@pytest.fixture
def cli(capsys):
    """Runs the command line, giving `status`, `out`, `err` and, with --json, `json`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        parsed = json.loads(out) if "--json" in arguments and out.startswith("{\n") else None
        return SimpleNamespace(status=stop.value.code, out=out, err=err, json=parsed)

    return run
