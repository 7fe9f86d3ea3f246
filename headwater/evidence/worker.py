"""Runs a worker's command as if the gate were not there, and keeps what it prints."""

import os
import select
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from headwater.evidence.sanitize import MAX_STRING_LENGTH
from headwater.loaders.sources.encoding import to_text

Echo = Callable[[bytes], object]

_KEPT_BYTES = 4 * MAX_STRING_LENGTH + (
    1 << 16
)  # More than the recorder keeps, so that it masks before anything is cut.
_READ_BYTES = 1 << 20
_POLL_SECONDS = 0.1  # How soon the end of a silent worker is noticed.
_NOT_EXECUTABLE, _NOT_FOUND, _SIGNAL_BASE = 126, 127, 128  # A shell's exit codes.


@dataclass(frozen=True, slots=True)
class WorkerResult:
    """How a worker ended. Exit codes are a shell's: 126 or 127 if it did not start, and 128 + N after signal N."""

    exit_code: int
    printed: str = ""
    cut: bool = False
    error: str | None = None


def run_worker(command: Sequence[str], environment: Mapping[str, str], echo: Echo) -> WorkerResult:
    try:
        worker = subprocess.Popen(command, stdout=subprocess.PIPE, env={**os.environ, **environment})
    except OSError as error:
        code = _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE
        return WorkerResult(code, error=f"{command[0]} could not be started: {error.strerror}")
    kept, total = bytearray(), 0
    with _forwarding_signals(worker), worker:
        for chunk in _read_output(worker):
            kept += chunk[: _KEPT_BYTES - len(kept)]
            total += len(chunk)
            try:
                echo(chunk)
            except OSError:  # Nobody reads any more. The worker learns so from its own pipe, and the receipt is due.
                break
    code, printed = worker.returncode, to_text(bytes(kept)).rstrip()
    if code < 0:
        return WorkerResult(_SIGNAL_BASE - code, printed, total > len(kept), f"ended by signal {-code}")
    return WorkerResult(code, printed, total > len(kept))


def _read_output(worker: subprocess.Popen[bytes]) -> Iterator[bytes]:
    """Yield the worker's output until it ends, even if a process that it left behind still holds the pipe."""
    assert worker.stdout
    pipe, ended = worker.stdout.fileno(), False
    while not ended:
        ended = worker.poll() is not None
        if select.select([pipe], [], [], 0 if ended else _POLL_SECONDS)[0]:
            if not (chunk := os.read(pipe, _READ_BYTES)):
                return
            yield chunk


@contextmanager
def _forwarding_signals(worker: subprocess.Popen[bytes]) -> Iterator[None]:
    """Forward signals to the worker, so that the gate lives to write the receipt. A terminal sends Ctrl-C to both."""

    def relay(number: int, _frame: object) -> None:
        if number != signal.SIGINT or not os.isatty(0):
            worker.send_signal(number)

    relayed = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    in_main_thread = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, relay) for number in relayed if in_main_thread}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
