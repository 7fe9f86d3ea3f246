"""Starting quickly, and ending cleanly."""

import gc
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def importing() -> Iterator[None]:
    """Modules are never garbage, and searching them for it takes a sixth of the time to start."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def ended_by(end: Callable[[int], object], *also: signal.Signals) -> Iterator[None]:
    """A closed terminal or a cancelled job calls `end` with the exit status, so no copy of the evidence is left."""
    numbers = [*also, *(number for number in signal.Signals if number.name in ("SIGHUP", "SIGTERM"))]
    heeded = (number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN)
    before = {number: signal.signal(number, lambda number, _frame: end(128 + number)) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
