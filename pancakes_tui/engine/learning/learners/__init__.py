"""The list of learners. Commands, menus and help all read it."""

from typing import Any

from pancakes_tui.engine.errors import InputError, unknown
from pancakes_tui.engine.learning.learner import Learner
from pancakes_tui.engine.learning.learners.double_q import DoubleQ
from pancakes_tui.engine.learning.learners.dyna_q import DynaQ
from pancakes_tui.engine.learning.learners.expected_sarsa import ExpectedSarsa
from pancakes_tui.engine.learning.learners.monte_carlo import MonteCarlo, MonteCarloPrediction
from pancakes_tui.engine.learning.learners.n_step_sarsa import NStepSarsa
from pancakes_tui.engine.learning.learners.q_learning import QLearning
from pancakes_tui.engine.learning.learners.sarsa import Sarsa
from pancakes_tui.engine.learning.learners.sarsa_lambda import SarsaLambda
from pancakes_tui.engine.learning.learners.td_prediction import TDPrediction
from pancakes_tui.engine.learning.own import OwnLearner

LEARNERS: dict[str, Learner[Any]] = {
    learner.name: learner
    for learner in (
        QLearning(),
        Sarsa(),
        ExpectedSarsa(),
        DoubleQ(),
        NStepSarsa(),
        SarsaLambda(),
        DynaQ(),
        MonteCarlo(),
        MonteCarloPrediction(),
        TDPrediction(),
    )
}


def find_learner(agent: str | type | Learner[Any]) -> Learner[Any]:
    if isinstance(agent, Learner):
        return agent
    if isinstance(agent, type):
        return OwnLearner(agent)
    if agent not in LEARNERS:
        raise InputError(unknown("learner", str(agent), LEARNERS))
    return LEARNERS[agent]
