"""Modified policy iteration, stopped by MacQueen's bounds (Puterman, section 6.6).

If no episode ends, the error of an estimate soon becomes the same in every state, and can be added
back in one go instead of fading by γ a sweep.
"""

import numpy as np
from scipy.sparse import csr_array

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.fast.greedy import greedy
from pancakes_tui.engine.mdp import MDP
from pancakes_tui.engine.progress import report
from pancakes_tui.engine.values import ACCURACY

MOST_ROUNDS = MOST_SWEEPS = 30


def settle_by_mixing(mdp: MDP) -> Floats | None:
    """Accurate values, or None if the MDP mixes too slowly for this to pay."""
    states, gamma = np.flatnonzero(mdp.has_actions), mdp.gamma
    shape = (mdp.n_states * mdp.n_actions, mdp.n_states)
    # The sweeps only find a correction, which the next round checks, so single precision will do.
    chances = np.multiply(mdp.probability, gamma, dtype=np.float32)
    P = csr_array((chances, mdp.next_state, mdp.offsets), shape=shape)
    v, step = np.zeros(mdp.n_states), np.zeros(mdp.n_states, dtype=np.float32)
    for _ in range(MOST_ROUNDS):
        report("solving")
        q, policy, _ = greedy(mdp, v)
        change = q[states, policy[states]] - v[states]
        middle, spread = (change.max() + change.min()) / 2, np.ptp(change)
        v[states] += middle / (1 - gamma)
        tolerance = ACCURACY * (1 - gamma) * max(1, np.abs(v[states]).min())
        if spread <= tolerance:
            return v
        chosen, step[states] = P[states * mdp.n_actions + policy[states]], change - middle
        for _ in range(MOST_SWEEPS):
            v += step
            step[states] = np.asarray(chosen @ step)
            if np.ptp(step[states]) <= max(tolerance / 2, spread / 30):
                break
        else:
            return None
    return None
