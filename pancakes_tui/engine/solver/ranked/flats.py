"""Gives the policy a direction where discounting has made the values flat.

Far from any reward, every action ties to the last digit. Any of them attains v, but a robot should
still set off towards the states where something is to be had.
"""

import numpy as np

from pancakes_tui.engine.analysis.graph import FAR
from pancakes_tui.engine.arrays import Floats, Ints
from pancakes_tui.engine.model.bellman import Bellman, outcomes_of, pair_value
from pancakes_tui.engine.runtime.jit import span, unsigned
from pancakes_tui.engine.solver.ranked.links import Links, steps_to


def orient(bellman: Bellman, v: Floats, policy: Ints, margin: float, distance: Ints) -> None:
    """Of the actions within `margin` of the best, takes the likeliest to get nearer."""
    for state in span(0, bellman.n_states):
        most = 0.0
        for action in range(bellman.n_actions if distance[state] > 0 else 0):
            pair, chance = state * unsigned(bellman.n_actions) + unsigned(action), 0.0
            for i in outcomes_of(bellman.offsets, pair):
                is_nearer = distance[unsigned(bellman.target[i])] < distance[state]
                chance += bellman.chance[i] * is_nearer
            if chance > most and pair_value(bellman, v, pair) >= v[state] - margin:
                policy[state], most = action, chance


def steer_off_flats(
    bellman: Bellman, links: Links, v: Floats, policy: Ints, floor: float, margin: float
) -> None:
    """Changes `policy` in place, so that it makes for the states that are above the `floor`."""
    # At a height h above the floor, to wait a step loses (1 − γ) h, which must outweigh the margin.
    acts, height, clear = policy >= 0, v[:-1] - floor, 100 * margin / (1 - bellman.gamma)
    if (acts & (np.abs(height) <= clear)).any():
        distance, _ = steps_to(bellman, links, acts & (height > clear))
        bellman.run(orient)(bellman, v, policy, margin, np.append(distance, np.int32(FAR)))
