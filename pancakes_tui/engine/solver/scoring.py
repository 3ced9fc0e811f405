"""What a policy is worth from the start."""

import numpy as np

from pancakes_tui.engine.analysis.chain import Chain
from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import PrecisionError
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.engine.model.values import Values
from pancakes_tui.engine.planning.sweeps import backward_induction


def start_value(mdp: MDP, policy: Floats) -> float:
    """The exact value of a policy from the start, without solving states that it never meets."""
    if mdp.horizon:
        return Values(mdp, backward_induction(mdp, policy)).start_value
    return Values(mdp, Chain.of(mdp, policy).values(wanted=mdp.start > 0)[None]).start_value


def learned_value(mdp: MDP, policy: Floats | None) -> float:
    """As `start_value`, but nan if there is no policy, or floating point cannot give its value."""
    try:
        return np.nan if policy is None else start_value(mdp, policy)
    except PrecisionError:
        return np.nan
