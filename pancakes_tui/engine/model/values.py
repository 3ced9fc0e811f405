"""What solving and evaluating give back."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pancakes_tui.engine.arrays import Bools, Floats, Ints
from pancakes_tui.engine.errors import InputError
from pancakes_tui.engine.model.bellman import NO_ACTION
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.policies import tied_best

ACCURACY = 1e-6  # of any value, relative to |v| or, if that is larger, the smallest reward


@dataclass(frozen=True, eq=False, repr=False)
class Values:
    """`by_time` has one row of v for each time step and one for the horizon, or a single row."""

    mdp: MDP
    by_time: Floats
    time: int = 0

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: start value {self.start_value:g}>"

    @property
    def times(self) -> range:
        """The time steps that `at` knows; just 0 if the values do not depend on time."""
        return range(max(1, len(self.by_time) - 1))

    def at(self, time: int) -> Self:
        """The values at another time step of a finite horizon."""
        if not 0 <= time < len(self.times):
            last = len(self.by_time) - 2
            reason = f"time runs from 0 to {last}" if last >= 0 else "these values have none"
            raise InputError(f"no time step {time}: {reason}")
        if time == self.time:
            return self
        if len(self._recent) > 3 and time not in self._recent:
            self._recent.clear()
        return self._recent.setdefault(time, replace(self, time=time))

    @cached_property
    def _recent(self) -> dict[int, Self]:
        """A screen asks for the same time step again and again."""
        return {}

    @cached_property
    def v(self) -> Floats:
        """By state; nan for a number that is no state."""
        return np.where(self.mdp.exists, self.by_time[self.time], np.nan)

    @property
    def v_next(self) -> Floats:
        """The values one step later, which `q` looks ahead to."""
        later: Floats = self.by_time[min(self.time + 1, len(self.by_time) - 1)]
        return later

    @cached_property
    def q(self) -> Floats:
        """By state and action; −∞ for an action that is not offered."""
        return self.mdp.lookahead(self.v_next)

    def by_row(self, field: str) -> NDArray[Any]:
        """`v`, `q`, `best` or `policy` for every time step, end to end."""
        return np.concatenate([getattr(self.at(time), field) for time in self.times])

    @property
    def start_value(self) -> float:
        starts = self.mdp.starts
        with np.errstate(invalid="ignore"):
            return float((self.mdp.start[starts] * self.by_time[self.time, starts]).sum())


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Values):
    """Optimal values, or value iteration's estimate of them."""

    chosen: Ints | None = None  # set where being greedy is not enough to attain v
    error: Floats | float = 0.0  # a bound on the error of v, beyond rounding
    method: str = "sweeps"  # what found it

    @cached_property
    def best(self) -> Bools:
        """By state and action: every action that ties for best."""
        slack = self.mdp.r_rounding + 2 * np.reshape(self.error, (-1, 1))
        return tied_best(self.q, self.mdp.offered, slack)

    @cached_property
    def policy(self) -> Ints:
        """One action for each state, or −1 where there is none. Following it attains `v`."""
        if self.chosen is not None:
            return self.chosen
        return np.where(self.mdp.has_actions, self.best.argmax(axis=1), NO_ACTION)
