"""Softmax (Sutton & Barto, section 2.8): each action with a chance in proportion to e^(Q / τ)."""

from math import exp
from typing import NamedTuple

from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.learning.exploration.choice import EXPLOITS, EXPLORES, Choice, best_value
from pancakes_tui.engine.parameters import parameter
from pancakes_tui.engine.runtime.jit import method


class Softmax(NamedTuple):
    temperature: float = parameter(1.0, "τ", "higher is more random", 1e-6, 1e9)

    @method
    def weight(self, value: float, best: float) -> float:
        """Measured from the best value, so that it cannot overflow."""
        return exp((value - best) / self.temperature)

    @method
    def choose(self, q: Floats, n: Ints, rng: Generator) -> Choice:
        best, total, chosen = best_value(q), 0.0, 0
        for a in range(len(q)):
            total += self.weight(q[a], best)
        left = rng.random() * total
        for a in range(len(q)):
            if left >= 0 and self.weight(q[a], best) > 0:
                chosen, left = a, left - self.weight(q[a], best)
        return Choice(chosen, EXPLOITS if q[chosen] == best else EXPLORES)

    @method
    def expected_value(self, q: Floats, n: Ints) -> float:
        best, total, weighted = best_value(q), 0.0, 0.0
        for a in range(len(q)):
            weight = self.weight(q[a], best)
            if weight > 0:
                total, weighted = total + weight, weighted + weight * q[a]
        return weighted / total

    @method
    def after_episode(self) -> "Softmax":
        return self
