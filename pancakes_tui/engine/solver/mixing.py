"""Modified policy iteration, stopped by MacQueen's bounds (Puterman, section 6.6).

If no episode ends, the error of an estimate soon becomes the same in every state, and can be added
back in one go instead of fading by γ a sweep.
"""

import numpy as np
from scipy.sparse import csr_array

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.values import ACCURACY
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.engine.solver.greedy import greedy

MOST_ROUNDS = SWEEPS_A_ROUND = 30


def settle_by_mixing(mdp: MDP) -> Floats | None:
    """Accurate values, or None if the MDP mixes too slowly for this to pay."""
    gamma, acts = mdp.gamma, mdp.has_actions
    # A state with no actions is never entered. Meanwhile it copies one that has some.
    states = np.where(acts, np.arange(mdp.n_states), acts.argmax())
    shape = (mdp.n_states * mdp.n_actions, mdp.n_states)
    # The sweeps only find a correction, which the next round checks, so single precision will do.
    chances = np.multiply(mdp.probability, gamma, dtype=np.float32)
    P = csr_array((chances, mdp.next_state, mdp.offsets), shape=shape)
    v, pairs = np.zeros(mdp.n_states), states
    for _ in range(MOST_ROUNDS):
        report("solving")
        q, policy, _ = greedy(mdp, v)
        former, pairs = pairs, states * mdp.n_actions + policy[states]
        change = q.ravel()[pairs] - v
        middle, spread = (change.max() + change.min()) / 2, np.ptp(change)
        v += middle / (1 - gamma)
        tolerance = ACCURACY * (1 - gamma) * max(1, np.abs(v).min())
        if spread <= tolerance:
            return np.where(acts, v, 0)
        # Evaluating a policy closely pays only once it has almost stopped changing.
        goal = max(tolerance / 2, spread * np.clip(np.mean(pairs != former) / 5, 1e-5, 0.1))
        chosen, step = P[pairs], (change - middle).astype(np.float32)
        for _ in range(SWEEPS_A_ROUND):
            v += step
            step = np.asarray(chosen @ step)
            if np.ptp(step) <= goal:
                break
        if np.ptp(step) > max(goal, spread / 10):
            return None
    return None
