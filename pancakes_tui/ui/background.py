"""Runs slow work off the event loop, so that keys never wait for it."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from time import monotonic
from typing import Any, TypeVar

from pancakes_tui.engine.runtime.reporting import listening

T = TypeVar("T")
QUIET_SECONDS = 0.15
# Jobs whose thread has not finished, even if nobody wants their result any more.
unfinished: set[Future[Any]] = set()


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
    unfinished.add(result)
    result.add_done_callback(unfinished.discard)

    def tell(text: str) -> None:
        if not future.done():
            show(text)

    def listen(stage: str, fraction: float | None) -> None:
        nonlocal due
        if future.cancelled():
            raise InterruptedError
        if monotonic() > due or stage == "compiling":
            due = monotonic() + QUIET_SECONDS
            words = f"{stage}…" if fraction is None else f"{stage} {fraction:.0%}"
            loop.call_soon_threadsafe(tell, words)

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

    threading.Thread(target=run, daemon=True).start()
    return future
