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

MOST_SWEEPS = 30


def settle_by_mixing(mdp: MDP, tolerance: float) -> Floats | None:
    """Values with a residual under `tolerance`, or None if the MDP mixes too slowly for this."""
    states, gamma = np.flatnonzero(mdp.has_actions), mdp.gamma
    shape = (mdp.n_states * mdp.n_actions, mdp.n_states)
    P = csr_array((mdp.probability, mdp.next_state, mdp.offsets), shape=shape)
    v = np.zeros(mdp.n_states)
    while True:
        report("solving")
        q, policy, _ = greedy(mdp, v)
        change = q[states, policy[states]] - v[states]
        spread = np.ptp(change)
        if spread <= tolerance:
            v[states] += (change.max() + change.min()) / 2 / (1 - gamma)
            return v
        chosen, step = P[states * mdp.n_actions + policy[states]], np.zeros(mdp.n_states)
        for _ in range(MOST_SWEEPS):
            step[states] = change
            v += step
            change = gamma * np.asarray(chosen @ step)
            if np.ptp(change) <= max(tolerance / 2, spread / 100):
                break
        else:
            return None
