"""Sums up many runs of a learner. Some greedy policies never end, so it speaks in medians."""

import re
import shlex
from dataclasses import dataclass
from functools import cached_property, partial
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, NoOptimumError, PrecisionError
from pancakes_tui.engine.learning.learner import Learner
from pancakes_tui.engine.learning.log import Episodes
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.learning.training import Measure, Training, replay
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import row_max
from pancakes_tui.engine.model.sampling import Step
from pancakes_tui.engine.model.values import Solution, Values
from pancakes_tui.engine.parameters import Settings
from pancakes_tui.engine.solver.solving import solve
from pancakes_tui.formats.own_agent import load_learner
from pancakes_tui.notation import number
from pancakes_tui.study.marking import shortfall
from pancakes_tui.study.trials import Trial, train_many


class Band(NamedTuple):
    """A mean curve, between the quartiles of the runs."""

    x: Floats
    mean: Floats
    low: Floats
    high: Floats


def optimum_of(mdp: MDP) -> Solution | None:
    try:
        return solve(mdp)
    except (NoOptimumError, PrecisionError):
        return None


def rms_error(truth: Values) -> Measure:
    """Of a run's V, or its largest Q, over the states that have actions and a finite value."""
    exact = np.resize(truth.by_row("v"), truth.mdp.n_rows)
    counts = np.resize(truth.mdp.has_actions, len(exact)) & np.isfinite(exact)

    def measure(run: Run) -> float:
        q, v, _ = run.estimates
        v = row_max(q) if v is None and q is not None else v
        if v is None or not counts.any():
            return np.nan
        return float(np.sqrt(np.mean((v[counts] - exact[counts]) ** 2)))

    return measure


@dataclass(frozen=True, eq=False)
class Entrant:
    learner: Learner[Any]
    settings: Settings

    @property
    def label(self) -> str:
        """Its title, and each setting that is not the default."""
        settings = self.learner.settings(self.settings)
        changed = [
            p.label if value is True else f"{p.label} {value if p.choices else number(value, 4)}"
            for p in self.learner.parameters
            if (value := settings.get(p.name, p.default)) != p.default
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
        measure: Measure | None = None,
    ) -> "Result":
        make_run = partial(Run, mdp, self.learner, self.settings, seed, policy=policy)
        return Result(self, *train_many(make_run, runs, episodes, steps, measure))

    def replay(
        self, mdp: MDP, episodes: list[list[Step]], seed: int, policy: Floats | None = None
    ) -> "Result":
        whole = {**self.settings, "max_steps": max(map(len, episodes))}  # no cap cuts a recording
        done = replay(Run(mdp, self.learner, whole, seed, policy=policy), episodes)
        return Result(self, done, [Trial.of(done)])


@dataclass(frozen=True, eq=False)
class Result:
    entrant: Entrant
    first: Training
    trials: list[Trial]

    @property
    def stride(self) -> int:
        return max(trial.stride for trial in self.trials)

    @cached_property
    def logs(self) -> list[Episodes]:
        """By run, every `stride`-th episode."""
        stride = self.stride
        return [trial.log.only(np.s_[:: stride // trial.stride]) for trial in self.trials]

    @property
    def greedy_values(self) -> Floats:
        return np.array([trial.greedy_value for trial in self.trials])

    @cached_property
    def goal(self) -> float:
        """The exact value that the learner should come to; nan if there is none."""
        if self.entrant.learner.takes_policy:
            return self.first.greedy_value
        optimum = optimum_of(self.first.run.mdp)
        return np.nan if optimum is None else optimum.start_value

    @cached_property
    def is_by_step(self) -> bool:
        """Whether its episodes say too little: none ended, or there was hardly more than one."""
        never_ends = all(trial.n_cut == trial.n_episodes for trial in self.trials)
        return bool(len(self.trials[0].rewards)) and (never_ends or len(self.band(2).x) < 2)

    def _series(self, field: str) -> list[Floats]:
        """By run, as far as every run goes."""
        owners = self.trials if field == "rewards" else self.logs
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
            x = self.first.rewards()[0][edges[1:] - 1]
        else:
            x = np.minimum(edges[1:] * self.stride, self.first.run.episodes)
        return Band(x.astype(np.float64), by_run.mean(axis=0), low, high)

    @cached_property
    def measures(self) -> Floats:
        """By run, and by each time that it was measured."""
        return np.array([[value for _, value in trial.measures] for trial in self.trials])

    @property
    def measured_band(self) -> Band:
        x = np.array([episodes for episodes, _ in self.first.measures], dtype=np.float64)
        low, high = np.percentile(self.measures, [25, 75], axis=0)
        return Band(x, self.measures.mean(axis=0), low, high)

    def late_means(self, field: str = "returns") -> Floats:
        """By run, over the last fifth of training."""
        late = [one[len(one) * 4 // 5 :] for one in self._series(field)]
        return np.array([one.mean() if len(one) else np.nan for one in late])

    def late_mean(self, field: str = "returns") -> float:
        return float(self.late_means(field).mean())

    @property
    def cut(self) -> int:
        return sum(trial.n_cut for trial in self.trials)

    @property
    def median_greedy(self) -> float:
        known = [value for value in self.greedy_values.tolist() if not np.isnan(value)]
        return float(median(known)) if known else np.nan

    @property
    def never_ends(self) -> float:
        """The share of runs whose greedy policy can be caught in a losing loop."""
        return float(np.mean(self.greedy_values == -np.inf))

    def share_optimal(self, optimum: Solution) -> float:
        return float(np.mean([shortfall(optimum, v) == 0 for v in self.greedy_values]))


def parse_entrant(text: str) -> Entrant:
    """Reads `sarsa alpha=0.5 epsilon=0.2`."""
    words = shlex.shlex(re.sub(r"\s*=\s*", "=", text), posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        name, *pairs = (word.rstrip(",") for word in words)
    except ValueError:
        raise InputError(f"cannot read {text!r}; write it like sarsa alpha=0.5") from None
    learner = load_learner(name)
    names = {p.label: p.name for p in learner.parameters}
    settings = {}
    for pair in pairs:
        key, _, value = pair.partition("=")
        settings[names.get(key, key.lower().replace("-", "_"))] = value or True
    learner.settings(settings)
    return Entrant(learner, settings)
