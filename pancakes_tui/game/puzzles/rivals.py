"""The learners that a puzzle trains."""

import numpy as np

from pancakes_tui.engine.arrays import Floats
from pancakes_tui.engine.errors import InputError, unknown
from pancakes_tui.engine.learning.learners import LEARNERS
from pancakes_tui.engine.learning.training import Measure
from pancakes_tui.engine.model.mdp import MDP
from pancakes_tui.study.comparison import Result, parse_entrant

RIVAL_SEED = 0  # always the same, so that a verdict never depends on luck


def trained(
    text: str,
    mdp: MDP,
    runs: int,
    episodes: int,
    measure: Measure | None = None,
    steps: int | None = None,
) -> Result:
    """A level may name only our own learners, as one of the user's is code."""
    acting = [name for name, learner in LEARNERS.items() if not learner.takes_policy]
    if (name := text.strip().partition(" ")[0]).lower() not in acting:
        raise InputError(unknown("learner", name, acting))
    return parse_entrant(text).compete(mdp, runs, episodes, RIVAL_SEED, steps, measure=measure)


def mean_returns(result: Result) -> Floats:
    """By run, over all its episodes."""
    return np.array([log.returns.mean() for log in result.logs])
