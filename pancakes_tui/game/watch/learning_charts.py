"""The charts of a learner's run. They count steps until its first episode is over."""

from time import perf_counter

import numpy as np

from pancakes_tui.display.charts import Chart, Series
from pancakes_tui.engine.learning.run import Run
from pancakes_tui.engine.solver.scoring import learned_value
from pancakes_tui.game.watch.curve import GROWTH, Curve

# Scoring a policy costs a linear solve, so it gets only a share of the time.
SCORING_SHARE = 0.03
SCORED_AT_ONCE = 2000  # rows; a table this small is scored whenever it is stepped by hand


class LearningCharts:
    def __init__(self) -> None:
        self._scores: list[tuple[int, int, float]] = []  # (step, episode, the policy's value)
        self._totals = [(0, 0.0)]  # (step, the return so far), in the first episode
        self._next_score = 0.0

    def note(self, run: Run, is_hurried: bool) -> None:
        """Forgets what has been rewound, and adds a point if one is due."""
        self._scores = [score for score in self._scores if score[0] <= run.steps]
        self._totals = [total for total in self._totals if total[0] <= run.steps]
        if not run.episodes and run.steps > 1.01 * self._totals[-1][0] and not run.held:
            self._totals.append((run.steps, run.at.total))
        steps, episodes, _ = self._scores[-1] if self._scores else (0, 0, 0)
        is_due = run.episodes > GROWTH * episodes if run.episodes else run.steps > 1.2 * steps
        is_free = run.mdp.n_rows <= SCORED_AT_ONCE and not is_hurried
        began = perf_counter()
        if is_due and (is_free or began >= self._next_score):
            if run.learner.takes_policy and (v := run.estimates.v) is not None:
                value = float(run.mdp.start @ v[: run.mdp.n_states])
            else:
                value = learned_value(run.mdp, run.policy())
            self._scores.append((run.steps, run.episodes, value))
            self._next_score = began + (perf_counter() - began) / SCORING_SHARE

    def charts(self, run: Run, curve: Curve, level: float | None) -> dict[str, Chart]:
        steps, episodes, values = np.array(self._scores).reshape(-1, 3).T
        predicts = run.learner.takes_policy
        name, mark = ("V at the start", "×") if predicts else ("greedy value", "g")
        if run.episodes:
            unit, title, returns = "episode", "return", curve.points()
            scores = episodes[episodes > 0], values[episodes > 0]
        else:
            unit, title, scores = "step", "return so far", (steps, values)
            returns = tuple(np.array(self._totals).T)
        both = {
            title: Series(returns[0], returns[1], "first"),
            name: Series(*scores, "second", mark, name=name, stretches=bool(run.episodes)),
        }
        level_name = "exact" if predicts else "optimum"
        return {
            key: Chart([series], unit, level, keeps_beginning=True, level_name=level_name)
            for key, series in both.items()
        }
