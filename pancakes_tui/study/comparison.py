"""Sums up many runs of a learner. Some greedy policies never end, so it speaks in medians."""

from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import NoOptimumError, PrecisionError
from pancakes_tui.engine.learning.learner import Learner
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.learning.training import Trials, span_ends, train_many
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.engine.parameters import Settings
from pancakes_tui.engine.solver.solving import solve
from pancakes_tui.formats.notation import number
from pancakes_tui.study.marking import shortfall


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
            p.label if value is True else f"{p.label} {value if p.choices else number(value, 4)}"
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

    @property
    def is_by_step(self) -> bool:
        """Whether its episodes say too little: none ended, or there was hardly more than one."""
        trials = self.trials.all
        never_ends = all(trial.n_cut == trial.n_episodes for trial in trials)
        return len(trials[0].rewards) > 0 and (never_ends or len(self._series("returns")[0]) < 2)

    def _series(self, field: str) -> list[Floats]:
        """By run, as far as every run goes."""
        owners = self.trials.all if field == "rewards" else self.trials.logs
        series = [getattr(owner, field) for owner in owners]
        count = min(map(len, series))
        return [one[:count] for one in series]

    def band(self, points: int, field: str = "returns") -> Band:
        """At most `points` points, each the mean of the episodes since the one before."""
        series = self._series(field)
        if not (count := len(series[0])):
            return Band(*np.zeros((4, 0)))
        edges = np.unique(np.linspace(0, count, points + 1).astype(int))
        by_run = np.array([np.add.reduceat(one, edges[:-1]) for one in series]) / np.diff(edges)
        low, high = np.percentile(by_run, [25, 75], axis=0)
        if field == "rewards":
            x = span_ends(self.trials.first.run)[edges[1:] - 1]
        else:
            x = np.minimum(edges[1:] * self.trials.stride, self.trials.first.run.episodes)
        return Band(x.astype(np.float64), by_run.mean(axis=0), low, high)

    def late_mean(self, field: str = "returns") -> float:
        """Over the last fifth of training."""
        late = [one[len(one) * 4 // 5 :] for one in self._series(field)]
        return float(np.mean([one.mean() for one in late])) if len(late[0]) else np.nan

    @property
    def cut(self) -> int:
        return sum(trial.n_cut for trial in self.trials.all)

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
