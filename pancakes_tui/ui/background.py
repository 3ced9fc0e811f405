"""Runs slow work off the event loop, so that keys never wait for it."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from time import monotonic
from typing import TypeVar

from pancakes_tui.engine.runtime.reporting import listening

T = TypeVar("T")
THREAD_NAME = "pancakes-work"
QUIET_SECONDS = 0.15


def in_background(
    work: Callable[[], T], show: Callable[[str], None], lane: threading.Semaphore | None = None
) -> "asyncio.Future[T]":
    """Starts `work` now. Cancelling the future stops it at its next report of progress.

    If it takes long enough to notice, `show` is told how it is going. A `lane` limits how many
    such jobs run at once. The thread is a daemon, unlike an executor's, so quitting does not wait
    for a compiler that cannot be interrupted.
    """
    loop, result, due = asyncio.get_running_loop(), Future[T](), monotonic() + QUIET_SECONDS
    future = asyncio.wrap_future(result)

    def tell(text: str) -> None:
        if not future.done():
            show(text)

    def listen(stage: str, fraction: float | None) -> None:
        nonlocal due
        if future.cancelled():
            raise InterruptedError
        if monotonic() > due or stage == "compiling":
            due = monotonic() + QUIET_SECONDS
            loop.call_soon_threadsafe(
                tell, stage + ("…" if fraction is None else f" {fraction:.0%}")
            )

    def run() -> None:
        if not result.set_running_or_notify_cancel():
            return
        # The loop may have closed by the time that the work is done.
        with suppress(RuntimeError):
            try:
                with lane or nullcontext(), listening(listen):
                    outcome = work()
            except Exception as error:
                result.set_exception(error)
            else:
                result.set_result(outcome)

    threading.Thread(target=run, name=THREAD_NAME, daemon=True).start()
    return future


def is_anything_running() -> bool:
    return any(thread.name == THREAD_NAME for thread in threading.enumerate())
