"""The table of learners. Commands, menus and help all read it."""

from pancakes_tui.engine.errors import InputError, unknown
from pancakes_tui.engine.learning.learner import Learner
from pancakes_tui.engine.learning.learners import (
    double_q,
    dyna_q,
    expected_sarsa,
    monte_carlo,
    prediction,
    q_learning,
    sarsa,
    sarsa_lambda,
)
from pancakes_tui.engine.learning.own import own_learner

LEARNERS = {
    learner.name: learner
    for learner in (
        q_learning.LEARNER,
        sarsa.LEARNER,
        expected_sarsa.LEARNER,
        double_q.LEARNER,
        sarsa_lambda.LEARNER,
        dyna_q.LEARNER,
        monte_carlo.LEARNER,
        prediction.MONTE_CARLO,
        prediction.TD,
    )
}


def find_learner(agent: str | type | Learner) -> Learner:
    if isinstance(agent, Learner):
        return agent
    if isinstance(agent, type):
        return own_learner(agent)
    if agent not in LEARNERS:
        raise InputError(unknown("learner", str(agent), LEARNERS))
    return LEARNERS[agent]
