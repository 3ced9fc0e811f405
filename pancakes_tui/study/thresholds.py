"""Where a level's optimal policy flips as one of its rules is turned."""

from collections.abc import Callable, Hashable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pancakes_tui.engine.errors import check_limit
from pancakes_tui.engine.model.values import Solution
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.notation import number
from pancakes_tui.study.comparison import optimum_of
from pancakes_tui.world.grid_level import GridLevel

KNOBS = {"gamma": "γ", "slip": "slip", "step_reward": "step reward"}
MOST_TURNED_STATES, MOST_FLIPS = 2500, 60
PROBES, PRECISION = 41, 1e-6  # the last is a share of the range


class Stretch(NamedTuple):
    """Values between which nothing flips."""

    low: float
    high: float
    optimum: Solution | None  # at a value inside it; None where there is no optimum


def threshold_text(value: float) -> str:
    return number(value, 4 if abs(value) < 0.1 else 3)


def knob_value(level: GridLevel, knob: str) -> float:
    """The slip is the chance of going sideways, to either side."""
    sideways = level.slip.left + level.slip.right
    return {"gamma": level.gamma, "slip": sideways, "step_reward": level.step_reward}[knob]


def turned(level: GridLevel, knob: str, value: float) -> GridLevel:
    return level.overridden(**{"noise" if knob == "slip" else knob: float(value)})


def stretches_of(
    level: GridLevel, knob: str, low: float, high: float, trait: Callable[[Solution], Hashable]
) -> list[Stretch]:
    """Bisects between even probes. A trait that leaves and returns between two is missed."""
    check_limit("states, to look for thresholds", level.mdp().n_rows, MOST_TURNED_STATES)
    near = PRECISION * (high - low)
    edges = [low]

    def optimum_at(value: float) -> Solution | None:
        return optimum_of(turned(level, knob, value).mdp())

    def trait_at(value: float) -> Hashable:
        report("finding thresholds", (value - low) / (high - low))
        return (optimum := optimum_at(value)) and trait(optimum)

    def bisect(left: float, right: float, on_left: Hashable, on_right: Hashable) -> None:
        if on_left == on_right:
            return
        middle = (left + right) / 2
        if right - left > near:
            on_middle = trait_at(middle)
            bisect(left, middle, on_left, on_middle)
            bisect(middle, right, on_middle, on_right)
        elif middle - edges[-1] > 4 * near:  # a threshold itself has ties, which are no stretch
            edges.append(middle)
            check_limit("thresholds", len(edges) - 1, MOST_FLIPS)

    # The very ends are left out, as everything ties at γ = 0.
    probes = np.linspace(low + 100 * near, high - 100 * near, PROBES).tolist()
    traits = [trait_at(value) for value in probes]
    for i in range(PROBES - 1):
        bisect(probes[i], probes[i + 1], traits[i], traits[i + 1])
    return [Stretch(a, b, optimum_at((a + b) / 2)) for a, b in pairwise([*edges, high])]
