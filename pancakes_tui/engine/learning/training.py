"""`train`: runs a learner to the end, once or over many seeds."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from math import inf
from secrets import randbits
from threading import Event
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import MAX_ENTRIES, InputError, PrecisionError, check_limit
from pancakes_tui.engine.jit import Pace
from pancakes_tui.engine.learning.agent import Step
from pancakes_tui.engine.learning.driver import Episodes
from pancakes_tui.engine.learning.learner import Learner
from pancakes_tui.engine.learning.learners import find_learner
from pancakes_tui.engine.learning.run import Run, empty_log
from pancakes_tui.engine.mdp import MDP, check_is_mdp
from pancakes_tui.engine.progress import listening, report

EPISODES = 500
TYPICAL_EPISODE = 20  # steps; only a guess at whether compiling will pay


def greedy_value(mdp: MDP, policy: Floats) -> float:
    """The exact start value of a learned policy; nan if floating point cannot give it."""
    from pancakes_tui.engine.evaluation import start_value

    try:
        return start_value(mdp, policy)
    except PrecisionError:
        return np.nan


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """A finished run. Tables are by row: the state, or with a horizon `t * states + state`."""

    run: Run
    returns: Floats  # by episode, discounted
    steps: Ints
    cut: Bools  # stopped by the step cap

    @classmethod
    def of(cls, run: Run, logs: Iterable[Episodes]) -> "Training":
        return cls(run, *map(np.concatenate, zip(empty_log(0), *logs, strict=True)))

    def __repr__(self) -> str:
        return f"<Training: {self.run.learner.name}, {len(self.returns)} episodes>"

    @property
    def visits(self) -> Ints:
        return self.run.agent.visits

    @cached_property
    def v(self) -> Floats:
        top = self.run.q.max(axis=1)
        return np.where(top == -inf, 0, top)

    @cached_property
    def q(self) -> Floats:
        """For a learner that predicts, one step of lookahead from its V."""
        if not self.run.learner.predicts:
            return self.run.q
        mdp = self.run.mdp
        v = self.v.reshape(-1, mdp.n_states)
        later = [*v[1:], np.zeros(mdp.n_states)] if mdp.horizon else v
        return np.concatenate([mdp.lookahead(values) for values in later])

    @cached_property
    def greedy_value(self) -> float:
        return (
            np.nan if np.isnan(self.run.q).any() else greedy_value(self.run.mdp, self.run.policy())
        )


def train(
    mdp: MDP,
    agent: str | type | Learner = "q-learning",
    *,
    episodes: int | None = None,
    steps: int | None = None,
    seed: int | None = 0,
    policy: ArrayLike | None = None,
    **settings: Any,
) -> Training:
    """Learns for so many episodes or steps, whichever comes first; by default 500 episodes.

    `agent` is a learner's name or a class of your own. `policy` is for a learner that predicts.
    """
    check_is_mdp(mdp)
    seed = randbits(32) if seed is None else seed
    settings = {name.removesuffix("_"): value for name, value in settings.items()}  # lambda_
    return finish(Run(mdp, find_learner(agent), settings, seed, policy=policy), episodes, steps)


def finish(run: Run, episodes: int | None, steps: int | None, runs: int = 1) -> Training:
    if episodes is None and steps is None:
        episodes = EPISODES
    if min(episodes or 0, steps or 0) < 0:
        raise InputError("the numbers of episodes and steps cannot be negative")
    check_limit("episodes in all runs", (episodes or 0) * runs, MAX_ENTRIES)
    most_episodes, most_steps = (inf if n is None else int(n) for n in (episodes, steps))
    expected = runs * min(most_steps, TYPICAL_EPISODE * most_episodes)
    pace, logs = Pace(), []
    while run.episodes < most_episodes and run.steps < most_steps:
        report("training", max(run.episodes / most_episodes, run.steps / most_steps))
        log = pace.run(
            lambda size: run.advance(size, most_episodes - run.episodes, expected),
            most_steps - run.steps,
        )
        if len(log.returns):
            logs.append(log)
    return Training.of(run, logs)


def replay(run: Run, episodes: Iterable[list[Step]]) -> Training:
    """Learns from recorded episodes, in order."""
    logs = []
    for steps in episodes:
        next_actions = [*(step.action for step in steps[1:]), None]
        logs += [run.observe(*pair) for pair in zip(steps, next_actions, strict=True)]
    return Training.of(run, logs)


class Trials(NamedTuple):
    """Many runs of one learner. Only the first keeps its table."""

    first: Training
    logs: list[Episodes]
    greedy_values: Floats


def train_many(
    make_run: Callable[[int], Run], runs: int, episodes: int | None, steps: int | None = None
) -> Trials:
    """Finishes `make_run(0)`, `make_run(1)`, … on every core."""
    if runs < 1:
        raise InputError(f"runs must be at least 1, not {runs}")
    check_limit("runs", runs, 100_000)
    first, done, stopped = make_run(0), np.zeros(runs), Event()
    kept: list[Training] = []
    latest = "training"

    def one(index: int) -> tuple[Episodes, float]:
        def note(stage: str, fraction: float | None) -> None:
            nonlocal latest
            if stopped.is_set():
                raise InterruptedError
            latest = stage
            if stage == "training":
                done[index] = fraction

        with listening(note):
            result = finish(make_run(index) if index else first, episodes, steps, runs)
            if index == 0:
                kept.append(result)
            return Episodes(result.returns, result.steps, result.cut), result.greedy_value

    # A class of the user's own holds the GIL, and may share a generator between its runs.
    pool = ThreadPoolExecutor(os.cpu_count() if first.learner.native else 1)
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
    logs, values = zip(*(future.result() for future in futures), strict=True)
    return Trials(kept[0], list(logs), np.array(values))
