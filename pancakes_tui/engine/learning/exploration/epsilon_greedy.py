"""ε-greedy (Sutton & Barto, section 2.2): a random action with chance ε, or else the best."""

from typing import NamedTuple

from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.learning.exploration.choice import (
    EXPLOITS,
    EXPLORES,
    LOWEST,
    Choice,
    any_of_at_least,
    best_value,
    greedy_action,
)
from pancakes_tui.engine.parameters import parameter
from pancakes_tui.engine.runtime.jit import method


class EpsilonGreedy(NamedTuple):
    epsilon: float = parameter(0.1, "ε", "chance of a random action")
    epsilon_decay: float = parameter(1.0, "ε decay", "multiplies ε each episode", is_fine=True)
    epsilon_min: float = parameter(0.0, "least ε", "ε decays no further", is_fine=True)
    scale: float = 1.0  # of ε, by its decay so far

    @method
    def choose(self, q: Floats, n: Ints, rng: Generator) -> Choice:
        if rng.random() < self.epsilon * self.scale:
            return Choice(any_of_at_least(q, LOWEST, rng), EXPLORES)
        return Choice(greedy_action(q, rng), EXPLOITS)

    @method
    def expected_value(self, q: Floats, n: Ints) -> float:
        epsilon, total, count = self.epsilon * self.scale, 0.0, 0
        for a in range(len(q)):
            if q[a] >= LOWEST:
                total, count = total + q[a], count + 1
        return (1 - epsilon) * best_value(q) + epsilon * total / count

    @method
    def after_episode(self) -> "EpsilonGreedy":
        least = self.epsilon_min / self.epsilon if self.epsilon > self.epsilon_min else 1.0
        scale = max(self.scale * self.epsilon_decay, least)
        return EpsilonGreedy(self.epsilon, self.epsilon_decay, self.epsilon_min, scale)
