import json
from pathlib import Path

import pytest

from tests.evidence.ledgers import BRIEF


@pytest.fixture
def folder_with_brief(tmp_path, monkeypatch):
    """Work in a folder that holds `brief.json` and an empty `out/`."""
    monkeypatch.chdir(tmp_path)
    Path("out").mkdir()
    Path("brief.json").write_text(json.dumps(BRIEF))
