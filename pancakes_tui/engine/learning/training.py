"""`train`: runs a learner to the end, once or over many seeds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from math import inf
from secrets import randbits
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import MAX_ENTRIES, InputError, check_limit
from pancakes_tui.engine.learning.driver import Tally
from pancakes_tui.engine.learning.learner import Learner
from pancakes_tui.engine.learning.learners import find_learner
from pancakes_tui.engine.learning.log import Log
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.model.mdp import MDP, check_is_mdp
from pancakes_tui.engine.model.policies import offered_by_row
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.runtime.jit import Pace
from pancakes_tui.engine.runtime.reporting import report

EPISODES = 500
MOST_LOGGED, MOST_SPANS = 2**22, 4096  # of a run that is given only a number of steps
TYPICAL_EPISODE = 20  # steps; only a guess at whether compiling will pay
MEASURES = 50
Measure = Callable[[Run], float]


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """A finished run. Tables are by row: the state, or with a horizon `t * states + state`."""

    run: Run
    returns: Floats  # by episode, discounted
    steps: Ints
    cut: Bools  # stopped by the step cap
    stride: int  # 1, unless there were so many episodes that only every stride-th is kept
    n_cut: int
    measures: tuple[tuple[int, float], ...] = ()  # each after so many episodes

    def __repr__(self) -> str:
        return f"<Training: {self.run.learner.name}, {self.run.episodes} episodes>"

    @property
    def visits(self) -> Ints:
        return self.run.visits

    @cached_property
    def has_values(self) -> bool:
        return not np.isnan(self.q).any()

    @cached_property
    def v(self) -> Floats:
        if (v := self.run.estimates.v) is not None:
            return v
        top = self.q.max(axis=1)
        return np.where(top == -inf, 0, top)

    @cached_property
    def q(self) -> Floats:
        """For a learner of V, one step of lookahead from it; nan for one that has no values."""
        mdp, (q, v, _) = self.run.mdp, self.run.estimates
        if q is not None:
            return q
        if v is None:
            return np.where(offered_by_row(mdp, mdp.n_rows), np.nan, -inf)
        by_time = v.reshape(-1, mdp.n_states)
        later = [*by_time[1:], np.zeros(mdp.n_states)] if mdp.horizon else by_time
        return np.concatenate([mdp.lookahead(values) for values in later])

    @cached_property
    def greedy_value(self) -> float:
        from pancakes_tui.engine.solver.scoring import learned_value

        return learned_value(self.run.mdp, self.run.policy())

    def rewards(self) -> tuple[Ints, Floats]:
        """If steps were asked for: where each span of them ends, and its mean reward."""
        sums, shift = self.run.tally
        starts = np.arange(len(sums)) << shift
        ends = np.minimum(starts[starts < self.run.steps] + (1 << shift), self.run.steps)
        return ends, sums[: len(ends)] / np.diff(ends, prepend=0)


def train(
    mdp: MDP,
    agent: str | type | Learner[Any] = "q-learning",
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


def finish(
    run: Run, episodes: int | None, steps: int | None, runs: int = 1, measure: Measure | None = None
) -> Training:
    """The run is measured at the start, and at even intervals of its episodes."""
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
        run.tally = Tally(np.zeros(((int(steps) - 1) >> shift) + 1), shift)
    measures, stops = [], [most_episodes]
    if measure and episodes:
        stops = np.unique(np.linspace(0, episodes, MEASURES + 1).astype(int)).tolist()
    for stop in stops:
        while run.episodes < stop and run.steps < most_steps:
            report("training", max(run.episodes / most_episodes, run.steps / most_steps))
            advance = partial(run.advance, episodes=stop - run.episodes, expected=expected)
            log.add(pace.run(advance, most_steps - run.steps))
        if measure:
            measures.append((run.episodes, measure(run)))
    return Training(run, *log.episodes(), log.stride, log.n_cut, tuple(measures))


def replay(run: Run, episodes: Iterable[list[Step]]) -> Training:
    """Learns from recorded episodes, in order."""
    log = Log()
    for steps in episodes:
        for step, following in pairwise(steps):
            log.add(run.observe(step, following.action))
        log.add(run.observe(steps[-1], None, cut=not steps[-1].ends))
    return Training(run, *log.episodes(), log.stride, log.n_cut)
