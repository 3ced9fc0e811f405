"""What a policy is worth."""

import numpy as np

from pancakes_tui.engine.analysis.chain import Chain
from pancakes_tui.engine.analysis.linear import exact_values
from pancakes_tui.engine.arrays import Bools, Floats
from pancakes_tui.engine.errors import PrecisionError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.selection import selected
from pancakes_tui.engine.model.values import Values
from pancakes_tui.engine.planning.sweeps import backward_induction
from pancakes_tui.engine.solver.optimum import FEW_EQUATIONS, optimum


def policy_values(
    mdp: MDP, policy: Floats, wanted: Bools | None = None, is_sharp: bool = False
) -> Floats:
    """v by state: the optimum of the chain, which has nothing to choose.

    With `wanted`, only those states and the ones they lead to are solved. `is_sharp` asks for the
    last digits.
    """
    chain = Chain.of(mdp.bellman, policy)
    known, v = chain.settled()
    needed = ~known & mdp.has_actions
    if wanted is not None:
        needed &= chain.graph.reachable(wanted & needed)
    part = selected(chain.bellman, np.flatnonzero(needed))
    is_direct = is_sharp or part.n_states <= FEW_EQUATIONS
    v[needed] = exact_values(part)[0] if is_direct else optimum(part).v[:-1]
    return v


def start_value(mdp: MDP, policy: Floats, is_sharp: bool = False) -> float:
    """The value of a policy from the start, without solving states that it never meets."""
    if mdp.horizon:
        return Values(mdp, backward_induction(mdp, policy)).start_value
    return Values(mdp, policy_values(mdp, policy, mdp.start > 0, is_sharp)[None]).start_value


def learned_value(mdp: MDP, policy: Floats | None) -> float:
    """As `start_value`, but nan if there is no policy, or floating point cannot give its value."""
    try:
        return np.nan if policy is None else start_value(mdp, policy)
    except PrecisionError:
        return np.nan
