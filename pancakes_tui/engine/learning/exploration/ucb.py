"""Upper confidence bounds (Sutton & Barto, section 2.7): A = argmax [Q + c √(ln t / N)].

In an MDP, each state is a bandit of its own, and t counts the choices made there.
"""

from math import inf, log, sqrt
from typing import NamedTuple

from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.learning.exploration.choice import EXPLOITS, EXPLORES, Choice, best_value
from pancakes_tui.engine.parameters import parameter
from pancakes_tui.engine.runtime.jit import method


class UpperConfidence(NamedTuple):
    c: float = parameter(2.0, "c", "weight of what is uncertain", 0, 1e9)

    @method
    def bound(self, value: float, n: int, log_t: float) -> float:
        """An action that has never been tried comes first, if it is offered."""
        if n == 0:
            return inf if value > -inf else -inf
        return value + self.c * sqrt(log_t / n)

    @method
    def highest(self, q: Floats, n: Ints) -> tuple[float, float, int]:
        """ln t, the highest bound, and how many actions have it."""
        t, top, ties = 1, -inf, 0
        for a in range(len(q)):
            t += n[a]
        log_t = log(t)
        for a in range(len(q)):
            bound = self.bound(q[a], n[a], log_t)
            if bound >= top:
                top, ties = bound, ties + 1 if bound == top else 1
        return log_t, top, ties

    @method
    def choose(self, q: Floats, n: Ints, rng: Generator) -> Choice:
        log_t, top, ties = self.highest(q, n)
        a, skip = -1, int(rng.random() * ties) if ties > 1 else 0
        while skip >= 0:
            a += 1
            skip -= int(self.bound(q[a], n[a], log_t) == top)
        return Choice(a, EXPLOITS if q[a] == best_value(q) else EXPLORES)

    @method
    def expected_value(self, q: Floats, n: Ints) -> float:
        (log_t, top, ties), total = self.highest(q, n), 0.0
        for a in range(len(q)):
            if self.bound(q[a], n[a], log_t) == top:
                total += q[a]
        return total / ties

    @method
    def after_episode(self) -> "UpperConfidence":
        return self
