"""Policy evaluation: v and q of a given policy (Sutton & Barto, sections 4.1, 5.1 and 6.1)."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pancakes_tui.engine.analysis.chain import Chain
from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, PrecisionError, unknown
from pancakes_tui.engine.model.mdp import MDP, check_is_mdp
from pancakes_tui.engine.model.policies import as_probabilities
from pancakes_tui.engine.model.values import Values
from pancakes_tui.engine.planning.sweeps import after_sweeps, backward_induction, repeat_sweeps
from pancakes_tui.engine.runtime.jit import fitted
from pancakes_tui.engine.runtime.reporting import report
from pancakes_tui.engine.solver.scoring import policy_values

SAMPLED = {"monte-carlo": "mc-prediction", "td": "td-prediction"}
EVALUATION_METHODS = ("exact", "sweeps", *SAMPLED)
MOST_EVALUATION_SWEEPS = 1_000_000


def evaluate(
    mdp: MDP,
    policy: ArrayLike,
    method: str = "exact",
    *,
    sweeps: int | None = None,
    in_place: bool = False,
    **sampling: Any,
) -> Values:
    """The values of a policy: actions by state, or probabilities by state and action.

    `sweeps` asks for the raw iterate after that many. The sampled methods take `episodes`,
    `seed` and `alpha`.
    """
    check_is_mdp(mdp)
    if method not in EVALUATION_METHODS:
        raise InputError(unknown("method", method, EVALUATION_METHODS))
    if sampling and method not in SAMPLED:
        raise InputError(f"{next(iter(sampling))} applies only to the methods monte-carlo and td")
    if sweeps is not None and method in SAMPLED:
        raise InputError(f"the method {method} samples episodes and makes no sweeps")
    chances = as_probabilities(mdp, policy)
    if sweeps is not None:
        return Values(mdp, after_sweeps(mdp, chances, sweeps, in_place))
    if method in SAMPLED:
        return Values(mdp, _sampled(mdp, chances, SAMPLED[method], **sampling))
    if mdp.horizon:
        return Values(mdp, backward_induction(mdp, chances))
    if method == "sweeps":
        return Values(mdp, _swept(mdp, chances, in_place)[None])
    return Values(mdp, policy_values(mdp, chances)[None])


def _swept(mdp: MDP, policy: Floats, in_place: bool) -> Floats:
    """Sweeps until the error is provably small.

    Sweeping ones with no rewards gives the weight that the starting guess still has. The error is
    at most that weight times the largest true value.
    """
    known, settled = Chain.of(mdp.bellman, policy).settled()
    open_states = ~known & mdp.has_actions
    states, v = np.flatnonzero(open_states), np.zeros(mdp.n_states)
    weight = open_states.astype(np.float64)
    unpaid = replace(mdp, reward=np.zeros_like(mdp.reward))
    batch = max(1, min(50, 1_000_000 // len(mdp.probability)))
    for _ in range(MOST_EVALUATION_SWEEPS // batch):
        for model, values in ((mdp, v), (unpaid, weight)):
            spare = values if in_place else values.copy()
            run = fitted(repeat_sweeps, batch * len(mdp.probability))
            run(model.bare_table, policy, states, values, spare, batch)
        left = weight.max()
        if left * np.abs(v).max() <= 1e-8 * (1 - left) and left < 1:
            return settled + v
        report("sweeping", 1 - left)
    raise PrecisionError(
        f"{MOST_EVALUATION_SWEEPS:,} sweeps did not converge; use the exact method"
    )


def _sampled(mdp: MDP, policy: Floats, learner: str, episodes: int = 10_000, **more: Any) -> Floats:
    """Episodes begin in every state. One that none has visited has no estimate: nan."""
    from pancakes_tui.engine.learning.training import train  # the exact methods need no learners

    known, settled = np.zeros(mdp.n_states, dtype=bool), np.zeros(mdp.n_states)
    if not mdp.horizon:
        known, settled = Chain.of(mdp.bellman, policy).settled()
    by_time = np.tile(settled, ((mdp.horizon or 0) + 1, 1))
    if (open_states := mdp.has_actions & ~known).any():
        ends = mdp.ends | known[mdp.next_state]
        anywhere = replace(mdp, start=open_states / open_states.sum(), ends=ends)
        result = train(anywhere, learner, episodes=episodes, policy=policy, **more)
        estimate = np.where(result.visits.any(axis=1), result.v, np.nan).reshape(-1, mdp.n_states)
        by_time[: len(estimate), open_states] = estimate[:, open_states]
    return by_time
