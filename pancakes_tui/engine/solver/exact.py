"""Policy iteration with a linear solve for each policy, which leaves no residual but rounding."""

import numpy as np

from pancakes_tui.engine.analysis.improvement import optimal_policy
from pancakes_tui.engine.analysis.undiscounted import FinitePart
from pancakes_tui.engine.arrays import Ints
from pancakes_tui.engine.errors import PrecisionError
from pancakes_tui.engine.solver.proof import Proven


def exactly(part: FinitePart, start: Ints | None = None) -> Proven:
    policies = part.policies
    first = policies.first_proper if start is None else policies.nearest_proper(start)
    try:
        policy, v = optimal_policy(policies, first)
    except PrecisionError:
        if start is None:
            raise
        return exactly(part)  # a policy from rough values can take all but for ever
    answer = Proven(np.append(v, 0), part.without_resting(policy, v), 0.0, "policy-iteration")
    return with_hopeless(part, answer)


def with_hopeless(part: FinitePart, answer: Proven) -> Proven:
    """Puts back the states that are worth −∞."""
    if (hopeless := part.hopeless).any():
        answer.v[:-1][hopeless] = -np.inf
        answer.policy[hopeless] = part.policies.bellman.usable()[hopeless].argmax(axis=1)
    return answer
