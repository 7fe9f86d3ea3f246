"""The programs that are compared, and how they are run and repeated."""

import compileall
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.processes import Command, Cost, MeasurementError, timed
from benchmarks.speed.terminal import Terminal, on_terminal

ROOT = Path(__file__).resolve().parents[2]
HEADWATER = (sys.executable, "-m", "headwater")
RELEASE_COMMIT = "325742b"


@dataclass
class Bench:
    work: Path
    inputs: Inputs
    scale: float
    repeats: int
    real_runs: Path | None
    real_session: Path | None
    toolong: Path | None
    baseline: Path | None

    def __post_init__(self) -> None:
        self._home = self.work / "home"
        for package in ("headwater", "graph", "loaders", "tui"):  # The other programs were compiled when installed.
            compileall.compile_dir(ROOT / package, quiet=1)

    def scaled(self, size: int, step: int = 1) -> int:
        """Return a size at this scale, as a multiple of `step` and at least `step`."""
        return max(round(size * self.scale / step), 1) * step

    @cached_property
    def release(self) -> Path:
        """The release's program, which is installed from the repository's history unless `baseline` names it."""
        program = self.baseline or self.work / f"release-{RELEASE_COMMIT}" / "bin" / "headwater"
        if not program.exists():
            _install_release(program.parents[1])
        return program

    def cold(self, command: Command) -> Cost:
        """Return the cost of a command that starts with no cache, settings or case files."""
        self._empty_home()
        return self.warm(command)

    def warm(self, command: Command) -> Cost:
        """Return the cost of a command that finds the cache as the last command left it."""
        return timed(command, self._environment())

    def terminal(self, command: Command) -> AbstractContextManager[Terminal]:
        """Start a command on a terminal, with no cache, settings or case files."""
        self._empty_home()
        return on_terminal(command, self._environment())

    def medians(self, trial: Callable[[], Sequence[Cost]]) -> list[Cost]:
        """Repeat a trial, so that its commands alternate, and return each one's median time and highest memory."""
        trials = [trial() for _ in range(self.repeats)]
        return [
            Cost(median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs), costs[0].output)
            for costs in zip(*trials, strict=True)
        ]

    def _empty_home(self) -> None:
        shutil.rmtree(self._home, ignore_errors=True)
        self._home.mkdir(parents=True)

    def _environment(self) -> dict[str, str]:
        folders = {f"XDG_{kind.upper()}_HOME": str(self._home / kind) for kind in ("cache", "config", "data")}
        return _without_python_path() | folders | {"HOME": str(self._home), "GITHUB_STEP_SUMMARY": ""}


def _without_python_path() -> dict[str, str]:
    """Return the environment without PYTHONPATH, through which the release could import today's code."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def _install_release(environment: Path) -> None:
    with TemporaryDirectory() as folder:
        archive = Path(folder, "headwater.tar")
        commands: list[Command] = [
            ["git", "-C", ROOT, "archive", "--prefix=headwater/", "--output", archive, RELEASE_COMMIT],
            [sys.executable, "-m", "venv", "--clear", environment],
            [environment / "bin" / "pip", "install", "--quiet", archive],
        ]
        for command in commands:
            done = subprocess.run(command, capture_output=True, text=True, env=_without_python_path())
            if done.returncode:
                raise MeasurementError(f"the release was not installed, so give --baseline: {done.stderr[-300:]}")
