"""Measure the wall time and peak memory of a real command."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from tempfile import TemporaryFile

Command = Sequence[str | os.PathLike[str]]

MEGABYTES_PER_KIB = 1024 / 1e6


class MeasurementError(Exception):
    """A command failed or gave a wrong answer, so its time means nothing."""


@dataclass(frozen=True, slots=True)
class Cost:
    seconds: float
    megabytes: float
    output: bytes = b""


def timed(command: Command, environment: Mapping[str, str]) -> Cost:
    """Run a command to its end, and return its cost and its standard output."""
    with TemporaryFile() as output, TemporaryFile() as errors:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, env=environment)
        megabytes = wait_for_exit(process)
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        printed = output.read()
        if process.returncode not in (0, 1) or not printed:  # `check` exits with 1 on a finding, as Python on a crash.
            message = errors.read().decode(errors="replace")[-300:]
            raise MeasurementError(f"`{' '.join(map(str, command))}` exited with {process.returncode}: {message}")
    return Cost(seconds, megabytes, printed)


def wait_for_exit(process: subprocess.Popen[bytes]) -> float:
    """Wait for a process, and return the peak megabytes of the largest of it and the children that it waited for."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss * MEGABYTES_PER_KIB
