"""Many runs of one learner, on every core."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, check_limit
from pancakes_tui.engine.learning.log import Episodes
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.learning.training import Measure, Training, finish
from pancakes_tui.engine.runtime.reporting import listening, report


class Trial(NamedTuple):
    """What is kept of every run."""

    log: Episodes
    stride: int
    n_cut: int
    n_episodes: int
    rewards: Floats
    greedy_value: float
    measures: tuple[tuple[int, float], ...]

    @classmethod
    def of(cls, done: Training) -> "Trial":
        log, counts = Episodes(done.returns, done.steps, done.cut), (done.n_cut, done.run.episodes)
        return cls(log, done.stride, *counts, done.rewards()[1], done.greedy_value, done.measures)


def train_many(
    make_run: Callable[[int], Run],
    runs: int,
    episodes: int | None,
    steps: int | None = None,
    measure: Measure | None = None,
) -> tuple[Training, list[Trial]]:
    """Finishes `make_run(0)`, `make_run(1)`, …; only the first keeps its table."""
    if runs < 1:
        raise InputError(f"runs must be at least 1, not {runs}")
    check_limit("runs", runs, 100_000)
    first, done, stopped = make_run(0), np.zeros(runs), Event()
    kept: list[Training] = []
    latest = "training"

    def one(index: int) -> Trial:
        def note(stage: str, fraction: float | None) -> None:
            nonlocal latest
            if stopped.is_set():
                raise InterruptedError
            latest = stage
            if stage == "training":
                done[index] = fraction

        with listening(note):
            result = finish(make_run(index) if index else first, episodes, steps, runs, measure)
            if index == 0:
                kept.append(result)
            return Trial.of(result)

    # A class of the user's own holds the GIL, and may share a generator between its runs.
    pool = ThreadPoolExecutor(os.cpu_count() if first.learner.is_native else 1)
    try:
        futures = [pool.submit(one, index) for index in range(runs)]
        for index, future in enumerate(futures):
            while not wait([future], timeout=0.05).done:
                report(*((latest, None) if latest == "compiling" else ("training", done.mean())))
            future.result()
            done[index] = 1
            report("training", float(done.mean()))
    finally:
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)
    return kept[0], [future.result() for future in futures]
