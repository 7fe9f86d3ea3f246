"""The tutorial's commands and pictures are the product's own."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

from tests.support import ROOT
from tests.tui.driving import SAMPLES

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text()


def test_every_command_ends_as_the_tutorial_says(cli):
    Path("sample_ledgers").symlink_to(SAMPLES)
    commands = re.findall(r"^headwater ([^#\n]*)(.*)", TUTORIAL, re.MULTILINE)
    assert commands
    for command, comment in commands:
        assert cli(*shlex.split(command)).status == ("exits with 1" in comment), command


async def test_the_pictures_are_those_that_the_script_takes_and_stand_alone():
    script = runpy.run_path(str(ROOT / "docs" / "screenshots.py"))
    names = {f"images/{shot.name}.svg" for shot in script["SHOTS"]}
    assert names == set(re.findall(r"images/\w+\.svg", TUTORIAL))
    fresh = await script["take"](script["SHOTS"][0], [shutil.copy(SAMPLES / "deleted_bucket.jsonl", "bucket.jsonl")])
    for svg in (fresh, *((ROOT / "docs" / name).read_text() for name in names)):
        assert "call-recordings" in svg
        assert not re.search(f"https:|/tmp|{re.escape(str(ROOT))}", svg)
