"""Rewards in their own unit, so that multiplying them all by any number changes nothing.

Every tolerance scales with the rewards anyway. But rounding does not, and it could send a search
another way, to another of the actions that tie. So the last digits are dropped too.
"""

import numpy as np

from pancakes_tui.engine.arrays import Floats, frozen
from pancakes_tui.engine.model.bellman import Bellman
from pancakes_tui.engine.runtime.jit import span

SPLITTER = 2.0**9 + 1  # drops nine bits (Veltkamp)


def divide_roughly(r: Floats, unit: float, result: Floats) -> None:
    for pair in span(0, len(r)):
        share = r[pair] / unit if r[pair] > -np.inf else 0.0
        spread = share * SPLITTER
        result[pair] = spread - (spread - share) if r[pair] > -np.inf else -np.inf


def in_own_unit(bellman: Bellman) -> Bellman:
    r = np.empty(len(bellman.r))
    bellman.run(divide_roughly)(bellman.r, bellman.unit, r)
    return bellman._replace(unit=1.0, r=frozen(r))
