"""Run a program on a pseudo-terminal, to time what it draws."""

import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.speed.processes import MEGABYTES_PER_KIB, Command, MeasurementError, wait_for_exit

_LINES, _COLUMNS = 40, 120
_TIMEOUT_SECONDS = 600  # A gigabyte of traces takes minutes to index.
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B)")
_SEARCHED_AGAIN_BYTES = 4096  # A match may start in output that was read before.


class Terminal:
    """A program's terminal. `megabytes` is the peak of its largest process, and is set when the program is ended."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._began = descriptor, time.perf_counter()
        self._drawn = bytearray()
        self.megabytes = 0.0

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def text(self, start: int = 0) -> str:
        """Return what was drawn since the last key, without escape sequences."""
        return _ESCAPE.sub("", self._drawn[start:].decode(errors="replace"))

    def press(self, key: bytes) -> None:
        self._drawn.clear()
        os.write(self._descriptor, key)

    def wait_for(self, pattern: str) -> float:
        """Wait until `pattern` is drawn, and return the seconds since the program started."""
        deadline, start = self.seconds + _TIMEOUT_SECONDS, 0
        while not re.search(pattern, self.text(start)):
            start = max(len(self._drawn) - _SEARCHED_AGAIN_BYTES, 0)
            if not self._read(deadline):
                last = " ".join(self.text().split())[-200:]
                raise MeasurementError(
                    f"nothing like `{pattern}` was drawn in {self.seconds:.0f} s; last drawn: {last}"
                )
        return self.seconds

    def idle(self, seconds: float) -> None:
        deadline = self.seconds + seconds
        while self._read(deadline):
            pass

    def _read(self, deadline: float) -> bool:
        """Read some output. Return False at the deadline, or if the program has ended."""
        left = deadline - self.seconds
        if left <= 0 or not select.select([self._descriptor], [], [], left)[0]:
            return False
        try:
            self._drawn += os.read(self._descriptor, 1 << 16)
        except OSError:
            return False
        return True


@contextmanager
def on_terminal(command: Command, environment: Mapping[str, str]) -> Iterator[Terminal]:
    """Run a command on a terminal of its own, and kill it and its workers at the end."""
    ours, device = pty.openpty()
    termios.tcsetwinsize(device, (_LINES, _COLUMNS))
    environment = {**environment, "TERM": "xterm-256color", "COLUMNS": str(_COLUMNS), "LINES": str(_LINES)}
    terminal = Terminal(ours)
    process = subprocess.Popen(
        command, stdin=device, stdout=device, stderr=device, env=environment, start_new_session=True
    )
    os.close(device)
    try:
        yield terminal
    finally:
        workers = psutil.Process(process.pid).children(recursive=True)
        peaks = [_peak_megabytes(worker.pid) for worker in workers]
        os.kill(process.pid, signal.SIGKILL)
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        terminal.megabytes = max([wait_for_exit(process), *peaks])
        os.close(ours)


def _peak_megabytes(pid: int) -> float:
    """Return the peak resident memory of a running process, or 0 if it has ended."""
    with suppress(OSError):
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(peak[1]) * MEGABYTES_PER_KIB
    return 0
