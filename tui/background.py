"""Slow work, kept off the thread that answers keys."""

import gc
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Thread, current_thread
from typing import Any, TypeVar

T = TypeVar("T")

_SWITCH_SECONDS = 0.0005
_SLOW_COLLECTION_SECONDS = 0.01
_COURTESY_SECONDS = 0.04
_CLERK = "clerk"

_quiet_until = 0.0


class Clerk:
    """Does one job at a time, in order. Unlike an executor's, its thread never keeps the user waiting on quitting."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        Thread(target=self._serve, name=_CLERK, daemon=True).start()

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


def give_way() -> None:
    """The user pressed a key, so the clerks stand still for as long as it should take to answer."""
    global _quiet_until
    _quiet_until = time.monotonic() + _COURTESY_SECONDS


@contextmanager
def responsive() -> Iterator[None]:
    """Keeps busy clerks from holding up the keys, without the analysis having to know of it.

    Threads take short turns. A garbage collection begins every few hundred allocations, so that is where a clerk
    stops to give way. And what survives a slow collection is not walked again: a full one over a run of 100,000
    events would hold up every key for a good part of a second.
    """
    began = 0.0

    def on_collection(phase: str, _details: dict[str, int]) -> None:
        nonlocal began
        if phase == "start":
            began = time.thread_time()
            return
        if time.thread_time() - began > _SLOW_COLLECTION_SECONDS:
            gc.freeze()
        if current_thread().name == _CLERK and (pause := _quiet_until - time.monotonic()) > 0:
            time.sleep(pause)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.callbacks.append(on_collection)
    try:
        yield
    finally:
        gc.callbacks.remove(on_collection)
        sys.setswitchinterval(interval)
