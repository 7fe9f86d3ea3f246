"""Slow work, kept off the thread that answers keys."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

T = TypeVar("T")

_SWITCH_SECONDS = 0.0005
_SLOW_COLLECTION_SECONDS = 0.01


class Clerk:
    """Does one job at a time, in order. Unlike an executor's, its thread never keeps the user waiting on quitting."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        Thread(target=self._serve, daemon=True).start()

    def submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._jobs.put((future, job))
        return future

    def dismiss(self) -> None:
        self._jobs.put(None)

    def _serve(self) -> None:
        for future, job in iter(self._jobs.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)


@contextmanager
def responsive() -> Iterator[None]:
    """Threads take short turns, and what survives a slow garbage collection is not walked again.

    A full collection over a run of 100,000 events would hold up every key for a good part of a second.
    """
    began = 0.0

    def freeze_if_slow(phase: str, _details: dict[str, int]) -> None:
        nonlocal began
        if phase == "start":
            began = time.thread_time()
        elif time.thread_time() - began > _SLOW_COLLECTION_SECONDS:
            gc.freeze()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.callbacks.append(freeze_if_slow)
    try:
        yield
    finally:
        gc.callbacks.remove(freeze_if_slow)
        sys.setswitchinterval(interval)
