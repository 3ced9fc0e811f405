"""The one proof of accuracy: the error of v is at most its residual times the steps to come.

The residual is the most that a backup changes any value. The steps, expected and discounted, are

- at most 1 / (1 − γ);
- at most (k − v) / c, if every step costs at least c and an ending pays at most k;
- and otherwise counted for the policy found, once the residual is down to the last few digits.
"""

from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.analysis.chain import Chain
from pancakes_tui.engine.analysis.graph import Graph
from pancakes_tui.engine.analysis.krylov import iterate
from pancakes_tui.engine.arrays import Floats, Ints, frozen
from pancakes_tui.engine.model.bellman import LAST_DIGITS, NO_ACTION, ROUNDING, Bellman
from pancakes_tui.engine.model.selection import selected
from pancakes_tui.engine.model.values import ACCURACY
from pancakes_tui.engine.runtime.jit import span

MOST_STEPS = 1e6  # that are allowed for, where they cannot be bounded beforehand
MARGIN = 0.25  # the share of the tolerance by which an action must win


class Proven(NamedTuple):
    v: Floats  # with the ending's 0 at the end
    policy: Ints
    error: Floats | float  # a bound, beyond rounding
    method: str


def cost_and_prize(bellman: Bellman) -> tuple[float, float]:
    """The largest c, and then the least k ≥ 0, such that r ≤ k · end_chance − c for every pair."""
    r, end_chance, cost, prize = bellman.r, bellman.end_chance, np.inf, 0.0
    for pair in span(0, len(r)):
        cost = min(cost, -r[pair]) if end_chance[pair] == 0 else cost
    cost = cost if cost < np.inf else bellman.unit
    for pair in span(0, len(r) if cost > 0 else 0):
        if end_chance[pair] > 0:
            prize = max(prize, (r[pair] + cost) / end_chance[pair])
    return cost, prize


class Proof:
    """That every value is within `ACCURACY` × max(|v|, the unit of reward) of the optimum."""

    def __init__(self, bellman: Bellman) -> None:
        self.bellman, self.cost, self.prize = bellman, 0.0, 0.0
        self.horizon = 1 / (1 - bellman.gamma) if bellman.gamma < 1 else np.inf
        if bellman.has_endings:
            cost, prize = bellman.run(cost_and_prize)(bellman)
            if prize < cost * min(self.horizon, MOST_STEPS):
                self.cost, self.prize = cost, prize
        self.bounds_steps = self.horizon <= MOST_STEPS or self.cost > 0

    def tolerance(self, v: Floats | None = None) -> float:
        """The residual that will do, for values like these or for any."""
        size = self.bellman.unit if v is None else max(self.bellman.unit, v.min(), -v.max())
        by_cost = self.cost * size / (size + self.prize)
        steps = self.horizon if self.bounds_steps else MOST_STEPS
        return 0.9 * ACCURACY * max(by_cost, size / steps)

    def answer(
        self, order: Ints, v: Floats, policy: Ints, residual: float, method: str
    ) -> Proven | None:
        """For a residual within the tolerance, unless the steps prove too many.

        `order` is a good one for sweeps.
        """
        steps: Floats | float = self.horizon
        if self.cost > 0:
            steps = np.minimum(steps, np.where(v > -np.inf, np.abs(self.prize - v), 0) / self.cost)
        elif not self.bounds_steps:
            steps = self._counted_steps(order, v, policy, residual)
        # Rounding adds up over the steps too.
        most = MOST_STEPS if not self.bounds_steps else 0.1 * ACCURACY / LAST_DIGITS
        return Proven(v, policy, residual * steps, method) if np.max(steps) <= most else None

    def _counted_steps(self, order: Ints, v: Floats, policy: Ints, residual: float) -> float:
        """The most from any state. A policy that circles among ties is first made to end."""
        bellman = self.bellman
        if bellman.gamma == 1 and (circles := Chain.following(bellman, policy).never_ends()).any():
            least = v[:-1] - residual - ROUNDING * np.abs(v[:-1])
            onward = Graph(bellman).heading(bellman.lookahead(v[:-1]) >= least[:, None])
            if (onward[circles] == NO_ACTION).any():
                return np.inf
            policy[circles] = onward[circles]
        counting = bellman._replace(r=frozen(np.ones(len(bellman.r))))
        chain = selected(counting, order, policy=policy, solves_loops=True)
        steps = np.zeros(len(order) + 1)
        if iterate(chain, steps, 0, 0.2, 300) is None:
            return np.inf
        # If a backup adds under half a step anywhere, the true count is under double.
        is_near = chain.lookahead(steps[:-1])[:, 0] - steps[:-1] <= chain.r / 2
        return 2 * float(steps.max()) if is_near.all() else np.inf
