"""Sums up many runs of a learner. Some greedy policies never end, so it speaks in medians."""

from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import NoOptimumError, PrecisionError
from pancakes_tui.engine.learning.learner import Learner
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.learning.training import Trials, train_many
from pancakes_tui.engine.mdp import MDP
from pancakes_tui.engine.settings import Settings
from pancakes_tui.engine.solving import solve
from pancakes_tui.engine.values import Solution
from pancakes_tui.game.marking import shortfall
from pancakes_tui.game.notation import number


class Band(NamedTuple):
    """A mean curve, between the quartiles of the runs."""

    episode: Floats
    mean: Floats
    low: Floats
    high: Floats


def optimum_of(mdp: MDP) -> Solution | None:
    try:
        return solve(mdp)
    except (NoOptimumError, PrecisionError):
        return None


@dataclass(frozen=True, eq=False)
class Entrant:
    learner: Learner
    settings: Settings

    @property
    def label(self) -> str:
        """Its title, and each setting that is not the default."""
        settings = self.learner.settings(self.settings)
        changed = [
            p.label if value is True else f"{p.label} {number(value, 4)}"
            for p in self.learner.parameters
            if (value := settings[p.name]) != p.default
        ]
        return ", ".join([self.learner.title, *changed])

    def compete(
        self,
        mdp: MDP,
        runs: int,
        episodes: int | None,
        seed: int,
        steps: int | None = None,
        policy: Floats | None = None,
    ) -> "Result":
        def make_run(index: int) -> Run:
            return Run(mdp, self.learner, self.settings, seed, index, policy)

        return Result(self, train_many(make_run, runs, episodes, steps))


@dataclass(frozen=True, eq=False)
class Result:
    entrant: Entrant
    trials: Trials

    @cached_property
    def _episodes(self) -> int:
        """As many as every run has."""
        return min(len(log.returns) for log in self.trials.logs)

    def band(self, points: int, field: str = "returns") -> Band:
        """At most `points` points, each the mean of the episodes since the one before."""
        count = self._episodes
        if not count:
            return Band(*np.zeros((4, 0)))
        edges = np.unique(np.linspace(0, count, points + 1).astype(int))
        sums = [
            np.add.reduceat(getattr(log, field)[:count], edges[:-1]) for log in self.trials.logs
        ]
        by_run = np.array(sums) / np.diff(edges)
        low, high = np.percentile(by_run, [25, 75], axis=0)
        return Band(edges[1:].astype(np.float64), by_run.mean(axis=0), low, high)

    def late_mean(self, field: str = "returns") -> float:
        """Per episode, over the last fifth of training."""
        if not self._episodes:
            return np.nan
        late = slice(self._episodes * 4 // 5, self._episodes)
        return float(np.mean([getattr(log, field)[late].mean() for log in self.trials.logs]))

    @property
    def cut(self) -> int:
        return sum(int(log.cut.sum()) for log in self.trials.logs)

    @property
    def median_greedy(self) -> float:
        known = [value for value in self.trials.greedy_values.tolist() if not np.isnan(value)]
        return float(median(known)) if known else np.nan

    @property
    def never_ends(self) -> float:
        """The share of runs whose greedy policy can be caught in a losing loop."""
        return float(np.mean(self.trials.greedy_values == -np.inf))

    def share_optimal(self, optimum: Solution) -> float:
        return float(np.mean([shortfall(optimum, v) == 0 for v in self.trials.greedy_values]))
