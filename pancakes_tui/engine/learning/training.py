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
from pancakes_tui.engine.learning.agent import Step
from pancakes_tui.engine.learning.driver import Episodes, Tally
from pancakes_tui.engine.learning.learner import Learner
from pancakes_tui.engine.learning.learners import find_learner
from pancakes_tui.engine.learning.log import Log
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.model.mdp import MDP, check_is_mdp
from pancakes_tui.engine.runtime.jit import Pace
from pancakes_tui.engine.runtime.reporting import listening, report

EPISODES = 500
MOST_LOGGED, MOST_SPANS = 2**22, 4096  # of a run that is given only a number of steps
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
    stride: int  # 1, unless there were so many episodes that only every stride-th is kept
    n_cut: int

    @classmethod
    def of(cls, run: Run, log: Log) -> "Training":
        return cls(run, *log.episodes(), log.stride, log.n_cut)

    def __repr__(self) -> str:
        return f"<Training: {self.run.learner.name}, {self.run.episodes} episodes>"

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
    pace, log = Pace(), Log(min(MOST_LOGGED, MAX_ENTRIES // runs) if episodes is None else inf)
    if steps:
        shift = ((int(steps) - 1) // min(MOST_SPANS, MAX_ENTRIES // runs)).bit_length()
        run.tally = Tally(np.zeros(((int(steps) - 1) >> shift) + 1), shift, 0)
    while run.episodes < most_episodes and run.steps < most_steps:
        report("training", max(run.episodes / most_episodes, run.steps / most_steps))
        log.add(
            pace.run(
                lambda size: run.advance(size, most_episodes - run.episodes, expected),
                most_steps - run.steps,
            )
        )
    return Training.of(run, log)


def replay(run: Run, episodes: Iterable[list[Step]]) -> Training:
    """Learns from recorded episodes, in order."""
    log = Log()
    for steps in episodes:
        next_actions = [*(step.action for step in steps[1:]), None]
        for pair in zip(steps, next_actions, strict=True):
            log.add(run.observe(*pair))
    return Training.of(run, log)


class Trial(NamedTuple):
    """What is kept of every run."""

    log: Episodes
    stride: int
    n_cut: int
    n_episodes: int
    rewards: Floats  # the mean in each span of steps, if a number of steps was asked for
    greedy_value: float

    @classmethod
    def of(cls, done: Training) -> "Trial":
        log, run = Episodes(done.returns, done.steps, done.cut), done.run
        spans = np.diff(span_ends(run), prepend=0)
        rewards = run.tally.sums[: len(spans)] / spans
        return cls(log, done.stride, done.n_cut, run.episodes, rewards, done.greedy_value)


def span_ends(run: Run) -> Ints:
    """The steps at which the spans of the tally end."""
    starts = np.arange(len(run.tally.sums)) << run.tally.shift
    return np.minimum(starts[starts < run.steps] + (1 << run.tally.shift), run.steps)


class Trials(NamedTuple):
    """Many runs of one learner. Only the first keeps its table."""

    first: Training
    logs: list[Episodes]
    greedy_values: Floats
    stride: int
    all: list[Trial]

    @classmethod
    def of(cls, first: Training, trials: list[Trial]) -> "Trials":
        stride = max(trial.stride for trial in trials)
        logs = [one.log.only(np.s_[:: stride // one.stride]) for one in trials]
        return cls(first, logs, np.array([one.greedy_value for one in trials]), stride, trials)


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

    def one(index: int) -> Trial:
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
            return Trial.of(result)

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
    return Trials.of(kept[0], [future.result() for future in futures])
