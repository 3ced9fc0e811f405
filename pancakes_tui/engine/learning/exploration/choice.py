"""What a way of exploring must do, and the greedy choice that each builds on.

`q` holds one state's action values, in which an action that is not offered is −∞. `n` counts how
often each has been taken there.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.random import Generator

from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.runtime.jit import kernel

LOWEST = float(np.finfo(np.float64).min)
UNCHOSEN, EXPLOITS, EXPLORES, FOLLOWS, STARTS, STEERED = range(6)


class Choice(NamedTuple):
    action: int
    why: int


class Exploration(Protocol):
    """A NamedTuple of parameters, the first of which says how much it explores."""

    def choose(self, q: Floats, n: Ints, rng: Generator) -> Choice: ...

    def expected_value(self, q: Floats, n: Ints) -> float:
        """Σ π(a | s) Q(s, a), where π is how it chooses."""

    def after_episode(self) -> "Exploration": ...


@kernel
def best_value(q: Floats) -> float:
    best = -np.inf
    for a in range(len(q)):
        best = max(best, q[a])
    return best


@kernel
def any_of_at_least(q: Floats, least: float, rng: Generator) -> int:
    """An action drawn evenly from those whose Q is at least `least`."""
    count = total = 0
    for a in range(len(q)):
        qualifies = int(q[a] >= least)
        count, total = count + qualifies, total + qualifies * a
    if count == 1:
        return total
    skip = int(rng.random() * count)
    for a in range(len(q)):
        skip -= int(q[a] >= least)
        if skip < 0:
            return a
    return 0


@kernel
def greedy_action(q: Floats, rng: Generator) -> int:
    """Ties are broken at random. Always taking the first would never explore a table of zeros."""
    return any_of_at_least(q, best_value(q), rng)
